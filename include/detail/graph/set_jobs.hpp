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

// Where a call writes some number of entries.
struct EntriesOut : Entries {
  Ids edge_ids{};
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
  Index* count = nullptr;
};

struct SubgraphJob {
  using Result = Index;
  Entries graph;
  Key vertices;
  bool is_mask = false;
  bool relabels = false;
  EntriesOut out;
  Index* count = nullptr;
};

struct TopKJob {
  using Result = Index;
  Entries matrix;
  Key scores;
  Index k = 0;
  EntriesOut out;
  Index* count = nullptr;
};

struct SampleJob {
  using Result = Index;
  Entries matrix;
  Key rows;
  Index fanout = 0;
  std::uint64_t seed = 0;
  EntriesOut out;
  Index* count = nullptr;
};

// How many entries a sample will have.
struct CountSampleJob {
  using Result = Index;
  Entries matrix;
  Key rows;
  Index fanout = 0;
  Index* count = nullptr;
};

}  // namespace zipstride::detail
