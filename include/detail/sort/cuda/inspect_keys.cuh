// One read of the keys on the device: their ranges, their order, and the first id outside its
// shape.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../../primitives/copy.hpp"
#include "../key_scan.hpp"
#include "levels.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A warp takes a stretch at a time, one column after another, with one bit per item and lane to
// remember the ties so far.
inline constexpr int inspect_items = 16;
inline constexpr int inspect_batch = warp_threads * inspect_items;
inline constexpr int inspect_stretch = min_of(warp_threads * 64, tile_items);

using InspectShare = Share<inspect_items>;
using InspectValues = Word[inspect_items];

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
    const int lane = lane_index();
    share.for_slots([&](int k) {
      const Word value = values[k] ^ flip;
      const Word rotated = __shfl_sync(all_lanes, value, lane + warp_threads - 1);
      const Word before = lane == 0 ? carried : rotated;
      carried = rotated;
      if (share.has(k) && value == before) equal |= 1U << k;
      if (share.has(k) && value < before) less |= 1U << k;
    });
  }
};

// Whether a warp's stretch is in order, as far as the keys so far tell.
class StretchOrder {
 public:
  // Neighbours are only compared until some warp has seen two items out of order.
  __device__ explicit StretchOrder(Word* out_of_order)
      : slot_(out_of_order),
        sorted_(__all_sync(all_lanes, *static_cast<volatile Word*>(out_of_order) != 0)) {}

  __device__ bool sorted() const { return sorted_; }

  // Takes batch number `batch` of one key. With `settles`, ties that remain are out of order.
  __device__ __forceinline__ void compare(const InspectValues& values, Word flip, bool first_key,
                                          bool settles, int batch, const InspectShare& share,
                                          Word& carried) {
    // On unsorted input, two far items of the first key nearly always tell.
    bool descends =
        first_key && share.full() && (values[inspect_items - 1] ^ flip) < (values[0] ^ flip);
    if (!__any_sync(all_lanes, descends)) {
      const Steps steps(values, flip, share, carried);
      const int bit = batch * inspect_items;
      descends = (tied_ >> bit & (steps.less | (settles ? steps.equal : 0))) != 0;
      tied_ &= ~(Word{~steps.equal & ((1U << inspect_items) - 1)} << bit);
    }
    sorted_ = !__any_sync(all_lanes, descends);
    if (!sorted_ && lane_index() == 0) lower_to(slot_, 0);
  }

  // The first item of all has nothing before it to be tied with.
  __device__ void begin_array() { tied_ &= ~Word{lane_index() == 0}; }

 private:
  Word* slot_;
  bool sorted_;
  Word tied_ = ~Word{0};
};

// A warp's counts of the first digit, which it adds to those of the sort's stripe.
class StretchDigits {
 public:
  __device__ StretchDigits(const DigitCounts& counts, unsigned* own) : counts_(counts), own_(own) {}

  __device__ void clear() const {
    for (int d = lane_index(); d < 1 << counts_.bits; d += warp_threads) own_[d] = 0;
    __syncwarp();
  }

  __device__ __forceinline__ void add(const InspectValues& values,
                                      const InspectShare& share) const {
    const Digit digit{counts_.shift, counts_.bits};
    share.for_items([&](int k) { atomicAdd(&own_[digit.of(values[k] - counts_.base)], 1); });
  }

  __device__ void pass_on(const Bucket& root, Index begin) const {
    const int stripe = root.stripe_of(static_cast<int>(begin / tile_items));
    __syncwarp();
    for (int d = lane_index(); d < 1 << counts_.bits; d += warp_threads) {
      atomicAdd(&counts_.stripes[(stripe << counts_.bits) + d], own_[d]);
      atomicAdd(&counts_.groups[(stripe / tuning.group_stripes << counts_.bits) + d], own_[d]);
    }
  }

 private:
  const DigitCounts& counts_;
  unsigned* own_;
};

// The first few keys travel as an argument, which spares most calls the upload.
struct InspectedKeys {
  static constexpr int capacity = 8;
  KeyScan scan;
  Bucket root;  // Of the sort whose digits are counted.
  Key first[capacity];

  __device__ Key operator[](int c) const { return c < capacity ? first[c] : scan.uploaded[c]; }
};

