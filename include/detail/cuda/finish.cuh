// Sorts a tile in shared memory, and writes it home.
//
// The usual way costs the same however many bits are left. Items are counted into coarse bins by
// their top bits. A coarse bin with c items is then split evenly into c fine bins, so a hub's row
// and a leaf's both end with about one item per fine bin, and each item finds its rank by comparing
// itself with the few in its bin. Where that would take too many comparisons, as with many
// duplicates, the tile takes stable 8-bit passes instead.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "partition.cuh"
#include "tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

class TileSort {
 public:
  static constexpr int place_bits = 12;
  static_assert(tile_items == 1 << place_bits);

  // A radix pass costs about as much as this many comparisons per item.
  static constexpr unsigned comparisons_per_pass = 10;

  using RangeReduce = cub::BlockReduce<KeyRange, tile_threads>;
  using BinScan = cub::BlockScan<Word, tile_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using CrowdReduce = cub::WarpReduce<unsigned>;

  // Exactly 48 KiB, the most that needs no opting in.
  struct Storage {
    union {
      Word staged[tile_items];
      DigitRankStorage rank;
      struct {
        alignas(16) unsigned coarse[tile_items];
        RangeReduce::TempStorage reduce;
        BinScan::TempStorage scan;
        CrowdReduce::TempStorage crowd[tile_threads / warp_threads];
        Word min, max;
        unsigned comparisons;
      } binning;
    };
    alignas(16) unsigned fine[tile_items];  // Later, one value per place.
  };

  __device__ TileSort(Storage& shared, int size) : shared_(shared), share_(size), size_(size) {}

  // Leaves the sorted words in `staged`, and each item's place among them in `ranks`.
  __device__ __forceinline__ void sort(TileWords& words, TileRanks& ranks) {
    const KeyRange range = find_range(words);
    const int bits = bit_width(range.max - range.min);
    if (bits == 0) {
#pragma unroll
      for (int k = 0; k < thread_items; ++k) ranks[k] = share_.place(k);
      __syncthreads();
    } else if (!rank_by_bins(words, range, bits, ranks)) {
      return sort_by_passes(words, range.min, bits, ranks);
    }
    share_.for_items([&](int k) { shared_.staged[ranks[k]] = words[k]; });
    __syncthreads();
  }

 private:
  // A bin is its first place, and its size in the upper half.
  __device__ static unsigned begin_of(unsigned bin) { return bin & 0xffff; }
  __device__ static unsigned size_of(unsigned bin) { return bin >> 16; }

  // A thread has four neighbouring bins in each quarter, so no two threads meet in a bank.
  static constexpr int quarters = 4;
  __device__ static uint4& own_bins(unsigned* bins, int quarter) {
    static_assert(thread_items == 4 * quarters);
    return reinterpret_cast<uint4*>(bins)[quarter * tile_threads + threadIdx.x];
  }

  // Also clears the bins.
  __device__ __forceinline__ KeyRange find_range(const TileWords& words) {
    auto& binning = shared_.binning;
#pragma unroll
    for (int q = 0; q < quarters; ++q) own_bins(binning.coarse, q) = own_bins(shared_.fine, q) = {};
    const auto join = [](const KeyRange& a, const KeyRange& b) {
      return KeyRange{lesser(a.min, b.min), greater(a.max, b.max)};
    };
    KeyRange range{~Word{0}, 0};
    share_.for_items([&](int k) { range = join(range, {words[k], words[k]}); });
    range = RangeReduce(binning.reduce).Reduce(range, join);
    if (threadIdx.x == 0) {
      binning.min = range.min;
      binning.max = range.max;
      binning.comparisons = 0;
    }
    __syncthreads();
    return {binning.min, binning.max};
  }

  // Turns counts into bins. With `weigh`, adds the squared counts to the comparisons.
  __device__ __forceinline__ void scan_bins(unsigned* bins, bool weigh) {
    auto& binning = shared_.binning;
    __syncthreads();
    uint4 counts[quarters];
    Word sums = 0;  // 16 bits for each quarter, so that one scan serves all four.
    unsigned squares = 0;
#pragma unroll
    for (int q = 0; q < quarters; ++q) {
      const uint4 c = counts[q] = own_bins(bins, q);
      sums |= Word{c.x + c.y + c.z + c.w} << 16 * q;
      squares += c.x * c.x + c.y * c.y + c.z * c.z + c.w * c.w;
    }
    if (weigh) {
      squares = CrowdReduce(binning.crowd[threadIdx.x / warp_threads]).Sum(squares);
      if (threadIdx.x % warp_threads == 0) atomicAdd(&binning.comparisons, squares);
    }
    Word begins, totals;
    BinScan(binning.scan).ExclusiveSum(sums, begins, totals);
    begins += totals * 0x0001'0001'0001'0000;  // Adds to each quarter the totals of those before.
#pragma unroll
    for (int q = 0; q < quarters; ++q) {
      unsigned begin = begin_of(static_cast<unsigned>(begins >> 16 * q));
      const auto next = [&](unsigned count) {
        const unsigned bin = count * 0x10000 + begin;
        begin += count;
        return bin;
      };
      own_bins(bins, q) = {next(counts[q].x), next(counts[q].y), next(counts[q].z),
                           next(counts[q].w)};
    }
    __syncthreads();
  }

