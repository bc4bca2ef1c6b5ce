// The host's radix passes: stable partitions from the top bits down, until a bucket fits in the
// cache. All threads share the partition of a large bucket, and take smaller buckets one by one.
#pragma once

#include <algorithm>
#include <atomic>

#include "../../runtime/host/backend.hpp"
#include "cache_sort.hpp"
#include "columns.hpp"
#include "line_writer.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

class HostRadix {
 public:
  HostRadix(const HostBackend& backend, const SortBuffer& home, Index size, bool low_memory,
            Arena& arena)
      : backend_(backend), size_(size), threads_(backend.threads_for(size)) {
    // Beyond this, the threads' own tables would break the documented bound on scratch.
    threads_ = static_cast<int>(min_of<Index>(threads_, max_of<Index>(size >> 17, 8)));
    // The threads' cache buffers add up to a twentieth of the smallest edge list's size, if that
    // leaves them large enough to be of use.
    capacity_ = std::clamp(size / (Index{60} * threads_), least_capacity, CacheSort::most_items);
    if (size <= capacity_ || (threads_ == 1 && !low_memory && size <= CacheSort::most_items)) {
      capacity_ = size;
      buffers_.buffer[SortBuffers::home] = home;
    } else {
      // A spare place need not store the first digit, which the bucket implies.
      buffers_ = carve_buffers(home, size, arena, home.bits - digit_for(size, home.bits));
      positions_ = arena.take<Index>(threads_ > 1 ? threads_ * most_buckets : 0);
      waiting_ = arena.take<Waiting>(size / capacity_);
    }
    caches_ = arena.take<Word>(3 * capacity_ * threads_);
  }

  void run() const {
    const Bucket all{0, size_, 0, buffers_.buffer[SortBuffers::home].bits, SortBuffers::home};
    for (Waiting* list = sort_shared(all, nullptr); list != nullptr;) {
      list = sort_shared(Bucket(list->bucket), list->next);
    }
  }

 private:
  static constexpr int digit_bits = 11;  // One line per bucket and column stays in the L2 cache.
  static constexpr int least_digit_bits = 6;  // Bounds the depth on skewed keys.
  static constexpr Index most_buckets = 1 << digit_bits;
  static constexpr Index least_capacity = 1024;
  static constexpr Index best_bucket = 4096;
  static constexpr Index block = 128;             // Items packed at a time.
  static constexpr Index streams_from = 1 << 20;  // Fewer items are better left in the cache.

  // Items whose words agree in all but the lowest `bits`.
  struct Bucket {
    Index first, size;
    Word prefix;  // The bits that they agree in.
    int bits;
    int buffer;
  };

  // A bucket after its partition. Part d ends at ends[d], where the next begins.
  struct Parts {
    const Index* ends;
    Index first, count;
    Word prefix;
    int bits;
    int buffer;

    Bucket operator[](Index d) const {
      const Index begin = d == 0 ? first : ends[d - 1];
      return {begin, ends[d] - begin, prefix | Word(d) << bits, bits, buffer};
    }
  };

  // Buckets that are still to be partitioned, in a linked list. Recursion would take too much
  // stack. They are disjoint and larger than `capacity_`, so their starts give each its own slot.
  struct Waiting {
    Bucket bucket;
    Waiting* next;
  };

  Waiting* push(Waiting* list, const Bucket& bucket) const {
    return &(waiting_[bucket.first / capacity_] = {bucket, list});
  }

  SortBuffer source(const Bucket& bucket) const {
    SortBuffer from = buffers_.buffer[bucket.buffer];
    if (from.form == KeyForm::word) from.fields[0].base = bucket.prefix;
    return from;
  }

  int digit_for(Index size, int bits) const {
    const int wanted = bit_width((size - 1) / min_of(best_bucket, capacity_ / 2));
    return bits <= digit_bits ? bits : std::clamp(wanted, least_digit_bits, digit_bits);
  }

  static void count_digits(const SortBuffer& from, Index begin, Index end, int shift, Word mask,
                           Index* counts) {
    std::fill_n(counts, mask + 1, 0);
    // Mostly the digit lies within the top field, and then nothing need be packed.
    if (const Field& top = from.fields[from.field_count - 1];
        from.form == KeyForm::fields && from.invert == 0 && shift >= top.shift) {
      const int down = shift - top.shift;
      return read_block(top.column, begin, end - begin,
                        [=, base = top.base, bits = top.mask >> down & mask](Index, auto value) {
                          ++counts[Word{static_cast<decltype(value)>(value - base)} >> down & bits];
                        });
    }
    Word words[block];
    for (Index first = begin; first < end; first += block) {
      const Index count = min_of(end - first, block);
      load_words(from, first, count, words, mask << shift);
      if (first + 3 * block <= end) prefetch_words(from, first + 2 * block, block, mask << shift);
      for (Index i = 0; i < count; ++i) ++counts[words[i] >> shift & mask];
    }
  }

