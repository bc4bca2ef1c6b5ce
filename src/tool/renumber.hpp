// --renumber and --map.
#pragma once

#include <string>

#include "../io/file/team.hpp"
#include "device.hpp"

namespace zipstride::tool {

// The ids that the new ones stand for. Vertices with names need none. Each member of a team holds
// a stretch of them.
struct OldIds {
  io::Column<Index> rows;
  io::Column<Index> cols;
  bool bipartite = false;  // The matrix is not square, so its columns are other vertices.
  int base = 0;
};

// Gives the ids that occur the numbers from 0, in ascending order.
OldIds renumber(const Device& device, const detail::files::Team& team, io::Graph& graph,
                Index size);

// Writes one line per vertex, with the new id as `format` writes it.
void write_map(const OldIds& old, const io::Graph& graph, io::Format format,
               const std::string& path, const detail::files::Team& team);

}  // namespace zipstride::tool
