// --renumber and --map.
#pragma once

#include <string>

#include "../io/file/distinct_sample.hpp"
#include "../io/file/output_file.hpp"
#include "../io/file/reading.hpp"
#include "device.hpp"

namespace zipstride::tool {

// The ids that the new ones stand for. Vertices with names need none. Each member of a team holds
// a stretch of them.
struct OldIds {
  io::Column<Index> rows;
  io::Column<Index> cols;
  bool bipartite = false;  // The columns are other vertices than the rows.
  int base = 0;
};

// Gives the ids that occur the numbers from 0, in ascending order, and lists them in `old`.
void renumber(const Device& device, const detail::files::Team& team, io::Graph& graph, OldIds& old);

// The same for a graph in pieces: it collects their ids, and then looks each batch's up.
class VertexTable {
 public:
  explicit VertexTable(Index most_bytes) : most_bytes_(most_bytes) {}

  Index bytes() const {
    return 2 * sizeof(Index) * (old.rows.size() + old.cols.size());
  }  // A merge copies.
  // It then only estimates its size, and `finish` throws TooManyVertices.
  bool overflowed() const { return sample_.has_value(); }

  void add(const Device& device, const io::Graph& piece, bool bipartite);
  // Sets the shape.
  void finish(io::Graph& outline);
  void renumber(io::Graph& batch, int threads) const;

  OldIds old;

 private:
  Index most_bytes_;
  std::optional<files::DistinctSample> sample_;
};

// Writes one line per vertex, with new ids from `first_id`. A table's name gives a table.
void write_map(const OldIds& old, const files::Reading& reading, int first_id,
               const Options& options, files::OutputFile& out);

}  // namespace zipstride::tool
