// The device's passes over segments. One kernel lists the work: runs of short segments that share a
// tile, single ones for a wider block, and long ones as the partition's first buckets.
#pragma once

#include <cub/block/block_exchange.cuh>
#include <cub/block/block_radix_sort.cuh>

#include "../../primitives/copy.hpp"
#include "../../primitives/offsets.hpp"
#include "../job.hpp"
#include "radix_passes.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline constexpr int wide_items = max_of(tuning.wide_threads, tile_threads) * thread_items;

// The longest segment that is sorted in one pass, for words of `bits` bits.
inline Index one_pass_length(const CudaBackend& /*backend*/, int bits) {
  return bits <= half_word_bits ? wide_items : tile_items;
}

// The segments from `segment` to `end`.
struct SegmentTile {
  Index first, segment, end;
  int size;
};

struct SegmentTiles {
  SegmentTile* tiles;
  unsigned* count;

  __device__ void add(const SegmentTile& tile) const { tiles[atomicAdd(count, 1U)] = tile; }
};

// Overlapping segments would overflow the lists, so unchecked offsets are sorted only if sound.
struct NoteBadOffset {
  IsBadOffset is_bad;
  unsigned* broken;

  __device__ void operator()(Index i) const {
    if (is_bad(i)) raise_flag(broken);
  }
};

// A segment that is longer than was promised stays as it is.
struct ListSegments {
  static constexpr Index window = tuning.window_tiles * tile_items;

  Segments segments;
  Index size, one_pass;
  const unsigned* broken;
  SegmentTiles shared, wide;
  WorkLists work;

  __device__ void operator()(Index w) const {
    if (*broken != 0) return;
    const Index stop = segments.from(min_of((w + 1) * window, size));
    for (Index segment = segments.from(w * window), end = 0; segment < stop; segment = end) {
      const Index first = segments.begin(segment);
      end = segment + 1 + partition_point(stop - segment - 1, [&](Index i) {
              return segments.begin(segment + i + 2) - first <= tile_items;
            });
      const Index length = segments.begin(end) - first;
      if (length <= tile_items) {
        if (length > 1) shared.add({first, segment, end, static_cast<int>(length)});
      } else if (length <= one_pass) {
        wide.add({first, segment, end, static_cast<int>(length)});
      } else if (length <= segments.longest) {
        work.add_bucket(first, length, {SortBuffers::home, 0});
      }
    }
  }
};

// Ranks a tile of whole segments: the number of each within the tile leads its words.
struct SharedTileRank {
  static constexpr int threads = tile_threads, blocks = tuning.any_tile_blocks;
  using Storage = TileSort<Word>::Storage;

  __device__ __forceinline__ static void rank(Storage& shared, const Segments& segments,
                                              const SegmentTile& tile, int bits,
                                              Word (&words)[thread_items],
                                              int (&ranks)[thread_items]) {
    constexpr int place_bits = TileSort<Word>::place_bits;
    // Words that leave no room for the number are first replaced by their ranks.
#pragma unroll 1
    for (bool last = tile.end == tile.segment + 1 || bits + place_bits <= 64;; last = true) {
      if (last && tile.end > tile.segment + 1)
        add_numbers(shared.fine, segments, tile, bits, words);
      TileSort<Word>(shared, tile.size).sort(words, ranks);
      if (last) return;
      TileShare::for_slots([&](int k) { words[k] = ranks[k]; });
      bits = place_bits;
      __syncthreads();
    }
  }

 private:
  __device__ __forceinline__ static void add_numbers(unsigned* heads, const Segments& segments,
                                                     const SegmentTile& tile, int bits,
                                                     Word (&words)[thread_items]) {
    const unsigned lane = thread_index() % warp_threads,
                   own = thread_index() / warp_threads * thread_items;
    if (thread_index() < tile_items / warp_threads) heads[thread_index()] = 0;
    __syncthreads();
    segments.for_starts(tile.segment + 1, tile.end, tile.first, tile.size, thread_index(),
                        tile_threads, [&](Index segment) {
                          const auto place = static_cast<int>(segments.begin(segment) - tile.first);
                          if (place > 0 && place < tile.size)
                            atomicOr(&heads[place / warp_threads], 1U << place % warp_threads);
                        });
    __syncthreads();
    unsigned before = 0;
    for (unsigned i = lane; i < own; i += warp_threads) before += __popc(heads[i]);
    before = warp_sum(before);
    TileShare::for_slots([&](int k) {
      const unsigned marks = heads[own + k];
      words[k] |= Word{before + __popc(marks << (warp_threads - 1 - lane))} << bits;
      before += __popc(marks);
    });
    __syncthreads();
  }
};

