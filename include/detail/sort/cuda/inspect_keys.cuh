// One read of the keys on the device: their ranges, their order, and the first id outside its
// shape.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../../primitives/copy.hpp"
#include "../job.hpp"
#include "tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A warp takes a stretch at a time, one column after another, with one bit per item and lane to
// remember the ties so far.
inline constexpr int inspect_items = 16;
inline constexpr int inspect_batch = warp_threads * inspect_items;
inline constexpr int inspect_stretch = warp_threads * 64;

using InspectShare = Share<inspect_items>;
using InspectValues = Word[inspect_items];

__device__ __forceinline__ void lower_to(Word* target, Word value) {
  // The plain read may be stale, but the target only falls; it spares most warps the atomic.
  if (value < *static_cast<volatile Word*>(target)) {
    atomicMin(reinterpret_cast<unsigned long long*>(target), value);
  }
}

// Widens `range` to hold every value ^ sign. Ids seldom differ in their high halves, and comparing
// the low ones takes a quarter of the instructions.
__device__ __forceinline__ void cover(KeyRange& range, const InspectValues& values, Word sign,
                                      const InspectShare& share) {
  if (share.full()) {
    HalfWord min = ~HalfWord{0}, max = 0, differences = 0;
    share.for_slots([&](int k) {
      const auto low = static_cast<HalfWord>(values[k] ^ sign);
      min = min_of(min, low);
      max = max_of(max, low);
      differences |= static_cast<HalfWord>((values[k] ^ values[0]) >> half_word_bits);
    });
    if (differences == 0) {
      const Word high = (values[0] ^ sign) >> half_word_bits << half_word_bits;
      range = {min_of(range.min, high | min), max_of(range.max, high | max)};
      return;
    }
  }
  share.for_items_slowly([&](int k) {
    range = {min_of(range.min, values[k] ^ sign), max_of(range.max, values[k] ^ sign)};
  });
}

// One bit for each of a lane's items: whether it equals its predecessor, and whether it is less.
struct Steps {
  unsigned equal = 0;
  unsigned less = 0;

  // Values are compared after an exclusive or with `flip`. `carried` precedes lane 0's first item.
  __device__ __forceinline__ Steps(const InspectValues& values, Word flip,
                                   const InspectShare& share, Word& carried) {
    const int lane = threadIdx.x % warp_threads;
    share.for_slots([&](int k) {
      const Word value = values[k] ^ flip;
      const Word rotated = __shfl_sync(all_lanes, value, lane + warp_threads - 1);
      const Word before = lane == 0 ? carried : rotated;
      carried = rotated;
      if (value == before) equal |= 1U << k;
      if (share.has(k) && value < before) less |= 1U << k;
    });
  }
};

// The first few keys travel as an argument, which spares most calls the upload.
struct InspectedKeys {
  static constexpr int capacity = 4;
  KeySet set;
  Key first[capacity];

  __device__ Key operator[](int c) const { return c < capacity ? first[c] : set.columns[c]; }
};

