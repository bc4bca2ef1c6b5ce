// Turns counts into the places where their items begin, on either back end.
#pragma once

#include <utility>

#include "select.hpp"

#if defined(__CUDACC__)
#include <cub/block/block_scan.cuh>
#endif

namespace zipstride::detail {

struct PrefixSums {
  static constexpr int tile_items = 1024;

  Index* sums = nullptr;
  Index* total = nullptr;
  Index size = 0;
  void* workspace = nullptr;
};

inline namespace ZIPSTRIDE_ABI {

template <class Count>
struct StoreCount : Count {
  Index* to;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it passes `address` on.
  void operator()(Index i) const { to[i] = Count::operator()(i); }
};

// Sets sums[i] to the sum of count(j) for j below i, for each i up to the size. `count` is called
// once for each item, and may read sums[i]. The total is also written to a place of its own, since
// the size may be known only to the back end.
template <class Count>
void prefix_sum(const HostBackend& backend, const PrefixSums& sums, const Count& count,
                const Index* late_size = nullptr) {
  const Index size = LateCount{late_size, sums.size}.get();
  backend.for_each(size, StoreCount<Count>{count, sums.sums});
  Index total = 0;
  for (Index i = 0; i < size; ++i) total += std::exchange(sums.sums[i], total);
  *sums.total = sums.sums[size] = total;
}

#if defined(__CUDACC__)
template <class Count>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Tiling::threads)
    prefix_sum_kernel(const PrefixSums sums, const LateCount items,
                      const __grid_constant__ Count count, const TileChain chain) {
  using Scan = cub::BlockScan<Index, Tiling::threads, cub::BLOCK_SCAN_WARP_SCANS>;
  constexpr int each = PrefixSums::tile_items / Tiling::threads;
  __shared__ typename Scan::TempStorage scan;
  const Index size = items.get();
  for (Index turn = blockIdx.x; turn <= size / PrefixSums::tile_items; turn += gridDim.x) {
    const Index tile = chain.next_tile(turn);
    const Index first = tile * PrefixSums::tile_items + threadIdx.x * each;
    Index values[each], total = 0;
#pragma unroll
    for (int k = 0; k < each; ++k) values[k] = first + k < size ? count(first + k) : 0;
    Scan(scan).ExclusiveSum(values, values, total);
    const Index before = chain.sum_before(tile, total);
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (first + k <= size) sums.sums[first + k] = before + values[k];
      if (first + k == size) *sums.total = before + values[k];
    }
  }
}

template <class Count>
void prefix_sum(const CudaBackend& backend, const PrefixSums& sums, const Count& count,
                const Index* late_size = nullptr) {
  const TileChain chain(backend, sums.workspace, sums.size / PrefixSums::tile_items + 1);
  backend.launch(prefix_sum_kernel<Count>,
                 backend.blocks_for({late_size, sums.size + 1}, PrefixSums::tile_items),
                 Tiling::threads, sums, LateCount{late_size, sums.size}, count, chain);
}
#endif

template <class Backend>
PrefixSums take_prefix_sums(const Backend& backend, Arena& arena, Index size) {
  // A Selection's tiles are twice as long.
  return {arena.take<Index>(size + 1), arena.take<Index>(1), size,
          arena.take(static_cast<Index>(workspace_bytes(backend, 2 * size)))};
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
