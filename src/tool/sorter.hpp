// Sorts entries that come in pieces, and gives them back in batches.
//
// Each piece is sorted and spilled. A batch is then one slice of every piece, up to a common
// splitter; the slices lie in input order, so one more stable sort puts the batch in order.
#pragma once

#include <functional>

#include "budget.hpp"
#include "device.hpp"
#include "spill.hpp"

namespace zipstride::tool {

// Sorts in place, by (row, column) or the other way.
void sort_entries(const Device& device, bool by_column, io::Graph& graph);

// The same for a whole graph. Where the library reduces its values as --coalesce does, duplicates
// are merged on the device too, and the Coalescer then finds none.
void sort_graph(const Device& device, const Options& options, io::Graph& graph);

// The batch may be changed. The last is marked, and `done` is the share of the entries so far.
using BatchVisit = std::function<void(io::Graph& batch, bool last, double done)>;

class Sorter {
 public:
  Sorter(const Device& device, const Budget& budget, bool by_column, const std::string& folder)
      : device_(device), budget_(budget), by_column_(by_column), spill_(folder, device.threads()) {}

  Index pieces() const { return spill_.pieces(); }
  void clear() { spill_.clear(); }

  // Leaves the piece without entries.
  void add(io::Graph& piece);

  // The batches have the values of `outline`. The spill is gone afterwards.
  void drain(const io::Graph& outline, Index table_bytes, const BatchVisit& visit);

 private:
  const Device& device_;
  const Budget& budget_;
  bool by_column_;
  Spill spill_;
};

}  // namespace zipstride::tool
