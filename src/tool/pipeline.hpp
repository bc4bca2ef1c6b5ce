// From a file to sorted batches. A graph that fits in memory is one piece and one batch.
#pragma once

#include <functional>
#include <optional>

#include "console.hpp"
#include "renumber.hpp"
#include "sorter.hpp"

namespace zipstride::tool {

// Sorts the entries of the whole team.
using TeamSorter = std::function<void(const Device&, const Options&, io::Graph&)>;

class Pipeline final : private files::Sink {
 public:
  // Without a sorter, the team is this process alone, and may spill.
  Pipeline(const Options& options, const Device& device, const Budget& budget, TeamSorter across,
           Console& console);

  // Afterwards `reading.graph` has the shape and the names of the result.
  void read();

  Index pieces() const { return std::max<Index>(sorter_.pieces(), 1); }
  Index table_bytes() const { return reading.name_bytes + table_.bytes(); }
  const OldIds& old_ids() const { return table_.old; }

  // Runs once. The one batch of a single piece is `reading.graph`.
  void drain(const BatchVisit& visit);

  files::Reading reading;
  Index entries = 0;                 // This member's, in all batches.
  Index least_id = INT64_MAX;        // Known for `info`, and for a matrix in several pieces.
  bool sorted_by[2] = {true, true};  // The input, by row and by column. Known only for `info`.
  double sort_seconds = 0;

 private:
  double load(const files::Reading& so_far, Index count, Index text_bytes) const override;
  void take(files::Reading& so_far) override;
  void restart() override;

  bool lowers_ids(const files::Reading& so_far) const;
  bool bipartite(const io::Graph& graph) const;
  void prepare(const files::Reading& so_far, io::Graph& piece);
  void note_order(const io::Graph& piece);
  void note_least(const io::Graph& piece);
  void spill(const files::Reading& so_far, io::Graph& piece);
  void settle_shape();
  void sort_in_memory();
  void spill_the_rest(const io::Progress& progress);
  void require_memory(const io::Graph& piece, bool renumbers) const;

  const Options& options_;
  const Device& device_;
  const Budget& budget_;
  TeamSorter across_;
  Console& console_;
  Sorter sorter_;
  Spill unnumbered_;  // Pieces with names wait here, since their order is not known before all
                      // names are.
  VertexTable table_;
  std::optional<std::pair<Index, Index>> previous_;  // The last entry of the piece before.
};

}  // namespace zipstride::tool
