// What the public graph operations ask of the back ends.
#pragma once

#include "../data/ids.hpp"
#include "../reducers/fold.hpp"
#include "../runtime/context.hpp"
#include "../sort/job.hpp"

namespace zipstride::detail {

// Sorts, and merges runs of equal keys. Returns their number in a checked call.
struct CoalesceJob {
  using Result = Index;
  enum class Loops { merged, halved, dropped };

  KeySet keys;
  Span<const Column> payloads;
  Span<const Reduction> reductions;
  Ids counts;
  Ids entry_map;
  Index* count = nullptr;

  // If given, the keys and payloads start as a copy of these entries, each followed by its mirror
  // image if `mirrored`.
  KeySet source;
  Span<const Column> source_payloads;
  bool mirrored = false;
  Loops loops = Loops::merged;
};

// Removes self-loops, or the entries that a mask or a user's predicate names.
struct FilterJob {
  using Result = Index;
  KeySet ids;
  Span<const Column> columns;  // The ids too.
  Ids mask;
  void (*mark_kept)(const Context&, const Selection&, const void* test) = nullptr;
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
  Ids edge_ids;
};

// Checks a CSR, and writes it as COO if `rows` is given.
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

// Whether the keys are in order and distinct.
struct DistinctJob {
  using Result = bool;
  KeySet keys;
};

struct RenumberJob {
  using Result = Index;
  KeySet ids;
  Span<const Ids> new_ids;
  Ids original;
  Index* count = nullptr;
};

}  // namespace zipstride::detail
