// Sorts short groups on the device. A block takes a tile of whole groups, and a thread a few items.
#pragma once

#include <cstdint>

#include "../../data/dtype.hpp"
#include "../sort_jobs.hpp"
#include "boxes.cuh"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

inline constexpr int sort_tile = block_threads * sort_batch;

// The item in one slot of a tile.
struct Member {
  OffsetPair at;
  int index = 0, length = 0;  // Within its group. An unused slot has no length.
};

__device__ inline int slot_of(int k) { return k * block_threads + threadIdx.x; }

// Slots follow the order of the keys' memory.
struct LaneTiles {
  ShortLanes lanes;
  int per_tile;
  int step;  // From the slot of an item to that of the next.

  LaneTiles(const ShortSort& task, const ShortLanes& all)
      : lanes(all),
        per_tile(static_cast<int>(sort_tile / all.length / 8 * 8)),
        step(stride_order(all.starts[0].source) < stride_order(task.key.column.stride) ? per_tile
                                                                                       : 1) {}

  ZIPSTRIDE_HOST_DEVICE Index size() const { return ceil_div(lanes.starts.size(), per_tile); }

  __device__ void find(const ShortSort& task, Index tile, Member (&members)[sort_batch]) const {
    const int length = static_cast<int>(lanes.length);
    const unsigned fast = step == 1 ? length : per_tile;
#pragma unroll
    for (int k = 0; k < sort_batch; ++k) {
      const unsigned outer = slot_of(k) / fast, inner = slot_of(k) - outer * fast;
      const int index = step == 1 ? inner : outer;
      const Index lane = tile * per_tile + (step == 1 ? outer : inner);
      if (slot_of(k) >= per_tile * length || lane >= lanes.starts.size()) continue;
      const OffsetPair at = lanes.starts.place(lane);
      members[k] = {
          {at.source + index * task.key.column.stride, at.target + index * task.values.stride},
          index,
          length};
    }
  }
};

// A tile has the segments that start among its items, and room for the last to stick out. One that
// breaks the promise about its length or its place is left as it is.
struct SegmentTiles {
  static constexpr int step = 1, items = sort_tile - short_group;
  ShortSegments segments;

  SegmentTiles(const ShortSort& /*task*/, const ShortSegments& all) : segments(all) {}

  ZIPSTRIDE_HOST_DEVICE Index size() const { return ceil_div(segments.size, items); }

  __device__ void find(const ShortSort& task, Index tile, Member (&members)[sort_batch]) const {
    __shared__ Index bounds[2];
    __shared__ int marks[sort_tile];  // The length, and below it a byte for the index.
    const Index top = tile * items;
    const Segments& all = segments.segments;
    if (threadIdx.x < 2) bounds[threadIdx.x] = all.from(top + threadIdx.x * items);
    for (int k = 0; k < sort_batch; ++k) marks[slot_of(k)] = 0;
    __syncthreads();
    all.for_starts(bounds[0], bounds[1], top, items, threadIdx.x, block_threads, [&](Index s) {
      const Index begin = all.begin(s), end = all.begin(s + 1);
      if (begin < top || begin >= top + items || end <= begin + 1) return;
      if (end > min_of(begin + short_group, segments.size)) return;
      const int first = static_cast<int>(begin - top), length = static_cast<int>(end - begin);
      for (int i = 0; i < length; ++i) marks[first + i] = length << 8 | i;
    });
    __syncthreads();
#pragma unroll
    for (int k = 0; k < sort_batch; ++k) {
      const Index i = top + slot_of(k);
      const int mark = marks[slot_of(k)];
      members[k] = {{i * task.key.column.stride, i * task.values.stride}, mark & 0xff, mark >> 8};
    }
  }
};

