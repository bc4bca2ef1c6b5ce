// Fills and walks a Selection on the device. host/selection.hpp has the same functions.
#pragma once

#include <cub/device/device_scan.cuh>
#include <type_traits>

#include "../../runtime/cuda/backend.cuh"
#include "../selection.hpp"
#include "copy.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A block takes a tile, and each warp's ballot is half of a word.
template <class Test>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Selection::tile_items)
    mark_kernel(Selection selection, const __grid_constant__ Test test) {
  constexpr int warps = Selection::tile_items / warp_threads;
  __shared__ unsigned halves[warps];
  for (Index tile = blockIdx.x; tile < selection.tiles(); tile += gridDim.x) {
    const Index i = tile * Selection::tile_items + threadIdx.x;
    const bool selected = i < selection.size && test(i);
    const unsigned half = __ballot_sync(all_lanes, selected);
    if (threadIdx.x % warp_threads == 0) halves[threadIdx.x / warp_threads] = half;
    const int count = __syncthreads_count(selected);
    if (threadIdx.x < warps)
      reinterpret_cast<unsigned*>(selection.words)[tile * warps + threadIdx.x] =
          halves[threadIdx.x];
    if (threadIdx.x == 0) selection.before[tile] = count;
    __syncthreads();
  }
}

// Selects each i for which `test(i)` holds. Leaves each tile's own count in `before`.
template <class Test>
void mark(const CudaBackend& backend, const Selection& selection, const Test& test) {
  backend.launch(mark_kernel<Test>, selection.tiles(), Selection::tile_items, selection, test);
}

// A warp takes a tile, whose bits it reads once.
template <class F>
struct IfSelected {
  Selection selection;
  F f;

  __device__ void operator()(Index work) const {
    constexpr int halves = Selection::tile_items / warp_threads;
    const Index tile = work / warp_threads;
    const int lane = static_cast<int>(work % warp_threads);
    const unsigned own =
        reinterpret_cast<const unsigned*>(selection.words)[tile * halves + lane % halves];
    Index rank = selection.before[tile];
#pragma unroll 1
    for (int h = 0; h < halves; ++h) {
      const unsigned half = __shfl_sync(all_lanes, own, h);
      if ((half >> lane & 1) != 0)
        f((tile * halves + h) * warp_threads + lane, rank + __popc(half & ((1U << lane) - 1)));
      rank += __popc(half);
    }
  }
};

// Calls f(i, rank) for each selected i.
template <class F>
void for_selected(const CudaBackend& backend, const Selection& selection, const F& f) {
  backend.for_each(selection.tiles() * warp_threads, IfSelected<F>{selection, f},
                   Selection::tile_items / warp_threads);
}

// Bytes of a column to stage at once: enough that launches cost nothing beside the copy.
inline Index staging_bytes(const CudaBackend& /*backend*/, Index /*size*/) { return 1 << 28; }

// Depends on the back end, so that only files that call it compile CUB's scan.
template <class Backend>
using CudaCount = std::enable_if_t<std::is_same_v<Backend, CudaBackend>, Index>;

template <class Backend, class Count = CudaCount<Backend>>
std::size_t scan_bytes(const Backend& backend, Index size) {
  std::size_t bytes = 0;
  Count* const counts = nullptr;
  backend.cub([&] {
    return cub::DeviceScan::ExclusiveSum(nullptr, bytes, counts, counts, size + 1,
                                         backend.context.stream);
  });
  return bytes;
}

// Replaces each of `size` counts by the sum of those before it, and puts the total after them.
template <class Backend, class Count = CudaCount<Backend>>
void scan_counts(const Backend& backend, Index* first, Index size, void* space) {
  std::size_t bytes = scan_bytes(backend, size);
  Count* const counts = first;
  backend.check(cudaMemsetAsync(counts + size, 0, sizeof(Count), backend.context.stream));
  backend.cub([&] {
    return cub::DeviceScan::ExclusiveSum(space, bytes, counts, counts, size + 1,
                                         backend.context.stream);
  });
}

struct CopySelected {
  Selection selection;
  Index begin;
  UnitCopy items;
  __device__ void operator()(Index work) const {
    const Index offset = items.item_of(work), i = begin + offset;
    if (!selection.has(i)) return;
    const Index first = selection.before[begin / Selection::tile_items];
    items.copy(i, selection.rank(i) - first, work - offset * items.units);
  }
};

// Copies the selected items of [begin, end) to the start of `target`. `begin` starts a tile.
template <class Backend, IfCuda<Backend> = 0>
void copy_selected(const Backend& backend, const Selection& selection, Index begin, Index end,
                   const Column& source, const Column& target) {
  const UnitCopy copy = UnitCopy::between(source, target);
  backend.for_each((end - begin) * copy.units, CopySelected{selection, begin, copy});
}

struct PlaceStaged {
  const Index *first, *last;  // Only the device knows how many were staged.
  UnitCopy items;
  __device__ void operator()(Index work) const {
    const Index i = items.item_of(work), target = *first + i;
    if (target < *last) items.copy(i, target, work - i * items.units);
  }
};

// Copies what `copy_selected` staged to its place among all the selected items.
template <class Backend, IfCuda<Backend> = 0>
void place_staged(const Backend& backend, const Selection& selection, Index begin, Index end,
                  const Column& stage, const Column& target) {
  const UnitCopy copy = UnitCopy::between(stage, target);
  backend.for_each((end - begin) * copy.units,
                   PlaceStaged{selection.before + begin / Selection::tile_items,
                               selection.before + ceil_div(end, Selection::tile_items), copy});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
