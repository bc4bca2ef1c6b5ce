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

  // Sorts all lanes together, or very long ones one by one, in less scratch. Stops after carving if
  // the arena only measures.
  void run(bool one_by_one, Arena& arena) {
    step_ = one_by_one ? length_ : size_;
    const SegmentedSortJob sort = take(arena);
    const NestedSort nested(backend_, sort, arena, NestedSort::Keys::inspected);
    if (arena.measures()) return;
    const auto copy = [&](const Strided& from, const Strided& to) {
      if (from.data != to.data) dispatch<Space>(backend_.context, CopyJob{from, to});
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
      nested.run(backend_, sort);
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

inline void check(const Context& context, const SortLanesJob& job) {
  const char* const name = job.numbers() ? "the permutation" : "the values";
  const Strided& keys = job.keys;
  if (!job.numbers()) require_distinct_elements(context.call, "the keys", keys);
  if (job.values.width != 0) {
    require_shape(context.call, name, job.values.extents, keys.extents, keys.extents);
    require_operands(context.call, {{"the keys", keys}}, {{name, job.values}});
  }
  if (job.numbers())
    require_positions_fit(context.call, job.largest_position, keys.extents[job.axis]);
}

struct SortLanesPlan : Plan {
  bool one_by_one = false;
};

template <class Backend>
SortLanesPlan plan(const Backend& backend, const SortLanesJob& job) {
  const Index length = job.keys.extents[job.axis];
  if (job.keys.size() == 0 || length <= short_group) return {};
  const auto planned = [&](bool one_by_one) {
    LaneSorter<Backend> sorter(backend, job);
    return SortLanesPlan{{measure([&](Arena& arena) { sorter.run(one_by_one, arena); })},
                         one_by_one};
  };
  const SortLanesPlan together = planned(false);
  return together.bytes > backend.context.limit && length >= 1 << 17 ? planned(true) : together;
}

template <class Backend>
void run(const Backend& backend, const SortLanesJob& job, const SortLanesPlan& plan, Arena& arena) {
  const Strided &keys = job.keys, &values = job.values.width != 0 ? job.values : job.keys;
  const Index length = keys.extents[job.axis];
  if (keys.size() == 0) return;
  if (length > short_group) return LaneSorter<Backend>(backend, job).run(plan.one_by_one, arena);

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

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
