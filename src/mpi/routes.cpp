// Each rank sorts a sample of its places, and keeps it. The ranks then search together for the
// places with given numbers of samples below them, so only counts cross the network. An exact count
// follows; if a share is too large, they start again with a denser sample, in the end a full one.
#include "routes.hpp"

#include <algorithm>
#include <numeric>

namespace zipstride::detail::ranks {
namespace {

using EntryKeyList = std::vector<EntryKey>;

class Sample {
 public:
  Sample(Group& group, Worker& worker, const Slice& slice, const Bounds& bounds, Index stride)
      : group_(group), bounds_(bounds), own_(ceil_div(slice.size, stride)) {
    const auto count = static_cast<Index>(own_.size());
    const Worker::Block taken(worker, count * sizeof(EntryKey));
    worker.for_each(count, TakeSample{slice, stride, taken.data<EntryKey>()});
    worker.copy(own_.data(), taken.data(), count * sizeof(EntryKey));
    worker.wait();
    std::sort(own_.begin(), own_.end());
    size_ = group.sum(count);
  }

  Index size() const { return size_; }

  // How many of all ranks' samples lie below each place.
  std::vector<Index> count_below(const EntryKeyList& places) const {
    std::vector<Word> counts(places.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      counts[i] = std::lower_bound(own_.begin(), own_.end(), places[i]) - own_.begin();
    }
    counts = group_.combine(std::move(counts), MPI_SUM);
    return {counts.begin(), counts.end()};
  }

  // The samples that have these numbers of samples below them. Only their first `parts` are found,
  // and the others are 0.
  EntryKeyList select(const std::vector<Index>& targets, int parts) const {
    EntryKeyList found(targets.size(), EntryKey{});
    for (int part = 0; part < parts; ++part) {
      const Word least = bounds_.least.part[part], span = bounds_.greatest.part[part] - least;
      for (EntryKey& place : found) place.part[part] = least;
      for (auto digit = static_cast<int>(ceil_div(bit_width(span), digit_bits)); digit-- > 0;) {
        find_digit(targets, part, Word{1} << (digit * digit_bits), found);
      }
    }
    return found;
  }

 private:
  static constexpr int digit_bits = 4;
  static constexpr Word probes_each = (1 << digit_bits) - 1;

  // Raises each place by as many `unit`s as leave no more than its target below it.
  void find_digit(const std::vector<Index>& targets, int part, Word unit,
                  EntryKeyList& found) const {
    EntryKeyList probes;
    for (EntryKey probe : found) {
      for (Word i = 0; i < probes_each; ++i) {
        if (bounds_.greatest.part[part] - probe.part[part] >= unit) probe.part[part] += unit;
        probes.push_back(probe);
      }
    }
    const std::vector<Index> below = count_below(probes);
    for (std::size_t i = 0; i < probes.size(); ++i) {
      if (below[i] <= targets[i / probes_each]) found[i / probes_each] = probes[i];
    }
  }

