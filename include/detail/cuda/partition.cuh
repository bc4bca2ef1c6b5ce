// One level of the most-significant-digit sort: count, plan, scatter.
//
// A segment is a range of items that agree in all digits so far, and is too large for one tile.
// It is cut into stripes, each the work of one block. The plan step turns the stripes' counts into
// write positions, and passes on each part as a segment of the next level or as a tile to finish.
// Blocks never wait for each other: all that they hand over crosses a kernel boundary.
#pragma once

#include <cub/warp/warp_scan.cuh>

#include "digit_rank.cuh"
#include "tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Narrow spare places hold only this many bits of a word. The rest, which lie in the first digit,
// are the same throughout a segment or tile, and are kept there as `high`.
inline constexpr int narrow_bits = 32;

struct Segment {
  Index first;
  Index size;
  int first_stripe;
  short table;
  std::uint8_t high;
  bool splits;  // False once the plan finds that all items share the digit, and so stay put.
};

// Items that one block sorts and brings home.
struct TileJob {
  Index first;
  int size;
  short table;
  std::uint8_t high;
};

// The work of one level. Its counts are only ever known on the device.
struct Level {
  struct Counts {
    int segments;
    int stripes;
  };
  Counts* counts;
  Segment* segments;
  int* segment_of_stripe;
};

struct WorkLists {
  Level level;
  Level next;
  Index* positions;  // Per stripe and digit: first a count, then where the stripe writes it.
  int* tile_count;
  TileJob* tiles;
  unsigned stripe_tiles;
  int shift;  // Of this level's digit. 0 at the last level, whose digit may repeat known bits.
  bool narrow;

  // In 32 bits, because a wider division is a function call that spills registers.
  __device__ int stripes_of(Index size) const {
    return static_cast<int>(static_cast<unsigned>((size - 1) / tile_items) / stripe_tiles) + 1;
  }
  __device__ Index stripe_items() const { return Index{stripe_tiles} * tile_items; }

  __device__ void add_segment(Index first, Index size, short table, std::uint8_t high) const {
    const int stripes = stripes_of(size);
    const int index = atomicAdd(&next.counts->segments, 1);
    const int first_stripe = atomicAdd(&next.counts->stripes, stripes);
    next.segments[index] = {first, size, first_stripe, table, high, true};
    for (int s = 0; s < stripes; ++s) next.segment_of_stripe[first_stripe + s] = index;
  }

  // More than one tile is only for items that are all equal.
  __device__ void add_tiles(Index first, Index size, short table, std::uint8_t high) const {
    TileJob* job = tiles + atomicAdd(tile_count, static_cast<int>(ceil_div(size, tile_items)));
    for (Index done = 0; done < size; done += tile_items) {
      *job++ = {first + done, static_cast<int>(lesser<Index>(size - done, tile_items)), table,
                high};
    }
  }
};

// The tiles of a stripe that are still to do.
struct Stripe {
  Segment segment;
  Index tile;
  int left;

  __device__ Stripe(const WorkLists& work, int stripe)
      : segment(work.level.segments[work.level.segment_of_stripe[stripe]]),
        tile(segment.first + (stripe - segment.first_stripe) * work.stripe_items()),
        left(static_cast<int>(lesser(work.stripe_items(), segment.first + segment.size - tile))) {}

  __device__ TileShare share() const { return TileShare(lesser(left, tile_items)); }
  __device__ void next() {
    tile += tile_items;
    left -= tile_items;
  }
};

// Clears all counts, and makes the whole input the first level's only segment.
template <class Backend>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tile_threads)
    seed_kernel(const WorkLists work, int levels, Index size) {
  const int stripes = work.stripes_of(size);
  for (int s = threadIdx.x; s < stripes; s += tile_threads) work.level.segment_of_stripe[s] = 0;
  if (threadIdx.x != 0) return;
  work.level.segments[0] = {0, size, 0, Tables::home, 0, true};
  work.level.counts[0] = {1, stripes};
  for (int level = 1; level < levels; ++level) work.level.counts[level] = {0, 0};
  *work.tile_count = 0;
}

template <class Backend>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tile_threads, tile_blocks)
    count_kernel(const __grid_constant__ Tables tables, const WorkLists work) {
  __shared__ unsigned counts[digit_count];
  const int stripes = work.level.counts->stripes;
  for (int s = blockIdx.x; s < stripes; s += gridDim.x) {
    Stripe stripe(work, s);
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (; stripe.left > 0; stripe.next()) {
      const TileShare share = stripe.share();
      TileWords words = {};
      load_words(tables.table[stripe.segment.table], stripe.tile, share, words,
                 Word{digit_count - 1} << work.shift);
      share.for_items([&](int k) { atomicAdd(&counts[digit_of(words[k], work.shift)], 1); });
    }
    __syncthreads();
    work.positions[Index{s} * digit_count + threadIdx.x] = counts[threadIdx.x];
  }
}

// Groups of threads share out a segment's stripes; each thread of a group has one digit.
inline constexpr int plan_groups = 4;

struct PlanStorage {
  Index totals[plan_groups][digit_count];
  Index bounds[digit_count + 1];  // Part d is items [bounds[d], bounds[d + 1]).
  short group_end[digit_count];
  bool leads[digit_count];
  cub::WarpScan<Index>::TempStorage scan;
};

