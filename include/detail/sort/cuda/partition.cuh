// One level of the most-significant-digit sort, in two kernels.
//
// The first counts each stripe's digits. In the second, each stripe finds from those counts where
// its items go, and scatters them. A bucket's last stripe also passes on each part, as a bucket of
// the next level or as a tile to finish.
#pragma once

#include "digit_rank.cuh"
#include "tile.cuh"
#include "work_lists.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class Backend, class Columns>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tile_threads, resident_tiles<Columns>)
    count_kernel(const __grid_constant__ SortBuffers buffers, const WorkLists work) {
  using W = typename Columns::Word;
  __shared__ unsigned counts[max_digits];
  const Digit digit = work.digit;
  const int stripes = work.stripe_count();
  for (int s = blockIdx.x; s < stripes; s += gridDim.x) {
    const Bucket bucket = work.bucket_of(s);
    const int number = s - bucket.first_stripe;
#pragma unroll 1
    for (int d = thread_index(); d < digit.count(); d += tile_threads) counts[d] = 0;
    __syncthreads();
    for (Stripe<typename Columns::Offset> stripe(bucket, number); stripe.size > 0; stripe.next()) {
      const TileShare share(stripe.size);
      if (!share.has(0)) continue;
      W words[thread_items] = {};
      load_words<Columns>(buffers.buffer[bucket.where.buffer], bucket.first + stripe.tile, share,
                          words, static_cast<W>(digit.mask()));
      share.for_items([&](int k) { atomicAdd(&counts[digit.of(words[k])], 1); });
    }
    __syncthreads();
    unsigned* const group = work.group_row(bucket.first_group + number / tuning.group_stripes);
#pragma unroll 1
    for (int d = thread_index(); d < digit.count(); d += tile_threads) {
      work.stripe_row(s)[d] = counts[d];
      if (bucket.groups() != 0 && counts[d] != 0) atomicAdd(&group[d], counts[d]);
    }
  }
}

// For each digit value, how many items of a bucket have it: in all, and in the stripes before one.
template <class Offset>
struct DigitTotals {
  PerDigit<Offset> all{}, before{};

  __device__ __forceinline__ DigitTotals(const WorkLists& work, const Bucket& bucket, int number) {
    if (!work.digit.has_own()) return;
    const auto add_rows = [&](PerDigit<Offset>& sum, unsigned* row, int rows) {
#pragma unroll 4
      for (; rows > 0; --rows, row += work.digit.count()) sum.add(PerDigit<unsigned>::own(row));
    };
    const bool grouped = bucket.groups() != 0;
    const int whole = grouped ? number / tuning.group_stripes : number;
    unsigned* const rows =
        grouped ? work.group_row(bucket.first_group) : work.stripe_row(bucket.first_stripe);
    add_rows(before, rows, whole);
    all = before;
    add_rows(all, rows + (whole << work.digit.bits),
             (grouped ? bucket.groups() : bucket.stripes) - whole);
    if (!grouped) return;
    const int rest = number % tuning.group_stripes;
    add_rows(before, work.stripe_row(bucket.first_stripe + number - rest), rest);
  }
};

template <class Offset>
struct Parts {
  alignas(16) Offset bounds[max_digits + 1];  // Part d is [bounds[d], bounds[d + 1]) of its bucket.
  short run_end[max_digits];
  short run_begins[max_digits];
  int runs;

  // The end of the longest run of parts from `first` on that fits a tile; at least one part.
  __device__ int end_of_run(int first, int limit) const {
    int end = first + 1;
#pragma unroll 1
    for (int step = 1 << bit_width(limit - first) >> 1; step > 0; step /= 2) {
      if (end + step <= limit && bounds[end + step] - bounds[first] <= tile_items) end += step;
    }
    return end;
  }

  // Hands on the parts of a bucket, which by then lie in `buffer`. Small neighbours share a tile.
  __device__ __forceinline__ void pass_on(const WorkLists& work, const Bucket& bucket,
                                          short buffer) {
    const Digit digit = work.digit;
    // A tile's words share their `high` bits.
    const int stored = work.narrow ? min_of(half_word_bits - digit.shift, digit.bits) : digit.bits;
    __syncthreads();
#pragma unroll 1
    for (int d = thread_index(); d < digit.count(); d += tile_threads) {
      run_end[d] = static_cast<short>(end_of_run(d, ((d >> stored) + 1) << stored));
    }
    __syncthreads();
    if (thread_index() == 0) {
      int run = 0;
#pragma unroll 1
      // NOLINTNEXTLINE(bugprone-too-small-loop-variable): a digit has at most 10 bits.
      for (short d = 0; d < digit.count(); d = run_end[d]) run_begins[run++] = d;
      runs = run;
    }
    __syncthreads();
#pragma unroll 1
    for (int run = thread_index(); run < runs; run += tile_threads) {
      const int d = run_begins[run];
      const Index first = bucket.first + bounds[d], size = bounds[run_end[d]] - bounds[d];
      const Whereabouts where{buffer, static_cast<std::uint16_t>(bucket.where.high | d >> stored)};
      if (size > tile_items && digit.shift != 0) {
        work.add_bucket(first, size, where);
      } else if (size != 0 && (digit.shift != 0 || buffer != SortBuffers::home)) {
        work.add_tiles(first, size, where);
      }
    }
  }
};

// What a block does with one stripe.
template <class Columns>
class StripeScatter {
 public:
  using W = typename Columns::Word;
  using Offset = typename Columns::Offset;

