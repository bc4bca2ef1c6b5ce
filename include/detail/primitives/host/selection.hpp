// Fills and walks a Selection on the host. cuda/selection.cuh has the same functions.
#pragma once

#include <numeric>

#include "../../runtime/host/backend.hpp"
#include "../selection.hpp"
#include "copy.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// The bits of `test` for one word from `first`, of `items` that are left. Tests go to bytes first,
// so that a simple one is vectorised; one multiplication then gathers eight bytes into eight bits.
template <class Test>
Word test_word(const Test& test, Index first, Index items) {
  Word word = 0;
  if (items < Selection::word_items) {
    for (Index i = 0; i < items; ++i) word |= static_cast<Word>(test(first + i)) << i;
    return word;
  }
  char bytes[Selection::word_items];
  for (Index i = 0; i < Selection::word_items; ++i) bytes[i] = test(first + i);
  for (int i = 0; i < Selection::word_items; i += 8) {
    word |= load_as<Word>(bytes + i) * 0x0102040810204080 >> 56 << i;
  }
  return word;
}

// Selects each i for which `test(i)` holds. Leaves each tile's own count in `before`.
template <class Test>
void mark(const HostBackend& backend, const Selection& selection, const Test& test) {
  const int parts = backend.threads_for(selection.size);
  HostBackend::parallel(parts, [&](int part) {
    const Test local = test;
    const Index last = share_begin(selection.tiles(), part + 1, parts);
    for (Index tile = share_begin(selection.tiles(), part, parts); tile < last; ++tile) {
      Index count = 0;
      for (Index w = tile * Selection::tile_words; w < (tile + 1) * Selection::tile_words; ++w) {
        const Index first = w * Selection::word_items;
        selection.words[w] = test_word(local, first, selection.size - first);
        count += popcount(selection.words[w]);
      }
      selection.before[tile] = count;
    }
  });
}

// Calls f(first, word, rank) for the words that cover [begin, end), where `first` is the word's
// first position and `rank` counts from `begin`. `begin`, and `end` unless it is the size, are
// multiples of a word.
template <class F>
void for_words(const HostBackend& backend, const Selection& selection, Index begin, Index end,
               const F& f) {
  const Index words = ceil_div(end - begin, Selection::word_items);
  const int parts = backend.threads_for(end - begin);
  HostBackend::parallel(parts, [&](int part) {
    const F local = f;
    Index first = begin + share_begin(words, part, parts) * Selection::word_items;
    const Index last = begin + share_begin(words, part + 1, parts) * Selection::word_items;
    Index rank = selection.rank(first) - selection.rank(begin);
    for (; first < last; first += Selection::word_items) {
      const Word word = selection.words[first / Selection::word_items];
      local(first, word, rank);
      rank += popcount(word);
    }
  });
}

// Calls f(i, rank) for each selected i.
template <class F>
void for_selected(const HostBackend& backend, const Selection& selection, const F& f) {
  for_words(backend, selection, 0, selection.size, [f](Index first, Word word, Index rank) {
    for (; word != 0; word &= word - 1) f(first + countr_zero(word), rank++);
  });
}

// Bytes of a column to stage at once: what stays in each core's cache.
inline Index staging_bytes(const HostBackend& backend, Index size) {
  return Index{backend.threads_for(size)} << 19;
}

inline std::size_t scan_bytes(const HostBackend& /*backend*/, Index /*size*/) { return 0; }

// Replaces each of `size` counts by the sum of those before it, and puts the total after them.
inline void scan_counts(const HostBackend& /*backend*/, Index* counts, Index size,
                        void* /*space*/) {
  counts[size] = 0;
  std::exclusive_scan(counts, counts + size + 1, counts, Index{0});
}

// Copies the selected items of [begin, end) to the start of `target`.
inline void copy_selected(const HostBackend& backend, const Selection& selection, Index begin,
                          Index end, const Column& source, const Column& target) {
  for_cells(source, target, [&](Column from, Column to) {
    with_size(from.width, [&](auto width) {
      for_words(backend, selection, begin, end, [=](Index first, Word word, Index rank) {
        // Copies, since the compiler must assume that writing bytes changes the captures.
        const char* const in = from.at(first);
        char* out = to.at(rank);
        const Index in_stride = from.stride, out_stride = to.stride;
        if (word == ~Word{0} && in_stride == width && out_stride == width) {
          std::memcpy(out, in, Selection::word_items * width);
          return;
        }
        for (; word != 0; word &= word - 1, out += out_stride) {
          std::memcpy(out, in + countr_zero(word) * in_stride, width);
        }
      });
    });
  });
}

// Copies what `copy_selected` staged to its place among all the selected items.
inline void place_staged(const HostBackend& backend, const Selection& selection, Index begin,
                         Index end, const Column& stage, const Column& target) {
  const Index first = selection.rank(begin);
  copy_items(backend, stage, target.from(first), selection.rank(end) - first);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