// Reads one key of the `size` items from `begin`.
template <class Columns>
__device__ __forceinline__ void inspect_key(const InspectedKeys& all, int c, Index begin, int size,
                                            StretchOrder& order, const StretchDigits& digits) {
  const KeyScan& scan = all.scan;
  const KeySet& keys = scan.keys;
  const Key key = all[c];
  const NarrowColumn column = narrow_column(key.column);
  const auto ordinal_at = [&](Index i) {
    return key.ordinal(read_item(column, i), keys.descending);
  };
  const int lane = lane_index();
  const Word invert = keys.descending ? ~Word{0} : 0;
  const bool orders = c < keys.ordering_count, counts = c == 0 && scan.counts.stripes != nullptr;

  Word carried = order.sorted() && orders ? ordinal_at(max_of<Index>(begin - 1, 0)) ^ invert : 0;
  KeyRange range{~Word{0}, 0};
  if (counts) digits.clear();
  for (int batch = 0; batch * inspect_batch < size; ++batch) {
    const InspectShare share(lane, size - batch * inspect_batch);
    InspectValues values = {};
    load_column<Columns>(column, begin + batch * inspect_batch, share, values);
    if (!Columns::dense && key.type.is_real()) to_ordinals(values, key.type, keys.descending);
    cover(range, values, key.type.sign(), share);
    if (counts) digits.add(values, share);
    if (order.sorted() && orders) {
      order.compare(values, key.type.sign() ^ invert, c == 0,
                    scan.strict && c + 1 == keys.ordering_count, batch, share, carried);
    }
  }
  if (counts) digits.pass_on(all.root, begin);

  range = {warp_min(range.min), warp_max(range.max)};
  if (lane < 2) lower_to(scan.range_of(c) + lane, lane == 0 ? range.min : ~range.max);
  if (contains(key.allowed, range.min) && contains(key.allowed, range.max)) return;
  for (Index i = begin + lane; i < begin + size; i += warp_threads) {
    if (!contains(key.allowed, ordinal_at(i))) lower_to(scan.slots + KeyScan::first_outside, i);
  }
}

template <class Backend, class Columns>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tuning.inspect_threads)
    inspect_kernel(const __grid_constant__ InspectedKeys all) {
  constexpr int block_warps = tuning.inspect_threads / warp_threads;
  __shared__ unsigned digit_counts[block_warps][max_digits];
  const KeyScan& scan = all.scan;
  if (scan.only_if != nullptr && *scan.only_if == not_found) return;
  const StretchDigits digits(scan.counts, digit_counts[warp_index()]);
  const Index size = scan.keys.size, step = Index{gridDim.x} * block_warps * inspect_stretch;
  for (Index begin = (Index{blockIdx.x} * block_warps + warp_index()) * inspect_stretch;
       begin < size; begin += step) {
    StretchOrder order(scan.slots + KeyScan::out_of_order);
    if (begin == 0) order.begin_array();
    for (int c = 0; c < scan.keys.columns.count; ++c) {
      inspect_key<Columns>(all, c, begin,
                           static_cast<int>(min_of<Index>(size - begin, inspect_stretch)), order,
                           digits);
    }
  }
}

inline int ordering_bits(const KeySet& keys) {
  int bits = 0;
  for (int k = 0; k < keys.ordering_count; ++k) bits += keys.columns[k].bits();
  return bits;
}

// Takes room for many keys and, if `counts_digits`, for the first digit that their shape gives.
// Where the ids prove narrower than the shape, the sort has another digit, and counts again.
inline void take_for_scan(const CudaBackend& /*backend*/, Arena& arena, KeyScan& scan,
                          bool counts_digits) {
  const KeySet& keys = scan.keys;
  if (keys.columns.count > InspectedKeys::capacity)
    scan.uploaded = arena.take<Key>(keys.columns.count);

  const Key& top = keys.columns[0];
  const int bits = ordering_bits(keys);
  if (!counts_digits || top.name == nullptr || bits <= half_word_bits || bits > 64 ||
      top.bits() < max_digit_bits || keys.size < tuning.count_early_from)
    return;
  const LevelPlan bound(bits, keys.size, 1, LevelPlan::most_resident_blocks);
  const int digit_bits = bound.digits[0].bits;
  const Index stripes = bound.stripes(0);
  scan.counts = {arena.take<unsigned>(stripes << digit_bits),
                 arena.take<unsigned>(ceil_div(stripes, tuning.group_stripes) << digit_bits),
                 field_of(top, 0).base, top.bits() - digit_bits, digit_bits};
}

template <class Backend, IfCuda<Backend> = 0>
void run(const Backend& backend, const KeyScan& scan, const Plan& /*plan*/, Arena& /*arena*/) {
  const KeySet& keys = scan.keys;
  InspectedKeys all{scan, {}, {}};
  std::copy_n(keys.columns.begin(), min_of(keys.columns.count, int{InspectedKeys::capacity}),
              all.first);
  if (scan.uploaded != nullptr)
    upload(backend, keys.columns.count, [&](int c) { return keys.columns[c]; }, scan.uploaded);
  if (const DigitCounts& counts = scan.counts; counts.stripes != nullptr) {
    all.root = Striping::of(keys.size, resident_blocks_of(backend)).cut(0, keys.size, {});
    const Index groups = ceil_div(all.root.stripes, tuning.group_stripes);
    backend.fill_bytes(
        counts.stripes, 0,
        (counts.groups + (groups << counts.bits) - counts.stripes) * sizeof(unsigned));
  }
  const bool dense = std::all_of(keys.columns.begin(), keys.columns.end(), [](const Key& key) {
    return !key.type.is_real() && is_dense(narrow_column(key.column));
  });
  backend.launch(
      dense ? inspect_kernel<Backend, DenseColumns<Word>> : inspect_kernel<Backend, AnyColumns>,
      ceil_div(keys.size, inspect_stretch * (tuning.inspect_threads / warp_threads)),
      tuning.inspect_threads, all);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
