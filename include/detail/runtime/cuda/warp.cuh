// What a whole warp does together, with the result in every lane. cub::WarpReduce would leave it in
// the first. From sm_80 on, a reduction of 32 bits is a single instruction.
#pragma once

#include <cstdint>

#include "backend.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

__device__ __forceinline__ int lane_index() { return threadIdx.x % warp_threads; }
__device__ __forceinline__ int warp_index() { return threadIdx.x / warp_threads; }

// How many of the lanes before this one are in `lanes`.
__device__ __forceinline__ int count_before(unsigned lanes) {
  return __popc(lanes & ((1U << lane_index()) - 1));
}

#if __CUDA_ARCH__ >= 800
__device__ __forceinline__ unsigned warp_sum(unsigned value) {
  return __reduce_add_sync(all_lanes, value);
}
__device__ __forceinline__ unsigned warp_min(unsigned value) {
  return __reduce_min_sync(all_lanes, value);
}
#else
__device__ __forceinline__ unsigned warp_sum(unsigned value) {
  for (int step = 1; step < warp_threads; step *= 2)
    value += __shfl_xor_sync(all_lanes, value, step);
  return value;
}
__device__ __forceinline__ unsigned warp_min(unsigned value) {
  for (int step = 1; step < warp_threads; step *= 2) {
    value = min_of(value, __shfl_xor_sync(all_lanes, value, step));
  }
  return value;
}
#endif

__device__ __forceinline__ std::uint64_t warp_min(std::uint64_t value) {
  const auto own = static_cast<unsigned>(value >> 32), high = warp_min(own);
  return std::uint64_t{high} << 32 | warp_min(own == high ? static_cast<unsigned>(value) : ~0U);
}

template <class T>
__device__ __forceinline__ T warp_max(T value) {
  return ~warp_min(~value);
}

// As `partition_point`, but with 32 probes at a time, so it waits for a fifth as many loads.
struct WarpSearch {
  template <class Test>
  __device__ Index operator()(Index count, const Test& test) const {
    Index low = 0;
    while (count > 0) {
      const Index step = (count >> 5) + 1, probe = (lane_index() + 1) * step - 1;
      const unsigned failed = ~__ballot_sync(all_lanes, probe < count && test(low + probe));
      const Index passed =
          (__ffs(static_cast<int>(failed)) - 1) * step;  // The last lane never passes.
      low += passed;
      count = min_of(count - passed, step - 1);
    }
    return low;
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
