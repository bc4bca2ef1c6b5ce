// Ranks a tile's items by one digit. Unlike cub::BlockRadixRankMatch, it skips the warps that a
// short tile leaves empty, and gives up stability where equal words are all there is to an item.
#pragma once

#include <cub/block/block_scan.cuh>
#include <cub/util_ptx.cuh>

#include "tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline constexpr int digit_bits = 8;
inline constexpr int digit_count = 1 << digit_bits;
static_assert(digit_count == tile_threads, "each thread looks after one digit");

__device__ __forceinline__ unsigned digit_of(Word word, int shift) {
  return static_cast<unsigned>(word >> shift) % digit_count;
}

// Whether a quarter of the warp has the first lane's digit, as in nearly sorted input.
__device__ __forceinline__ bool crowded(unsigned digit) {
  const bool same = digit == __shfl_sync(all_lanes, digit, 0);
  return __popc(__ballot_sync(all_lanes, same)) >= warp_threads / 4;
}

struct DigitRankStorage {
  using Scan = cub::BlockScan<int, tile_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  alignas(16) int counts[tile_threads / warp_threads][digit_count];
  Scan::TempStorage scan;
};

// The ranks that one digit's items take.
struct DigitRun {
  int begin;
  int size;
};

// Thread d gets the run of digit d. On return each warp is still reading its own counts.
__device__ __forceinline__ DigitRun rank_by_digit(const TileWords& words, int shift, bool stable,
                                                  const TileShare& share, TileRanks& ranks,
                                                  DigitRankStorage& storage) {
  const unsigned lane = threadIdx.x % warp_threads;
  int* const counts = storage.counts[threadIdx.x / warp_threads];
  const auto count_of = [&](int k) -> int& { return counts[digit_of(words[k], shift)]; };
#pragma unroll
  for (int i = 0; i < digit_count / 4; i += warp_threads) {
    reinterpret_cast<int4*>(counts)[i + lane] = {};
  }
  __syncwarp();

  // Atomics rank in no particular order, and queue up where they share an address.
  if (!stable && !crowded(digit_of(words[0], shift))) {
    share.for_items([&](int k) { ranks[k] = atomicAdd(&count_of(k), 1); });
  } else if (__any_sync(all_lanes, share.has(0))) {
    const unsigned lower_lanes = (1U << lane) - 1;
#pragma unroll
    for (int k = 0; k < thread_items; ++k) {
      const unsigned peers = cub::MatchAny<digit_bits>(digit_of(words[k], shift)) &
                             __ballot_sync(all_lanes, share.has(k));
      const int before = count_of(k);
      __syncwarp();
      // An absent lane comes after any peers that it has, and otherwise adds nothing.
      if ((peers & lower_lanes) == 0) count_of(k) = before + __popc(peers);
      __syncwarp();
      ranks[k] = before + __popc(peers & lower_lanes);
    }
  }
  __syncthreads();

  DigitRun run{0, 0};
#pragma unroll
  for (const auto& warp_counts : storage.counts) run.size += warp_counts[threadIdx.x];
  DigitRankStorage::Scan(storage.scan).ExclusiveSum(run.size, run.begin);
  int begin = run.begin;
#pragma unroll
  for (auto& warp_counts : storage.counts) {
    const int count = warp_counts[threadIdx.x];
    warp_counts[threadIdx.x] = begin;
    begin += count;
  }
  __syncthreads();
  share.for_items([&](int k) { ranks[k] += count_of(k); });
  return run;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
