// Sorts a bucket, or a batch of segments, that fits in the cache.
#pragma once

#include <cstdint>

#include "columns.hpp"
#include "sort_items.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct CacheSort {
  static constexpr int position_bits = 16;
  static constexpr Index most_items = ItemSort<Word>::most_items;

  // Three arrays with room for a bucket each.
  Word* words;
  Word* items;
  Word* spare;

  Index position(Index i) const { return static_cast<Index>(items[i] & low_mask(position_bits)); }

  // Makes position(i) that of the word which belongs at i, for `size` words of `bits` bits from
  // `first`.
  void rank_words(Index first, Index size, int bits, const Lookahead& ahead) const {
    if (size == 2) return rank_few<2>(first);
    if (size == 3) return rank_few<3>(first);
    size == 4 ? rank_few<4>(first) : rank_many(first, size, bits, ahead);
  }

  template <int Size>
  void rank_few(Index first) const {
    Word held[Size];
    unrolled<Size>([&](int i) { held[i] = words[first + i]; });
    unrolled<Size>([&](int i) {
      Index place = first;
      unrolled<Size>([&](int j) { place += j < i ? held[j] <= held[i] : held[j] < held[i]; });
      items[place] = first + i;
    });
  }

  void rank_many(Index first, Index size, int bits, const Lookahead& ahead) const {
    if (bits + position_bits > 64) bits = ItemSort<Word>::varying_bits(words + first, size);
    const int dropped = max_of(bits + position_bits - 64, 0);
    const auto join = [=, from = words, to = items] {
      for (Index i = first; i < first + size; ++i) to[i] = from[i] >> dropped << position_bits | i;
    };
    size < 32 ? join() : vectorised(join);
    ItemSort<Word>::sort(items + first, spare, size, position_bits, ahead);
    if (dropped == 0) return;

    // Words too wide to share an item with their position: order ties by the bits left out.
    for (Index begin = first, end = first + 1; begin < first + size; begin = end++) {
      while (end < first + size && (items[end] ^ items[begin]) >> position_bits == 0) ++end;
      if (end - begin == 1) continue;
      for (Index i = begin; i < end; ++i)
        items[i] = words[position(i)] << position_bits | position(i);
      ItemSort<Word>::sort(items + begin, spare, end - begin, position_bits);
    }
  }

  // Sorts items [first, first + size) of `from` into the same places of `home`. `for_parts(f)`
  // calls f(begin, length) for the parts that are sorted each on its own, counted from `first`.
  template <class ForParts>
  void sort(const SortBuffer& from, const SortBuffer& home, Index first, Index size,
            const ForParts& for_parts) const {
    const auto same = [](Index i) { return i; };
    const Field& key = from.fields[0];
    // Where these items go, and the next bucket.
    Lookahead ahead = keys_ahead(home, first);
    ahead.add(key.column.at(first + size), key.column.stride);
    if (home.carried_count == 0 && from.form == KeyForm::word && key.column.width == 4) {
      // The spare place holds narrow words, which are sorted where they lie.
      auto* low = reinterpret_cast<std::uint32_t*>(key.column.at(first));
      ItemSort<std::uint32_t>::sort(low, reinterpret_cast<std::uint32_t*>(spare), size, 0, ahead);
      return store_words(home, first, size, same,
                         [low, prefix = key.base](Index i) { return prefix | low[i]; });
    }
    load_words(from, first, size, words);
    if (home.carried_count == 0) {
      for_parts([&](Index begin, Index length) {
        ItemSort<Word>::sort(words + begin, spare, length, 0, ahead);
      });
      return store_words(home, first, size, same, [w = words](Index i) { return w[i]; });
    }
    for_parts([&](Index begin, Index length) { rank_words(begin, length, home.bits, ahead); });
    const auto ranked = [self = *this](const Word* values) {
      return [=](Index i) { return values[self.position(i)]; };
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
