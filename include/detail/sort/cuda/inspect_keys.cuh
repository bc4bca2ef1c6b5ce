// One read of the keys on the device: their ranges, their order, and the first id outside its
// shape.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../../runtime/upload.hpp"
#include "../findings.hpp"
#include "../job.hpp"
#include "tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A warp takes a stretch at a time, one column after another, with one bit per item and lane to
// remember the ties so far.
inline constexpr int look_items = 16;
inline constexpr int look_batch = warp_threads * look_items;
inline constexpr int look_stretch = warp_threads * 64;

using LookShare = Share<look_items>;
using LookValues = Word[look_items];

__device__ __forceinline__ void lower_to(Word* target, Word value) {
  // The plain read may be stale, but the target only falls; it spares most warps the atomic.
  if (value < *static_cast<volatile Word*>(target)) {
    atomicMin(reinterpret_cast<unsigned long long*>(target), value);
  }
}

// Widens `range` to hold every value ^ sign. Ids seldom differ in their high halves, and comparing
// the low ones takes a quarter of the instructions.
__device__ __forceinline__ void cover(KeyRange& range, const LookValues& values, Word sign,
                                      const LookShare& share) {
  if (share.full()) {
    HalfWord min = ~HalfWord{0}, max = 0, differences = 0;
    share.for_slots([&](int k) {
      const auto low = static_cast<HalfWord>(values[k] ^ sign);
      min = lesser(min, low);
      max = greater(max, low);
      differences |= static_cast<HalfWord>((values[k] ^ values[0]) >> half_word_bits);
    });
    if (differences == 0) {
      const Word high = (values[0] ^ sign) >> half_word_bits << half_word_bits;
      range = {lesser(range.min, high | min), greater(range.max, high | max)};
      return;
    }
  }
  share.for_items_slowly([&](int k) {
    range = {lesser(range.min, values[k] ^ sign), greater(range.max, values[k] ^ sign)};
  });
}

// One bit for each of a lane's items: whether it equals its predecessor, and whether it is less.
struct Steps {
  unsigned equal = 0;
  unsigned less = 0;

  // Values are compared after an exclusive or with `flip`. `carried` precedes lane 0's first item.
  __device__ __forceinline__ Steps(const LookValues& values, Word flip, const LookShare& share,
                                   Word& carried) {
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
struct LookKeys {
  static constexpr int capacity = 4;
  KeySet set;
  Key first[capacity];

  __device__ Key operator[](int c) const { return c < capacity ? first[c] : set.columns[c]; }
};

// `lowest` holds the Findings, then each key's minimum and the complement of its maximum.
template <class Backend, class Columns>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tuning.look_threads)
    look_kernel(const __grid_constant__ LookKeys all, Word* lowest) {
  const KeySet& keys = all.set;
  const int lane = threadIdx.x % warp_threads;
  const Index warps = Index{gridDim.x} * (tuning.look_threads / warp_threads);
  const Index warp = (Index{blockIdx.x} * tuning.look_threads + threadIdx.x) / warp_threads;
  const Word invert = keys.descending ? ~Word{0} : 0;

  for (Index begin = warp * look_stretch; begin < keys.size; begin += warps * look_stretch) {
    const int size = static_cast<int>(lesser<Index>(keys.size - begin, look_stretch));
    // Neighbours are only compared until some warp has seen two items out of order.
    bool sorted = __all_sync(all_lanes, *static_cast<volatile Word*>(lowest + 1) != 0);
    Word tied = ~Word{0};
    for (int c = 0; c < keys.columns.count; ++c) {
      const Key key = all[c];
      const Lane column = lane_of(key.column);
      const auto ordinal_at = [&](Index i) {
        return key.ordinal(read_bytes(column.at(i), column.width), keys.descending);
      };
      const bool ranked = c < keys.ranked;
      Word carried = sorted && ranked ? ordinal_at(greater<Index>(begin - 1, 0)) ^ invert : 0;
      KeyRange range{~Word{0}, 0};
      for (int batch = 0; batch * look_batch < size; ++batch) {
        const LookShare share(lane, size - batch * look_batch);
        LookValues values = {};
        load_lane<Columns>(column, begin + batch * look_batch, share, values);
        if (!Columns::dense && key.is_float) to_ordinals(values, column.width, keys.descending);
        cover(range, values, key.sign, share);
        if (!sorted || !ranked) continue;

        // On unsorted input, two far items of the first column nearly always tell.
        const Word flip = key.sign ^ invert;
        bool descends =
            c == 0 && share.full() && (values[look_items - 1] ^ flip) < (values[0] ^ flip);
        if (!__any_sync(all_lanes, descends)) {
          const Steps steps(values, flip, share, carried);
          const int bit = batch * look_items;
          descends = (tied >> bit & steps.less) != 0;
          tied &= ~(Word{~steps.equal & ((1U << look_items) - 1)} << bit);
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

  LookKeys all{keys, {}};
  all.set.columns.first = device.keys;
  for (int c = 0; c < lesser(keys.columns.count, int{LookKeys::capacity}); ++c) {
    all.first[c] = keys.columns[c];
  }
  if (keys.columns.count > LookKeys::capacity) upload(backend, keys.columns, device.keys);
  backend.check(
      cudaMemsetAsync(device.lowest, 0xff, device.words * sizeof(Word), backend.context.stream));
  const bool dense = std::all_of(keys.columns.begin(), keys.columns.end(), [](const Key& key) {
    return !key.is_float && is_dense(lane_of(key.column));
  });
  backend.launch(
      dense ? look_kernel<Backend, DenseColumns<Word>> : look_kernel<Backend, AnyColumns>,
      ceil_div(keys.size, look_stretch * (tuning.look_threads / warp_threads)), tuning.look_threads,
      all, device.lowest);

  // The results come back in pairs, a few at a time, since a nested call must not allocate.
  constexpr int batch = 16;
  Word pairs[batch][2];
  Findings found;
  for (int i = 0; i <= keys.columns.count; ++i) {
    if (i % batch == 0) {
      backend.read(pairs, device.lowest + 2 * i,
                   lesser(keys.columns.count + 1 - i, batch) * sizeof *pairs);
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
