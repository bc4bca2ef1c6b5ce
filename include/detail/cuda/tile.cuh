// A block's tile of items in registers, and how it gets there and back. A column's type is decided
// once per tile, outside the unrolled loops.
#pragma once

#include <cstdint>

#include "../sort/table.hpp"
#include "backend.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A tile of words fills 32 KiB of shared memory, and two blocks fit an SM's registers. Twice the
// threads with half the items spill registers, and spend more instructions per tile on set-up.
// Chosen from counts and from ptxas; not timed.
inline constexpr int tile_threads = 256;
inline constexpr int thread_items = 16;
inline constexpr int tile_blocks = 2;
inline constexpr int tile_items = tile_threads * thread_items;

using TileWords = Word[thread_items];
using TileRanks = int[thread_items];

// A thread's part of a tile. Each warp holds a stretch, and strides over it.
struct TileShare {
  int first;  // The thread's first item, within the tile.
  int left;   // How many items the tile has from there on.

  __device__ TileShare(int first_item, int size) : first(first_item), left(size - first_item) {}
  __device__ explicit TileShare(int size)
      : TileShare(
            threadIdx.x / warp_threads * (warp_threads * thread_items) + threadIdx.x % warp_threads,
            size) {}

  __device__ int place(int k) const { return first + k * warp_threads; }
  __device__ bool has(int k) const { return k * warp_threads < left; }

  // Calls f(k) for the items that the thread has. Most threads have all, and test only once.
  template <class F>
  __device__ __forceinline__ void for_items(const F& f) const {
    if (has(thread_items - 1)) {
#pragma unroll
      for (int k = 0; k < thread_items; ++k) f(k);
    } else if (has(0)) {
      for_items_slowly(f);
    }
  }

  // The same in half the code, for rare cases.
  template <class F>
  __device__ __forceinline__ void for_items_slowly(const F& f) const {
#pragma unroll
    for (int k = 0; k < thread_items; ++k) {
      if (has(k)) f(k);
    }
  }
};

// Reads the share's items of the tile that begins at item `tile`. Absent items are left as they
// are.
__device__ __forceinline__ void load_lane(const Lane& lane, Index tile, const TileShare& share,
                                          TileWords& values) {
  const char* data = lane.at(tile + share.first);
  const Index step = lane.stride * warp_threads;
  const int width = lane.aligned ? lane.width : 0;
  if (width == 4) {
    share.for_items([&](int k) { values[k] = load_as<std::uint32_t>(data + k * step); });
  } else if (width == 8) {
    share.for_items([&](int k) { values[k] = load_as<Word>(data + k * step); });
  } else if (width == 2) {
    share.for_items_slowly([&](int k) { values[k] = load_as<std::uint16_t>(data + k * step); });
  } else {
    share.for_items_slowly([&](int k) { values[k] = read_bytes(data + k * step, lane.width); });
  }
}

// Sets item target(k) to value(k).
template <class Target, class Value>
__device__ __forceinline__ void store_lane(const Lane& lane, const TileShare& share,
                                           const Target& target, const Value& value) {
  char* const data = lane.data;
  const Index stride = lane.stride;
  const auto at = [&](int k) { return data + target(k) * stride; };
  const int width = lane.aligned ? lane.width : 0;
  if (width == 4) {
    share.for_items([&](int k) { store_as(at(k), static_cast<std::uint32_t>(value(k))); });
  } else if (width == 8) {
    share.for_items([&](int k) { store_as<Word>(at(k), value(k)); });
  } else if (width == 2) {
    share.for_items_slowly([&](int k) { store_as(at(k), static_cast<std::uint16_t>(value(k))); });
  } else {
    share.for_items_slowly([&](int k) { write_bytes(at(k), lane.width, value(k)); });
  }
}

// Replaces the bits of floats or doubles by their ordinals.
__device__ __forceinline__ void to_ordinals(TileWords& values, int width, bool descending) {
#pragma unroll
  for (Word& value : values) value = float_ordinal(value, descending, width);
}

// Packs the share's words. Only the bits in `wanted` need to be right.
__device__ __forceinline__ void load_words(const Table& table, Index tile, const TileShare& share,
                                           TileWords& words, Word wanted = ~Word{0}) {
  if (!share.has(0)) return;
  const bool packed = table.form == KeyForm::word;
#pragma unroll
  for (Word& word : words) word = table.invert;
#pragma unroll 1
  for (int f = 0; f < table.field_count; ++f) {
    const Field& field = table.fields[f];
    const Word base = field.base, mask = field.mask;
    const int shift = field.shift;
    if ((mask << shift & wanted) == 0) continue;
    TileWords values = {};
    load_lane(field.lane, tile, share, values);
    if (packed) {
#pragma unroll
      for (int k = 0; k < thread_items; ++k) words[k] = values[k];
      return;
    }
    if (field.is_float) to_ordinals(values, field.lane.width, table.invert != 0);
#pragma unroll
    for (int k = 0; k < thread_items; ++k) words[k] ^= ((values[k] - base) & mask) << shift;
  }
}

// Unpacks the words in `staged`, each from its place in the tile, to item target(k). `missing`
// holds bits that all of them have, but `staged` lacks.
template <class Target>
__device__ __forceinline__ void store_words(const Table& table, const TileShare& share,
                                            const Target& target, const Word* staged,
                                            Word missing = 0) {
  if (table.form == KeyForm::lanes || !share.has(0)) return;
  const Word invert = table.form == KeyForm::word ? 0 : table.invert ^ missing;
#pragma unroll 1
  for (int f = 0; f < table.field_count; ++f) {
    const Field& field = table.fields[f];
    const Word base = field.base, mask = field.mask;
    const int shift = field.shift;
    store_lane(field.lane, share, target,
               [&](int k) { return ((staged[share.place(k)] ^ invert) >> shift & mask) + base; });
  }
}

// Moves every lane: the tile's item k goes to place ranks[k] of `staged`, and from there to the
// target of that place. The whole tile is read before any of it is written.
template <class Target>
__device__ __forceinline__ void move_lanes(const Table& from, const Table& to, Index tile,
                                           const TileShare& share, const TileRanks& ranks,
                                           const Target& target, Word* staged) {
#pragma unroll 1
  for (int l = 0; l < to.lane_count; ++l) {
    TileWords values = {};
    load_lane(from.lanes[l], tile, share, values);
    __syncthreads();
    share.for_items([&](int k) { staged[ranks[k]] = values[k]; });
    __syncthreads();
    store_lane(to.lanes[l], share, target, [&](int k) { return staged[share.place(k)]; });
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
