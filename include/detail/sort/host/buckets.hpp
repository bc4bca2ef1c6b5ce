// The host sort's scratch, and what one thread does with a bucket: stable partitions from the top
// bits down, until a part fits in the cache.
#pragma once

#include <algorithm>
#include <utility>

#include "../../data/compare.hpp"
#include "../../runtime/host/backend.hpp"
#include "../job.hpp"
#include "cache_sort.hpp"
#include "partition.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A bucket and its partition. Once that is done, part d ends at ends[d], where the next begins.
struct HostParts {
  HostBucket whole;
  HostDigit digit;
  const Index* ends;
  short buffer;

  Index begin(Index d) const { return d == 0 ? whole.first : ends[d - 1]; }

  // The first that begins at `position` or later.
  Index from(Index position) const {
    return partition_point(digit.count(), [&](Index d) { return begin(d) < position; });
  }

  HostBucket operator[](Index d) const {
    const Index size = ends[d] - begin(d);
    const bool open =
        d == 0 ? digit.low > whole.prefix >> digit.shift
               : Word(d) == digit.mask && digit.low + d < whole.last_word() >> digit.shift;
    if (open) return {begin(d), size, whole.prefix, whole.bits, buffer, true};
    return {begin(d), size, (digit.low + d) << digit.shift, digit.shift, buffer, false};
  }
};

class BucketSorter {
 public:
  static constexpr int digit_bits = 11;  // One line per part and column stays in the L2 cache.
  static constexpr Index most_parts = 1 << digit_bits;
  static constexpr Index least_capacity = 1024;

  // No bucket has more than `longest` items.
  BucketSorter(SortBuffers& buffers, Index size, Index longest, int threads, Passes passes,
               Arena& arena)
      : buffers_(buffers) {
    // The threads' cache buffers add up to a twentieth of the smallest edge list's size, if that
    // leaves them large enough to be of use.
    capacity_ = std::clamp(size / (Index{60} * threads), least_capacity, CacheSort::most_items);
    if (threads == 1 && passes == Passes::fastest && size <= CacheSort::most_items)
      capacity_ = size;
    capacity_ = min_of(min_of(capacity_, size), max_of(longest, least_capacity));
    if (min_of(longest, size) > capacity_) {
      // A spare place need not store the first digit, which the bucket implies.
      const int bits = home().bits;
      carve_spares(buffers, size, arena, bits - bits_for(longest == size ? size : 1, bits));
      waiting_ = arena.take<Waiting>(size / capacity_);
    }
    caches_ = arena.take<Word>(3 * capacity_ * threads);
  }

  // The most items that a thread sorts in its cache buffers.
  Index capacity() const { return capacity_; }
  const SortBuffer& buffer(int number) const { return buffers_.buffer[number]; }
  const SortBuffer& home() const { return buffer(SortBuffers::home); }

  HostBucket root(Index first, Index size) const {
    return {first, size, 0, home().bits, buffers_.start, false};
  }

  HostParts plan(const HostBucket& bucket) const {
    const int bits = bits_for(bucket.size, bucket.bits), shift = bucket.bits - bits;
    const auto target =
        static_cast<short>(bucket.bits == 0 ? SortBuffers::home : buffers_.after(bucket.buffer));
    HostParts parts{
        bucket, {shift, bucket.prefix >> shift, low_mask(bits), false}, nullptr, target};
    // Outliers need all their bits stored.
    const SortBuffer& to = buffer(target);
    if (shift > 0 && !bucket.outliers &&
        (to.form != KeyForm::word || 8 * to.fields[0].column.width >= bucket.bits)) {
      parts.digit = parts.digit.narrowed(source(bucket), bucket);
    }
    return parts;
  }

  void count(const HostParts& parts, Index begin, Index end, Index* counts) const {
    if (parts.whole.bits == 0) return void(*counts = end - begin);
    count_digits(source(parts.whole), begin, end, parts.digit, counts);
  }

  // Turns `rows` rows of counts, one for each stretch, into the places where the stretches' items
  // go. If all share the digit, they stay where they are.
  ZIPSTRIDE_NOINLINE static void place(HostParts& parts, Index* counts, Index rows) {
    const Index count = parts.digit.count();
    Index next[most_parts];
    std::copy_n(counts, count, next);
    for (Index row = 1; row < rows; ++row) {
      for (Index d = 0; d < count; ++d) next[d] += counts[row * most_parts + d];
    }
    if (parts.whole.bits != 0 && std::find(next, next + count, parts.whole.size) != next + count)
      parts.buffer = parts.whole.buffer;
    for (Index d = 0, sum = parts.whole.first; d < count; ++d) sum += std::exchange(next[d], sum);
    for (Index row = 0; row < rows; ++row) {
      for (Index d = 0; d < count; ++d)
        next[d] += std::exchange(counts[row * most_parts + d], next[d]);
    }
    Index* const ends = counts + (rows - 1) * most_parts;
    if (!moves(parts)) std::copy_n(next, count, ends);
    parts.ends = ends;
  }

