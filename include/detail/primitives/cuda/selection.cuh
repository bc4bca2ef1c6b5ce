// Fills and walks a Selection on the device. host/selection.hpp has the same functions.
#pragma once

#include "../../runtime/cuda/backend.cuh"
#include "../selection.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A block takes a tile, and each warp's ballot is half of a word.
template <class Test>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Selection::tile_items)
    mark_kernel(Selection selection, const __grid_constant__ Test test) {
  for (Index tile = blockIdx.x; tile < selection.tiles(); tile += gridDim.x) {
    const Index i = tile * Selection::tile_items + threadIdx.x;
    const bool selected = i < selection.size && test(i);
    const unsigned half = __ballot_sync(all_lanes, selected);
    if (threadIdx.x % warp_threads == 0) {
      reinterpret_cast<unsigned*>(selection.words)[i / warp_threads] = half;
    }
    const int count = __syncthreads_count(selected);
    if (threadIdx.x == 0) selection.before[tile] = count;
  }
}

// Selects each i for which `test(i)` holds. Leaves each tile's own count in `before`.
template <class Test>
void mark(const CudaBackend& backend, const Selection& selection, const Test& test) {
  backend.launch(mark_kernel<Test>, selection.tiles(), Selection::tile_items, selection, test);
}

template <class F>
struct IfSelected {
  Selection selection;
  F f;
  __device__ void operator()(Index i) const {
    if (selection.has(i)) f(i, selection.rank(i));
  }
};

// Calls f(i, rank) for each selected i.
template <class F>
void for_selected(const CudaBackend& backend, const Selection& selection, const F& f) {
  backend.for_each(selection.size, IfSelected<F>{selection, f});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
