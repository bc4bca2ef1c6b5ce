// Sorts unsigned integers that fit in the cache.
//
// One counting pass on their top bits leaves bins of a few dozen, and neighbouring bins are then
// sorted together in vector registers. Without those, two or three counting passes order the top
// bits, and the rare neighbours that are still out of order are sorted in the same way.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "../../runtime/host/streaming.hpp"
#include "networks.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Items are already in order wherever they differ only in their lowest `settled` bits.
template <class Item>
class ItemSort {
 public:
  static constexpr Index most_items = 1 << 16;

  static void sort(Item* items, Item* spare, Index size, int settled, const Lookahead& ahead = {}) {
    if (size <= handful) return sort_handful(items, size);
    if (size > network_items && looks_ordered(items, size)) {
      if (merge_strays(items, spare, size)) return;
      settled = 0;
    }
    if (!has_networks()) return sort_by_counting(items, spare, size, settled);
    size <= network_items ? sort_few(items, size)
                          : sort_in_bins(items, spare, size, settled, ahead);
  }

  // The number of low bits in which any two items differ.
  static int varying_bits(const Item* items, Index size) {
    Item differences = 0;
    const auto scan = [&] {
      Item seen = 0;
      for (Index i = 0; i < size; ++i) seen |= items[i] ^ items[0];
      differences = seen;
    };
    size < 32 ? scan() : vectorised(scan);
    return bit_width(differences);
  }

 private:
  static constexpr int digit_bits = 11;  // 2048 write positions stay in the first-level cache.
  static constexpr int handful = 12;
  static constexpr Index bin_items = network_items / 8;

  // Odd-even transposition, in registers and without a branch.
  template <int Size = handful>
  static void sort_handful(Item* items, Index size) {
    if constexpr (Size >= 2) {
      if (size != Size) return sort_handful<Size - 1>(items, size);
      Item held[Size];
      unrolled<Size>([&](auto i) { held[i] = items[i]; });
      unrolled<Size>([&](auto round) {
        constexpr int odd = decltype(round)::value % 2;
        unrolled<(Size - odd) / 2>([&](auto pair) {
          const Item a = held[2 * pair + odd], b = held[2 * pair + odd + 1];
          held[2 * pair + odd] = min_of(a, b);
          held[2 * pair + odd + 1] = a ^ b ^ held[2 * pair + odd];
        });
      });
      unrolled<Size>([&](auto i) { items[i] = held[i]; });
    }
  }

  // Whether a sample ascends, or did descend before the items were reversed.
  static bool looks_ordered(Item* items, Index size) {
    constexpr Index samples = 16;
    Index descents = 0;
    for (Index k = 0, step = size / (samples + 1); k < samples; ++k)
      descents += items[k * step] > items[(k + 1) * step];
    if (descents >= samples - 2) vectorised([=] { std::reverse(items, items + size); });
    return descents <= 2 || descents >= samples - 2;
  }

  // Counting is slow on ordered items, which all wait for one counter. So the few that break the
  // order are set aside, sorted, and merged back. It gives up if they are many.
  ZIPSTRIDE_NOINLINE static bool merge_strays(Item* items, Item* spare, Index size) {
    Index kept = 0, aside = 0, next = 0;
    for (; next < size && aside <= size / 64 + next / 16; ++next) {
      if (kept == 0 || items[kept - 1] <= items[next]) {
        items[kept++] = items[next];
      } else {
        spare[aside++] = items[--kept];
        spare[aside++] = items[next];
      }
    }
    if (next < size) {
      std::copy_n(spare, aside, items + kept);
      return false;
    }
    sort(spare, spare + aside, aside, 0);
    for (; aside > 0; --aside) {
      const Index below = std::upper_bound(items, items + kept, spare[aside - 1]) - items;
      std::copy_backward(items + below, items + kept, items + kept + aside);
      items[below + aside - 1] = spare[aside - 1];
      kept = below;
    }
    return true;
  }

  static void insertion_sort(Item* items, Index size) {
    for (Index i = 1; i < size; ++i) {
      const Item item = items[i];
      Index j = i;
      for (; j > 0 && items[j - 1] > item; --j) items[j] = items[j - 1];
      items[j] = item;
    }
  }

  // Calls sort_run(items, size) for each run that agrees from bit `shift` up, and is out of order.
  template <class Sort>
  static void sort_ties(Item* items, Index size, int shift, const Sort& sort_run) {
    for (Index i = 1; i < size; ++i) {
      if (items[i - 1] <= items[i]) continue;
      const Item run = items[i] >> shift;
      Index begin = i - 1;
      while (begin > 0 && items[begin - 1] >> shift == run) --begin;
      while (i + 1 < size && items[i + 1] >> shift == run) ++i;
      sort_run(items + begin, i + 1 - begin);
    }
  }

  // Wide items are ranked by their top bits that differ, joined with their position.
  static void sort_few(const Item* from, Item* to, Index size) {
    const int shift = max_of(varying_bits(from, size) + network_bits - 32, 0);
    std::uint32_t ranked[network_items];
    ranked[0] = 0;
    const auto join = [=, &ranked] {
      for (int i = 0; i < static_cast<int>(size); ++i)
        ranked[i] = static_cast<std::uint32_t>(from[i] >> shift) << network_bits | i;
    };
    size < 32 ? join() : vectorised(join);
    network_sort(ranked, ranked, static_cast<int>(size));
    for (Index i = 0; i < size; ++i) to[i] = from[ranked[i] % network_items];
    if (shift != 0)
      sort_ties(to, size, shift, [](Item* run, Index length) { sort_few(run, length); });
  }