struct WideTileRank {
  static constexpr int threads = wide_items / thread_items, blocks = 1;
  using Exchange = cub::BlockExchange<HalfWord, threads, thread_items>;
  using Sort = cub::BlockRadixSort<HalfWord, threads, thread_items, HalfWord>;

  union Storage {
    Exchange::TempStorage exchange;
    Sort::TempStorage sort;
    int ranks[wide_items];
    Word staged[wide_items];
  };

  __device__ __forceinline__ static void rank(Storage& shared, const Segments& /*segments*/,
                                              const SegmentTile& tile, int bits,
                                              Word (&words)[thread_items],
                                              int (&ranks)[thread_items]) {
    const TileShare share(tile.size);
    HalfWord keys[thread_items], places[thread_items];
    share.for_slots([&](int k) {
      keys[k] = share.has(k) ? static_cast<HalfWord>(words[k]) : ~HalfWord{0};
      places[k] = threadIdx.x * thread_items + k;
    });
    Exchange(shared.exchange).WarpStripedToBlocked(keys, keys);
    __syncthreads();
    Sort(shared.sort).SortBlockedToStriped(keys, places, 0, bits);
    __syncthreads();
    share.for_slots([&](int k) { shared.ranks[places[k]] = threadIdx.x + k * threads; });
    __syncthreads();
    share.for_slots([&](int k) { ranks[k] = shared.ranks[share.place(k)]; });
  }
};

// The last key stays in registers as it was read, so that a float is read only once.
template <class Backend, class Rank>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Rank::threads, Rank::blocks)
    segment_tiles_kernel(const __grid_constant__ SortBuffer home,
                         const __grid_constant__ Segments segments, const SegmentTiles list) {
  __shared__ typename Rank::Storage shared;
  for (unsigned t = blockIdx.x; t < *list.count; t += gridDim.x) {
    const SegmentTile tile = list.tiles[t];
    const TileShare share(tile.size);
    const Field& last = home.fields[0];
    Word words[thread_items] = {}, values[thread_items] = {};
    load_words<AnyColumns>(home, tile.first, share, words, ~last.mask);
    load_column<AnyColumns>(last.column, tile.first, share, values);
    share.for_slots([&](int k) {
      const Word value =
          last.type.is_real() ? float_ordinal(values[k], home.invert != 0, last.type) : values[k];
      words[k] ^= (value - last.base) & last.mask;
    });
    int ranks[thread_items] = {};
    Rank::rank(shared, segments, tile, home.bits, words, ranks);

    const int fields = home.form == KeyForm::carried ? 0 : home.field_count;
#pragma unroll 1
    for (int c = 0; c < fields + home.carried_count; ++c) {
      const NarrowColumn& column = c < fields ? home.fields[c].column : home.carried[c - fields];
      if (c > 0) load_column<AnyColumns>(column, tile.first, share, values);
      __syncthreads();
      share.for_items([&](int k) { shared.staged[ranks[k]] = values[k]; });
      __syncthreads();
      store_column<AnyColumns>(column, tile.first + share.first, share, InOrder{},
                               [&](int k) { return shared.staged[share.place(k)]; });
    }
    __syncthreads();
  }
}

template <class Backend, IfCuda<Backend> = 0>
void radix_passes(const Backend& backend, SortBuffers& buffers, Index size,
                  const Segments& segments, Arena& arena) {
  const SortBuffer& home = buffers.target();
  const Index windows = ceil_div(size, ListSegments::window), tiles = size / tile_items;
  const Index longest = min_of(segments.longest, size),
              one_pass = one_pass_length(backend, home.bits);
  auto* const counts = arena.take<unsigned>(3);
  ListSegments list{segments,
                    size,
                    min_of(one_pass, longest),
                    counts,
                    {arena.take<SegmentTile>(2 * tiles + windows), counts},
                    {arena.take<SegmentTile>(tiles), counts},
                    {}};
  const auto sort_tiles = [&](const WorkLists& work) {
    list.work = work;
    list.shared.count += 1;
    list.wide.count += 2;
    backend.fill_bytes(counts, 0, 3 * sizeof *counts);
    if (segments.offsets && !backend.context.checked)
      backend.for_each(segments.count + 1, NoteBadOffset{{segments.offsets, size}, counts});
    backend.for_each(windows, list, ListSegments::window);
    backend.launch(segment_tiles_kernel<Backend, SharedTileRank>, tiles + windows, tile_threads,
                   home, segments, list.shared);
    if (list.one_pass <= tile_items) return;
    backend.launch(segment_tiles_kernel<Backend, WideTileRank>, min_of(tiles, segments.count),
                   WideTileRank::threads, home, segments, list.wide);
  };
  if (longest > one_pass)
    return partition_sort(backend, buffers, size, arena, segments.count, sort_tiles);
  if (!arena.measures()) sort_tiles({});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
