// Picks the parser for a file.
#include <algorithm>
#include <zipstride/io.hpp>

#include "../file/input_file.hpp"
#include "../text/cursor.hpp"
#include "edge_list.hpp"
#include "matrix_market.hpp"
#include "npy.hpp"

namespace zipstride::detail::files {
namespace {

using io::Format;

io::Graph parse(std::string_view bytes, std::optional<Format> named, const io::ReadOptions& options,
                const Team& team) {
  if (named == Format::csr && starts_with(bytes, "PK")) {
    refuse("an .npz archive cannot be read; save the edges with numpy.save or scipy.io.mmwrite");
  }
  const bool npy = starts_with(bytes, npy_magic) || named == Format::npy;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (!npy && starts_with(bytes, byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());

  // Without its banner, a matrix's size line would pass for an edge.
  if (!npy && named != Format::matrix_market && !has_matrix_banner(bytes)) {
    return read_edge_list(bytes, options, team);
  }
  if (!options.columns.empty() || options.skip_lines != 0) {
    refuse("--columns and --skip-lines apply to edge lists, but this is a ",
           npy ? "NumPy array" : "Matrix Market file");
  }
  return npy ? read_npy(bytes, options, team) : read_matrix_market(bytes, options, team);
}

// Gives every member the warnings of all, each once.
void share_warnings(const Team& team, std::vector<std::string>& warnings) {
  std::string own;
  for (const std::string& warning : warnings) pack(warning, own);
  std::vector<std::string> all;
  for (const std::string& letter : team.exchange(std::vector(team.size, own))) unpack(letter, all);
  warnings.clear();
  for (const std::string& warning : all) {
    if (std::count(warnings.begin(), warnings.end(), warning) == 0) warnings.push_back(warning);
  }
}

}  // namespace

io::Graph read_graph(const std::string& path, const io::ReadOptions& options, const Team& team) {
  try {
    if (path == "-" && team.size > 1) refuse("cannot be shared among ranks; name a file");
    const InputFile file(path);
    io::Graph graph = parse(file.bytes(), io::format_from_extension(path), options, team);
    share_warnings(team, graph.warnings);
    return graph;
  } catch (const io::FileError& error) {
    throw io::FileError(concat(path == "-" ? "standard input" : path, ": ", error.what()),
                        error.line());
  }
}

}  // namespace zipstride::detail::files

namespace zipstride::io {

Graph read(const std::string& path, const ReadOptions& options) {
  return detail::files::read_graph(path, options, {});
}

std::optional<Format> format_from_extension(const std::string& path) {
  using detail::files::ends_with;
  std::string name = detail::files::lower_case(path);
  if (ends_with(name, ".gz")) name.resize(name.size() - 3);
  constexpr std::pair<std::string_view, Format> extensions[] = {
      {".mtx", Format::matrix_market}, {".mm", Format::matrix_market}, {".npy", Format::npy},
      {".npz", Format::csr},           {".txt", Format::edges},        {".csv", Format::edges},
      {".tsv", Format::edges},         {".el", Format::edges},         {".edges", Format::edges},
      {".edgelist", Format::edges}};
  for (const auto& [extension, format] : extensions) {
    if (ends_with(name, extension)) return format;
  }
  return std::nullopt;
}

}  // namespace zipstride::io