  ZIPSTRIDE_NOINLINE static void sort_few(Item* items, Index size) {
    if (size <= handful) return sort_handful(items, size);
    Item copy[network_items];
    std::copy_n(items, size, copy);
    sort_few(copy, items, size);
  }

  // In batches, because where the CPU may not guess store addresses, as in many virtual machines,
  // each read of a place would wait for the item before it.
  static void distribute(const Item* from, Item* to, Index size, int shift, Item mask,
                         std::uint32_t* places, const Lookahead& ahead) {
    constexpr int batch = Lookahead::step;
    Index i = 0;
    for (; i + batch <= size; i += batch) {
      std::uint32_t at[batch];
      Item held[batch];
      ahead(i);
      for (int k = 0; k < batch; ++k) held[k] = from[i + k];
      for (int k = 0; k < batch; ++k) at[k] = places[held[k] >> shift & mask]++;
      for (int k = 0; k < batch; ++k) to[at[k]] = held[k];
    }
    for (; i < size; ++i) to[places[from[i] >> shift & mask]++] = from[i];
  }

  // Orders items by `passes` digits, from bit `shift` up, and leaves the ends of the last one's
  // bins in `places`. After an odd number, the items are in `spare`.
  template <int passes>
  static void count_passes(Item* items, Item* spare, Index size, int shift, int digit,
                           std::uint32_t (&places)[passes][1 << digit_bits],
                           const Lookahead& ahead = {}) {
    const auto mask = static_cast<Item>(low_mask(digit));
    for (auto& counts : places) std::fill_n(counts, mask + 1, 0);
    Lookahead{}.along(size, [=, &places](Index i) {
      Item rest = items[i] >> shift;
      for (int pass = 0; pass < passes; ++pass, rest >>= digit) ++places[pass][rest & mask];
    });
    std::uint32_t sums[passes] = {};
    for (Item d = 0; d <= mask; ++d) {
      for (int pass = 0; pass < passes; ++pass)
        sums[pass] += std::exchange(places[pass][d], sums[pass]);
    }
    for (auto& place : places) {
      distribute(items, spare, size, shift, mask, place, ahead);
      std::swap(items, spare);
      shift += digit;
    }
  }

  ZIPSTRIDE_NOINLINE static void sort_in_bins(Item* all, Item* spare, Index count, int settled,
                                              Lookahead ahead) {
    struct Range {
      std::uint32_t first, size;
    };
    Range crowded[most_items / network_items];
    std::uint32_t ends[1][1 << digit_bits];
    crowded[0] = {0, static_cast<std::uint32_t>(count)};
    for (int waiting = 1; waiting > 0;) {
      const Range range = crowded[--waiting];
      Item* const items = all + range.first;
      const Index size = range.size;
      const int bits = varying_bits(items, size);
      if (bits <= settled) continue;
      const bool completes = bits - settled <= min_of(digit_bits, bit_width(size));
      const int digit =
          completes ? bits - settled : min_of(digit_bits, bit_width((size - 1) / bin_items));
      vectorised(
          [=, &ends] { count_passes(items, spare, size, bits - digit, digit, ends, ahead); });
      ahead = {};
      if (completes) {
        std::copy_n(spare, size, items);
        continue;
      }
      for (std::uint32_t d = 0, begin = 0, end = 0; begin < size; begin = end) {
        for (end = ends[0][d++]; end < size && ends[0][d] - begin <= network_items;)
          end = ends[0][d++];
        if (end - begin > network_items) {
          std::copy(spare + begin, spare + end, items + begin);
          crowded[waiting++] = {range.first + begin, end - begin};
        } else if (sizeof(Item) == sizeof(std::uint32_t) &&
                   range.first + begin + network_items <= count) {
          network_sort(reinterpret_cast<std::uint32_t*>(spare + begin),
                       reinterpret_cast<std::uint32_t*>(items + begin),
                       static_cast<int>(end - begin));
        } else {
          sort_few(spare + begin, items + begin, end - begin);
        }
      }
    }
  }

  template <int passes>
  ZIPSTRIDE_NOINLINE static void order_by_digits(Item* items, Item* spare, Index size, int shift,
                                                 int digit) {
    std::uint32_t places[passes][1 << digit_bits];
    count_passes(items, spare, size, shift, digit, places);
    if (passes % 2 != 0) std::copy_n(spare, size, items);
  }

  static void sort_by_counting(Item* items, Item* spare, Index size, int settled) {
    if (size <= 24) return insertion_sort(items, size);
    const int bits = varying_bits(items, size);
    if (bits <= settled) return;
    const int widest = min_of(digit_bits, bit_width(size)), unsettled = bits - settled;
    if (unsettled > 2 * widest && unsettled <= 3 * widest) {
      return order_by_digits<3>(items, spare, size, settled, (unsettled + 2) / 3);
    }
    const int digit = min_of(widest, (unsettled + 1) / 2),
              shift = max_of(bits - 2 * digit, settled);
    order_by_digits<2>(items, spare, size, shift, digit);
    if (shift == settled) return;
    sort_ties(items, size, shift,
              [&](Item* run, Index length) { sort_by_counting(run, spare, length, settled); });
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
