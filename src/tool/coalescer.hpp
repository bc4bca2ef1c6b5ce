// --coalesce: merges the duplicates among sorted entries, batch by batch.
#pragma once

#include <functional>
#include <vector>

#include "accumulators.hpp"
#include "console.hpp"

namespace zipstride::tool {

class Coalescer {
 public:
  using Visit = std::function<void(io::Graph&)>;

  // Gives `outline` the headings of the result.
  Coalescer(const Options& options, io::Graph& outline, Console& console);

  // Gives a graph the result's kind of values.
  void convert_values(io::Graph& graph) const;

  // Passes the merged entries on. Unless the batch is the last, its final edge waits for the next.
  void add(io::Graph& batch, bool last, const Visit& visit);

 private:
  template <class Values>
  void merge(io::Graph& batch, Values& values, bool last, const Visit& visit);
  template <class Values>
  void absorb(const io::Graph& batch, const Values& values, Index begin, Index end,
              bool outlives_batch);
  template <class Values>
  void close(Values& values, Index slot);
  template <class Values>
  void require_agreement(const io::Graph& batch, const Values& values, Index i);
  Index append_text(io::Column<char>& text);

  Reducer reducer_;
  bool takes_last_text_, must_agree_;
  const io::Graph& outline_;
  WeightAccumulator weight_{Reducer::first};
  std::vector<CellAccumulator> cells_;

  // The edge that is being merged.
  Index row_ = 0, col_ = 0, count_ = 0;
  std::string text_;
  files::Fields fields_, other_fields_;
};

}  // namespace zipstride::tool