  // Asking for each bucket's next line ahead of time hides the miss on its first store.
  static auto ahead_of(const NarrowColumn& column, const Index* targets) {
    return [targets, data = column.data, stride = column.stride](Index i) {
      __builtin_prefetch(data + targets[i] * stride + 64, 1, 2);
      return targets[i];
    };
  }

  static void scatter(const SortBuffer& from, const SortBuffer& to, Index begin, Index end,
                      int shift, Word mask, Index* positions) {
    Word words[block];
    Index targets[block];
    const auto word = [w = words](Index i) { return w[i]; };
    for (Index first = begin; first < end; first += block) {
      const Index count = min_of(end - first, block);
      load_words(from, first, count, words);
      if (first + 3 * block <= end) prefetch_words(from, first + 2 * block, block);
      for (Index i = 0; i < count; ++i) targets[i] = positions[words[i] >> shift & mask]++;
      store_words(to, 0, count, ahead_of(to.fields[0].column, targets), word);
      for (int l = 0; l < to.carried_count; ++l) {
        read_block(from.carried[l], first, count, [w = words](Index i, Word v) { w[i] = v; });
        write_block(to.carried[l], 0, count, ahead_of(to.carried[l], targets), word);
      }
    }
  }

  // Whether scatter_lines can write `to`, with its lines in a thread's idle cache buffers.
  bool streams(const SortBuffer& to, Index size, Index buckets) const {
    const Index room = 3 * capacity_ * Index{sizeof(Word)};
    return size >= streams_from && to.form == KeyForm::word &&
           buckets * (LineWriter::line * (to.carried_count + 1) + Index{sizeof(Index)}) <= room &&
           LineWriter::suits(to.fields[0].column) &&
           std::all_of(to.carried, to.carried + to.carried_count, LineWriter::suits);
  }

  static void scatter_lines(const SortBuffer& from, const SortBuffer& to, Index begin, Index end,
                            int shift, Word mask, Index* positions, Word* room) {
    const auto buckets = static_cast<Index>(mask + 1);
    auto* starts = reinterpret_cast<Index*>(room);
    std::copy_n(positions, buckets, starts);
    const auto writer = [&](int l) {  // The key is column -1.
      char* lines = reinterpret_cast<char*>(room + buckets) + (l + 1) * buckets * LineWriter::line;
      return LineWriter{l < 0 ? to.fields[0].column : to.carried[l], lines, starts};
    };
    Word words[block];
    Index targets[block];
    unsigned digits[block];
    for (Index first = begin; first < end; first += block) {
      const Index count = min_of(end - first, block);
      load_words(from, first, count, words);
      if (first + 3 * block <= end) prefetch_words(from, first + 2 * block, block);
      for (Index i = 0; i < count; ++i) digits[i] = static_cast<unsigned>(words[i] >> shift & mask);
      for (Index i = 0; i < count; ++i) targets[i] = positions[digits[i]]++;
      writer(-1).write(count, digits, targets, words);
      for (int l = 0; l < to.carried_count; ++l) {
        read_block(from.carried[l], first, count, [w = words](Index i, Word v) { w[i] = v; });
        writer(l).write(count, digits, targets, words);
      }
    }
    for (int l = -1; l < to.carried_count; ++l) writer(l).finish(buckets, positions);
  }

  // Threads that scatter into the same fresh huge page would each have one cleared for them. They
  // take stretches in turn, because one CPU may get its pages many times faster than another.
  void touch_pages(const SortBuffer& spare, int threads) const {
    constexpr Index stretch = HostResource::huge_page / 4;
    std::atomic<Index> next{0};
    HostBackend::parallel(threads, [&](int) {
      for (Index first = 0; (first = next.fetch_add(stretch)) < size_;) {
        const auto touch = [&](const NarrowColumn& column) {
          const Index end = min_of(first + stretch, size_) * column.width;
          for (Index at = first * column.width; at < end; at += 4096) column.data[at] = 0;
        };
        if (spare.form == KeyForm::word) touch(spare.fields[0].column);
        std::for_each(spare.carried, spare.carried + spare.carried_count, touch);
      }
    });
  }