// `lowest` holds the KeyStats, then each key's minimum and the complement of its maximum.
template <class Backend, class Columns>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tuning.inspect_threads)
    inspect_kernel(const __grid_constant__ InspectedKeys all, Word* lowest) {
  const KeySet& keys = all.set;
  const int lane = threadIdx.x % warp_threads;
  const Index warps = Index{gridDim.x} * (tuning.inspect_threads / warp_threads);
  const Index warp = (Index{blockIdx.x} * tuning.inspect_threads + threadIdx.x) / warp_threads;
  const Word invert = keys.descending ? ~Word{0} : 0;

  for (Index begin = warp * inspect_stretch; begin < keys.size; begin += warps * inspect_stretch) {
    const int size = static_cast<int>(min_of<Index>(keys.size - begin, inspect_stretch));
    // Neighbours are only compared until some warp has seen two items out of order.
    bool sorted = __all_sync(all_lanes, *static_cast<volatile Word*>(lowest + 1) != 0);
    Word tied = ~Word{0};
    for (int c = 0; c < keys.columns.count; ++c) {
      const Key key = all[c];
      const NarrowColumn column = narrow_column(key.column);
      const auto ordinal_at = [&](Index i) {
        return key.ordinal(read_bytes(column.at(i), column.width), keys.descending);
      };
      const bool orders = c < keys.ordering_count;
      Word carried = sorted && orders ? ordinal_at(max_of<Index>(begin - 1, 0)) ^ invert : 0;
      KeyRange range{~Word{0}, 0};
      for (int batch = 0; batch * inspect_batch < size; ++batch) {
        const InspectShare share(lane, size - batch * inspect_batch);
        InspectValues values = {};
        load_column<Columns>(column, begin + batch * inspect_batch, share, values);
        if (!Columns::dense && key.type.is_real()) to_ordinals(values, key.type, keys.descending);
        cover(range, values, key.type.sign(), share);
        if (!sorted || !orders) continue;

        // On unsorted input, two far items of the first column nearly always tell.
        const Word flip = key.type.sign() ^ invert;
        bool descends =
            c == 0 && share.full() && (values[inspect_items - 1] ^ flip) < (values[0] ^ flip);
        if (!__any_sync(all_lanes, descends)) {
          const Steps steps(values, flip, share, carried);
          const int bit = batch * inspect_items;
          descends = (tied >> bit & steps.less) != 0;
          tied &= ~(Word{~steps.equal & ((1U << inspect_items) - 1)} << bit);
        }
        sorted = !__any_sync(all_lanes, descends);
        if (!sorted && lane == 0) lower_to(lowest + 1, 0);
      }

      range = {warp_min(range.min), warp_max(range.max)};
      if (lane < 2) lower_to(lowest + 2 + 2 * c + lane, lane == 0 ? range.min : ~range.max);
      if (contains(key.allowed, range.min) && contains(key.allowed, range.max)) continue;
      for (Index i = begin + lane; i < begin + size; i += warp_threads) {
        if (!contains(key.allowed, ordinal_at(i))) lower_to(lowest, i);
      }
    }
  }
}

struct InspectionScratch {
  Key* keys;
  Word* lowest;
  int words;

  InspectionScratch(Arena& arena, int key_count)
      : keys(arena.take<Key>(key_count)),
        lowest(arena.take<Word>(2 + 2 * key_count)),
        words(2 + 2 * key_count) {}
};

inline std::size_t inspection_bytes(const CudaBackend& /*backend*/, const KeySet& keys) {
  Arena arena;
  [[maybe_unused]] const InspectionScratch sizes(arena, keys.columns.count);
  return arena.request();
}

template <class Backend, IfCuda<Backend> = 0>
KeyStats inspect_keys(const Backend& backend, const KeySet& keys) {
  const Scratch scratch(backend, inspection_bytes(backend, keys));
  Arena arena = scratch.arena();
  const InspectionScratch device(arena, keys.columns.count);

  InspectedKeys all{keys, {}};
  all.set.columns.first = device.keys;
  for (int c = 0; c < min_of(keys.columns.count, int{InspectedKeys::capacity}); ++c) {
    all.first[c] = keys.columns[c];
  }
  if (keys.columns.count > InspectedKeys::capacity) upload(backend, keys.columns, device.keys);
  backend.check(
      cudaMemsetAsync(device.lowest, 0xff, device.words * sizeof(Word), backend.context.stream));
  const bool dense = std::all_of(keys.columns.begin(), keys.columns.end(), [](const Key& key) {
    return !key.type.is_real() && is_dense(narrow_column(key.column));
  });
  backend.launch(
      dense ? inspect_kernel<Backend, DenseColumns<Word>> : inspect_kernel<Backend, AnyColumns>,
      ceil_div(keys.size, inspect_stretch * (tuning.inspect_threads / warp_threads)),
      tuning.inspect_threads, all, device.lowest);

  // The results come back in pairs, a few at a time, since a nested call must not allocate.
  constexpr int batch = 16;
  Word pairs[batch][2];
  KeyStats found;
  for (int i = 0; i <= keys.columns.count; ++i) {
    if (i % batch == 0) {
      backend.read(pairs, device.lowest + 2 * i,
                   min_of(keys.columns.count + 1 - i, batch) * sizeof *pairs);
    }
    const Word* const pair = pairs[i % batch];
    if (i == 0) {
      found = {pair[0], pair[1]};
    } else {
      keys.columns[i - 1].range = {pair[0], ~pair[1]};
    }
  }
  return found;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
