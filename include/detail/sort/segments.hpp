// The engine's entry point for segments. Each is sorted where it lies: in one pass if it fits a
// tile or a cache, and otherwise as a bucket of the partition.
#pragma once

#include <algorithm>
#include <vector>

#include "../primitives/offsets.hpp"
#include "engine.hpp"
#include "nested.hpp"

#if defined(__CUDACC__)
#include "cuda/segments.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct NumberSegments {
  Segments segments;
  Ids numbers;
  bool backwards;  // A descending sort reverses every key, this one too.

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Index segment = max_of<Index>(segments.from(i + 1) - 1, 0);
    numbers.set(i, backwards ? segments.count - 1 - segment : segment);
  }
};

// A tight limit needs the sort in pieces, which knows no segments. Their number leads the keys.
template <class Backend>
class NumberedSegments {
 public:
  NumberedSegments(const Backend& backend, const SegmentedSortJob& job)
      : backend_(backend),
        job_(job),
        many_(job.keys.columns.count > 1 ? job.keys.columns.count + 1 : 0),
        plan_(plan_nested(backend, [&](Arena& arena) { return take(arena); })) {}

  std::size_t bytes() const { return plan_.bytes; }

  void run() {
    if (!admit(backend_.context, plan_.bytes)) return;
    const Scratch scratch(backend_, plan_.bytes);
    Arena arena = scratch.arena();
    const SortJob sort = take(arena);
    backend_.for_each(sort.keys.size, NumberSegments{job_.segments, ids_of(sort.keys.columns[0]),
                                                     sort.keys.descending});
    const NestedScratch nested(backend_.context, arena.take(0), plan_.sort_bytes);
    execute(Backend{nested.context()}, sort);
  }

 private:
  SortJob take(Arena& arena) {
    const Index size = job_.keys.size, last = job_.segments.count - 1;
    const int count = job_.keys.columns.count + 1;
    Key* const keys = many_.empty() ? few_ : many_.data();
    Ids numbers = take_ids(arena, size, id_width(last + 1));
    // An outer job that measures too has a column at the same unreal address.
    if (arena.measures()) numbers.data += Index{1} << 59;
    keys[0] = key_between(numbers, 0, last);
    std::copy(job_.keys.columns.begin(), job_.keys.columns.end(), keys + 1);
    return {{{keys, count}, count, size, job_.keys.descending}, job_.payloads, {}};
  }

  const Backend& backend_;
  const SegmentedSortJob& job_;
  Key few_[2];  // A nested call has one key, and must not allocate.
  std::vector<Key> many_;
  NestedPlan plan_;
};

template <class Backend>
void execute(const Backend& backend, const SegmentedSortJob& job) {
  const Context& context = backend.context;
  const SortJob sort{job.keys, job.payloads, {}};
  const SortRange all{sort, 0, job.keys.size};
  Segments segments = job.segments;
  if (segments.count == 1) return execute(backend, sort);
  const auto measure = [&] {
    Arena arena;
    sort_range(backend, all, segments, arena);
    return arena.request();
  };
  std::size_t bound = measure();
  if (context.checked) {
    Arena search;
    take_selection(backend, search, segments.count);
    bound = std::max({bound, search.request(), inspection_bytes(backend, job.keys)});
  }
  if (bound > context.limit) {
    if (NumberedSegments<Backend> numbered(backend, job); numbered.bytes() < bound)
      return numbered.run();
  }
  if (!admit(context, bound)) return;

  // One pass finds the bits in use for itself. Anything more repays an inspection of the keys.
  if (context.checked) {
    const Index fits = one_pass_length(backend, job.keys.columns[0].bits());
    if (segments.longest > fits && segments.offsets &&
        first_longer(backend, segments.offsets, fits) == segments.count) {
      segments.longest = fits;
    }
    if ((segments.longest > fits || job.keys.columns.count > 1) &&
        execute(backend, InspectKeysJob{job.keys}))
      return;
    if (measure() > bound) {
      for (Key& key : job.keys.columns) key.range = key.allowed;
    }
  }
  const Scratch scratch(backend, measure());
  Arena arena = scratch.arena();
  sort_range(backend, all, segments, arena);
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
