// What the public operations on sets of edges ask of the back ends.
#pragma once

#include "jobs.hpp"

namespace zipstride::detail {

// A Coo or, if it has offsets, a Csr. Then `row` has an extent but no column.
struct Entries {
  Key row, col;
  Ids offsets;
  Span<const Column> payloads;
  Index size = 0;
};

inline Key rows_of(const Ids& offsets) { return {{}, {}, {}, {}, "row", offsets.size - 1}; }

// Where a call writes some number of entries, which a checked call returns. With no columns, it
// only counts them.
struct EntriesOut : Entries {
  Ids edge_ids;
  Index* count = nullptr;
};

struct FindEdgesJob {
  using Result = void;
  Entries graph;
  Ids u, v, positions;
};

// The union of two coalesced graphs, or the entries of `a` that `b` lacks.
struct MergeJob {
  using Result = Index;
  Entries a, b;
  EntriesOut out;
  bool unites = true;
  Span<const Reduction> reductions;
};

struct SubgraphJob {
  using Result = Index;
  Entries graph;
  Key vertices;
  bool is_mask = false;
  bool relabels = false;
  EntriesOut out;
};

struct TopKJob {
  using Result = Index;
  Entries matrix;
  Key scores;
  Index k = 0;
  EntriesOut out;
};

struct SampleJob {
  using Result = Index;
  Entries matrix;
  Key rows;
  Index fanout = 0;
  std::uint64_t seed = 0;
  EntriesOut out;
};

}  // namespace zipstride::detail
