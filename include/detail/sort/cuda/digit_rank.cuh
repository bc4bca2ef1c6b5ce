// Ranks a tile's items by one digit. Unlike cub::BlockRadixRankMatch, it takes the digit's width at
// run time, skips the warps that a short tile leaves empty, and gives up stability where equal
// words are all there is to an item.
#pragma once

#include <cub/block/block_scan.cuh>
#include <cub/util_ptx.cuh>

#include "tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// The first threads of a block each look after this many digit values, in one 16-byte access.
inline constexpr int thread_digits = 4;
static_assert(max_digits <= thread_digits * tile_threads, "too few threads for the widest digit");

// Some bits of a word.
struct Digit {
  int shift;
  int bits;  // At least 2, for the sake of `thread_digits`.

  ZIPSTRIDE_HOST_DEVICE int count() const { return 1 << bits; }
  ZIPSTRIDE_HOST_DEVICE Word mask() const { return Word(count() - 1) << shift; }

  template <class W>
  __device__ unsigned of(W word) const {
    return static_cast<unsigned>(word >> shift) & (count() - 1);
  }

  __device__ static int first_own() { return thread_index() * thread_digits; }
  __device__ bool has_own() const { return first_own() < count(); }
};

// A number for each of a thread's digit values.
template <class T>
struct alignas(min_of<int>(16, thread_digits * sizeof(T))) PerDigit {
  T of[thread_digits];

  // The thread's part of an array with one number for each digit value.
  __device__ static PerDigit& own(T* all) {
    return reinterpret_cast<PerDigit*>(all)[thread_index()];
  }

  template <class U>
  __device__ void add(const PerDigit<U> other) {
#pragma unroll
    for (int i = 0; i < thread_digits; ++i) of[i] += other.of[i];
  }
};

template <class T>
using DigitScan = cub::BlockScan<T, tile_threads, cub::BLOCK_SCAN_WARP_SCANS>;

// Whether a quarter of the warp has the first lane's digit, as in nearly sorted input.
__device__ __forceinline__ bool crowded(unsigned digit) {
  const bool same = digit == __shfl_sync(all_lanes, digit, 0);
  return __popc(__ballot_sync(all_lanes, same)) >= warp_threads / 4;
}

using WarpCounts = int[tile_threads / warp_threads][max_digits];

// In the threads that look after digit values, it calls
// report(begins, sizes) with the ranks that their items take; the last may run past the tile's end.
// On return each warp is still reading its own counts.
template <class W, class Report>
__device__ __forceinline__ void rank_by_digit(W (&words)[thread_items], Digit digit, bool stable,
                                              const TileShare& share, int (&ranks)[thread_items],
                                              WarpCounts& all_counts,
                                              DigitScan<int>::TempStorage& scan,
                                              const Report& report) {
  const unsigned lane = thread_index() % warp_threads;
  int* const counts = all_counts[thread_index() / warp_threads];
  const auto count_of = [&](int k) -> int& { return counts[digit.of(words[k])]; };
#pragma unroll 2
  for (int i = lane; i < digit.count() / 4; i += warp_threads) {
    reinterpret_cast<int4*>(counts)[i] = {};
  }
  __syncwarp();

  // Atomics rank in no particular order, and queue up where they share an address.
  if (!stable && !crowded(digit.of(words[0]))) {
    share.for_items([&](int k) { ranks[k] = atomicAdd(&count_of(k), 1); });
  } else if (__any_sync(all_lanes, share.has(0))) {
    // Slots without an item come last, and so change no rank if they take the last digit value.
    if (!share.full()) share.for_slots([&](int k) { words[k] |= share.has(k) ? 0 : ~W{0}; });
    const auto rank = [&, lower_lanes = (1U << lane) - 1](auto bits) {
      share.for_slots([&](int k) {
        ranks[k] =
            count_of(k) + __popc(cub::MatchAny<bits.value>(digit.of(words[k])) & lower_lanes);
        __syncwarp();
        atomicAdd(&count_of(k), 1);
        __syncwarp();
      });
    };
    if (digit.bits <= tuning.digit_bits) {
      rank(std::integral_constant<int, tuning.digit_bits>{});
    } else {
      rank(std::integral_constant<int, max_digit_bits>{});
    }
  }
  __syncthreads();

  PerDigit<int> sizes{}, begins;
  if (digit.has_own()) {
#pragma unroll
    for (int* warp_counts : all_counts) sizes.add(PerDigit<int>::own(warp_counts));
  }
  DigitScan<int>(scan).ExclusiveSum(sizes.of, begins.of);
  if (digit.has_own()) {
    report(begins, sizes);
#pragma unroll
    for (int* warp_counts : all_counts) {
      const PerDigit<int> own = PerDigit<int>::own(warp_counts);
      PerDigit<int>::own(warp_counts) = begins;
      begins.add(own);
    }
  }
  __syncthreads();
  share.for_items([&](int k) { ranks[k] += count_of(k); });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