  // Partitions on the top digit. If all items share it, they stay where they are.
  // It runs on `threads` threads, numbered from `thread`, each with a row of `positions`. The last
  // thread's row then holds the parts' ends.
  Parts partition(const Bucket& bucket, int thread, int threads, Index* positions) const {
    const int digit = digit_for(bucket.size, bucket.bits);
    const int shift = bucket.bits - digit;
    const Word mask = low_mask(digit);
    const SortBuffer from = source(bucket);

    const auto share = [&](int t) { return bucket.first + share_begin(bucket.size, t, threads); };
    HostBackend::parallel(threads, [&](int t) {
      count_digits(from, share(t), share(t + 1), shift, mask, positions + t * most_buckets);
    });

    Index* const ends = positions + (threads - 1) * most_buckets;
    Parts parts{ends, bucket.first, Index{1} << digit, bucket.prefix, shift, bucket.buffer};
    Index next = bucket.first;
    for (Index d = 0; d < parts.count; ++d) {
      const Index begin = next;
      for (int t = 0; t < threads; ++t)
        next += std::exchange(positions[t * most_buckets + d], next);
      if (next - begin != bucket.size) continue;
      std::fill(ends + d, ends + parts.count, next);
      return parts;
    }

    parts.buffer = buffers_.after(bucket.buffer);
    const SortBuffer& to = buffers_.buffer[parts.buffer];
    if (threads > 1 && bucket.size == size_ && bucket.buffer == SortBuffers::home)
      touch_pages(to, threads);
    const bool by_lines = streams(to, bucket.size, parts.count);
    HostBackend::parallel(threads, [&](int t) {
      Index* own_positions = positions + t * most_buckets;
      if (!by_lines) return scatter(from, to, share(t), share(t + 1), shift, mask, own_positions);
      scatter_lines(from, to, share(t), share(t + 1), shift, mask, own_positions,
                    caches_ + 3 * capacity_ * (thread + t));
    });
    return parts;
  }

  // Brings home a bucket whose words are all equal.
  void bring_home(const Bucket& bucket) const {
    if (bucket.buffer == SortBuffers::home) return;
    const SortBuffer from = source(bucket);
    const SortBuffer& home = buffers_.buffer[SortBuffers::home];
    Word words[block];
    const auto same = [](Index i) { return i; };
    const auto word = [w = words](Index i) { return w[i]; };
    for (Index first = bucket.first, end = first + bucket.size; first < end; first += block) {
      const Index count = min_of(end - first, block);
      load_words(from, first, count, words);
      store_words(home, first, count, same, word);
      for (int l = 0; l < home.carried_count; ++l) {
        read_block(from.carried[l], first, count, [w = words](Index i, Word v) { w[i] = v; });
        write_block(home.carried[l], first, count, same, word);
      }
    }
  }

  // Returns false, with nothing done, for a bucket that must be partitioned first.
  bool finish(const Bucket& bucket, int thread) const {
    if (bucket.bits == 0) {
      bring_home(bucket);
    } else if (bucket.size > capacity_) {
      return false;
    } else if (bucket.size != 0) {
      Word* cache = caches_ + 3 * capacity_ * thread;
      const CacheSort sort{cache, cache + capacity_, cache + 2 * capacity_};
      sort(source(bucket), buffers_.buffer[SortBuffers::home], bucket.first, bucket.size);
    }
    return true;
  }

  ZIPSTRIDE_NOINLINE void sort_alone(const Bucket& whole, int thread) const {
    if (finish(whole, thread)) return;
    Index positions[most_buckets];
    for (Waiting* list = push(nullptr, whole); list != nullptr;) {
      const Parts parts = partition(Bucket(list->bucket), thread, 1, positions);
      list = list->next;
      for (Index d = 0; d < parts.count; ++d) {
        if (!finish(parts[d], thread)) list = push(list, parts[d]);
      }
    }
  }

  // Returns the list with the parts that are left for all threads to share in turn.
  Waiting* sort_shared(const Bucket& bucket, Waiting* list) const {
    const int threads = min_of(backend_.threads_for(bucket.size), threads_);
    if (threads == 1) {
      sort_alone(bucket, 0);
      return list;
    }
    if (bucket.bits == 0) {
      backend_.for_ranges(bucket.size, [&](Index begin, Index end) {
        bring_home({bucket.first + begin, end - begin, bucket.prefix, 0, bucket.buffer});
      });
      return list;
    }

    const Parts parts = partition(bucket, 0, threads, positions_);
    // A part this large would keep one thread busy after the others have finished.
    const Index large = max_of(bucket.size / (8 * threads), 4 * HostBackend::grain);
    static_assert(4 * HostBackend::grain >= CacheSort::most_items);
    std::atomic<Index> next{0};
    HostBackend::parallel(threads, [&](int thread) {
      for (Index d = next++; d < parts.count; d = next++) {
        if (parts[d].size <= large) sort_alone(parts[d], thread);
      }
    });
    for (Index d = 0; d < parts.count; ++d) {
      if (parts[d].size > large) list = push(list, parts[d]);
    }
    return list;
  }

  const HostBackend& backend_;
  Index size_;
  int threads_;
  Index capacity_;  // The most items that a thread sorts in its cache buffers.
  SortBuffers buffers_;
  Index* positions_ = nullptr;  // Per thread and digit.
  Waiting* waiting_ = nullptr;
  Word* caches_;
};

inline void radix_passes(const HostBackend& backend, const SortBuffer& home, Index size,
                         bool low_memory, Arena& arena) {
  const HostRadix radix(backend, home, size, low_memory, arena);
  if (!arena.measures()) radix.run();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
