// What reductions and scans ask of a back end, and their plans.
#pragma once

#include "../data/axes.hpp"
#include "../data/ids.hpp"
#include "../primitives/selection.hpp"
#include "../reducers/rules.hpp"
#include "../runtime/scratch.hpp"
#include "../sort/job.hpp"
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

// Segments along axis 0, whose offsets may be anything in an unchecked call.
struct SegmentPlan {
  const char* from;
  char* to;
  Index size, from_stride, to_stride;
  Axes columns;  // The other axes.
  Ids offsets;
  Index segments;
  const Index* found = nullptr;  // In the back end's memory. If fewer, only so many segments exist.
  EmptyResult if_empty;

  ZIPSTRIDE_HOST_DEVICE Index count() const {
    return found == nullptr ? segments : min_of(*found, segments);
  }
  ZIPSTRIDE_HOST_DEVICE Index offset(Index segment) const {
    return min_of(max_of<Index>(offsets[segment], 0), size);
  }
};

// Reduces the segments, or measures the scratch for that.
template <class Rule>
struct FoldSegmentsJob {
  using Result = void;
  const SegmentPlan& plan;
  const Rule& rule;
  Arena& arena;
};

// The rule is known only to `fold`, so that the rest is compiled once.
struct SegmentReduction {
  Strided from, to;
  ReducerFacts facts;
  void (*fold)(const Context&, const SegmentPlan&, const void* rule, Arena&);
  const void* rule;
};

struct ReduceSegmentsJob {
  using Result = void;
  SegmentReduction values;
  Ids offsets;
};

// Returns the number of runs in a checked call.
struct ReduceRunsJob {
  using Result = Index;
  SegmentReduction values;
  KeySet keys;
  Span<const Column> keys_out;
  Index room;  // In `keys_out`.
  Index* count;
};

// Rows in the order of their targets. A run of equal targets is folded as a run of duplicates is.
struct ScatterPlan {
  const char* from;
  char* to;
  Index from_stride, to_stride;
  Axes columns;  // The other axes.
  Selection heads;
  Ids targets;
  Ids sources;           // Not given if the rows were in order.
  const Index* counted;  // If given, only so many rows have a target; the rest form the last run.
  void* partials;
  bool replaces;

  ZIPSTRIDE_HOST_DEVICE Index source(Index i) const { return sources ? sources[i] : i; }
  ZIPSTRIDE_HOST_DEVICE Index size() const { return counted != nullptr ? *counted : heads.size; }
};

template <class Rule>
struct FoldRowsJob {
  using Result = void;
  const ScatterPlan& plan;
  const Rule& rule;
};

// The rule is known only to `fold`, as above.
struct ScatterJob {
  using Result = void;
  RowsJob rows;
  Index partial_bytes;
  void (*fold)(const Context&, const ScatterPlan&, const void* rule);
  const void* rule;
  bool replaces = false;  // What a row with a source holds is ignored.
};

}  // namespace zipstride::detail::nd
