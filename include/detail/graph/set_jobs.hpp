// What the public operations on sets of edges ask of the back ends.
#pragma once

#include <vector>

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

// a * b, or the largest Index.
inline Index saturated_product(Index a, Index b) {
  return b != 0 && a > INT64_MAX / b ? INT64_MAX : a * b;
}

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

// Row r of the result reduces the rows that the matrix's row r names, each times its weight.
struct AggregateJob {
  using Result = void;
  Entries matrix;
  DType weight_type;
  RowReduction values;
};

// For each entry (r, c), the dot product of row r of `left` and row c of `right`. That is the
// gradient of a sum's weights. The rows are dense, and the ids are trusted.
struct EdgeDotsJob {
  using Result = void;
  Entries matrix;
  Ids places;  // Where each entry's result goes in `out`.
  Strided left, right;
  Column out;
};

// Replaces each id that is a position in `table` with what the table holds there.
struct LookUpJob {
  using Result = void;
  Ids table, ids;
};

// How far a batch has come when a hop begins, and what the hop adds.
struct Hop {
  Index first_drawer, drawers;  // Among the batch's vertices: those that the hop before added.
  Index first_edge, edges;      // As many as there is room for.
  Index wanted_edges;
};

// What the host learns of a batch.
struct BatchReport {
  // Each is `not_found`, or the first position with that fault.
  struct Faults {
    Word seed_outside, seed_repeated, bad_offsets, column_outside;
  };

  std::vector<Index> words;  // The faults, a Hop for each fanout, and one more that draws nothing.

  static Index size_for(Index hops) {
    return (sizeof(Faults) + (hops + 1) * sizeof(Hop)) / sizeof(Index);
  }
  Faults faults() const { return load_as<Faults>(reinterpret_cast<const char*>(words.data())); }
  Hop hop(Index h) const {
    return load_as<Hop>(reinterpret_cast<const char*>(words.data() + size_for(h - 1)));
  }
};

// Its result is 0, or else more room for edges to try again with.
struct SampleSubgraphJob {
  using Result = Index;
  Entries matrix;
  Key seeds;
  Span<const Index> fanouts;
  std::uint64_t seed = 0;
  bool replace = false;
  BatchReport* report = nullptr;
  Ids vertices{}, row{}, col{}, edges{};
};

}  // namespace zipstride::detail
