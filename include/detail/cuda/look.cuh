// One read of the keys on the device: their ranges, their order, and the first id outside its
// shape.
#pragma once

#include <cstddef>
#include <vector>

#include "../sort/findings.hpp"
#include "../sort_job.hpp"
#include "../upload.hpp"
#include "tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A warp takes a stretch at a time, one column after another, with one bit per item and lane to
// remember the ties so far.
inline constexpr int look_threads = 128;
inline constexpr int look_batch = warp_threads * thread_items;
inline constexpr int look_stretch = warp_threads * 64;

__device__ __forceinline__ Word warp_min(Word value) {
  for (int step = warp_threads / 2; step > 0; step /= 2) {
    value = lesser(value, __shfl_xor_sync(all_lanes, value, step));
  }
  return value;
}

__device__ __forceinline__ void lower_to(Word* target, Word value) {
  // The plain read may be stale, but the target only falls; it spares most warps the atomic.
  if (value < *static_cast<volatile Word*>(target)) {
    atomicMin(reinterpret_cast<unsigned long long*>(target), value);
  }
}

// `lowest` holds the Findings, then each key's minimum and the complement of its maximum.
template <class Backend>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(look_threads)
    look_kernel(const KeySet keys, Word* lowest) {
  const int lane = threadIdx.x % warp_threads;
  const Index warps = Index{gridDim.x} * (look_threads / warp_threads);
  const Index warp = (Index{blockIdx.x} * look_threads + threadIdx.x) / warp_threads;
  const Word invert = keys.descending ? ~Word{0} : 0;

  for (Index begin = warp * look_stretch; begin < keys.size; begin += warps * look_stretch) {
    const int size = static_cast<int>(lesser<Index>(keys.size - begin, look_stretch));
    Word tied = ~Word{0}, descents = 0;
    for (int c = 0; c < keys.columns.count; ++c) {
      const Key key = keys.columns[c];
      const Lane column = lane_of(key.column);
      const auto ordinal_at = [&](Index i) {
        return key.ordinal(read_bytes(column.at(i), column.width), keys.descending);
      };
      Word carried = ordinal_at(greater<Index>(begin - 1, 0));  // What precedes lane 0's item.
      Word min = ~Word{0}, max = 0, equal = 0, less = 0;
      for (int batch = 0; batch * look_batch < size; ++batch) {
        const TileShare share(lane, size - batch * look_batch);
        TileWords values = {};
        load_lane(column, begin + batch * look_batch, share, values);
        if (key.is_float) to_ordinals(values, column.width, keys.descending);
        unsigned batch_equal = 0, batch_less = 0;
#pragma unroll
        for (int k = 0; k < thread_items; ++k) {
          const Word value = values[k] ^ key.sign;
          const Word rotated = __shfl_sync(all_lanes, value, lane + warp_threads - 1);
          const Word before = lane == 0 ? carried : rotated;
          carried = rotated;
          if (!share.has(k)) continue;
          min = lesser(min, value);
          max = greater(max, value);
          if (value == before) batch_equal |= 1U << k;
          if ((value ^ invert) < (before ^ invert)) batch_less |= 1U << k;
        }
        equal |= Word{batch_equal} << (batch * thread_items);
        less |= Word{batch_less} << (batch * thread_items);
      }
      if (c < keys.ranked) descents |= tied & less;
      tied &= equal;

      min = warp_min(min);
      max = ~warp_min(~max);
      if (lane < 2) lower_to(lowest + 2 + 2 * c + lane, lane == 0 ? min : ~max);
      if (contains(key.allowed, min) && contains(key.allowed, max)) continue;
      for (Index i = begin + lane; i < begin + size; i += warp_threads) {
        if (!contains(key.allowed, ordinal_at(i))) lower_to(lowest, i);
      }
    }
    if (__any_sync(all_lanes, descents != 0) && lane == 0) lower_to(lowest + 1, 0);
  }
}

struct LookScratch {
  Key* keys;
  Word* lowest;
  int words;

  LookScratch(Arena& arena, int key_count)
      : keys(arena.take<Key>(key_count)),
        lowest(arena.take<Word>(2 + 2 * key_count)),
        words(2 + 2 * key_count) {}
};

inline std::size_t look_bytes(const CudaBackend& /*backend*/, const KeySet& keys) {
  Arena arena;
  [[maybe_unused]] const LookScratch sizes(arena, keys.columns.count);
  return arena.request();
}

template <class Backend, IfCuda<Backend> = 0>
Findings look(const Backend& backend, const KeySet& keys) {
  const Scratch scratch(backend, look_bytes(backend, keys));
  Arena arena = scratch.arena();
  const LookScratch device(arena, keys.columns.count);
  std::vector<Word> lowest(device.words);
  const std::size_t bytes = lowest.size() * sizeof(Word);

  upload(backend, keys.columns, device.keys);
  backend.check(cudaMemsetAsync(device.lowest, 0xff, bytes, backend.context.stream));
  KeySet uploaded = keys;
  uploaded.columns.first = device.keys;
  backend.launch(look_kernel<Backend>,
                 ceil_div(keys.size, look_stretch * (look_threads / warp_threads)), look_threads,
                 uploaded, device.lowest);
  backend.read(lowest.data(), device.lowest, bytes);

  for (int c = 0; c < keys.columns.count; ++c) {
    keys.columns[c].range = {lowest[2 + 2 * c], ~lowest[3 + 2 * c]};
  }
  return {lowest[0], lowest[1]};
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
