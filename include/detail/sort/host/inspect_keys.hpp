// One read of the keys on the host: their ranges, their order, and the first id outside its shape.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>

#include "../../runtime/host/backend.hpp"
#include "../key_scan.hpp"
#include "columns.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Calls f(ordinal), where ordinal(i) is that of item first + i, in the key's own width.
template <class F>
void with_ordinals(const Key& key, bool descending, Index first, const F& f) {
  const NarrowColumn column = narrow_column(key.column);
  with_column_type(column, [&](auto zero, auto stride) {
    using T = decltype(zero);
    const auto bits = [data = column.at(first), stride](Index i) {
      return load_as<T>(data + i * stride);
    };
    if constexpr (sizeof(T) >= 2) {
      if (key.type.is_real())
        return f([=, type = key.type](Index i) {
          return float_ordinal(bits(i), descending, of_width<T>(type));
        });
    }
    f([bits, sign = static_cast<T>(key.type.sign())](Index i) {
      return static_cast<T>(bits(i) ^ sign);
    });
  });
}

// Calls f(i, ordinal of item first + i) for i in [0, count).
template <class F>
void read_ordinals(const Key& key, bool descending, Index first, Index count, const F& f) {
  with_ordinals(key, descending, first, [=](const auto ordinal) {
    for (Index i = 0; i < count; ++i) f(i, ordinal(i));
  });
}

inline KeyRange range_of(const Key& key, bool descending, Index first, Index count) {
  KeyRange range;
  with_ordinals(key, descending, first, [&](const auto value) {
    using T = decltype(value(0));
    // Four stretches at once, so that no comparison waits for the one before.
    T min = static_cast<T>(~T{0}), max = 0;
    const Index quarter = count / 4;
    for (Index i = 0; i < quarter; ++i) {
      const T a = value(i), b = value(i + quarter);
      const T c = value(i + 2 * quarter), d = value(i + 3 * quarter);
      min = min_of(min, min_of(min_of(a, b), min_of(c, d)));
      max = max_of(max, max_of(max_of(a, b), max_of(c, d)));
    }
    for (Index i = 4 * quarter; i < count; ++i) {
      min = min_of(min, value(i));
      max = max_of(max, value(i));
    }
    range = {min, max};
  });
  return range;
}

// Items are inspected in blocks that stay in the first-level cache.
inline constexpr Index inspect_block = 1024;

// Whether each of the items (first, first + count] follows the one before it. Keys are taken from
// the least significant, without a branch, so that the loops vectorise.
inline bool block_in_order(const KeySet& keys, bool strict, Index first, Index count) {
  unsigned descents[inspect_block];
  std::fill_n(descents, count, strict ? 1 : 0);
  for (int k = keys.ordering_count - 1; k >= 0; --k) {
    with_ordinals(keys.columns[k], keys.descending, first, [&](const auto value) {
      const Index low = keys.descending ? 1 : 0, high = 1 - low;
      for (Index i = 0, n = count; i < n; ++i) {
        const auto a = value(i + low), b = value(i + high);
        descents[i] = unsigned{a > b} | (unsigned{a == b} & descents[i]);
      }
    });
  }
  return std::accumulate(descents, descents + count, 0U) == 0;
}

// The host needs no scratch for a scan, and counts no digits in it.
inline void take_for_scan(const HostBackend& /*backend*/, Arena& /*arena*/, KeyScan& /*scan*/,
                          bool /*counts_digits*/) {}

inline void run(const HostBackend& backend, const KeyScan& scan, const Plan& /*plan*/,
                Arena& /*arena*/) {
  const KeySet& keys = scan.keys;
  if (scan.only_if != nullptr && *scan.only_if == not_found) return;
  backend.for_ranges(keys.size, [&](Index begin, Index end) {
    // Both steps read one stretch, so the second finds it in the cache.
    bool sorted = true;
    for (Index first = begin, count = 0; first < end; first += count) {
      count = min_of(end - first, 32 * inspect_block);
      const Index last = min_of(first + count, keys.size - 1);
      for (Index at = first; sorted && at < last; at += inspect_block)
        sorted = block_in_order(keys, scan.strict, at, min_of(last - at, inspect_block));
      for (int k = 0; k < keys.columns.count; ++k) {
        const Key& key = keys.columns[k];
        const KeyRange range = range_of(key, keys.descending, first, count);
        lower_to(scan.range_of(k), range.min);
        lower_to(scan.range_of(k) + 1, ~range.max);
        if (contains(key.allowed, range.min) && contains(key.allowed, range.max)) continue;
        read_ordinals(key, keys.descending, first, count, [&](Index i, Word value) {
          if (!contains(key.allowed, value))
            lower_to(scan.slots + KeyScan::first_outside, first + i);
        });
      }
    }
    if (!sorted) lower_to(scan.slots + KeyScan::out_of_order, 0);
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