  // Returns false, in all threads, if the bins are too crowded.
  __device__ __forceinline__ bool rank_by_bins(const TileWords& words, const KeyRange& range,
                                               int bits, TileRanks& ranks) {
    // Coarse bins begin at multiples of their width, so that none straddles two rows.
    int shift = greater(bits - place_bits, 0);
    if ((range.max >> shift) - (range.min >> shift) >= tile_items) ++shift;
    const auto first_bin = static_cast<unsigned>(range.min >> shift);
    unsigned* const coarse = shared_.binning.coarse;
    unsigned* const fine = shared_.fine;
    const auto coarse_bin = [&](int k) {
      return static_cast<unsigned>(words[k] >> shift) - first_bin;
    };
    // The bits below the coarse bin, as a fraction. There are at most 52, which leaves room for
    // the item's place, and with it no two items are equal.
    const auto fraction = [&](int k) { return words[k] << 1 << (63 - shift); };

    share_.for_items([&](int k) { atomicAdd(&coarse[coarse_bin(k)], 1); });
    scan_bins(coarse, false);

    // The fine bin's number, and the item's slot in the upper half.
    unsigned slots[thread_items] = {};
    share_.for_items([&](int k) {
      const unsigned bin = coarse[coarse_bin(k)];
      const unsigned number = begin_of(bin) + __umulhi(fraction(k) >> 32, size_of(bin));
      slots[k] = atomicAdd(&fine[number], 1) * 0x10000 + number;
    });
    scan_bins(fine, true);
    const unsigned passes = (bits + digit_bits - 1) / digit_bits;
    if (shared_.binning.comparisons > passes * comparisons_per_pass * size_) return false;

    unsigned bins[thread_items] = {};
    share_.for_items([&](int k) { bins[k] = fine[begin_of(slots[k])]; });
    __syncthreads();
    share_.for_items([&](int k) {
      const unsigned place = begin_of(bins[k]) + size_of(slots[k]);
      shared_.staged[place] = fraction(k) | share_.place(k);
      fine[place] = bins[k];
    });
    __syncthreads();

    // Threads now take the items in bin order, so that a crowded bin holds up few warps.
    share_.for_items([&](int k) {
      const Word item = shared_.staged[share_.place(k)];
      const unsigned bin = fine[share_.place(k)];
      unsigned rank = begin_of(bin);
      const Word* other = shared_.staged + rank;
      const Word* const end = other + size_of(bin);
#pragma unroll 1
      do {
        rank += *other < item;
      } while (++other != end);
      slots[k] = static_cast<unsigned>(item) % tile_items * 0x10000 + rank;
    });
    __syncthreads();
    share_.for_items([&](int k) { fine[size_of(slots[k])] = begin_of(slots[k]); });
    __syncthreads();
    share_.for_items([&](int k) { ranks[k] = fine[share_.place(k)]; });
    return true;
  }

  __device__ __forceinline__ void sort_by_passes(TileWords& words, Word min, int bits,
                                                 TileRanks& ranks) {
    unsigned origins[thread_items];  // Where each word was at first.
#pragma unroll
    for (int k = 0; k < thread_items; ++k) {
      words[k] -= min;
      origins[k] = share_.place(k);
    }
    __syncthreads();
#pragma unroll 1
    for (int shift = 0; shift < bits; shift += digit_bits) {
      rank_by_digit(words, shift, true, share_, ranks, shared_.rank);
      __syncthreads();
      share_.for_items([&](int k) {
        shared_.staged[ranks[k]] = words[k];
        shared_.fine[ranks[k]] = origins[k];
      });
      __syncthreads();
      share_.for_items([&](int k) {
        words[k] = shared_.staged[share_.place(k)];
        origins[k] = shared_.fine[share_.place(k)];
      });
      __syncthreads();
    }
    share_.for_items([&](int k) {
      shared_.staged[share_.place(k)] = words[k] + min;
      shared_.fine[origins[k]] = share_.place(k);
    });
    __syncthreads();
    share_.for_items([&](int k) { ranks[k] = shared_.fine[share_.place(k)]; });
  }

  Storage& shared_;
  TileShare share_;
  int size_;
};

// Finishes the listed tiles or, without a list, the `only` one.
template <class Backend>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tile_threads, tile_blocks)
    finish_kernel(const __grid_constant__ Tables tables, const TileJob* jobs, const int* job_count,
                  const TileJob only) {
  __shared__ TileSort::Storage shared;
  const int count = jobs == nullptr ? 1 : *job_count;
  for (int j = blockIdx.x; j < count; j += gridDim.x) {
    const TileJob job = jobs == nullptr ? only : jobs[j];
    const Table& from = tables.table[job.table];
    const Table& home = tables.table[Tables::home];
    const TileShare share(job.size);
    TileWords words = {};
    TileRanks ranks = {};
    load_words(from, job.first, share, words);
    TileSort(shared, job.size).sort(words, ranks);
    const auto target = [first = job.first + share.first](int k) {
      return first + k * warp_threads;
    };
    store_words(home, share, target, shared.staged,
                job.table == Tables::home ? 0 : Word{job.high} << narrow_bits);
    move_lanes(from, home, job.first, share, ranks, target, shared.staged);
    __syncthreads();
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