// One warp turns the groups' totals into their first write positions.
__device__ __forceinline__ void scan_totals(PlanStorage& shared, Index first) {
  constexpr int per_lane = digit_count / warp_threads;
  const int begin = threadIdx.x * per_lane;
  Index position = 0;
  for (int d = begin; d < begin + per_lane; ++d) {
    for (const auto& totals : shared.totals) position += totals[d];
  }
  cub::WarpScan<Index>(shared.scan).ExclusiveSum(position, position);
  position += first;
  for (int d = begin; d < begin + per_lane; ++d) {
    shared.bounds[d] = position;
    for (auto& totals : shared.totals) {
      const Index total = totals[d];
      totals[d] = position;
      position += total;
    }
  }
  if (begin + per_lane == digit_count) shared.bounds[digit_count] = position;
}

// The end of the longest run of parts from `digit` on that fits a tile; at least one part.
__device__ __forceinline__ int end_of_group(const Index* bounds, int digit) {
  int end = digit + 1;
  for (int step = digit_count / 2; step > 0; step /= 2) {
    if (end + step <= digit_count && bounds[end + step] - bounds[digit] <= tile_items) end += step;
  }
  return end;
}

template <class Backend>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(plan_groups* digit_count, 1)
    plan_kernel(const __grid_constant__ Tables tables, const WorkLists work) {
  __shared__ PlanStorage shared;
  const int digit = threadIdx.x, group = threadIdx.y;
  const int segments = work.level.counts->segments;
  for (int index = blockIdx.x; index < segments; index += gridDim.x) {
    const Segment segment = work.level.segments[index];
    const int stripes = work.stripes_of(segment.size);
    const int begin = stripes * group / plan_groups, end = stripes * (group + 1) / plan_groups;
    Index* column = work.positions + Index{segment.first_stripe} * digit_count + digit;

    Index total = 0;
    for (int s = begin; s < end; ++s) total += column[s * digit_count];
    shared.totals[group][digit] = total;
    __syncthreads();
    if (group == 0 && digit < warp_threads) scan_totals(shared, segment.first);
    __syncthreads();

    Index position = shared.totals[group][digit];
    for (int s = begin; s < end; ++s) {
      const Index count = column[s * digit_count];
      column[s * digit_count] = position;
      position += count;
    }
    if (group == 0) {
      int group_end = end_of_group(shared.bounds, digit);
      if (work.narrow) {
        const int stored = lesser(narrow_bits - work.shift, digit_bits);
        group_end = lesser(group_end, ((digit >> stored) + 1) << stored);
      }
      shared.group_end[digit] = static_cast<short>(group_end);
      shared.leads[digit] = false;
    }
    const Index first = shared.bounds[digit];
    const bool splits = __syncthreads_or(shared.bounds[digit + 1] - first == segment.size) == 0;
    if (group == 0 && digit == 0) {
      work.level.segments[index].splits = splits;
      for (int d = 0; d < digit_count; d = shared.group_end[d]) shared.leads[d] = true;
    }
    __syncthreads();

    // The next segment's first barrier keeps its writes away from these reads.
    if (group != 0 || !shared.leads[digit]) continue;
    const Index size = shared.bounds[shared.group_end[digit]] - first;
    const auto table = static_cast<short>(splits ? tables.after(segment.table) : segment.table);
    const auto high = static_cast<std::uint8_t>(
        work.narrow ? segment.high | Word(digit) << work.shift >> narrow_bits : 0);
    if (size > tile_items && work.shift != 0) {
      work.add_segment(first, size, table, high);
    } else if (size != 0 && (work.shift != 0 || table != Tables::home)) {
      work.add_tiles(first, size, table, high);
    }
  }
}

template <class Backend>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tile_threads, tile_blocks)
    scatter_kernel(const __grid_constant__ Tables tables, const WorkLists work) {
  __shared__ DigitRankStorage ranking;
  __shared__ Word staged[tile_items];
  __shared__ Index origins[digit_count];  // A staged item goes to its digit's origin + its place.
  __shared__ Index positions[digit_count];

  const int stripes = work.level.counts->stripes;
  for (int s = blockIdx.x; s < stripes; s += gridDim.x) {
    Stripe stripe(work, s);
    if (!stripe.segment.splits) continue;
    const Table& from = tables.table[stripe.segment.table];
    const Table& to = tables.table[tables.after(stripe.segment.table)];
    positions[threadIdx.x] = work.positions[Index{s} * digit_count + threadIdx.x];

    // The barriers of the ranking keep each tile's staging away from the stores of the one before.
    for (; stripe.left > 0; stripe.next()) {
      const TileShare share = stripe.share();
      TileWords words = {};
      TileRanks ranks = {};
      load_words(from, stripe.tile, share, words);
      const DigitRun run =
          rank_by_digit(words, work.shift, to.lane_count != 0, share, ranks, ranking);
      origins[threadIdx.x] = positions[threadIdx.x] - run.begin;
      positions[threadIdx.x] += run.size;
      share.for_items([&](int k) { staged[ranks[k]] = words[k]; });
      __syncthreads();

      Index targets[thread_items] = {};
      share.for_items([&](int k) {
        const int place = share.place(k);
        targets[k] = origins[digit_of(staged[place], work.shift)] + place;
      });
      const auto target = [&](int k) { return targets[k]; };
      store_words(to, share, target, staged);
      move_lanes(from, to, stripe.tile, share, ranks, target, staged);
    }
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
