// Sorts a tile in shared memory, and writes it home.
//
// The cost hardly depends on how many bits are left. Items are counted into coarse bins by their
// top bits. A bin with c items is then split evenly into c fine bins, so a hub's row and a leaf's
// both end with about one item per fine bin, and each item finds its rank by comparing itself with
// the few in its bin. Below its word's bits an item has its place in the tile, so no two are equal
// and the sort is stable. While bins are still crowded, as with clustered or repeated keys, each is
// split again, from the first bit in which its items differ.
#pragma once

#include <cub/warp/warp_scan.cuh>

#include "tile.cuh"
#include "work_lists.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class W>
class TileSort {
 public:
  static constexpr int word_bits = 8 * sizeof(W);
  static constexpr int place_bits = __builtin_ctz(tile_items);
  static_assert(tile_items == 1 << place_bits && place_bits <= 12);
  static constexpr int warps = tile_threads / warp_threads;

  // Where there is room, comparisons may read this far past the last item.
  static constexpr int overrun = sizeof(W) == sizeof(HalfWord) ? 3 : 0;

  using BinScan = cub::WarpScan<Word>;
  using Words = W[thread_items];
  using Ranks = int[thread_items];

  // At most 48 KiB, which needs no opting in, and at least a tile of 64-bit values.
  struct Storage {
    union {
      W staged[tile_items + overrun];
      struct {
        alignas(16) unsigned coarse[tile_items];
        BinScan::TempStorage scan[warps];
        unsigned totals[warps], squares[warps];
        W min[warps], max[warps];
      } binning;
    };
    alignas(16) unsigned fine[tile_items];  // Later, one value per place.
  };

  __device__ TileSort(Storage& shared, int size) : shared_(shared), share_(size) {}

  // Gives each item its rank, and stages its word there. Other threads may still be staging.
  __device__ __forceinline__ void sort(const Words& words, Ranks& ranks) {
    W min, max;
    find_range(words, min, max);
    if (min == max) {
      share_.for_slots([&](int k) { ranks[k] = share_.place(k); });
      __syncthreads();
    } else {
      // Coarse bins begin at multiples of their width, so that none straddles two rows.
      int shift = max_of(bit_width(max - min) - place_bits, 1);
      if ((max >> shift) - (min >> shift) >= tile_items) ++shift;
      find_fine_bins(words, shift, static_cast<unsigned>(min >> shift), ranks);
      while (count_fine_bins(ranks) > tuning.most_comparisons * share_.size()) {
        split_again(words, shift, ranks);
      }
      rank_within_bins(words, shift, ranks);
    }
    share_.for_items([&](int k) { shared_.staged[ranks[k]] = words[k]; });
  }

 private:
  // A bin is its first place, and above that its size. Higher bits are free for other uses.
  static constexpr int bin_bits = 2 * place_bits + 1;
  __device__ static unsigned bin_of(unsigned begin, unsigned size) {
    return size * tile_items + begin;
  }
  __device__ static unsigned begin_of(unsigned bin) { return bin % tile_items; }
  __device__ static unsigned size_of(unsigned bin) { return bin / tile_items; }

  __device__ static int width_of(W value) {
    return sizeof(W) == sizeof(Word) ? bit_width(value)
                                     : word_bits - __clz(static_cast<int>(value));
  }

  // The fine bin for what lies a fraction of the way through `bin`.
  __device__ static int part_of(unsigned bin, W fraction) {
    return begin_of(bin) + __umulhi(fraction >> (word_bits - 32), size_of(bin));
  }

  // What orders the items of a coarse bin: the bits below `shift`, and then the place.
  class Items {
   public:
    __device__ Items(const Words& words, int shift, const TileShare& share)
        : words_(words),
          shift_(opaque(word_bits - shift)),
          step_(W{warp_threads} << (shift_ - place_bits)),
          first_(W(share.first) << (shift_ - place_bits)) {}

    __device__ W operator[](int k) const { return (words_[k] << shift_) + (first_ + k * step_); }

   private:
    const Words& words_;
    int shift_;
    W step_, first_;
  };

  // A warp has a stretch of bins, in rows of four for each thread, so that no two meet in a bank.
  static constexpr int bin_rows = thread_items / 4;
  static_assert(thread_items == 4 * bin_rows && bin_rows <= 4);
  __device__ static uint4& own_bins(unsigned* bins, int row) {
    return reinterpret_cast<uint4*>(bins)[Share<bin_rows>(0).place(row)];
  }

  __device__ __forceinline__ static void clear(unsigned* bins) {
#pragma unroll
    for (int r = 0; r < bin_rows; ++r) own_bins(bins, r) = {};
  }

