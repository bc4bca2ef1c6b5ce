// The steps of the graph operations that want a loop of their own on the host.
// cuda/graph_steps.cuh has the same functions.
#pragma once

#include <cstring>
#include <numeric>
#include <type_traits>

#include "../../data/ids.hpp"
#include "selection.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Bytes of a column to stage at once: what stays in each core's cache.
inline Index staging_bytes(const HostBackend& backend, Index size) {
  return Index{backend.threads_for(size)} << 19;
}

inline std::size_t scan_bytes(const HostBackend& /*backend*/, Index /*size*/) { return 0; }

// Turns the counts that `mark` left into running counts.
inline void scan_tiles(const HostBackend& /*backend*/, const Selection& selection,
                       void* /*space*/) {
  *selection.total() = 0;
  std::exclusive_scan(selection.before, selection.total() + 1, selection.before, Index{0});
}

// Calls f with the width as a constant if it is a common one, so that memcpy becomes one move.
template <class F>
void with_width(Index width, const F& f) {
  if (width == 4) return f(std::integral_constant<Index, 4>{});
  if (width == 8) return f(std::integral_constant<Index, 8>{});
  f(width);
}

// Calls f(from, to) with one-cell columns. One side may have whole rows as single cells.
template <class F>
void for_cells(Column from, Column to, const F& f) {
  const Index cells = max_of(from.cells, to.cells);
  from = split_cells(from, cells);
  to = split_cells(to, cells);
  if (from.width == 0) return;
  for (Index cell = 0; cell < cells; ++cell) f(cell_of(from, cell), cell_of(to, cell));
}

inline void copy_entries(const HostBackend& backend, const Column& source, const Column& target,
                         Index size) {
  if (size == 0) return;
  for_cells(source, target, [&](Column from, Column to) {
    with_width(from.width, [&](auto width) {
      backend.for_ranges(size, [=](Index begin, Index end) {
        if (from.stride == width && to.stride == width) {
          std::memcpy(to.at(begin), from.at(begin), (end - begin) * width);
        } else {
          for (Index i = begin; i < end; ++i) std::memcpy(to.at(i), from.at(i), width);
        }
      });
    });
  });
}

// Copies the selected items of [begin, end) to the start of `target`.
inline void copy_selected(const HostBackend& backend, const Selection& selection, Index begin,
                          Index end, const Column& source, const Column& target) {
  for_cells(source, target, [&](Column from, Column to) {
    with_width(from.width, [&](auto width) {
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
          std::memcpy(out, in + lowest_bit(word) * in_stride, width);
        }
      });
    });
  });
}

// Copies what `copy_selected` staged to its place among all the selected items.
inline void place_staged(const HostBackend& backend, const Selection& selection, Index begin,
                         Index end, const Column& stage, const Column& target) {
  const Index first = selection.rank(begin);
  copy_entries(backend, stage, target.from(first), selection.rank(end) - first);
}

// Makes the offset after each row that occurs in [begin, end) the end of its entries. One store per
// entry is cheaper than a mispredicted branch per row.
template <class RowWidth, class OffsetWidth>
void store_row_ends(Ids rows, RowWidth row_width, Index begin, Index end, Ids offsets,
                    OffsetWidth offset_width) {
  for (Index next = begin + 1; next <= end; ++next) {
    Index row = 0;
    std::memcpy(&row, rows.from(next - 1).data, row_width);
    std::memcpy(offsets.from(row + 1).data, &next, offset_width);
  }
}

// Sets offsets[r], for r up to `extent`, to the number of sorted `rows` below r. The rows have been
// checked.
inline void fill_offsets(const HostBackend& backend, Ids rows, Index size, Ids offsets,
                         Index extent) {
  constexpr Index block = 4096;  // Rows whose offsets stay in the cache for all three steps.
  offsets.set(0, 0);
  const int parts = backend.threads_for(size + extent);
  HostBackend::parallel(parts, [=](int part) {
    for (Index first = part * block; first < extent; first += parts * block) {
      const Index last = min_of(first + block, extent);
      const Index begin = rows.count_up_to(first - 1, size), end = rows.count_up_to(last - 1, size);
      for (Index row = first; row < last; ++row) offsets.set(row + 1, 0);
      with_width(rows.width, [&](auto row_width) {
        with_width(offsets.width, [&](auto offset_width) {
          store_row_ends(rows, row_width, begin, end, offsets, offset_width);
        });
      });
      for (Index row = first, so_far = begin; row < last; ++row) {
        so_far = max_of(so_far, offsets[row + 1]);
        offsets.set(row + 1, so_far);
      }
    }
  });
}

// Writes the row of each of `size` entries. The offsets have been checked.
inline void fill_rows(const HostBackend& backend, RowOfEntry row_of, Ids rows, Index size) {
  if (size == 0) return;
  backend.for_ranges(size, [=](Index entry, Index end) {
    for (Index row = row_of(entry); entry < end; ++row) {
      const Index stop = min_of(end, row_of.offsets[row + 1]);
      for (; entry < stop; ++entry) rows.set(entry, row);
    }
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
