// Sorts a bucket that fits in the cache.
//
// Counting passes order the items by all the bits in which they differ, if three are enough.
// Otherwise two passes order the top bits, a few more than it takes to tell that many items apart.
// The rare neighbours that are still out of order share those bits, and their run is sorted in the
// same way, or by insertion.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "columns.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct CacheSort {
  static constexpr int position_bits = 16;
  static constexpr Index most_items = Index{1} << position_bits;
  static constexpr int digit_bits = 11;  // 2048 write positions stay in the first-level cache.
  static constexpr Index insertion_most = 24;  // Up to here, counting costs more than it saves.

  // Three arrays with room for a bucket each.
  Word* words;
  Word* items;
  Word* spare;

  // The number of low bits in which any two items differ.
  template <class Item>
  static int varying_bits(const Item* items, Index size) {
    Item differences = 0;
    for (Index i = 1; i < size; ++i) differences |= items[i] ^ items[0];
    return bit_width(differences);
  }

  template <class Item>
  static void insertion_sort(Item* items, Index size) {
    for (Index i = 1; i < size; ++i) {
      const Item item = items[i];
      Index j = i;
      for (; j > 0 && items[j - 1] > item; --j) items[j] = items[j - 1];
      items[j] = item;
    }
  }

  // Orders items by `passes` digits, from bit `shift` up.
  template <int passes, class Item>
  ZIPSTRIDE_NOINLINE static void count_passes(Item* items, Item* spare, Index size, int shift,
                                              int digit) {
    std::uint32_t places[passes][1 << digit_bits];
    const auto mask = static_cast<Item>(low_mask(digit));
    for (auto& counts : places) std::fill_n(counts, mask + 1, 0);
    for (Index i = 0; i < size; ++i) {
      Item rest = items[i];
      if (passes % 2 != 0) spare[i] = rest;  // So that the last pass ends in `items`.
      rest >>= shift;
      for (int pass = 0; pass < passes; ++pass, rest >>= digit) ++places[pass][rest & mask];
    }
    std::uint32_t sums[passes] = {};
    for (Item d = 0; d <= mask; ++d) {
      for (int pass = 0; pass < passes; ++pass) {
        sums[pass] += std::exchange(places[pass][d], sums[pass]);
      }
    }
    if (passes % 2 != 0) std::swap(items, spare);
    for (auto& place : places) {
      // In batches, because where the CPU may not guess store addresses, as in many virtual
      // machines, each read of a place would wait for the item before it.
      constexpr int batch = 8;
      Index i = 0;
      for (; i + batch <= size; i += batch) {
        std::uint32_t to[batch];
        for (int k = 0; k < batch; ++k) to[k] = place[items[i + k] >> shift & mask]++;
        for (int k = 0; k < batch; ++k) spare[to[k]] = items[i + k];
      }
      for (; i < size; ++i) spare[place[items[i] >> shift & mask]++] = items[i];
      std::swap(items, spare);
      shift += digit;
    }
  }

  // Sorts items that are already in order wherever they differ only in the lowest `settled` bits.
  template <class Item>
  static void sort_items(Item* items, Item* spare, Index size, int settled) {
    if (size <= insertion_most) return insertion_sort(items, size);
    const int bits = varying_bits(items, size);
    if (bits <= settled) return;
    const int widest = std::min(digit_bits, bit_width(size)), unsettled = bits - settled;
    if (unsettled > 2 * widest && unsettled <= 3 * widest) {
      return count_passes<3>(items, spare, size, settled, (unsettled + 2) / 3);
    }
    const int digit = std::min(widest, (unsettled + 1) / 2);
    const int shift = std::max(bits - 2 * digit, settled);
    count_passes<2>(items, spare, size, shift, digit);
    if (shift == settled) return;

    for (Index i = 1; i < size; ++i) {
      if (items[i - 1] <= items[i]) continue;
      const Item run = items[i] >> shift;
      Index begin = i - 1;
      while (begin > 0 && items[begin - 1] >> shift == run) --begin;
      while (i + 1 < size && items[i + 1] >> shift == run) ++i;
      sort_items(items + begin, spare, i + 1 - begin, settled);
    }
  }

  // Leaves in the low bits of items[i] the position of the word that belongs at i.
  void rank_words(Index size) const {
    const int dropped = std::max(varying_bits(words, size) + position_bits - 64, 0);
    for (Index i = 0; i < size; ++i) items[i] = words[i] >> dropped << position_bits | i;
    sort_items(items, spare, size, position_bits);
    if (dropped == 0) return;

    // Words too wide to share an item with their position: order ties by the bits left out.
    for (Index begin = 0, end = 1; begin < size; begin = end++) {
      while (end < size && (items[end] ^ items[begin]) >> position_bits == 0) ++end;
      if (end - begin == 1) continue;
      for (Index i = begin; i < end; ++i) {
        const Word position = items[i] & low_mask(position_bits);
        items[i] = words[position] << position_bits | position;
      }
      sort_items(items + begin, spare, end - begin, position_bits);
    }
  }

  // Sorts items [first, first + size) of `from` into the same places of `home`.
  void operator()(const SortBuffer& from, const SortBuffer& home, Index first, Index size) const {
    const auto same = [](Index i) { return i; };
    const Field& key = from.fields[0];
    if (home.carried_count == 0 && from.form == KeyForm::word && key.column.width == 4) {
      // The spare place holds narrow words, which are sorted where they lie.
      auto* low = reinterpret_cast<std::uint32_t*>(key.column.at(first));
      sort_items(low, reinterpret_cast<std::uint32_t*>(spare), size, 0);
      return store_words(home, first, size, same,
                         [low, prefix = key.base](Index i) { return prefix | low[i]; });
    }

    load_words(from, first, size, words);
    if (home.carried_count == 0) {
      sort_items(words, spare, size, 0);
      return store_words(home, first, size, same, [w = words](Index i) { return w[i]; });
    }

    rank_words(size);
    const auto ranked = [order = items](const Word* values) {
      return [=](Index i) { return values[order[i] & low_mask(position_bits)]; };
    };
    store_words(home, first, size, same, ranked(words));
    for (int l = 0; l < home.carried_count; ++l) {
      read_block(from.carried[l], first, size, [out = spare](Index i, Word v) { out[i] = v; });
      write_block(home.carried[l], first, size, same, ranked(spare));
    }
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
