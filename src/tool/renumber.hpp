// --renumber and --map.
#pragma once

#include <string>

#include "device.hpp"

namespace zipstride::tool {

// The ids that the new ones stand for. Vertices with names need none.
struct OldIds {
  io::Column<Index> rows;
  io::Column<Index> cols;  // Only if the matrix is not square: its columns are other vertices.
  int base = 0;
};

// Gives the ids that occur the numbers from 0, in ascending order.
OldIds renumber(const Device& device, io::Graph& graph);

// Writes one line per vertex, with the new id as `format` writes it.
void write_map(const OldIds& old, const io::Graph& graph, io::Format format,
               const std::string& path);

}  // namespace zipstride::tool
