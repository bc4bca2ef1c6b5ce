// Checks that a format can express a graph, and picks the writer.
#include <algorithm>

#include "../text/text_writer.hpp"
#include "formats.hpp"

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

void check_ids(const io::Graph& graph, const io::Graph& batch, const WriteRequest& request) {
  if (graph.num_rows < 0 || graph.num_cols < 0) {
    fail<InvalidArgument>("io::write", "the shape is negative");
  }
  for (std::size_t i = 0; i < batch.rows.size(); ++i) {
    const Index row = batch.rows[i];
    const Index col = batch.cols[i];
    if (row < 0 || row >= graph.num_rows || col < 0 || col >= graph.num_cols) {
      fail<InvalidArgument>("io::write", "the entry (", row, ", ", col, ") has no place in a ",
                            graph.num_rows, " x ", graph.num_cols, " matrix; ",
                            request.spelled.renumber, " gives ids from 0");
    }
  }
}

// SciPy reads the field "integer" into 64 signed bits.
const char* matrix_field(const Batches& batches, const Team& team) {
  bool large = false;
  if (std::holds_alternative<io::Column<std::uint64_t>>(batches.outline.values)) {
    batches.each([&](const io::Graph& batch) {
      for (const std::uint64_t value : std::get<io::Column<std::uint64_t>>(batch.values))
        large |= value > INT64_MAX;
    });
  }
  constexpr const char* fields[] = {"pattern", "integer", "integer", "real", "complex"};
  return team.any(large) ? "unsigned-integer" : fields[batches.outline.values.index()];
}

}  // namespace

bool repeats_batches(const io::Graph& outline, io::Format format) {
  if (format != io::Format::matrix_market) return counts_entries(format);
  return std::holds_alternative<io::Column<std::uint64_t>>(outline.values);
}

void write_graph(const Batches& batches, io::Format format, const WriteRequest& request,
                 OutputFile& out) {
  const io::Graph& outline = batches.outline;
  if ((format == io::Format::matrix_market || format == io::Format::csr) && batches.repeatable) {
    batches.each([&](const io::Graph& batch) { check_ids(outline, batch, request); });
  }
  if (format == io::Format::npy) return write_npy(batches, out);
  if (format == io::Format::csr) return write_csr_archive(batches, request, out);
  std::string size_line;
  if (format == io::Format::matrix_market) {
    out.write_once(concat("%%MatrixMarket matrix coordinate ", matrix_field(batches, out.team()),
                          " general\n"));
    size_line = concat(outline.num_rows, ' ', outline.num_cols, ' ', batches.entries, '\n');
  }
  TextWriter writer(outline, format, request, out, size_line);
  batches.each([&](const io::Graph& batch) { writer.write(batch, request.progress); });
  writer.finish();
}

void require_writable_name(const std::string& path) {
  std::string name = lower_case(path);
  if (ends_with(name, ".gz")) name.resize(name.size() - 3);
  const auto refuse_for = [&](std::initializer_list<std::string_view> extensions, const char* what,
                              const char* advice) {
    for (const std::string_view extension : extensions) {
      if (ends_with(name, extension))
        refuse(path, ": zipstride does not write ", what, "; ", advice);
    }
  };
  refuse_for({".parquet"}, "Parquet",
             "write out.csv, then run: duckdb -c \"COPY (FROM 'out.csv') TO 'out.parquet'\"");
  refuse_for({".xlsx", ".xls", ".ods"}, "spreadsheets",
             "write out.csv, then run: libreoffice --headless --convert-to xlsx out.csv");
  refuse_for({".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst"},
             "archives, or compression other than .gz",
             "pipe standard output into the program that does");
}

}  // namespace zipstride::detail::files

void zipstride::io::write(const Graph& graph, const std::string& path, Format format,
                          const WriteOptions& options) {
  using namespace detail::files;
  check_lengths(graph);
  OutputFile out(path);
  WriteRequest request;
  static_cast<WriteOptions&>(request) = options;
  write_graph({graph, length_of(graph.rows), [&](const Batches::Visit& visit) { visit(graph); }},
              format, request, out);
  out.commit();
}
