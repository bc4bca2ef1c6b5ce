// What the public graph operations ask of the back ends.
#pragma once

#include "../../zipstride/types.hpp"
#include "../reducers/fold_plan.hpp"
#include "../runtime/context.hpp"
#include "../sort/job.hpp"

namespace zipstride::detail {

// What becomes of duplicates, and what the caller wants to know of them.
struct Merging {
  Span<const Reduction> reductions;  // One for each payload.
  Ids counts{};                      // For each entry that remains, how many went into it.
  Ids entry_map{};                   // For each entry that was, where it went.
};

// Sorts, in place or into the sort's outputs, and merges runs of equal keys.
struct CoalesceJob {
  using Result = Index;
  SortJob sort;
  Merging merging;
  Index* count = nullptr;
};

// Coalesces some entries, each followed by its mirror image, in `out`.
struct SymmetrizeJob {
  using Result = Index;
  KeySet ids;
  Span<const Column> payloads;
  KeySet ids_out;
  Span<const Column> payloads_out;
  Merging merging;
  SelfLoops loops;
  Index* count = nullptr;
};

// Removes self-loops, or the entries that a mask or a user's predicate names.
struct FilterJob {
  using Result = Index;
  KeySet ids;
  Span<const Column> columns;  // The ids too.
  Ids mask{};
  void (*select_kept)(const Context&, const Selection&, const void* test) = nullptr;
  const void* test = nullptr;
  Index* count = nullptr;
};

// Sorts a copy of some entries into CSR form.
struct CompressJob {
  using Result = void;
  KeySet keys;  // The major id, and the minor one unless the input is a CSR.
  Ids source;   // If the input is a CSR, its rows are the minor ids.
  Span<const Column> payloads;
  Ids offsets;
  Ids indices;
  Span<const Column> payloads_out;
  Ids edge_ids{};
};

// The same, and merges duplicates.
struct CompressDistinctJob {
  using Result = Index;
  CompressJob compress;
  Merging merging;
  Index* count = nullptr;
};

struct ValidateCsrJob {
  using Result = void;
  Ids offsets;
  KeySet indices;
};

// Writes a CSR as COO.
struct ExpandJob {
  using Result = void;
  Ids offsets;
  KeySet indices;
  Span<const Column> payloads;
  Key rows;
  Ids cols;
  Span<const Column> payloads_out;
};

// Counts each id.
struct DegreesJob {
  using Result = void;
  KeySet ids;
  Ids counts;
};

// Finds where each row starts among sorted rows.
struct OffsetsJob {
  using Result = void;
  KeySet rows;
  Ids offsets;
};

struct RenumberJob {
  using Result = Index;
  KeySet ids;
  Span<const Ids> new_ids;
  Ids original;
  Index* count = nullptr;
};

}  // namespace zipstride::detail
