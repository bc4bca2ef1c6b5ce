// The engine's entry point for segments. Each is sorted where it lies: in one pass if it fits a
// tile or a cache, and otherwise as a bucket of the partition.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "engine.hpp"
#include "nested.hpp"
#include "segment_checks.hpp"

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

struct SegmentsPlan : KeyedPlan {
  Index longest = 0;  // As promised, or less if the inspection has found so.

  // A tight limit needs the sort in pieces, which knows no segments. Their number then leads the
  // keys. A nested job has one key, and must not allocate.
  bool numbered = false;
  std::array<Key, 2> few_keys{};
  std::vector<Key> many_keys{};
};

// Sorts all items by their segment and then by their keys, or measures the scratch for that.
template <class Backend>
void sort_numbered(const Backend& backend, const SegmentedSortJob& job, SegmentsPlan& plan,
                   Arena& arena) {
  const Index size = job.keys.size, last = job.segments.count - 1;
  const int count = job.keys.columns.count + 1;
  if (count > 2) plan.many_keys.resize(count);
  Key* const keys = count > 2 ? plan.many_keys.data() : plan.few_keys.data();
  const Ids numbers = take_ids(arena, size, id_width(last + 1));
  keys[0] = key_between(numbers, 0, last);
  std::copy(job.keys.columns.begin(), job.keys.columns.end(), keys + 1);
  const SortJob sort{{{keys, count}, count, size, job.keys.descending}, job.payloads};
  const NestedSort nested(backend, sort, arena);
  if (arena.measures()) return;
  backend.for_each(size, NumberSegments{job.segments, numbers, job.keys.descending});
  nested.run(backend, sort);
}

// Stops after carving if the arena only measures.
template <class Backend>
void run(const Backend& backend, const SegmentedSortJob& job, SegmentsPlan& plan, Arena& arena) {
  if (job.keys.size == 0 || plan.sorted) return;
  const SortJob sort{job.keys, job.payloads};
  if (job.segments.count == 1) {
    const NestedSort nested(backend, sort, arena);
    if (!arena.measures()) nested.run(backend, sort);
  } else if (plan.numbered) {
    sort_numbered(backend, job, plan, arena);
  } else {
    Segments segments = job.segments;
    segments.longest = plan.longest;
    sort_range(backend, {sort, 0, job.keys.size}, segments, arena);
  }
}

template <class Backend>
SegmentsPlan plan(const Backend& backend, const SegmentedSortJob& job) {
  SegmentsPlan plan{plan_for_keys(backend, job.keys, 0, /*sorts=*/false), job.segments.longest};
  const auto bytes = [&] { return measure([&](Arena& arena) { run(backend, job, plan, arena); }); };
  plan.bytes = bytes();
  if (plan.bytes <= backend.context.limit) return plan;
  plan.numbered = true;
  const std::size_t numbered = bytes();
  plan.numbered = numbered < plan.bytes;
  plan.bytes = min_of(plan.bytes, numbered);
  return plan;
}

template <class Backend>
void inspect(const Backend& backend, const SegmentedSortJob& job, SegmentsPlan& plan,
             Findings<Backend>& findings) {
  const Index one_pass = one_pass_length(backend, job.keys.columns[0].bits());
  std::optional<SegmentsCheck<Backend>> segments;
  if (job.segments.offsets) segments.emplace(findings, job, one_pass);

  // One pass finds the bits in use for itself. Anything more repays an inspection of the keys.
  KeyScan scan{job.keys};
  if (job.keys.columns.count == 1 && !plan.numbered) {
    if (plan.longest <= one_pass) scan.keys.columns = {};
    if (segments) scan.only_if = segments->needs_passes();
  }
  const KeysCheck keys(findings, scan);
  findings.read();
  if (segments) segments->raise();
  keys.raise();
  plan.sorted = keys.sorted();
  if (plan.numbered || job.segments.count == 1) return;

  if (segments && !findings.has(segments->needs_passes()))
    plan.longest = min_of(plan.longest, one_pass);
  const auto bytes = [&] { return measure([&](Arena& arena) { run(backend, job, plan, arena); }); };
  if (bytes() > plan.bytes) job.keys.widen();
  plan.bytes = bytes();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
