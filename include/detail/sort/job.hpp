// What the public sorts ask of the engine.
#pragma once

#include "../data/ids.hpp"

namespace zipstride::detail {

// What one read of the keys finds, beside their ranges. All bits set is the state before it.
struct KeyStats {
  Word first_outside = ~Word{0};  // The first item with an id outside its shape.
  Word sorted = ~Word{0};         // 0 once two neighbours are out of order.
};

// Reads the keys once, in a checked call. Narrows each key's range to what it holds, throws
// OutOfRange for an id outside its shape, and returns whether the items are in order.
struct InspectKeysJob {
  using Result = bool;
  KeySet keys;
};

// Sorts in place. The keys' ranges may be overwritten.
struct SortJob {
  using Result = void;
  KeySet keys;
  Span<const Column> payloads;
  Ids permutation;         // If given, it receives each item's old position.
  bool keep_keys = false;  // Sorts a copy of the keys.
};

// Ranges of items that follow each other. Without offsets, each is `longest` items long.
struct Segments {
  Ids offsets;
  Index count, longest;
  Index origin = 0;  // The offset of the first item.

  ZIPSTRIDE_HOST_DEVICE Index begin(Index segment) const {
    return offsets ? offsets[segment] - origin : segment * longest;
  }

  // The first that begins at `position` or later.
  ZIPSTRIDE_HOST_DEVICE Index from(Index position) const {
    return offsets ? offsets.count_up_to(origin + position - 1, count)
                   : ceil_div(position, longest);
  }
};

// Sorts each segment. The caller has checked the columns and, in a checked call, the offsets.
struct SegmentedSortJob {
  using Result = void;
  KeySet keys;
  Span<const Column> payloads;
  Segments segments;
};

}  // namespace zipstride::detail
