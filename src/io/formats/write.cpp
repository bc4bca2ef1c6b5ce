// Checks that a format can express a graph, and picks the writer.
#include <zipstride/io.hpp>

#include "../../../include/detail/base/error.hpp"
#include "../file/output_file.hpp"
#include "../text/chunks.hpp"
#include "../text/text_writer.hpp"
#include "npy.hpp"

namespace zipstride::detail::files {
namespace {

void check_lengths(const io::Graph& graph) {
  const auto check = [&](const char* name, std::size_t size) {
    if (size != graph.rows.size()) {
      fail<InvalidArgument>("io::write", name, " has ", size, " entries, but rows has ",
                            graph.rows.size());
    }
  };
  check("cols", graph.cols.size());
  visit_values(graph.values, [&](const auto& values) { check("values", values.size()); });
  if (!graph.text_offsets.empty()) check("text_offsets", graph.text_offsets.size());
}

void check_ids(const io::Graph& graph) {
  if (graph.num_rows < 0 || graph.num_cols < 0) {
    fail<InvalidArgument>("io::write", "the shape is negative");
  }
  for (std::size_t i = 0; i < graph.rows.size(); ++i) {
    const Index row = graph.rows[i];
    const Index col = graph.cols[i];
    if (row < 0 || row >= graph.num_rows || col < 0 || col >= graph.num_cols) {
      fail<InvalidArgument>("io::write", "the entry (", row, ", ", col, ") has no place in a ",
                            graph.num_rows, " x ", graph.num_cols,
                            " matrix; --renumber gives ids from 0");
    }
  }
}

}  // namespace

void write_graph(const io::Graph& graph, const std::string& path, io::Format format,
                 const io::WriteOptions& options, const Team& team) {
  check_lengths(graph);
  if (format == io::Format::matrix_market || format == io::Format::csr) check_ids(graph);
  OutputFile out(path, team);
  if (format == io::Format::npy) {
    write_npy(graph, out);
  } else if (format == io::Format::csr) {
    write_csr_archive(graph, out);
  } else {
    write_text(graph, format, options, out);
  }
  out.commit();
}

}  // namespace zipstride::detail::files

void zipstride::io::write(const Graph& graph, const std::string& path, Format format,
                          const WriteOptions& options) {
  detail::files::write_graph(graph, path, format, options, {});
}
