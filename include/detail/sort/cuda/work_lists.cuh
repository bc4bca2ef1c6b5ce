// What one level of the partition hands to the next, and to the finish.
//
// A bucket is a range of items that agree in all digits so far, and is too large for one tile. It
// is cut into stripes, each the work of one block. Blocks never wait for each other: all that they
// hand over crosses a kernel boundary.
#pragma once

#include "digit_rank.cuh"
#include "tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Where some items lie. Narrow spare places hold only the low half of a word. The rest lies in the
// first digit, and so is the same throughout a bucket or tile, which keeps it in `high`.
struct Whereabouts {
  short buffer;
  std::uint16_t high;
};

struct alignas(16) Bucket {
  Index first;
  Index size;
  int first_stripe;
  int stripes;
  int stripe_tiles;    // The fewest tiles that a stripe has,
  int longer_stripes;  // and how many stripes have one more.
  int first_group;
  Whereabouts where;

  // Tiles begin at multiples of the warp size, so that a warp's loads of a dense column cover whole
  // sectors. The first is therefore this many items short.
  ZIPSTRIDE_HOST_DEVICE int skew() const { return static_cast<int>(first) & (warp_threads - 1); }

  // The stripe that has tile number `tile` of a bucket without skew.
  __device__ int stripe_of(int tile) const {
    const int longer = tile / (stripe_tiles + 1);
    return longer < longer_stripes ? longer : (tile - longer_stripes) / stripe_tiles;
  }

  // Only a bucket of many stripes sums their counts in groups.
  ZIPSTRIDE_HOST_DEVICE int groups() const {
    return stripes > tuning.group_stripes ? (stripes - 1) / tuning.group_stripes + 1 : 0;
  }
};

// Items that one block sorts and brings home.
struct alignas(16) Tile {
  Index first;
  int size;
  Whereabouts where;
};

// The buckets of one level. Their number is only ever known on the device.
struct Level {
  struct Totals {
    int buckets;
    int stripes;
    int groups;
  };
  Totals* totals;  // Null if the only bucket is the root.
  Bucket* buckets;
  int* bucket_of_stripe;
};

// How buckets are cut into stripes, for a device that runs so many blocks at once.
struct Striping {
  unsigned least_tiles;
  unsigned most_stripes;

  static Striping of(Index size, Index resident_blocks) {
    const Index least = ceil_div(size, resident_blocks * tuning.stripes_per_block * tile_items);
    // The counts of a group must fit 32 bits.
    const Index most = max_of(resident_blocks, ceil_div(size * tuning.group_stripes, 1 << 30));
    return {static_cast<unsigned>(least), static_cast<unsigned>(most)};
  }

  // In 32 bits, because a wider division is a function call that spills registers.
  ZIPSTRIDE_HOST_DEVICE int stripes_of(Index size) const {
    const unsigned stripes = static_cast<unsigned>(size / tile_items) / least_tiles;
    return static_cast<int>(min_of(max_of(stripes, 1U), most_stripes));
  }

  ZIPSTRIDE_HOST_DEVICE Bucket cut(Index first, Index size, Whereabouts where) const {
    Bucket bucket{first, size, 0, stripes_of(size), 0, 0, 0, where};
    const auto tiles = static_cast<unsigned>(ceil_div(bucket.skew() + size, tile_items));
    bucket.stripe_tiles = static_cast<int>(tiles / bucket.stripes);
    bucket.longer_stripes = static_cast<int>(tiles % bucket.stripes);
    return bucket;
  }
};

struct WorkLists {
  Striping striping;
  Bucket root;
  Level level;
  Level next;
  unsigned* stripe_counts;  // A row for each stripe, with a count for each digit value.
  unsigned* group_counts;   // Likewise, for each group of stripes. Zero before the level.
  int* tile_count;
  Tile* tiles;
  Digit digit;  // The last level's has shift 0, and may repeat a known bit.
  bool narrow;

  __device__ int stripe_count() const {
    return level.totals == nullptr ? root.stripes : level.totals->stripes;
  }
  __device__ Bucket bucket_of(int stripe) const {
    return level.totals == nullptr ? root : level.buckets[level.bucket_of_stripe[stripe]];
  }
  __device__ unsigned* stripe_row(int stripe) const {
    return stripe_counts + (Index{stripe} << digit.bits);
  }
  __device__ unsigned* group_row(int group) const {
    return group_counts + (Index{group} << digit.bits);
  }

  __device__ void add_bucket(Index first, Index size, Whereabouts where) const {
    Bucket bucket = striping.cut(first, size, where);
    bucket.first_stripe = atomicAdd(&next.totals->stripes, bucket.stripes);
    if (bucket.groups() != 0) bucket.first_group = atomicAdd(&next.totals->groups, bucket.groups());
    const int index = atomicAdd(&next.totals->buckets, 1);
    next.buckets[index] = bucket;
#pragma unroll 1
    for (int s = 0; s < bucket.stripes; ++s) next.bucket_of_stripe[bucket.first_stripe + s] = index;
  }

  // More than one tile is only for items that are all equal.
  __device__ void add_tiles(Index first, Index size, Whereabouts where) const {
    Tile* tile = tiles + atomicAdd(tile_count, static_cast<int>(ceil_div(size, tile_items)));
#pragma unroll 1
    for (Index done = 0; done < size; done += tile_items) {
      *tile++ = {first + done, static_cast<int>(min_of<Index>(size - done, tile_items)), where};
    }
  }
};

// The tiles of a stripe that are still to do.
template <class Offset>
struct Stripe {
  Offset tile;  // Counted from the bucket's first item.
  int size;     // Of this tile; 0 after the last.
  int left;     // The items after it.

  __device__ Stripe(const Bucket& bucket, int number) {
    const int longer = bucket.longer_stripes, skew = number == 0 ? bucket.skew() : 0;
    tile = Offset(number * bucket.stripe_tiles + min_of(number, longer)) * tile_items -
           bucket.skew() + skew;
    const int room = (bucket.stripe_tiles + (number < longer)) * tile_items - skew;
    left = static_cast<int>(min_of<Offset>(room, static_cast<Offset>(bucket.size) - tile));
    size = min_of(left, tile_items - skew);
    left -= size;
  }

  __device__ void next() {
    tile += size;
    size = min_of(left, tile_items);
    left -= size;
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
