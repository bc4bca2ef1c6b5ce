// The body of the segmented sorts. Short segments are ranked in one pass. The others go to the
// radix engine: all at once, with the segment's number as the leading key, or on the host one by
// one if each keeps the threads busy.
#pragma once

#include <utility>
#include <vector>

#include "../primitives/offsets.hpp"
#include "../sort/nested.hpp"
#include "host/sort.hpp"
#include "sort_jobs.hpp"

#if defined(__CUDACC__)
#include "cuda/sort.cuh"
#endif

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

struct IsLongerSegment {
  Ids offsets;
  Index length;
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    return offsets[i + 1] - offsets[i] > length;
  }
};

struct NumberBackwards {
  Ids ids;
  Index last;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { ids.set(i, last - ids[i]); }
};

template <class Backend>
class SegmentSorter {
 public:
  SegmentSorter(const Backend& backend, const SortSegmentsJob& job)
      : backend_(backend), job_(job), size_(job.keys.size), count_(job.offsets.size - 1) {}

  void run() {
    const Context& context = backend_.context;
    check_arguments();
    if (size_ == 0) return;
    const bool one_key = job_.keys.columns.count == 1;
    if (one_key && job_.longest <= short_group) {
      if (admit(context, 0)) sort_short_segments();
      return;
    }
    const auto take = [&](Arena& arena) {
      return sort_all(take_ids(arena, size_, id_width(count_)));
    };
    const NestedPlan plan = plan_nested(backend_, take);
    if (!admit(context, plan.bytes)) return;
    if (context.checked && one_key && first_longer(short_group) == count_) {
      return sort_short_segments();
    }

    const Scratch scratch(backend_, plan.bytes);
    Arena arena = scratch.arena();
    if (context.checked && one_by_one<Space>(count_, size_) &&
        sort_each(NestedScratch(context, scratch.data(), plan.bytes).context())) {
      return;
    }
    const SortJob sort = take(arena);
    const Ids segments = ids_of(sort.keys.columns[0]);
    fill_rows(backend_, RowOfEntry{job_.offsets, count_}, segments, size_);
    if (job_.keys.descending) backend_.for_each(size_, NumberBackwards{segments, count_ - 1});
    dispatch<Space>(NestedScratch(context, arena.take(0), plan.sort_bytes).context(), sort);
  }

 private:
  using Space = typename Backend::space;

  void check_arguments() const {
    const char* const call = backend_.context.call;
    require_offsets(call, job_.offsets.size);
    if (count_ == 0 && size_ != 0) {
      fail<InvalidArgument>(call, "there are ", size_, " keys, but no segments");
    }
    Operands outputs;
    outputs.add("a key column", job_.keys);
    outputs.add("a value column", job_.payloads, size_);
    require_operands(call, {{"the offsets", job_.offsets.column(), count_ + 1}}, outputs);
    check_offsets(backend_, job_.offsets, size_);
    if (!backend_.context.checked || job_.longest >= size_) return;
    if (const Index segment = first_longer(job_.longest); segment < count_) {
      fail<InvalidArgument>(call, "segment ", segment, " has ",
                            offset(segment + 1) - offset(segment), " items, but MaxLength is ",
                            job_.longest);
    }
  }

  Index offset(Index segment) const { return read_id(backend_, job_.offsets, segment); }

  Index first_longer(Index length) const {
    return find_first(backend_, count_, IsLongerSegment{job_.offsets, length});
  }

  // Each payload takes a pass, and the keys move in the last.
  void sort_short_segments() const {
    const int passes = max_of(job_.payloads.count, 1);
    for (int i = 0; i < passes; ++i) {
      const Column values = job_.payloads.count == 0 ? Column{} : job_.payloads[i];
      sort_short(
          backend_,
          ShortSort{job_.keys.columns[0], job_.keys.descending, values, false, i + 1 == passes},
          ShortSegments{job_.offsets, count_, size_});
    }
    backend_.finish();
  }

  SortJob sort_all(const Ids& segments) {
    keys_.assign(1, key_between(segments, 0, count_ - 1));
    keys_.insert(keys_.end(), job_.keys.columns.begin(), job_.keys.columns.end());
    return {key_set_of(size_), job_.payloads, {}};
  }

  SortJob sort_between(Index begin, Index end) {
    keys_.assign(job_.keys.columns.begin(), job_.keys.columns.end());
    payloads_.assign(job_.payloads.begin(), job_.payloads.end());
    for (Key& key : keys_) key.column = key.column.from(begin);
    for (Column& payload : payloads_) payload = payload.from(begin);
    return {key_set_of(end - begin), span_of(std::as_const(payloads_)), {}};
  }

  // Returns false, with nothing written, if a segment does not fit the limit of `context`.
  bool sort_each(const Context& context) {
    std::vector<Index> offsets(count_ + 1);
    for (Index s = 0; s < count_; ++s) {
      offsets[s + 1] = offset(s + 1);
      const SortJob sort = sort_between(offsets[s], offsets[s + 1]);
      if (scratch_of<Space>(context, context.limit, sort) > context.limit) return false;
    }
    for (Index s = 0; s < count_; ++s) {
      dispatch<Space>(context, sort_between(offsets[s], offsets[s + 1]));
    }
    return true;
  }

  KeySet key_set_of(Index size) {
    return {span_of(keys_), int(keys_.size()), size, job_.keys.descending};
  }

  const Backend& backend_;
  const SortSegmentsJob& job_;
  const Index size_, count_;
  std::vector<Key> keys_;
  std::vector<Column> payloads_;
};

template <class Backend>
void execute(const Backend& backend, const SortSegmentsJob& job) {
  SegmentSorter<Backend>(backend, job).run();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
