// Moves the slices of sorted pieces to their pieces of the result, on the host.
//
// Piece by piece, and one column at a time, the slices are collected in a buffer, the rest closes
// up towards the end, and the buffer fills the gap.
#pragma once

#include "../cuts.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline void find_cuts(const HostBackend& backend, const Cuts& cuts, const KeySet& keys) {
  backend.for_each((cuts.pieces + 1) * cuts.pieces, [&](Index cut) {
    const Index output = cut / cuts.pieces, input = cut % cuts.pieces;
    cuts.at(output, input) = partition_point(cuts.length(input), [&](Index i) {
      Index rank = 0;
      for (int piece = 0; piece < cuts.pieces; ++piece)
        rank += cuts.count_before(keys, cuts.begin(input) + i, piece);
      return rank < cuts.begin(output);
    });
  });
}

// Copies items [first, first + size) of the slices that step `output` takes, or of those that it
// leaves, to `to`. Before the step, what is left of the pieces lies back to back at the end.
inline void copy_slices(const HostBackend& backend, const Cuts& cuts, int output, bool taken,
                        const Column& from, const Column& to, Index first, Index size) {
  Index piece = cuts.begin(output), target = -first;
  for (int input = 0; input < cuts.pieces && target < size; ++input) {
    const Index gone = cuts.at(output, input), slice = cuts.at(output + 1, input) - gone;
    const Index left = cuts.length(input) - gone;
    const Index source = taken ? piece : piece + slice, count = taken ? slice : left - slice;
    const Index low = max_of<Index>(target, 0), high = min_of(size, target + count);
    if (low < high) copy_items(backend, from.from(source + low - target), to.from(low), high - low);
    piece += left;
    target += count;
  }
}

inline void regroup_column(const HostBackend& backend, const Cuts& cuts, const Column& column,
                           const Column& held, const Column& window, Index window_size) {
  for (int output = 0; output + 1 < cuts.pieces; ++output) {
    copy_slices(backend, cuts, output, true, column, held, 0, cuts.length(output));
    // Items only move towards the end, so the last window goes first.
    const Index rest = cuts.begin(output + 1);
    for (Index end = cuts.size - rest; end > 0; end -= window_size) {
      const Index first = max_of<Index>(end - window_size, 0);
      copy_slices(backend, cuts, output, false, column, window, first, end - first);
      copy_items(backend, window, column.from(rest + first), end - first);
    }
    copy_items(backend, held, column.from(cuts.begin(output)), cuts.length(output));
  }
}

// Stops after carving if the arena only measures.
inline void regroup(const HostBackend& backend, const SortRange& all, const Cuts& cuts,
                    Arena& arena) {
  Index widest = 0, total = 0;
  for (int i = 0; i < all.column_count(); ++i) {
    if (!all.moves(i)) continue;
    widest = max_of(widest, all.column(i).item_bytes());
    total += all.column(i).item_bytes();
  }
  const Index window_size = 2 * widest <= total ? cuts.piece_size : ceil_div(cuts.piece_size, 2);
  char* const held = arena.take(cuts.piece_size * widest);
  char* const window = arena.take(window_size * widest);
  for (int i = 0; i < all.column_count() && !arena.measures(); ++i) {
    if (!all.moves(i)) continue;
    const Column column = all.column(i);
    regroup_column(backend, cuts, column, dense_like(column, cuts.piece_size, held),
                   dense_like(column, window_size, window), window_size);
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