  // The last stretch leaves the parts' ends in its row.
  void scatter(const HostParts& parts, Index begin, Index end, Index* positions, int thread) const {
    constexpr Index streams_from = 1 << 20;  // Fewer items are better left in the cache.
    if (!moves(parts)) return;
    const SortBuffer from = source(parts.whole), &to = buffer(parts.buffer);
    if (parts.whole.bits == 0) {
      move_items(from, to, begin, end);
      *positions = end;
    } else if (const Index line = line_bytes(to, parts.digit, 3 * capacity_ * Index{sizeof(Word)});
               line != 0 && parts.whole.size >= streams_from) {
      scatter_lines(from, to, begin, end, parts.digit, positions, line, cache(thread).words);
    } else {
      scatter_items(from, to, begin, end, parts.digit, positions);
    }
  }

  static bool moves(const HostParts& parts) { return parts.buffer != parts.whole.buffer; }

  // Returns false, with nothing done, for a bucket that must be partitioned first.
  bool finish(const HostBucket& bucket, int thread) const {
    if (bucket.bits == 0) {
      if (bucket.buffer != SortBuffers::home)
        move_items(source(bucket), home(), bucket.first, bucket.end());
    } else if (bucket.size > capacity_) {
      return false;
    } else if (bucket.size != 0) {
      cache(thread).sort(source(bucket), home(), bucket.first, bucket.size,
                         [&](const auto& f) { f(0, bucket.size); });
    }
    return true;
  }

  // Sorts parts [first, last), none of which exceeds the capacity.
  void finish(const HostParts& parts, Index first, Index last, int thread) const {
    for (Index d = first; d < last; ++d) finish(parts[d], thread);
  }

  // Short segments are read and written in batches.
  void finish(const Segments& segments, Index first, Index last, int thread) const {
    for (Index next = first; first < last; first = next) {
      const Index begin = segments.begin(first);
      for (++next; next < last && segments.begin(next + 1) - begin <= least_capacity;) ++next;
      cache(thread).sort(home(), home(), begin, segments.begin(next) - begin, [&](const auto& f) {
        for (Index s = first, at = begin, end = 0; s < next; ++s, at = end) {
          end = segments.begin(s + 1);
          f(at - begin, end - at);
        }
      });
    }
  }

  ZIPSTRIDE_NOINLINE void sort_alone(const HostBucket& whole, int thread) const {
    if (finish(whole, thread)) return;
    Index positions[most_parts];
    for (Waiting* list = push(nullptr, whole); list != nullptr;) {
      HostParts parts = plan(list->bucket);
      list = list->next;
      count(parts, parts.whole.first, parts.whole.end(), positions);
      place(parts, positions, 1);
      scatter(parts, parts.whole.first, parts.whole.end(), positions, thread);
      for (Index d = 0; d < parts.digit.count(); ++d) {
        if (!finish(parts[d], thread)) list = push(list, parts[d]);
      }
    }
  }

 private:
  // Buckets that are still to be partitioned, in a linked list. Recursion would take too much
  // stack. They are disjoint and larger than `capacity_`, so their starts give each its own slot.
  struct Waiting {
    HostBucket bucket;
    Waiting* next;
  };

  Waiting* push(Waiting* list, const HostBucket& bucket) const {
    return &(waiting_[bucket.first / capacity_] = {bucket, list});
  }

  SortBuffer source(const HostBucket& bucket) const {
    SortBuffer from = buffer(bucket.buffer);
    if (from.form == KeyForm::word) from.fields[0].base = bucket.prefix;
    return from;
  }

  CacheSort cache(int thread) const {
    Word* const own = caches_ + 3 * capacity_ * thread;
    return {own, own + capacity_, own + 2 * capacity_};
  }

  // Of the digit.
  int bits_for(Index size, int bits) const {
    constexpr int least_bits = 6;  // Bounds the depth on skewed keys.
    constexpr Index best_bucket = 16384;
    const int wanted = bit_width((size - 1) / min_of(best_bucket, capacity_ / 2));
    return bits <= digit_bits ? bits : std::clamp(wanted, least_bits, digit_bits);
  }

  const SortBuffers& buffers_;
  Index capacity_;
  Waiting* waiting_ = nullptr;
  Word* caches_;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
