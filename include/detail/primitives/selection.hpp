// A subset of the positions below `size`: one bit for each, and a running count per tile. It takes
// 1.25 bits per item, where the usual flags and scanned positions take 5 to 9 bytes.
#pragma once

#include "../base/bits.hpp"
#include "../data/compare.hpp"
#include "../runtime/scratch.hpp"

namespace zipstride::detail {

struct Selection {
  static constexpr int word_items = 64;
  static constexpr int tile_words = 4;
  static constexpr int tile_items = word_items * tile_words;

  Word* words = nullptr;    // Whole tiles, which cover position `size` too. Spare bits are clear.
  Index* before = nullptr;  // How many are selected before each tile.
  Index* total = nullptr;
  Index size = 0;
  void* workspace = nullptr;  // For the back end, while it selects.

  ZIPSTRIDE_HOST_DEVICE Index tiles() const { return size / tile_items + 1; }

  ZIPSTRIDE_HOST_DEVICE bool has(Index i) const { return (words[i >> 6] >> (i & 63) & 1) != 0; }

  // How many positions before `i` are selected.
  ZIPSTRIDE_HOST_DEVICE Index rank(Index i) const {
    const Index word = i >> 6;
    Index count = before[word / tile_words] + popcount(words[word] & low_mask(i & 63));
    for (int back = 1; back < tile_words; ++back)
      count += back <= (word & (tile_words - 1)) ? popcount(words[word - back]) : 0;
    return count;
  }

  // The selected position of the given rank, or `size` if there is none.
  ZIPSTRIDE_HOST_DEVICE Index position(Index wanted) const {
    if (wanted >= *total) return size;
    const Index tile =
        partition_point(tiles() - 1, [&](Index t) { return before[t + 1] <= wanted; });
    wanted -= before[tile];
    Index w = tile * tile_words;
    for (; popcount(words[w]) <= wanted; ++w) wanted -= popcount(words[w]);
    Word word = words[w];
    for (; wanted > 0; --wanted) word &= word - 1;
    return w * word_items + countr_zero(word);
  }

  // The first selected position from `i` on, or `size`. Only long gaps need the search.
  ZIPSTRIDE_HOST_DEVICE Index next(Index i) const {
    const Index w = i >> 6;
    if (const Word word = words[w] >> (i & 63); word != 0) return i + countr_zero(word);
    const Index after = (w + 1) * word_items;
    if (after >= size) return size;
    return words[w + 1] != 0 ? after + countr_zero(words[w + 1]) : position(rank(i));
  }

  // The last selected position up to `i`. There must be one.
  ZIPSTRIDE_HOST_DEVICE Index previous(Index i) const {
    const Index w = i >> 6;
    if (const Word word = words[w] << (63 - (i & 63)); word != 0) return i + bit_width(word) - 64;
    if (words[w - 1] != 0) return (w - 1) * word_items + bit_width(words[w - 1]) - 1;
    return position(rank(i) - 1);
  }
};

// The test that selects what is selected already.
struct IsSelected {
  const Word* words;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    return (words[i >> 6] >> (i & 63) & 1) != 0;
  }
};

// Columns whose selected items move to the front of `to`, which is either `from` or apart from it.
struct Compaction {
  Span<const Column> from, to;
  char* space = nullptr;  // For a compaction in place, from `take_compaction_space`.
  Index bytes = 0;

  bool in_place() const { return from.count != 0 && from[0].data == to[0].data; }

  // The same space, for other columns.
  Compaction of(Span<const Column> columns) const { return {columns, columns, space, bytes}; }
};

}  // namespace zipstride::detail
