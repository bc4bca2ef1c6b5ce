// What must hold for any graph that a parser accepts.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <zipstride/io.hpp>

#include "../src/io/text/chunks.hpp"
#include "../src/io/text/text_writer.hpp"

namespace fuzz {

namespace files = zipstride::detail::files;
namespace io = zipstride::io;

inline void require(bool condition) {
  if (!condition) std::abort();
}

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Checks the lengths of the columns, and returns the entries as text.
inline std::string checked_lines(const io::Graph& graph, io::Format format) {
  const std::size_t size = graph.rows.size();
  require(graph.cols.size() == size);
  require(graph.text_offsets.empty() || graph.text_offsets.size() == size);
  files::visit_values(graph.values, [&](const auto& values) { require(values.size() == size); });
  io::Column<char> lines;
  files::format_entries(graph, format, 0, static_cast<zipstride::Index>(size), lines);
  std::string text(lines.begin(), lines.end());
  require(files::count_line_ends(text) == static_cast<zipstride::Index>(size));
  return text;
}

}  // namespace fuzz