  // Also clears the bins.
  __device__ __forceinline__ void find_range(const Words& words, W& min, W& max) {
    auto& binning = shared_.binning;
    clear(binning.coarse);
    clear(shared_.fine);
    min = ~W{0};
    max = 0;
    share_.for_items([&](int k) {
      min = min_of(min, words[k]);
      max = max_of(max, words[k]);
    });
    min = warp_min(min);
    max = warp_max(max);
    if (thread_index() % warp_threads == 0) {
      binning.min[thread_index() / warp_threads] = min;
      binning.max[thread_index() / warp_threads] = max;
    }
    __syncthreads();
    min = warp_min(binning.min[thread_index() % warps]);
    max = warp_max(binning.max[thread_index() % warps]);
  }

  // Turns counts into bins. With `Weigh`, returns the sum of their squares.
  template <bool Weigh>
  __device__ __forceinline__ int scan_bins(unsigned* bins) {
    auto& binning = shared_.binning;
    __syncthreads();
    Word sums = 0;  // 16 bits for each row, so that one scan serves them all.
    unsigned squares = 0;
#pragma unroll
    for (int r = 0; r < bin_rows; ++r) {
      const uint4 c = own_bins(bins, r);
      sums |= Word{c.x + c.y + c.z + c.w} << 16 * r;
      if (Weigh) squares += c.x * c.x + c.y * c.y + c.z * c.z + c.w * c.w;
    }
    const unsigned lane = thread_index() % warp_threads, warp = thread_index() / warp_threads;
    Word begins, totals;
    BinScan(binning.scan[warp]).ExclusiveSum(sums, begins, totals);
    totals *= 0x0001'0001'0001'0001;  // Each row's, with those of the rows before it.
    if (Weigh) squares = warp_sum(squares);
    if (lane == 0) {
      binning.totals[warp] = static_cast<unsigned>(totals >> 48);
      if (Weigh) binning.squares[warp] = squares;
    }
    __syncthreads();
    if (Weigh) squares = warp_sum(lane < warps ? binning.squares[lane] : 0);
    begins += totals << 16;
    const unsigned before = warp_sum(lane < warp ? binning.totals[lane] : 0);
#pragma unroll
    for (int r = 0; r < bin_rows; ++r) {
      unsigned begin = before + static_cast<std::uint16_t>(begins >> 16 * r);
      const auto next = [&](unsigned count) {
        const unsigned bin = bin_of(begin, count);
        begin += count;
        return bin;
      };
      const uint4 c = own_bins(bins, r);
      own_bins(bins, r) = {next(c.x), next(c.y), next(c.z), next(c.w)};
    }
    __syncthreads();
    return static_cast<int>(squares);
  }

  __device__ __forceinline__ void find_fine_bins(const Words& words, int shift, unsigned first_bin,
                                                 Ranks& numbers) {
    const auto coarse_bin = [&](int k) -> unsigned& {
      return shared_.binning.coarse[static_cast<unsigned>(words[k] >> shift) - first_bin];
    };
    share_.for_items([&](int k) { atomicAdd(&coarse_bin(k), 1); });
    scan_bins<false>(shared_.binning.coarse);
    shift = opaque(shift);
    const Items items(words, shift, share_);
    share_.for_items([&](int k) { numbers[k] = part_of(coarse_bin(k), items[k]); });
  }

  // Returns how many comparisons the bins would take.
  __device__ __forceinline__ int count_fine_bins(const Ranks& numbers) {
    share_.for_items([&](int k) { atomicAdd(&shared_.fine[numbers[k]], 1); });
    return scan_bins<true>(shared_.fine);
  }

  // Every round parts the items of a bin that differ first, so the rounds come to an end.
  __device__ __forceinline__ void split_again(const Words& words, int shift, Ranks& numbers) {
    const Items items(words, shift, share_);
    // Any item of a bin will do as the one that the others are compared with.
    volatile W* const samples = shared_.staged;
    share_.for_items_slowly([&](int k) { samples[numbers[k]] = items[k]; });
    __syncthreads();
    share_.for_items([&](int k) {
      unsigned* const bin = &shared_.fine[numbers[k]];
      const unsigned width = width_of(items[k] ^ shared_.staged[numbers[k]]);
      const unsigned seen = *static_cast<volatile unsigned*>(bin);
      if (width > seen >> bin_bits) atomicMax(bin, width << bin_bits | seen % (1U << bin_bits));
    });
    __syncthreads();
    share_.for_items([&](int k) {
      const unsigned bin = shared_.fine[numbers[k]];
      const unsigned agreed = (word_bits - (bin >> bin_bits)) % word_bits;
      // Of an odd number of parts, the middle one could get the items on both sides of that bit.
      const unsigned even = bin % (1U << bin_bits) & ~bin_of(0, 1);
      numbers[k] = part_of(even, items[k] << agreed);
    });
    __syncthreads();
    clear(shared_.fine);
    __syncthreads();
  }