  struct Storage {
    union {
      alignas(16) WarpCounts counts;
      W words[tile_items];
      Word carried[tile_items];
      Parts<Offset> parts;
    };
    DigitScan<int>::TempStorage rank_scan;
    typename DigitScan<Offset>::TempStorage total_scan;
    alignas(16) Offset origins[max_digits];  // An item goes to its digit's origin plus its place.
    alignas(16) short ends[max_digits];      // Of each digit's places in the tile before.
  };

  __device__ __forceinline__ StripeScatter(Storage& shared, const SortBuffers& buffers,
                                           const WorkLists& work, int stripe)
      : shared_(shared),
        work_(work),
        digit_(work.digit),
        bucket_(work.bucket_of(stripe)),
        number_(stripe - bucket_.first_stripe),
        next_buffer_(buffers.after(bucket_.where.buffer)),
        from_(buffers.buffer[bucket_.where.buffer]),
        to_(buffers.buffer[next_buffer_]),
        stripe_(bucket_, number_) {}

  // Finds where this stripe's items of each digit begin. Returns false if all items of the bucket
  // share their digit, and so stay where they are.
  __device__ __forceinline__ bool find_origins() {
    DigitTotals<Offset> totals(work_, bucket_, number_);
    bool holds_all = false;
    for (const Offset total : totals.all.of) holds_all |= total == bucket_.size;
    const bool splits = __syncthreads_or(holds_all) == 0;
    if (splits) prefetch_words(from_, bucket_.first + stripe_.tile, stripe_.size);

    PerDigit<Offset> positions;
    DigitScan<Offset>(shared_.total_scan).ExclusiveSum(totals.all.of, positions.of);
    if (number_ == bucket_.stripes - 1)
      pass_on_parts(positions, splits ? next_buffer_ : bucket_.where.buffer);
    positions.add(totals.before);
    if (digit_.has_own()) {
      PerDigit<Offset>::own(shared_.origins) = positions;
      PerDigit<short>::own(shared_.ends) = {};
    }
    return splits;
  }

  __device__ bool has_tile() const { return stripe_.size > 0; }

  __device__ __forceinline__ void scatter_tile() {
    // Load the words, and ask for what will be needed next.
    const Index tile = bucket_.first + stripe_.tile;
    const TileShare share(stripe_.size);
    W words[thread_items] = {};
    load_words<Columns>(from_, tile, share, words);
    prefetch_carried(from_, tile, stripe_.size);
    stripe_.next();
    prefetch_words(from_, tile + share.size(), stripe_.size);
    __syncthreads();

    // Rank them by digit, and stage them in that order.
    int ranks[thread_items] = {};
    rank_by_digit(words, digit_, to_.carried_count != 0, share, ranks, shared_.counts,
                  shared_.rank_scan, [&](const PerDigit<int>& begins, const PerDigit<int>& sizes) {
                    advance_origins(begins, sizes, share.size());
                  });
    __syncthreads();
    share.for_items([&](int k) { shared_.words[ranks[k]] = words[k]; });

    // Write each digit's items to their part of the bucket.
    Offset targets[thread_items] = {};
    const auto find_targets = [&] {
      share.for_items([&](int k) {
        const int place = share.place(k);
        targets[k] = shared_.origins[digit_.of(shared_.words[place])] + place;
      });
    };
    move_tile<Columns>(from_, tile, to_, bucket_.first, share, ranks, shared_.words, 0,
                       find_targets, [&](int k) { return opaque(targets[k]); });
  }

 private:
  __device__ __forceinline__ void pass_on_parts(const PerDigit<Offset>& positions, short buffer) {
    if (digit_.has_own()) PerDigit<Offset>::own(shared_.parts.bounds) = positions;
    if (thread_index() == 0)
      shared_.parts.bounds[digit_.count()] = static_cast<Offset>(bucket_.size);
    shared_.parts.pass_on(work_, bucket_, buffer);
  }

  // Each digit's items of this tile follow those of the tile before.
  __device__ __forceinline__ void advance_origins(const PerDigit<int>& begins,
                                                  const PerDigit<int>& sizes, int tile_size) {
    PerDigit<Offset> origin = PerDigit<Offset>::own(shared_.origins);
    PerDigit<short> end = PerDigit<short>::own(shared_.ends);
    for (int i = 0; i < thread_digits; ++i) {
      origin.of[i] += end.of[i] - begins.of[i];
      end.of[i] = static_cast<short>(min_of(begins.of[i] + sizes.of[i], tile_size));
    }
    PerDigit<Offset>::own(shared_.origins) = origin;
    PerDigit<short>::own(shared_.ends) = end;
  }

  Storage& shared_;
  const WorkLists& work_;
  const Digit digit_;
  const Bucket bucket_;
  const int number_;  // Of the stripe within its bucket.
  const int next_buffer_;
  const SortBuffer &from_, &to_;
  Stripe<Offset> stripe_;
};

template <class Backend, class Columns>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tile_threads, resident_tiles<Columns>)
    scatter_kernel(const __grid_constant__ SortBuffers buffers, const WorkLists work) {
  __shared__ typename StripeScatter<Columns>::Storage shared;
  for (int s = blockIdx.x; s < work.stripe_count(); s += gridDim.x) {
    StripeScatter<Columns> stripe(shared, buffers, work, s);
    const bool splits = stripe.find_origins();
    while (splits && stripe.has_tile()) stripe.scatter_tile();
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
