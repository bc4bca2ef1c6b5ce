// In each round a rank partitions one block of its entries into a buffer, and sends each bucket's
// part of each column straight to its place in the owner's result. So the buffers are small, and a
// message is never larger than a block.
#include "routes.hpp"

#include <algorithm>
#include <exception>

namespace zipstride::detail::ranks {
namespace {

// Sends and receives parts of the back end's memory, through buffers if MPI needs that.
class Link {
 public:
  Link(Group& group, const Worker& worker, std::size_t most_out, std::size_t most_in)
      : group_(group),
        worker_(worker),
        out_(worker.staging(most_out)),
        in_(worker.staging(most_in)) {}

  // Both lists hold an equal number of parts for each rank.
  void transfer(const std::vector<Bytes>& out, const std::vector<Bytes>& in) {
    const std::size_t each = out.size() / group_.size();
    const std::size_t own = group_.rank() * each;
    for (std::size_t i = own; i < own + each; ++i) {
      attempt([&] { worker_.copy(in[i].data, out[i].data, out[i].size); });
    }
    for (int step = 1; step < group_.size(); ++step) {
      const Bytes* const sent = &out[group_.after(step) * each];
      const Bytes* const received = &in[group_.before(step) * each];
      if (out_) {
        shift_staged(step, sent, received, each);
      } else {
        for (std::size_t i = 0; i < each; ++i) group_.shift(step, sent[i], received[i]);
      }
    }
    attempt([&] { worker_.wait(); });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // The other ranks are waiting for the rest of the round, so a failure is kept until its end.
  template <class Work>
  void attempt(const Work& work) {
    try {
      if (!failure_) work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  // The messages are those of a rank that does not stage, so the two can be mixed.
  void shift_staged(int step, const Bytes* sent, const Bytes* received, std::size_t count) {
    attempt([&] {
      char* out = static_cast<char*>(out_->data());
      for (std::size_t i = 0; i < count; out += sent[i++].size) {
        worker_.copy(out, sent[i].data, sent[i].size);
      }
      worker_.wait();  // Also for the copies out of `in_` of the step before.
    });
    char *out = static_cast<char*>(out_->data()), *in = static_cast<char*>(in_->data());
    for (std::size_t i = 0; i < count; ++i) {
      group_.shift(step, {out, sent[i].size}, {in, received[i].size});
      attempt([&] { worker_.copy(received[i].data, in, received[i].size); });
      out += sent[i].size;
      in += received[i].size;
    }
  }

  Group& group_;
  const Worker& worker_;
  std::unique_ptr<Scratch> out_, in_;
  std::exception_ptr failure_;
};

// A block and its partition take about a quarter of the slice's size, or less under a limit.
Index count_rounds(Group& group, const Worker& worker, const Router& router, Index entry_bytes) {
  constexpr Index least_block = 1 << 12;
  const auto affordable = static_cast<Index>(worker.context().limit / 4 / entry_bytes);
  const Index block = std::min(std::max(std::min(router.slice.size / 8, affordable), least_block),
                               worker.best_block(entry_bytes, router.buckets));
  return group.max(ceil_div(router.slice.size, block));
}

Router for_block(Router router, Index first, Index size) {
  Slice& slice = router.slice;
  slice = {slice.major.from(first), slice.minor.from(first), size, slice.first + first};
  return router;
}

// Where the entries from each rank start in each bucket, indexed like `Routes::incoming`.
std::vector<Index> first_targets(const Routes& routes) {
  std::vector<Index> targets(routes.incoming.size());
  for (Index bucket = 0, next = 0; bucket < buckets_per_rank; ++bucket) {
    for (std::size_t i = bucket; i < targets.size(); i += buckets_per_rank) {
      targets[i] = next;
      next += routes.incoming[i];
    }
  }
  return targets;
}

// Describes `count` entries from `first` in each column, as the parts for one bucket.
void set_parts(std::vector<Bytes>& parts, int bucket, Span<const Column> columns, Index first,
               Index count) {
  for (int c = 0; c < columns.count; ++c) {
    parts[bucket * columns.count + c] = {columns[c].at(first),
                                         static_cast<std::size_t>(count * columns[c].item_bytes())};
  }
}

}  // namespace

void exchange(Group& group, Worker& worker, const Router& router, const Routes& routes,
              Span<const Column> from, Span<const Column> to) {
  Index entry_bytes = 0;
  for (const Column& column : from) entry_bytes += column.item_bytes();
  const Index size = router.slice.size, rounds = count_rounds(group, worker, router, entry_bytes);
  if (rounds == 0) return;
  const Index block = ceil_div(size, rounds);
  const Index most_in = std::min(group.max(block), routes.size());

  const Worker::Block buffer(worker, block * entry_bytes + from.count * scratch_alignment);
  Arena arena(buffer.data());
  std::vector<Column> buffers;
  for (const Column& column : from) {
    buffers.push_back(take_column(arena, block, column.item_bytes()));
  }
  const Span<const Column> sorted = span_of(std::as_const(buffers));
  const std::size_t space_bytes = worker.partition_bytes(block, router.buckets, from, sorted);
  Worker::Block space(worker, space_bytes);
  const Index staged_bytes = group.size() == 1 ? 0 : entry_bytes;
  Link link(group, worker, block * staged_bytes, most_in * staged_bytes);

  for (const Column& column : to) worker.touch(column.data, routes.size() * column.item_bytes());

  std::vector<Index> targets = first_targets(routes);
  std::vector<Column> rest(from.count);
  std::vector<Bytes> out(router.buckets * from.count), in(out.size());
  for (Index round = 0; round < rounds; ++round) {
    const Index first = std::min(round * block, size), count = std::min(block, size - first);
    for (int c = 0; c < from.count; ++c) rest[c] = from[c].from(first);
    const std::vector<Index> sent =
        count == 0 ? std::vector<Index>(router.buckets)
                   : worker.partition(for_block(router, first, count), span_of(std::as_const(rest)),
                                      sorted, space, space_bytes);
    const std::vector<Index> received = group.trade(sent);
    Index source = 0;
    for (int bucket = 0; bucket < router.buckets; ++bucket) {
      set_parts(out, bucket, sorted, source, sent[bucket]);
      set_parts(in, bucket, to, targets[bucket], received[bucket]);
      source += sent[bucket];
      targets[bucket] += received[bucket];
    }
    link.transfer(out, in);
  }
}

}  // namespace zipstride::detail::ranks