// Sets each item to the one `shifts` items later. The whole block must call this.
template <Index OffsetPair::* Offset>
__device__ void move_members(const Column& column, const Member (&members)[sort_batch],
                             const int (&shifts)[sort_batch], int unit) {
  for (Index cell = 0; cell < column.cells; ++cell) {
    for (Index done = 0; done < column.width; done += unit) {
      char* const data = column.data + cell * column.cell_stride + done;
      visit_width(unit, [&](auto type) {
        using Unit = typename decltype(type)::type;
        Unit units[sort_batch] = {};
#pragma unroll
        for (int k = 0; k < sort_batch; ++k) {
          if (members[k].length == 0) continue;
          units[k] = load_as<Unit>(data + members[k].at.*Offset + shifts[k] * column.stride);
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < sort_batch; ++k) {
          if (members[k].length != 0) store_as(data + members[k].at.*Offset, units[k]);
        }
      });
    }
  }
}

// The ranks of `Narrow` keys end in the item's index, so that none are equal.
template <bool Narrow, class Tiles>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(block_threads)
    sort_short_kernel(const __grid_constant__ ShortSort task, const __grid_constant__ Tiles tiles,
                      int value_unit) {
  __shared__ Word ranks[sort_tile];
  __shared__ unsigned sources[sort_tile];
  for (Index tile = blockIdx.x; tile < tiles.size(); tile += gridDim.x) {
    Member members[sort_batch];
    tiles.find(task, tile, members);
    Word raw[sort_batch] = {};
    visit_width(task.key.type.width, [&](auto type) {
#pragma unroll
      for (int k = 0; k < sort_batch; ++k) {
        if (members[k].length == 0) continue;
        raw[k] =
            load_as<typename decltype(type)::type>(task.key.column.data + members[k].at.source);
      }
    });
#pragma unroll
    for (int k = 0; k < sort_batch; ++k) {
      const Word rank = task.key.ordinal(raw[k], task.descending) ^ -Word{task.descending};
      ranks[slot_of(k)] = Narrow ? rank << 32 | members[k].index : rank;
    }
    __syncthreads();

#pragma unroll
    for (int k = 0; k < sort_batch; ++k) {
      const int index = members[k].index, first = slot_of(k) - index * tiles.step;
      const Word own = ranks[slot_of(k)];
      int before = 0;
      const Word* other = ranks + first;
#pragma unroll 4
      for (int j = 0; j < members[k].length; ++j, other += tiles.step) {
        before += (*other < own) | (!Narrow && *other == own && j < index);
      }
      if (members[k].length != 0) sources[first + before * tiles.step] = index;
    }
    __syncthreads();

    int shifts[sort_batch];
#pragma unroll
    for (int k = 0; k < sort_batch; ++k) {
      const int source = min_of<unsigned>(sources[slot_of(k)], members[k].length - 1);
      shifts[k] = members[k].length == 0 ? 0 : source - members[k].index;
      if (!task.numbers || members[k].length == 0) continue;
      Ids{task.values.data, 1, static_cast<int>(task.values.width)}.set(members[k].at.target,
                                                                        source);
    }
    if (!task.numbers) move_members<&OffsetPair::target>(task.values, members, shifts, value_unit);
    if (task.moves_keys)
      move_members<&OffsetPair::source>(task.key.column, members, shifts, task.key.type.width);
  }
}

template <class Backend, class Groups, IfCuda<Backend> = 0>
void sort_short(const Backend& backend, const ShortSort& task, const Groups& groups) {
  constexpr bool lanes = std::is_same_v<Groups, ShortLanes>;
  using Tiles = std::conditional_t<lanes, LaneTiles, SegmentTiles>;
  const Tiles tiles(task, groups);
  // The strides between lanes are multiples of the values' width.
  const int unit = min_of(task.values.alignment(), 8);
  backend.launch(
      task.key.type.width <= 4 ? sort_short_kernel<true, Tiles> : sort_short_kernel<false, Tiles>,
      tiles.size(), block_threads, task, tiles, unit);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
