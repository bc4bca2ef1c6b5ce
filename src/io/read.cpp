// Picks the parser for a file.
#include <zipstride/io.hpp>

#include "cursor.hpp"
#include "edge_list.hpp"
#include "input_file.hpp"
#include "matrix_market.hpp"
#include "npy.hpp"

namespace zipstride::io {
namespace {

using namespace detail::files;

Graph parse(std::string_view bytes, std::optional<Format> named, const ReadOptions& options) {
  if (named == Format::csr && starts_with(bytes, "PK")) {
    refuse("an .npz archive cannot be read; save the edges with numpy.save or scipy.io.mmwrite");
  }
  const bool npy = starts_with(bytes, npy_magic) || named == Format::npy;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (!npy && starts_with(bytes, byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());

  // Without its banner, a matrix's size line would pass for an edge.
  if (!npy && named != Format::matrix_market && !has_matrix_banner(bytes)) {
    return read_edge_list(bytes, options);
  }
  if (!options.columns.empty() || options.skip_lines != 0) {
    refuse("--columns and --skip-lines apply to edge lists, but this is a ",
           npy ? "NumPy array" : "Matrix Market file");
  }
  return npy ? read_npy(bytes, options) : read_matrix_market(bytes, options);
}

}  // namespace

Graph read(const std::string& path, const ReadOptions& options) {
  try {
    const InputFile file(path);
    return parse(file.bytes(), format_from_extension(path), options);
  } catch (const FileError& error) {
    throw FileError(concat(path == "-" ? "standard input" : path, ": ", error.what()),
                    error.line());
  }
}

std::optional<Format> format_from_extension(const std::string& path) {
  std::string name = lower_case(path);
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
