// Every tuning constant of the CUDA sort. They affect speed only. All were chosen from counts and
// from ptxas's reports; none has been timed.
//
// A build varies them by naming the ones that differ, as benchmarks/CMakeLists.txt does:
//
//   #define ZIPSTRIDE_DETAIL_TUNING t.thread_items = 8, t.tile_blocks = 4
#pragma once

#include <cstdint>

#include "../../../zipstride/types.hpp"
#include "../../base/config.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct SortTuning {
  // A tile is what one block holds in registers. 4,096 items fill the 48 KiB of shared memory that
  // need no opting in, and three blocks of 256 threads leave each thread 80 registers.
  int tile_threads = 256;
  int thread_items = 16;
  int tile_blocks = 3;
  int any_tile_blocks = 2;  // For the kernels that take any columns.

  // The first two digits widen with the count, until a part of uniform keys is at most this
  // fraction of a tile. Smaller parts fill the finish's tiles better; wider digits scatter worse.
  int parts_per_tile = 4;
  int digit_bits = 8;
  int max_digit_bits = 10;

  // Below the first level, each resident block gets about this many stripes, to even out the load.
  int stripes_per_block = 4;
  // A stripe adds up the counts of the others, and of this many at a time through their sum.
  int group_stripes = 16;

  // The finish splits its bins again while they would take more comparisons per item than this.
  int most_comparisons = 12;

  // Whether to ask L2 for the payloads and the next tile while a tile is ranked.
  bool prefetch = true;

  // From here up, words of more than 32 bits are partitioned. Below, CUB's fewer launches are taken
  // to be worth its larger traffic. The documented bound on scratch rules out a higher value.
  Index partition_from = 1 << 20;

  // Up to so many tiles are sorted apart and then joined, in two launches.
  int few_tiles = 8;

  // CUB sorts a full tile of such words in three passes, which cost no more than our finish.
  int short_word_bits = 18;

  // Segments that begin within so many tiles' length are packed into tiles together.
  int window_tiles = 4;

  // A segment of half words that is a little too long for a tile gets a block of this size.
  int wide_threads = 384;

  // Packing for CUB runs on small inputs too, so its blocks are small.
  int pack_threads = 64;
  int pack_items = 16;

  int inspect_threads = 128;

  // From here up, the inspection counts the first digit too. Below, the keys are still in L2 when
  // the sort counts it.
  Index count_early_from = 1 << 22;
};

constexpr SortTuning chosen_tuning() {
  SortTuning t;
#if defined(ZIPSTRIDE_DETAIL_TUNING)
  ZIPSTRIDE_DETAIL_TUNING;
#endif
  return t;
}

inline constexpr SortTuning tuning = chosen_tuning();

inline constexpr int tile_threads = tuning.tile_threads;
inline constexpr int thread_items = tuning.thread_items;
inline constexpr int tile_items = tile_threads * thread_items;
inline constexpr int max_digit_bits = tuning.max_digit_bits;
inline constexpr int max_digits = 1 << max_digit_bits;

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
