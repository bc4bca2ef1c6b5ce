// Shares the host's sort among threads, by items.
//
// Large buckets are partitioned in waves. The buckets of a wave count as one range, of which each
// thread takes an equal stretch, so one huge bucket and hundreds of hubs keep all threads equally
// busy. Each thread then sorts its share of the parts that are not large.
#pragma once

#include <algorithm>

#include "buckets.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

class HostRadix {
 public:
  HostRadix(const HostBackend& backend, SortBuffers& buffers, Index size, Index longest,
            Passes passes, Arena& arena)
      : backend_(backend),
        size_(size),
        // Beyond this, the threads' own tables would break the documented bound on scratch.
        threads_(static_cast<int>(
            min_of<Index>(backend.threads_for(size), max_of<Index>(size >> 17, 8)))),
        sorter_(buffers, size, longest, threads_, passes, arena) {
    if (min_of(longest, size) <= sorter_.capacity() || (threads_ == 1 && longest == size)) return;
    pending_ = arena.take<HostBucket>(size / sorter_.capacity());
    if (threads_ == 1) return;
    widest_wave_ = static_cast<int>(std::clamp<Index>(size >> 18, 1, threads_));
    wave_ = arena.take<HostParts>(widest_wave_);
    rows_ = arena.take<Index>((threads_ + widest_wave_ - 1) * BucketSorter::most_parts);
  }

  void sort() {
    if (pending_ == nullptr) return sorter_.sort_alone(sorter_.root(0, size_), 0);
    pending_[waiting_++] = sorter_.root(0, size_);
    run_waves();
  }

  void sort(const Segments& segments) {
    const Roots roots{segments, sorter_.root(0, size_)};
    finish_parts(Span<const Roots>{&roots, 1}, size_);
    run_waves();
  }

 private:
  struct Roots : Segments {
    HostBucket whole;

    HostBucket operator[](Index s) const {
      HostBucket root = whole;
      root.first = begin(s);
      root.size = begin(s + 1) - root.first;
      return root;
    }
  };

  int threads_for(Index items) const { return min_of(backend_.threads_for(items), threads_); }

  // Calls f(begin, end) for what a range of `size` items from `first` has of a share of all items.
  // `before` counts the items of earlier ranges.
  struct Share {
    Index low, high, before = 0;

    Share(Index items, int thread, int threads)
        : low(share_begin(items, thread, threads)), high(share_begin(items, thread + 1, threads)) {}

    template <class F>
    void of(Index first, Index size, const F& f) {
      const Index begin = max_of<Index>(low - before, 0), end = min_of(high - before, size);
      before += size;
      if (begin < end) f(first + begin, first + end);
    }
  };

  void run_waves() {
    while (waiting_ > 0) {
      Span<HostParts> wave{wave_, 0};
      Index items = 0;
      for (; wave.count < widest_wave_ && waiting_ > 0; ++wave.count) {
        wave[wave.count].whole = pending_[--waiting_];
        items += wave[wave.count].whole.size;
      }
      partition(wave, items);
      // Equal items have come home.
      wave.count = static_cast<int>(std::remove_if(wave.begin(), wave.end(),
                                                   [&](const HostParts& parts) {
                                                     if (parts.whole.bits == 0)
                                                       items -= parts.whole.size;
                                                     return parts.whole.bits == 0;
                                                   }) -
                                    wave.begin());
      finish_parts(wave, items);
    }
  }

  // The stretch that thread t has of bucket b has row b + t.
  void partition(const Span<HostParts> wave, Index items) {
    const int threads = threads_for(items);
    const auto for_stretches = [&](const auto& f) {
      HostBackend::parallel(threads, [&](int t) {
        Share share(items, t, threads);
        for (int b = 0; b < wave.count; ++b) {
          share.of(wave[b].whole.first, wave[b].whole.size,
                   [&](Index begin, Index end) { f(wave[b], begin, end, row(b + t), t); });
        }
      });
    };
    const auto for_buckets = [&](const auto& f) {
      const int parts = min_of(threads, wave.count);
      HostBackend::parallel(parts, [&](int part) {
        for (int b = part; b < wave.count; b += parts) f(b);
      });
    };
    for_buckets([&](int b) { wave[b] = sorter_.plan(wave[b].whole); });
    for_stretches(
        [&](const HostParts& parts, Index begin, Index end, Index* counts, int /*thread*/) {
          sorter_.count(parts, begin, end, counts);
          if (parts.whole.buffer == sorter_.root(0, 0).buffer &&
              parts.whole.bits == sorter_.home().bits)
            touch_pages(begin, end);
        });
    for_buckets([&](int b) {
      Index before = 0;
      for (int earlier = 0; earlier < b; ++earlier) before += wave[earlier].whole.size;
      const auto thread_of = [&](Index item) {
        return partition_point(threads,
                               [&](int t) { return share_begin(items, t + 1, threads) <= item; });
      };
      const int first = thread_of(before), last = thread_of(before + wave[b].whole.size - 1);
      BucketSorter::place(wave[b], row(b + first), last - first + 1);
    });
    for_stretches([&](const HostParts& parts, Index begin, Index end, Index* positions,
                      int thread) { sorter_.scatter(parts, begin, end, positions, thread); });
  }

