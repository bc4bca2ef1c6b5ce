// Sorts a bucket that fits in the cache.
//
// Two counting passes order the items by the top bits in which they differ, a few more than it
// takes to tell that many items apart. The rare neighbours that are still out of order share those
// bits, and their run is sorted in the same way, or by insertion.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "lanes.hpp"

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
  static int varying_bits(const Word* items, Index size) {
    Word differences = 0;
    for (Index i = 1; i < size; ++i) differences |= items[i] ^ items[0];
    return bit_width(differences);
  }

  static void insertion_sort(Word* items, Index size) {
    for (Index i = 1; i < size; ++i) {
      const Word item = items[i];
      Index j = i;
      for (; j > 0 && items[j - 1] > item; --j) items[j] = items[j - 1];
      items[j] = item;
    }
  }

  // Orders items by the 2 * digit bits from `shift` up.
  static void count_twice(Word* items, Word* spare, Index size, int shift, int digit) {
    std::uint32_t low[1 << digit_bits], high[1 << digit_bits];
    const Word mask = low_mask(digit);
    const int high_shift = shift + digit;
    std::fill_n(low, mask + 1, 0);
    std::fill_n(high, mask + 1, 0);
    for (Index i = 0; i < size; ++i) {
      ++low[items[i] >> shift & mask];
      ++high[items[i] >> high_shift & mask];
    }
    std::uint32_t low_sum = 0, high_sum = 0;
    for (Word d = 0; d <= mask; ++d) {
      low_sum += std::exchange(low[d], low_sum);
      high_sum += std::exchange(high[d], high_sum);
    }
    for (Index i = 0; i < size; ++i) spare[low[items[i] >> shift & mask]++] = items[i];
    for (Index i = 0; i < size; ++i) items[high[spare[i] >> high_shift & mask]++] = spare[i];
  }

  // Sorts items that are already in order wherever they differ only in the lowest `settled` bits.
  static void sort_items(Word* items, Word* spare, Index size, int settled) {
    if (size <= insertion_most) return insertion_sort(items, size);
    const int bits = varying_bits(items, size);
    if (bits <= settled) return;
    const int digit = std::min({digit_bits, bit_width(size), (bits - settled + 1) / 2});
    const int shift = std::max(bits - 2 * digit, settled);
    count_twice(items, spare, size, shift, digit);
    if (shift == settled) return;

    for (Index i = 1; i < size; ++i) {
      if (items[i - 1] <= items[i]) continue;
      const Word run = items[i] >> shift;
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
  void operator()(const Table& from, const Table& home, Index first, Index size) const {
    const auto same = [](Index i) { return i; };
    load_words(from, first, size, words);
    if (home.lane_count == 0) {
      sort_items(words, spare, size, 0);
      return store_words(home, first, size, same, [w = words](Index i) { return w[i]; });
    }

    rank_words(size);
    const auto ranked = [order = items](const Word* values) {
      return [=](Index i) { return values[order[i] & low_mask(position_bits)]; };
    };
    store_words(home, first, size, same, ranked(words));
    for (int l = 0; l < home.lane_count; ++l) {
      read_block(from.lanes[l], first, size, [out = spare](Index i, Word v) { out[i] = v; });
      write_block(home.lanes[l], first, size, same, ranked(spare));
    }
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
