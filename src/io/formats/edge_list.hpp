// Reads text files with one edge per line.
#pragma once

#include <string_view>

#include "edge_layout.hpp"
#include "vertex_names.hpp"

namespace zipstride::detail::files {

// Thrown by `parse_edge_lines` for an id that is no integer, when it has no table of names.
struct NeedsNames {
  Index line;
  std::string field;
  const char* role;
};

// If `parse_weights`, the first further column goes to `graph.values`, which may throw
// NeedsWiderValues. `names` is null where ids are integers.
void parse_edge_lines(const EdgeLayout& layout, bool parse_weights, VertexNames* names,
                      Chunk& chunk, io::Graph& graph);

io::Graph read_edge_list(std::string_view text, const io::ReadOptions& options, const Team& team);

}  // namespace zipstride::detail::files