  Group& group_;
  const Bounds& bounds_;
  EntryKeyList own_;
  Index size_ = 0;
};

// Appends the bounds between `shares` equal shares of [begin, end).
void add_targets(Index begin, Index end, int shares, std::vector<Index>& targets) {
  for (int s = 1; s < shares; ++s) targets.push_back(begin + share_begin(end - begin, s, shares));
}

// The splitters between the ranks. Entries that agree in the first `parts` of their places stay
// together, on the side that leaves the shares more even.
EntryKeyList split_evenly(const Sample& sample, int ranks, int parts) {
  std::vector<Index> targets;
  add_targets(0, sample.size(), ranks, targets);
  EntryKeyList before = sample.select(targets, parts);
  if (parts == EntryKey::parts) return before;

  EntryKeyList after = before;
  for (EntryKey& place : after)
    std::fill(place.part + parts, place.part + EntryKey::parts, ~Word{0});
  const std::vector<Index> starts = sample.count_below(before), ends = sample.count_below(after);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (ends[i] - targets[i] < targets[i] - starts[i]) before[i] = after[i];
  }
  return before;
}

std::vector<Index> choose_row_ranges(const Sample& sample, int ranks, const Key& rows) {
  std::vector<Index> ranges{0};
  if (sample.size() == 0) {
    add_targets(0, rows.extent, ranks, ranges);
  } else {
    for (const EntryKey& place : split_evenly(sample, ranks, 1)) {
      ranges.push_back(static_cast<Index>(place.part[0] - rows.type.sign()) + (place.part[1] != 0));
    }
  }
  ranges.push_back(rows.extent);
  return ranges;
}

// Puts the splitters between each rank's buckets among those between the ranks.
EntryKeyList add_bucket_splitters(const Sample& sample, const EntryKeyList& between_ranks) {
  std::vector<Index> ends = sample.count_below(between_ranks), targets;
  ends.push_back(sample.size());
  for (std::size_t r = 0; r < ends.size(); ++r) {
    add_targets(r == 0 ? 0 : ends[r - 1], ends[r], buckets_per_rank, targets);
  }
  const EntryKeyList within = sample.select(targets, EntryKey::parts);

  EntryKeyList all;
  for (std::size_t r = 0; r < ends.size(); ++r) {
    for (int bucket = 1; bucket < buckets_per_rank; ++bucket) {
      EntryKey place = within[r * (buckets_per_rank - 1) + bucket - 1];
      // A rank with few samples or none may have been given a neighbour's.
      if (r > 0) place = std::max(place, between_ranks[r - 1]);
      all.push_back(r < between_ranks.size() ? std::min(place, between_ranks[r]) : place);
    }
    if (r < between_ranks.size()) all.push_back(between_ranks[r]);
  }
  return all;
}

Routes choose_splitters(const Sample& sample, int ranks, const Job& job) {
  Routes routes;
  EntryKeyList between_ranks;
  if (job.goal == Job::Goal::compressed) {
    const Key& rows = job.keys.columns[0];
    routes.row_ranges =
        job.row_ranges->empty() ? choose_row_ranges(sample, ranks, rows) : *job.row_ranges;
    for (int r = 1; r < ranks; ++r)
      between_ranks.push_back({{routes.row_ranges[r] + rows.type.sign()}});
  } else {
    between_ranks =
        split_evenly(sample, ranks, job.goal == Job::Goal::sorted ? EntryKey::parts : 2);
  }
  routes.splitters = add_bucket_splitters(sample, between_ranks);
  return routes;
}

}  // namespace

RouterTables::RouterTables(Worker& worker, const Slice& slice, const Bounds& bounds,
                           const EntryKeyList& splitters) {
  const auto buckets = static_cast<int>(splitters.size()) + 1;
  const Word least = bounds.least.part[0], span = bounds.greatest.part[0] - least;
  // On even ids, one entry in 128 or fewer then needs a search.
  const int shift = std::max(bit_width(span) - bit_width(buckets - 1) - 8, 0);
  std::vector<int> table((span >> shift) + 2);
  for (const EntryKey& splitter : splitters) {
    const Word major = splitter.part[0];
    if (major <= bounds.greatest.part[0])
      ++table[major < least ? 0 : ((major - least) >> shift) + 1];
  }
  std::partial_sum(table.begin(), table.end(), table.begin());
  for (std::size_t t = 0; t + 1 < table.size(); ++t) {
    if (table[t] != table[t + 1]) table[t] = ~table[t];
  }

  const auto upload = [&](std::optional<Worker::Block>& block, const auto& values) {
    const std::size_t bytes = values.size() * sizeof(values[0]);
    auto* const copy =
        block.emplace(worker, bytes).template data<std::decay_t<decltype(values[0])>>();
    worker.copy(copy, values.data(), bytes);
    worker.wait();
    return copy;
  };
  router_ = {slice, buckets, upload(splitters_, splitters), upload(table_, table), least, shift};
}

Index Routes::bucket_size(int bucket) const {
  Index size = 0;
  for (std::size_t i = bucket; i < incoming.size(); i += buckets_per_rank) size += incoming[i];
  return size;
}

Index Routes::size() const { return std::accumulate(incoming.begin(), incoming.end(), Index{0}); }

Routes find_routes(Group& group, Worker& worker, const Job& job, const Slice& slice,
                   const Bounds& bounds) {
  const Index most = (bounds.entries + bounds.entries / 10) / group.size() + 1;
  for (Index stride = first_stride(bounds.entries, group.size());; stride = ceil_div(stride, 8)) {
    Routes routes =
        choose_splitters(Sample(group, worker, slice, bounds, stride), group.size(), job);
    const RouterTables tables(worker, slice, bounds, routes.splitters);
    routes.incoming = group.trade(worker.count(tables.router()));
    if (job.goal != Job::Goal::sorted || stride == 1 || group.max(routes.size()) <= most) {
      return routes;
    }
  }
}

}  // namespace zipstride::detail::ranks
