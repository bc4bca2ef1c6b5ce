// The body of the sorts along an axis. Short lanes are ranked in one pass. The others go to the
// radix engine, as segments do.
#pragma once

#include "../sort/nested.hpp"
#include "copy.hpp"
#include "host/sort.hpp"
#include "sort_jobs.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../sort/segments.hpp"
#endif

#if defined(__CUDACC__)
#include "cuda/sort.cuh"
#endif

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

struct NumberInLanes {
  Ids positions;
  Index length;
  Divisor per_lane;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    positions.set(i, i - per_lane(i) * length);
  }
};

// Sorts long lanes, as one column in which they follow each other.
template <class Backend>
class LaneSorter {
 public:
  LaneSorter(const Backend& backend, const SortLanesJob& job)
      : backend_(backend),
        job_(job),
        keys_(job.keys.with_last(job.axis)),
        values_(job.values.width != 0 ? job.values.with_last(job.axis) : job.values),
        size_(keys_.size()),
        length_(job.keys.extents[job.axis]),
        key_(job.type) {}

  void run() {
    const Context& context = backend_.context;
    const auto plan_with = [&](Index lanes) {
      step_ = lanes * length_;
      return plan_nested(backend_, [&](Arena& arena) { return take(arena); });
    };
    // Very long lanes can be sorted one by one, in less scratch.
    const NestedPlan together = plan_with(size_ / length_);
    const NestedPlan plan =
        together.bytes > context.limit && length_ >= 1 << 17 ? plan_with(1) : together;
    if (!admit(context, plan.bytes)) return;
    const Scratch scratch(backend_, plan.bytes);
    Arena arena = scratch.arena();
    const SegmentedSortJob sort = take(arena);
    const NestedScratch nested(context, arena.take(0), plan.sort_bytes);
    const auto copy = [&](const Strided& from, const Strided& to) {
      if (from.data != to.data) dispatch<Space>(nested.unchecked(), CopyJob{from, to});
    };

    copy(keys_, flat_keys_);
    if (!job_.numbers()) copy(values_, flat_values_);
    if (job_.numbers()) {
      const Ids positions{payload_.data, payload_.stride, static_cast<int>(payload_.width)};
      backend_.for_each(size_, NumberInLanes{positions, length_, Divisor(length_)});
    }
    for (Index first = 0; first < size_; first += step_) {
      key_ = job_.type;
      key_.column = column_of(flat_keys_).from(first);
      payload_ = column_of(flat_values_).from(first);
      dispatch<Space>(nested.context(), sort);
    }
    if (!job_.numbers()) copy(flat_keys_, keys_);
    copy(flat_values_, values_);
  }

 private:
  using Space = typename Backend::space;

  static Column column_of(const Strided& flat) {
    return flat.width == 0 ? Column{}
                           : Column{flat.data, flat.strides[flat.rank() - 1], flat.width};
  }

  SegmentedSortJob take(Arena& arena) {
    const auto flat = [&](const Strided& array, bool copied) {
      if (array.width == 0 || (!copied && axes_of(array, array).count() == 1)) return array;
      return dense_like(array, take_ids(arena, size_, static_cast<int>(array.width)).data);
    };
    flat_keys_ = flat(keys_, job_.numbers());
    flat_values_ = flat(values_, false);
    key_.column = column_of(flat_keys_);
    payload_ = column_of(flat_values_);
    return {{{&key_, 1}, 1, step_, job_.descending},
            {&payload_, payload_.width != 0 ? 1 : 0},
            {{}, step_ / length_, length_}};
  }

  const Backend& backend_;
  const SortLanesJob& job_;
  const Strided keys_, values_;  // With the lanes last.
  const Index size_, length_;
  Index step_ = 0;  // The items of one sort.
  Strided flat_keys_, flat_values_;
  Key key_;
  Column payload_;
};

template <class Backend>
void execute(const Backend& backend, const SortLanesJob& job) {
  const char* const call = backend.context.call;
  const char* const name = job.numbers() ? "the permutation" : "the values";
  const Strided &keys = job.keys, &values = job.values.width != 0 ? job.values : job.keys;
  if (!job.numbers()) require_distinct_elements(call, "the keys", keys);
  if (job.values.width != 0) {
    require_shape(call, name, values.extents, keys.extents, keys.extents);
    require_operands(call, {{"the keys", keys}}, {{name, values}});
  }
  const Index length = keys.extents[job.axis];
  if (job.numbers()) require_positions_fit(call, job.largest_position, length);
  if (keys.size() == 0) return;

  if (length > short_group) {
    LaneSorter<Backend>(backend, job).run();
  } else if (admit(backend.context, 0)) {
    OffsetPair origin;
    const Axes starts = in_memory_order(axes_of(keys.without(job.axis), values.without(job.axis)),
                                        &Axis::source, origin);
    ShortSort task{job.type,
                   job.descending,
                   {values.data + origin.target, values.strides[job.axis], job.values.width},
                   job.numbers(),
                   !job.numbers()};
    task.key.column = {keys.data + origin.source, keys.strides[job.axis], keys.width};
    sort_short(backend, task, ShortLanes{starts, length});
  }
  if (backend.context.dry_run == nullptr) backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
