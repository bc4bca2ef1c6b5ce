// Reductions over a whole warp, with the result in every lane, which cub::WarpReduce leaves in the
// first. From sm_80 on, one of 32 bits is a single instruction.
#pragma once

#include <cstdint>

#include "backend.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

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

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
