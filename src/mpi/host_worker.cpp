#include <algorithm>
#include <cstring>
#include <utility>

#include "../../include/detail/sort/host/columns.hpp"
#include "worker.hpp"

namespace zipstride::detail::ranks {
namespace {

// Entries that go through each of several short loops before the next ones do. One long loop is
// three times as slow, since its loads wait for its stores to the counts.
constexpr Index batch = 256;

class HostWorker final : public Worker {
 public:
  explicit HostWorker(const Context& context)
      : Worker(context, HostBackend::default_resource(), false), backend_{context} {}

  void copy(void* to, const void* from, std::size_t bytes) const override {
    copy_items(backend_, dense_column(const_cast<void*>(from), 1), dense_column(to, 1),
               static_cast<Index>(bytes));
  }
  void for_each(Index size, const TakeSample& step) const override {
    backend_.for_each(size, step);
  }
  void for_each(Index size, const LowerIds& step) const override { backend_.for_each(size, step); }
  void wait() const override {}
  std::unique_ptr<Scratch> staging(std::size_t /*bytes*/) const override { return nullptr; }

  void touch(char* data, Index bytes) const override {
    constexpr Index page = 4096;
    backend_.for_ranges(bytes, [data](Index begin, Index end) {
      for (Index i = begin; i < end; i += page) data[i] = 0;
    });
  }

  std::vector<Index> count(const Router& router) override {
    Tally tally(backend_, router);
    tally.route(nullptr);
    return tally.to_positions();
  }

  // Enough for messages of many kilobytes, and otherwise little enough to stay in the cache.
  Index best_block(Index /*entry_bytes*/, int buckets) const override {
    return std::max(Index{buckets} << 12, Index{backend_.threads_for(Index{1} << 40)} << 17);
  }

  std::size_t partition_bytes(Index size, int /*buckets*/, Span<const Column> /*from*/,
                              Span<const Column> /*to*/) const override {
    return size * sizeof(int);
  }

  // The engine could sort by bucket, but would copy each entry three times where this takes one.
  std::vector<Index> partition(const Router& router, Span<const Column> from, Span<const Column> to,
                               Block& space, std::size_t /*space_bytes*/) override {
    int* const buckets = space.data<int>();
    Tally tally(backend_, router);
    tally.route(buckets);
    std::vector<Index> counts = tally.to_positions();
    tally.for_shares([&](Index begin, Index end, Index* positions) {
      Index targets[batch];
      for (Index first = begin; first < end; first += batch) {
        const Index size = min_of(batch, end - first);
        for (Index i = 0; i < size; ++i) targets[i] = positions[buckets[first + i]]++;
        for (int c = 0; c < from.count; ++c) scatter(from[c].from(first), to[c], targets, size);
      }
    });
    return counts;
  }

 private:
  // A number for each thread and bucket.
  class Tally {
   public:
    Tally(const HostBackend& backend, const Router& router)
        : router_(router),
          threads_(backend.threads_for(router.slice.size)),
          stride_(router.buckets + padding),
          numbers_(threads_ * stride_) {}

    template <class F>
    void for_shares(const F& f) {
      HostBackend::parallel(threads_, [&](int t) {
        f(share_begin(router_.slice.size, t, threads_),
          share_begin(router_.slice.size, t + 1, threads_), numbers_.data() + t * stride_);
      });
    }

    // Counts the entries of each bucket, and writes each entry's bucket to `kept` if it is given.
    void route(int* kept) {
      for_shares([&](Index begin, Index end, Index* counts) {
        int passing[batch];
        for (Index first = begin; first < end; first += batch) {
          const Index size = min_of(batch, end - first);
          int* const buckets = kept != nullptr ? kept + first : passing;
          look_up(router_, first, size, buckets);
          for (Index i = 0; i < size; ++i) {
            if (buckets[i] < 0) buckets[i] = router_(first + i);
            ++counts[buckets[i]];
          }
        }
      });
    }

    // Turns the counts into where each thread writes each bucket, and returns their totals.
    std::vector<Index> to_positions() {
      std::vector<Index> totals(router_.buckets);
      for (Index bucket = 0, next = 0; bucket < router_.buckets; ++bucket) {
        const Index start = next;
        for (int t = 0; t < threads_; ++t) {
          next += std::exchange(numbers_[t * stride_ + bucket], next);
        }
        totals[bucket] = next - start;
      }
      return totals;
    }

   private:
    static constexpr Index padding = 8;  // Keeps the threads' numbers a cache line apart.

    const Router& router_;
    int threads_;
    Index stride_;
    std::vector<Index> numbers_;
  };

  // The table's answer for each entry.
  [[gnu::noinline]] static void look_up(const Router& router, Index first, Index size, int* out) {
    const Ids& major = router.slice.major;
    read_block(narrow_column(major.column()), first, size,
               [out, table = router.table, sign = major.sign, least = router.least_major,
                shift = router.shift](Index i, Word id) {
                 out[i] = table[((id ^ sign) - least) >> shift];
               });
  }

  // Asking for each bucket's next line ahead of time hides the miss on its first store.
  [[gnu::noinline]] static void scatter(const Column& source, const Column& target,
                                        const Index* targets, Index size) {
    for_cells(source, target, [=](Column from, Column to) {
      with_size(from.width, [=](auto width) {
        for (Index i = 0; i < size; ++i) {
          char* const place = to.at(targets[i]);
          __builtin_prefetch(place + 64, 1);
          std::memcpy(place, from.at(i), width);
        }
      });
    });
  }

  HostBackend backend_;
};

}  // namespace

std::unique_ptr<Worker> host_worker(const Context& context) {
  return std::make_unique<HostWorker>(context);
}

}  // namespace zipstride::detail::ranks
