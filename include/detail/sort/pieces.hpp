// A stable sort within a fraction of the data's size.
//
// The items are cut into equal pieces, and each is sorted. Every output piece then consists of one
// slice of each sorted piece; binary searches find the cuts. Piece by piece, and one column at a
// time, the slices are collected in a buffer, the rest closes up towards the end, and the buffer
// fills the gap. A second sort of each piece finishes: its slices lie in input order, so ties do.
// The steps depend only on sizes, so a CUDA graph can capture them.
#pragma once

#include <type_traits>

#include "../primitives/copy.hpp"
#include "rounds.hpp"

namespace zipstride::detail {

// Closing up moves (pieces - 1) / 2 times the data, which bounds the useful number.
inline constexpr int max_pieces = 32;

// Cut (p, r) is how many items of sorted piece r belong to the output pieces before p.
struct Cuts {
  Index* table;
  Index size;
  Index piece_size;
  int pieces;

  ZIPSTRIDE_HOST_DEVICE Index begin(Index piece) const { return min_of(piece * piece_size, size); }
  ZIPSTRIDE_HOST_DEVICE Index length(Index piece) const { return begin(piece + 1) - begin(piece); }
  ZIPSTRIDE_HOST_DEVICE Index& at(Index output, Index input) const {
    return table[output * pieces + input];
  }
};

inline namespace ZIPSTRIDE_ABI {

struct FindCut {
  Cuts cuts;
  KeySet keys;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index cut) const {
    const Index output = cut / cuts.pieces, input = cut % cuts.pieces;
    cuts.at(output, input) = partition_point(cuts.length(input), [&](Index i) {
      const Index item = cuts.begin(input) + i;
      Index rank = 0;
      for (int piece = 0; piece < cuts.pieces; ++piece) {
        rank += partition_point(cuts.length(piece), [&](Index j) {
          const Index other = cuts.begin(piece) + j;
          return compare_items(keys, other, keys, item) < (other < item ? 1 : 0);
        });
      }
      return rank < cuts.begin(output);
    });
  }
};

// Copies items [first, first + size) of the slices that step `output` takes, or of those that it
// leaves, to `to`. Before the step, what is left of the pieces lies back to back at the end.
struct CopySlices {
  Cuts cuts;
  int output;
  bool taken;
  Column from, to;
  Index first, size;

  // Calls f(source, target, count) for the parts of [begin, end) of `to`.
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void for_parts(Index begin, Index end, const F& f) const {
    Index piece = cuts.begin(output), target = -first;
    for (int input = 0; input < cuts.pieces && target < end; ++input) {
      const Index gone = cuts.at(output, input), slice = cuts.at(output + 1, input) - gone;
      const Index left = cuts.length(input) - gone;
      const Index source = taken ? piece : piece + slice, count = taken ? slice : left - slice;
      const Index low = max_of(begin, target), high = min_of(end, target + count);
      if (low < high) f(source + low - target, low, high - low);
      piece += left;
      target += count;
    }
  }

#if defined(__CUDACC__)
  // On the device, each warp takes a chunk, so that reading the cuts costs little per item.
  static constexpr Index chunk = 2048;
  UnitCopy items = UnitCopy::between(from, to);

  __device__ void operator()(Index thread) const {
    const Index begin = thread / warp_threads * chunk;
    for_parts(begin, min_of(begin + chunk, size), [&](Index source, Index target, Index count) {
      for (Index work = thread % warp_threads; work < count * items.units; work += warp_threads) {
        const Index i = items.item_of(work);
        items.copy(source + i, target + i, work - i * items.units);
      }
    });
  }
#endif

  template <class Backend>
  void run(const Backend& backend) const {
    if constexpr (std::is_same_v<typename Backend::space, HostSpace>) {
      for_parts(0, size, [&](Index source, Index target, Index count) {
        copy_items(backend, from.from(source), to.from(target), count);
      });
    } else {
#if defined(__CUDACC__)
      backend.for_each(ceil_div(size, chunk) * warp_threads, *this);
#endif
    }
  }
};

template <class Backend>
void regroup_column(const Backend& backend, const Cuts& cuts, const Column& column,
                    const Column& held, const Column& window, Index window_size) {
  for (int output = 0; output + 1 < cuts.pieces; ++output) {
    CopySlices{cuts, output, true, column, held, 0, cuts.length(output)}.run(backend);
    // Items only move towards the end, so the last window goes first.
    const Index rest = cuts.begin(output + 1);
    for (Index end = cuts.size - rest; end > 0; end -= window_size) {
      const Index first = max_of<Index>(end - window_size, 0);
      CopySlices{cuts, output, false, column, window, first, end - first}.run(backend);
      copy_items(backend, window, column.from(rest + first), end - first);
    }
    copy_items(backend, held, column.from(cuts.begin(output)), cuts.length(output));
  }
}

// Moves the items of the sorted pieces to their output pieces, or measures the scratch for that.
template <class Backend>
void regroup_pieces(const Backend& backend, const SortJob& job, Index piece_size, Arena& arena) {
  const SortRange all{job, 0, job.keys.size};
  Index widest = 0, total = 0;
  for (int i = 0; i < all.column_count(); ++i) {
    if (!all.moves(i)) continue;
    widest = max_of(widest, all.column(i).item_bytes());
    total += all.column(i).item_bytes();
  }
  const int pieces = static_cast<int>(ceil_div(all.size, piece_size));
  const Index window_size = 2 * widest <= total ? piece_size : ceil_div(piece_size, 2);
  const Cuts cuts{arena.take<Index>((pieces + 1) * pieces), all.size, piece_size, pieces};
  Key* keys = arena.take<Key>(job.keys.ordering_count);
  char* held = arena.take(piece_size * widest);
  char* window = arena.take(window_size * widest);
  if (arena.measures()) return;

  KeySet uploaded = job.keys;
  uploaded.columns = {keys, job.keys.ordering_count};
  upload(backend, Span<Key>{job.keys.columns.first, job.keys.ordering_count}, keys);
  backend.for_each((pieces + 1) * pieces, FindCut{cuts, uploaded});
  for (int i = 0; i < all.column_count(); ++i) {
    if (!all.moves(i)) continue;
    const Column column = all.column(i);
    regroup_column(backend, cuts, column, dense_like(column, piece_size, held),
                   dense_like(column, window_size, window), window_size);
  }
}

// Sorts a job in pieces of `piece_size`, or measures its scratch.
template <class Backend>
void sort_in_pieces(const Backend& backend, const SortJob& job, Index piece_size, Arena& arena) {
  const Arena start = arena;
  const auto sort_each = [&] {
    for (Index first = 0; first < job.keys.size; first += piece_size) {
      Arena step = start;
      sort_range(backend, {job, first, min_of(piece_size, job.keys.size - first)}, true, step);
      arena.cover(step);
    }
  };
  sort_each();
  Arena step = start;
  regroup_pieces(backend, job, piece_size, step);
  arena.cover(step);
  sort_each();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
