// What the public sorts ask of the engine.
#pragma once

#include "../data/ids.hpp"

namespace zipstride::detail {

// Reads the keys once, in a checked call. Narrows each key's range to what it holds, throws
// OutOfRange for an id outside its shape, and returns whether the items are in order.
struct InspectKeysJob {
  using Result = bool;
  KeySet keys;
  bool strict = false;  // Equal neighbours count as out of order.
};

// How often each value of a sort's first digit occurs. The device counts that while it inspects
// the keys, so that the sort need not read them for it.
struct DigitCounts {
  unsigned *stripes = nullptr, *groups = nullptr;
  Word base = 0;            // The digit is `bits` bits of the first key less `base`,
  int shift = 0, bits = 0;  // from bit `shift` up.
};

// Sorts in place or, if it has outputs, into those. The keys' ranges may be overwritten.
struct SortJob {
  using Result = void;
  KeySet keys;
  Span<const Column> payloads{};
  Ids permutation{};  // If given, it receives each item's old position.

  // One for each key and payload. Ids may change their type on the way. An output is apart from
  // all inputs or, in a nested sort, may be its own input.
  Span<const Column> keys_out{}, payloads_out{};
  DigitCounts counted{};

  bool in_place() const { return keys_out.count == 0; }
};

// Writes the permutation that would sort the keys.
struct ArgsortJob {
  using Result = void;
  KeySet keys;
  Ids permutation;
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

  // Thread `thread` of `threads` calls f(segment) for its share of the segments from `first` to
  // `last`, which begin among the `size` items from `item`. Where they far outnumber the items,
  // each item looks up its own segment instead, so that no thread walks a long run of empty ones.
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void for_starts(Index first, Index last, Index item, int size, int thread,
                                        int threads, const F& f) const {
    const bool searches = last - first > Index{16} * size;
    for (Index i = thread; i < (searches ? size : last - first); i += threads) {
      const Index segment =
          first +
          (searches ? offsets.from(first).count_up_to(origin + item + i, last - first) - 1 : i);
      if (!searches || (segment >= first && begin(segment) == item + i)) f(segment);
    }
  }
};

// Sorts each segment in place. With offsets, `longest` is the caller's promise.
struct SegmentedSortJob {
  using Result = void;
  KeySet keys;
  Span<const Column> payloads;
  Segments segments;
};

}  // namespace zipstride::detail
