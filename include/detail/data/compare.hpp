// Comparisons of items by their keys, and the one binary search.
#pragma once

#include "key.hpp"

namespace zipstride::detail {

// How many of the positions below `count` pass `test`. Those that do come first.
ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class Count, class Test>
ZIPSTRIDE_HOST_DEVICE Count partition_point(Count count, const Test& test) {
  Count low = 0;
  while (low < count) {
    const Count middle = low + ((count - low) >> 1);
    if (test(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

struct BinarySearch {
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class Test>
  ZIPSTRIDE_HOST_DEVICE Index operator()(Index count, const Test& test) const {
    return partition_point(count, test);
  }
};

// Negative, zero or positive, as item i of `a` sorts before, with or after item j of `b`. It
// compares the same trimmed bits as the radix passes do, so the two agree whatever the ids are.
ZIPSTRIDE_HOST_DEVICE inline int compare_items(const KeySet& a, Index i, const KeySet& b, Index j) {
  for (int k = 0; k < a.ordering_count; ++k) {
    const auto bits_of = [&](const Key& key, Index at) {
      const Word ordinal = key.ordinal(read_item(narrow_column(key.column), at), a.descending);
      return (ordinal - key.range.min) & low_mask(key.bits());
    };
    const Word x = bits_of(a.columns[k], i), y = bits_of(b.columns[k], j);
    if (x != y) return (x < y) != a.descending ? -1 : 1;
  }
  return 0;
}

// Where an entry stands in the stable order: the ordinals of its two ids, then its position. No two
// entries have the same, so any run of equal ids can be split.
struct EntryKey {
  static constexpr int parts = 3;
  Word part[parts];

  ZIPSTRIDE_HOST_DEVICE bool operator<(const EntryKey& other) const {
    if (part[0] != other.part[0]) return part[0] < other.part[0];
    return part[1] != other.part[1] ? part[1] < other.part[1] : part[2] < other.part[2];
  }
};

}  // namespace zipstride::detail
