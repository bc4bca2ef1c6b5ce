// Reads bytes as a file, and checks what must hold for any graph that a parser accepts.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include "../src/io/formats/formats.hpp"

namespace fuzz {

namespace files = zipstride::detail::files;
namespace io = zipstride::io;
using zipstride::Index;

inline void require(bool condition) {
  if (!condition) std::abort();
}

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

struct MemoryFile {
  files::Descriptor file{::memfd_create("fuzz", 0)};
  std::string path = "/proc/self/fd/" + std::to_string(file.get());
};

// Nothing, if it is refused.
inline std::optional<files::Reading> read(std::string_view bytes, const char* name,
                                          const files::ReadRequest& request = {}) {
  const MemoryFile memory;
  require(memory.file.write(bytes));
  files::Collector collector(request, nullptr);
  try {
    files::read_source(files::open_source(memory.path, {}), name, collector);
  } catch (const io::FileError&) {
    return std::nullopt;
  }
  const io::Graph& graph = collector.reading.graph;
  files::visit_columns(graph,
                       [&](const auto& column) { require(column.size() == graph.rows.size()); });
  return std::move(collector.reading);
}

inline std::string written(const files::Reading& reading, io::Format format) {
  const MemoryFile memory;
  files::OutputFile out(memory.path);
  files::WriteRequest request;
  const io::Graph& graph = reading.graph;
  if (reading.named) request.row_names = request.col_names = &graph.names;
  files::write_graph(
      {graph, files::length_of(graph.rows), [&](const auto& visit) { visit(graph); }}, format,
      request, out);
  out.commit();
  return files::open_source(memory.path, {})->peek(1 << 20);
}

}  // namespace fuzz
