// The host's side of ../select.hpp.
#pragma once

#include <utility>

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

inline Word test_word(const IsSelected& test, Index first, Index items) {
  return items <= 0 ? 0 : test.words[first / Selection::word_items];
}

inline std::size_t workspace_bytes(const HostBackend& /*backend*/, Index /*size*/) { return 0; }

// With `late_size`, only so many items exist.
template <class Test>
void select(const HostBackend& backend, Selection selection, const Test& test,
            const Index* late_size = nullptr) {
  selection.size = LateCount{late_size, selection.size}.get();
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
  Index sum = 0;
  for (Index tile = 0; tile < selection.tiles(); ++tile)
    sum += std::exchange(selection.before[tile], sum);
  *selection.total = sum;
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

template <class F>
void for_selected(const HostBackend& backend, const Selection& selection, const F& f) {
  for_words(backend, selection, 0, selection.size, [f](Index first, Word word, Index rank) {
    for (; word != 0; word &= word - 1) f(first + countr_zero(word), rank++);
  });
}

// Threads would overwrite what others have yet to read, so they compact a slice at a time, through
// a buffer that stays in their caches or fits `room`. One thread needs none.
inline Index compaction_bytes(const HostBackend& backend, Index size, Index widest,
                              std::size_t room) {
  constexpr Index most_slices = 256;  // Each starts the threads twice for each column.
  const int threads = backend.threads_for(size);
  if (threads == 1) return 0;
  const auto whole_tiles = [&](Index items) {
    return ceil_div(items, Selection::tile_items) * Selection::tile_items * widest;
  };
  Index bytes = min_of(whole_tiles(size), Index{threads} << 19);
  if (static_cast<std::size_t>(bytes) > room)
    bytes = max_of(static_cast<Index>(room), min_of(bytes, whole_tiles(size / most_slices)));
  return max_of(bytes, whole_tiles(1));
}

// Copies the selected items of [begin, end) to the start of `target`. On one thread, that may lie
// in the source itself.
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
          if (out != in) std::memmove(out, in, Selection::word_items * width);
          return;
        }
        for (; word != 0; word &= word - 1, out += out_stride)
          std::memmove(out, in + countr_zero(word) * in_stride, width);
      });
    });
  });
}

inline void compact(const HostBackend& backend, const Selection& selection,
                    const Compaction& columns) {
  const Index size = selection.size;
  if (columns.in_place() && *selection.total == size) return;
  for (int c = 0; c < columns.from.count; ++c) {
    const Column &from = columns.from[c], &to = columns.to[c];
    if (from.item_bytes() == 0) continue;
    if (!columns.in_place() || backend.threads_for(size) == 1) {
      copy_selected(backend, selection, 0, size, from, to);
      continue;
    }
    const Column staged = dense_column(columns.space, from.item_bytes());
    const Index slice =
        columns.bytes / staged.width / Selection::tile_items * Selection::tile_items;
    for (Index begin = 0; begin < size; begin += slice) {
      const Index end = min_of(begin + slice, size), first = selection.rank(begin);
      copy_selected(backend, selection, begin, end, from, staged);
      copy_items(backend, staged, to.from(first), {nullptr, selection.rank(end) - first});
    }
  }
}

template <class Test>
void select_and_compact(const HostBackend& backend, const Selection& selection, const Test& test,
                        const Compaction& columns) {
  select(backend, selection, test);
  compact(backend, selection, columns);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
