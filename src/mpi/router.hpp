// Says which bucket an entry belongs to. Each rank owns `buckets_per_rank` buckets in a row.
#pragma once

#include "../../include/detail/data/ids.hpp"

namespace zipstride::detail::ranks {

// A rank sorts its buckets one by one, so the sort's scratch follows a bucket and not the share.
inline constexpr int buckets_per_rank = 4;

// This rank's entries.
struct Slice {
  Ids major, minor;  // There is no `minor` if only the major id decides the order.
  Index size = 0;
  Index first = 0;  // The position of entry 0.

  ZIPSTRIDE_HOST_DEVICE EntryKey operator[](Index i) const {
    return {{static_cast<Word>(major[i]) + major.sign,
             minor ? static_cast<Word>(minor[i]) + minor.sign : 0, static_cast<Word>(first + i)}};
  }

  // One entry of each `stride`, at a scrambled offset so that no period in the input matters.
  ZIPSTRIDE_HOST_DEVICE Index sampled(Index sample, Index stride) const {
    const Index start = sample * stride;
    Word bits = static_cast<Word>(first + start + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    return start + static_cast<Index>(bits >> 16) % min_of(stride, size - start);
  }
};

// With 2^14 samples a rank, a share's standard deviation is 0.8%, and 10% is the limit.
constexpr Index first_stride(Index entries, int ranks) {
  return max_of<Index>(entries / ranks >> 14, 1);
}

// An entry's bucket is the number of splitters up to its place. The top bits of its major id nearly
// always decide that, through a table.
struct Router {
  Slice slice;
  int buckets;
  const EntryKey* splitters;
  const int* table;  // For each prefix: its first bucket, complemented if it has several.
  Word least_major;
  int shift;

  ZIPSTRIDE_HOST_DEVICE int operator()(Index i) const {
    const Word major = static_cast<Word>(slice.major[i]) + slice.major.sign;
    const int* const entry = table + ((major - least_major) >> shift);
    if (entry[0] >= 0) return entry[0];
    const EntryKey place = slice[i];
    const int low = ~entry[0], high = entry[1] < 0 ? ~entry[1] : entry[1];
    return low + partition_point(high - low, [&](int s) { return !(place < splitters[low + s]); });
  }
};

// The steps that are one function for both back ends.
struct TakeSample {
  Slice slice;
  Index stride;
  EntryKey* sample;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index s) const {
    sample[s] = slice[slice.sampled(s, stride)];
  }
};

struct LowerIds {
  Ids ids;
  Index by;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { ids.set(i, ids[i] - by); }
};

}  // namespace zipstride::detail::ranks
