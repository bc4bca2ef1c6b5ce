// Moves the slices of sorted pieces to their pieces of the result, on the device.
//
// From the last piece of the result to the first, its slices are collected in a buffer, the rest is
// compacted to the front, and the buffer fills the gap.
#pragma once

#include "../../primitives/select.hpp"
#include "../cuts.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

static_assert(max_pieces <= warp_threads, "a lane looks after a piece");

// A block finds one cut. Each of its warps ranks another item of the input piece, a lane for each
// piece, so that a round narrows the search to a sixteenth.
template <class Backend>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(16 * warp_threads)
    find_cuts_kernel(const Cuts cuts, const KeySet keys) {
  const Index output = blockIdx.x / cuts.pieces, input = blockIdx.x % cuts.pieces;
  Index low = 0;
  for (Index count = cuts.length(input); count > 0;) {
    const Index step = count / 16 + 1, probe = (warp_index() + 1) * step - 1;
    Index rank = 0;
    if (probe < count && lane_index() < cuts.pieces)
      rank = cuts.count_before(keys, cuts.begin(input) + low + probe, lane_index());
    for (int apart = 1; apart < warp_threads; apart *= 2)
      rank += __shfl_xor_sync(all_lanes, rank, apart);
    const Index passed =
        step * __syncthreads_count(lane_index() == 0 && probe < count && rank < cuts.begin(output));
    low += passed;
    count = min_of(count - passed, step - 1);
  }
  if (threadIdx.x == 0) cuts.at(output, input) = low;
}

template <class Backend, IfCuda<Backend> = 0>
void find_cuts(const Backend& backend, const Cuts& cuts, const KeySet& keys) {
  backend.launch(find_cuts_kernel<Backend>, (cuts.pieces + 1) * cuts.pieces, 16 * warp_threads,
                 cuts, keys);
}

// Selects the items that belong to piece `output` of the result, or all others. What is left of the
// sorted pieces lies back to back at the front, and each ends in its slice.
struct InSlices {
  Cuts cuts;
  int output;
  bool wanted;
};

__device__ inline unsigned test_share(const InSlices& test, Index first, const ThreadShare& share) {
  const int lane = lane_index();
  const bool has_piece = lane < test.cuts.pieces;
  const Index left = has_piece ? test.cuts.at(test.output + 1, lane) : 0;
  const Index slice = has_piece ? left - test.cuts.at(test.output, lane) : 0;
  Index end = left;
  for (int apart = 1; apart < warp_threads; apart *= 2) {
    const Index earlier = __shfl_up_sync(all_lanes, end, apart);
    if (lane >= apart) end += earlier;
  }
  const auto in_tile = [&](Index i) {
    return static_cast<int>(min_of<Index>(max_of<Index>(i - first, 0), Tiling::items));
  };
  const int low = in_tile(end - slice), high = in_tile(end);
  unsigned flags = 0;
  for (unsigned rest = __ballot_sync(all_lanes, low < high); rest != 0; rest &= rest - 1) {
    const int from = __shfl_sync(all_lanes, low, countr_zero(rest));
    const int to = __shfl_sync(all_lanes, high, countr_zero(rest));
    share.for_slots(
        [&](int k) { flags |= unsigned{share.place(k) >= from && share.place(k) < to} << k; });
  }
  return test.wanted ? flags : ~flags;
}

template <class Backend>
void regroup_columns(const Backend& backend, const Cuts& cuts, Selection selection,
                     const Compaction& columns, Span<const Column> held) {
  for (int output = cuts.pieces - 1; output > 0; --output) {
    selection.size = cuts.begin(output + 1);
    select_and_compact(backend, selection, InSlices{cuts, output, true}, {columns.from, held});
    select_and_compact(backend, selection, InSlices{cuts, output, false}, columns);
    for (int c = 0; c < held.count; ++c)
      copy_items(backend, held[c], columns.to[c].from(cuts.begin(output)), cuts.length(output));
  }
}

// Stops after carving if the arena only measures.
template <class Backend, IfCuda<Backend> = 0>
void regroup(const Backend& backend, const SortRange& all, const Cuts& cuts, Arena& arena) {
  const Selection selection = take_selection(backend, arena, all.size);
  const Arena start = arena;
  for (int i = 0; i < all.column_count();) {
    // As many columns as one launch moves.
    Column columns[MovedColumns::capacity], held[MovedColumns::capacity];
    Arena own = start;
    int count = 0;
    for (; i < all.column_count() && count < MovedColumns::capacity; ++i) {
      if (!all.moves(i)) continue;
      const Column column = columns[count] = all.column(i);
      held[count++] =
          dense_like(column, cuts.piece_size, own.take(cuts.piece_size * column.item_bytes()));
    }
    const Compaction in_place = take_compaction(backend, own, {columns, count}, all.size);
    arena.cover(own);
    if (count != 0 && !arena.measures())
      regroup_columns(backend, cuts, selection, in_place, {held, count});
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