  Index* row(int number) const { return rows_ + number * BucketSorter::most_parts; }

  // Threads that scatter into the same fresh huge page would each have one cleared for them.
  void touch_pages(Index begin, Index end) const {
    const SortBuffer& spare = sorter_.buffer(1);
    const auto touch = [&](const NarrowColumn& column) {
      for (Index at = begin * column.width; at < end * column.width; at += 4096)
        column.data[at] = 0;
    };
    if (spare.form == KeyForm::word) touch(spare.fields[0].column);
    std::for_each(spare.carried, spare.carried + spare.carried_count, touch);
  }

  // Parts that do not fit the cache. They lie at the end of the pending list, in order.
  struct LargeParts {
    HostBucket *first, *last;

    HostBucket* begin() const { return first; }
    HostBucket* end() const { return last; }
  };

  // A part that is larger than the capacity covers a position that far from the end of the one
  // before, so only those positions are looked up.
  template <class Parts>
  LargeParts find_large_parts(const Span<Parts> lists) const {
    const Index capacity = sorter_.capacity();
    LargeParts found{pending_ + waiting_, pending_ + waiting_};
    if (pending_ == nullptr) return found;
    for (const Parts& parts : lists) {
      for (Index at = parts.whole.first + capacity; at < parts.whole.end();) {
        const HostBucket part = parts[parts.from(at + 1) - 1];
        if (part.size > capacity) *found.last++ = part;
        at = part.end() + capacity;
      }
    }
    return found;
  }

  // Sorts one thread's share of the parts that lie between the large ones.
  template <class Parts>
  void finish_small_parts(const Span<Parts> lists, LargeParts large, Share share,
                          int thread) const {
    for (const Parts& parts : lists) {
      for (Index at = parts.whole.first; at < parts.whole.end();) {
        const bool meets_large = large.first != large.last && large.first->first >= at &&
                                 large.first->first < parts.whole.end();
        const Index stop = meets_large ? large.first->first : parts.whole.end();
        share.of(at, stop - at, [&](Index begin, Index end) {
          sorter_.finish(parts, parts.from(begin), parts.from(end), thread);
        });
        at = meets_large ? large.first++->end() : stop;
      }
    }
  }

  // Sorts each large part of up to `most` items whose middle lies in the thread's share.
  void sort_large_parts(const LargeParts& large, Index most, Share share, int thread) const {
    for (const HostBucket& part : large) {
      if (part.size > most) continue;
      share.of(0, part.size, [&](Index begin, Index end) {
        if (begin <= part.size / 2 && part.size / 2 < end) sorter_.sort_alone(part, thread);
      });
    }
  }

  // Sorts the parts of `lists`, which have `items` items, or leaves them for a later wave if one
  // would keep its thread busy after the others have finished. Those that fit the cache cost less
  // for each item than the others, so the two kinds are shared out separately.
  template <class Parts>
  void finish_parts(const Span<Parts> lists, Index items) {
    const int threads = threads_for(items);
    const Index most = threads == 1 ? items : max_of(items / (16 * threads), HostBackend::grain);
    const LargeParts large = find_large_parts(lists);
    Index small_items = items, large_items = 0;
    for (const HostBucket& part : large) {
      small_items -= part.size;
      if (part.size <= most) large_items += part.size;
    }
    HostBackend::parallel(threads, [&](int t) {
      finish_small_parts(lists, large, Share(small_items, t, threads), t);
      sort_large_parts(large, most, Share(large_items, t, threads), t);
    });
    const auto is_sorted = [&](const HostBucket& part) { return part.size <= most; };
    waiting_ = std::remove_if(large.first, large.last, is_sorted) - pending_;
  }

  const HostBackend& backend_;
  Index size_;
  int threads_;
  BucketSorter sorter_;
  HostBucket* pending_ = nullptr;  // Disjoint, and each larger than the capacity.
  Index waiting_ = 0;
  int widest_wave_ = 0;
  HostParts* wave_ = nullptr;
  Index* rows_ = nullptr;
};

inline void radix_passes(const HostBackend& backend, SortBuffers& buffers, Index size,
                         Passes passes, Arena& arena) {
  HostRadix radix(backend, buffers, size, size, passes, arena);
  if (!arena.measures()) radix.sort();
}

inline void radix_passes(const HostBackend& backend, SortBuffers& buffers, Index size,
                         const Segments& segments, Arena& arena) {
  // A longest bucket of exactly `size` tells the sorter that there is only one, whose wide first
  // digit the spare words can leave out. Segments may be shorter, with narrower first digits, so
  // they must never give that length.
  const Index longest = segments.longest < size ? segments.longest : size + 1;
  HostRadix radix(backend, buffers, size, longest, Passes::fastest, arena);
  if (!arena.measures()) radix.sort(segments);
}

// The longest segment that is sure to be sorted in one pass.
inline Index one_pass_length(const HostBackend& /*backend*/, int /*bits*/) {
  return BucketSorter::least_capacity;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
