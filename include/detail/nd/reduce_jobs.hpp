// What reductions and scans ask of a back end, and their plans.
#pragma once

#include "../reducers/fold_plan.hpp"
#include "copy_jobs.hpp"

namespace zipstride::detail::nd {

template <class Rule>
struct ReduceJob {
  using Result = void;
  Strided from, to;
  unsigned axes;  // A bit for each that is reduced.
  Rule rule;
  ReducerFacts facts;
  bool to_host = false;  // `to` is one value in host memory.
};

template <class Rule>
struct ScanJob {
  using Result = void;
  Strided from, to;
  int axis;
  Rule rule;
  const typename Rule::Partial* initial;  // In host memory. Given for an exclusive scan.
};

struct ReducePlan {
  const char* from;
  char* to;
  Axes kept;           // Strides in the source and the target, in the source's memory order.
  Axes reduced;        // Strides in the source, and steps of the position.
  Index position = 0;  // Of the first value.
  Index count = 0;     // Of the original values behind each result.

  static ReducePlan of(const char* from, char* to, const Axes& kept, const Axes& reduced) {
    OffsetPair origin;
    const Axes ordered = in_memory_order(kept, &Axis::source, origin);
    return {from + origin.source, to + origin.target, ordered, reduced, 0, reduced.size()};
  }

  // How many results have their values interleaved in memory.
  Index interleaved() const {
    Index size = 1;
    for (const Axis& axis : kept)
      size *= stride_order(axis.source) < stride_order(reduced[0].source) ? axis.extent : 1;
    return size;
  }
};

// A scan of whole lanes, each of which starts from its own carry, from `initial`, or from nothing.
template <class P>
struct ScanPlan {
  const char* from;
  char* to;
  Lanes lanes;
  const char* carries;
  const P* initial;
  bool exclusive;
};

struct ReduceSegmentsJob {
  using Result = void;
  RowReduction values;
  Ids offsets;
};

// Reduces each run of equal keys, and counts the runs.
struct ReduceRunsJob {
  using Result = Index;
  RowReduction values;
  KeySet keys;
  Span<const Column> keys_out;
  Index room;  // In `keys_out`.
  Index* count = nullptr;
};

struct ScatterJob {
  using Result = void;
  RowsJob rows;
  Reduction reduction;
  EmptyResult if_empty{};  // If given, what the output holds is ignored, and this fills its gaps.
};

}  // namespace zipstride::detail::nd