  // Turns the numbers of the items' bins into their ranks.
  __device__ __forceinline__ void rank_within_bins(const Words& words, int shift, Ranks& ranks) {
    unsigned* const fine = shared_.fine;
    W* const staged = shared_.staged;
    // Bins are now so small that the top ten bits can number their slots.
    constexpr int slot_shift = 22;
    static_assert(tuning.most_comparisons * tile_items < 1 << 20);
    share_.for_items([&](int k) { ranks[k] = atomicAdd(&fine[ranks[k]], 1U << slot_shift); });
    __syncthreads();
    const Items items(words, shift, share_);
    share_.for_items([&](int k) {
      const unsigned bin = ranks[k] & ((1U << slot_shift) - 1);
      ranks[k] = begin_of(bin) + (static_cast<unsigned>(ranks[k]) >> slot_shift);
      staged[ranks[k]] = items[k];
      fine[ranks[k]] = bin;
    });
    __syncthreads();

    // Threads now take the items in bin order, so that a crowded bin holds up few warps. Four
    // independent comparisons settle nearly every bin.
#pragma unroll 4
    for (int place = thread_index(); place < share_.size(); place += tile_threads) {
      const W item = staged[place];
      const unsigned bin = fine[place];
      const W* const others = staged + begin_of(bin);
      unsigned rank = begin_of(bin);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const bool present = i == 0 || bin >= bin_of(0, i + 1);
        if ((overrun != 0 || present ? others[i] : item) < item && present) rank = opaque(rank + 1);
      }
      if (bin >= bin_of(0, 5)) {
#pragma unroll 4
        for (unsigned i = 4; i < size_of(bin); ++i) rank += others[i] < item;
      }
      fine[place] = rank;
    }
    __syncthreads();
    share_.for_items([&](int k) { ranks[k] = fine[ranks[k]]; });
  }

  Storage& shared_;
  TileShare share_;
};

// The tiles to finish: those listed or, without a list, those that `all` is cut into.
struct TileList {
  const Tile* tiles;
  const int* count;
  int ahead;  // The tile this much further on starts about when this one ends.
  Tile all;

  __device__ int size() const {
    return tiles != nullptr ? *count : (all.size - 1) / tile_items + 1;
  }
  __device__ Tile operator[](int t) const {
    if (tiles != nullptr) return tiles[t];
    return {t * tile_items, min_of(all.size - t * tile_items, int{tile_items}), all.where};
  }
};

template <class Backend, class Columns>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tile_threads, resident_tiles<Columns>)
    finish_kernel(const __grid_constant__ SortBuffers buffers, const TileList list) {
  using W = typename Columns::Word;
  __shared__ typename TileSort<W>::Storage shared;
  const int count = list.size();
  for (int t = blockIdx.x; t < count; t += gridDim.x) {
    const Tile tile = list[t];
    const SortBuffer& from = buffers.buffer[tile.where.buffer];
    const TileShare share(tile.size);
    W words[thread_items] = {};
    load_words<Columns>(from, tile.first, share, words);
    prefetch_carried(from, tile.first, tile.size);
    if (tuning.prefetch && t + list.ahead < count) {
      const Tile later = list.tiles[t + list.ahead];
      prefetch_words(buffers.buffer[later.where.buffer], later.first, later.size);
    }

    int ranks[thread_items] = {};
    TileSort<W>(shared, tile.size).sort(words, ranks);
    move_tile<Columns>(
        from, tile.first, buffers.buffer[SortBuffers::home], tile.first + share.first, share, ranks,
        shared.staged, Word{tile.where.high} << half_word_bits, [] {}, InOrder{});
    __syncthreads();
  }
}

template <class Backend>
void finish_tiles(const Backend& backend, const SortBuffers& buffers, bool dense, int bits,
                  Index blocks, const TileList& list) {
  const auto kernel = instance_for(
      dense, bits, [](auto instance) { return finish_kernel<Backend, decltype(instance)>; });
  backend.launch(kernel, blocks, tile_threads, buffers, list);
}

// Sorts each tile of a few items on its own.
template <class Backend>
void finish_all(const Backend& backend, const SortBuffers& buffers, int size) {
  finish_tiles(backend, buffers, is_dense(buffers), buffers.target().bits,
               ceil_div(size, tile_items),
               {nullptr, nullptr, tuning.few_tiles, {0, size, {buffers.start, 0}}});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
