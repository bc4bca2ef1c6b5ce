// The levels of the device's partition.
#pragma once

#include "work_lists.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// The digits of a sort, and bounds on its work lists for any data.
class LevelPlan {
 public:
  // Scratch is carved for a device this large, so that it does not depend on the one at hand.
  static constexpr Index most_resident_blocks = 1024;

  // There are up to `roots` buckets at the first level.
  LevelPlan(int bits, Index size, Index roots, Index resident_blocks)
      : striping(Striping::of(size, resident_blocks)), size_(size), roots_(roots) {
    const int wanted = bit_width((size * tuning.parts_per_tile - 1) / tile_items / roots);
    for (int shift = bits; shift > 0; ++levels) {
      const int wide = levels < 2 ? min_of((wanted + 1 - levels) / 2, max_digit_bits) : 0;
      const int width = min_of(max_of(wide, tuning.digit_bits), shift);
      shift -= width;
      digits[levels] = {shift, max_of(width, 2)};
    }
  }

  // Every bucket is larger than a tile.
  Index buckets(int level) const {
    const int known = level == 0 ? 0 : digits[0].shift + digits[0].bits - digits[level - 1].shift;
    return min_of(size_ / tile_items, roots_ << min_of(known, 62 - bit_width(roots_)));
  }
  Index stripes(int level) const {
    if (level == 0 && roots_ == 1) return striping.stripes_of(size_);
    return min_of(size_ / tile_items, long_stripes() + buckets(level));
  }
  // Only a bucket of more than one group has any.
  Index groups() const { return 2 * long_stripes() / tuning.group_stripes; }
  // Two neighbouring runs of parts exceed a tile, and each bucket may end with a small run. The
  // last level also cuts equal items into tiles, and the first may not join its parts at all.
  Index tiles() const { return (3 * levels + 1) * (size_ / tile_items + 1) + digits[0].count(); }

  Index stripe_counts() const {
    Index most = 0;
    for (int l = 0; l < levels; ++l) most = max_of(most, stripes(l) << digits[l].bits);
    return most;
  }
  // Those of the levels before `level`.
  Index group_counts(int level) const {
    Index sum = 0;
    for (int l = 0; l < level; ++l) sum += groups() << digits[l].bits;
    return sum;
  }

  Striping striping;
  int levels = 0;
  Digit digits[64 / tuning.digit_bits + 1];

 private:
  Index long_stripes() const { return size_ / tile_items / striping.least_tiles; }

  Index size_, roots_;
};

inline Index resident_blocks_of(const CudaBackend& backend) {
  return min_of<Index>(backend.multiprocessors() * tuning.tile_blocks,
                       LevelPlan::most_resident_blocks);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
