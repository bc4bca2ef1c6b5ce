// The body of the sorts along an axis. Short lanes are ranked in one pass. The others go to the
// radix engine, as segments do.
#pragma once

#include "../sort/nested.hpp"
#include "copy.hpp"
#include "host/sort.hpp"
#include "sort_jobs.hpp"

#if defined(__CUDACC__)
#include "cuda/sort.cuh"
#endif

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// A descending sort reverses every key, so the groups are then numbered backwards.
struct NumberLanes {
  Ids lanes, positions;
  Index length, last;
  Divisor per_lane;
  bool backwards;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Index lane = per_lane(i);
    if (lanes) lanes.set(i, backwards ? last - lane : lane);
    if (positions) positions.set(i, i - lane * length);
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
        count_(size_ / length_),
        apart_(one_by_one<Space>(count_, size_)) {}

  void run() {
    const Context& context = backend_.context;
    const NestedPlan plan = plan_nested(backend_, [&](Arena& arena) {
      take(arena);
      return sort_from(0);
    });
    if (!admit(context, plan.bytes)) return;
    const Scratch scratch(backend_, plan.bytes);
    Arena arena = scratch.arena();
    take(arena);
    const NestedScratch nested(context, arena.take(0), plan.sort_bytes);
    const auto copy = [&](const Strided& from, const Strided& to) {
      if (from.data != to.data) dispatch<Space>(nested.unchecked(), CopyJob{from, to});
    };

    copy(keys_, flat_keys_);
    if (!job_.numbers()) copy(values_, flat_values_);
    const Column values = column_from(flat_values_, 0);
    const Ids positions{values.data, values.stride, job_.numbers() ? int(values.width) : 0};
    if (lanes_ || positions) {
      backend_.for_each(size_, NumberLanes{lanes_, positions, length_, count_ - 1, Divisor(length_),
                                           job_.descending});
    }
    for (Index first = 0; first < size_; first += apart_ ? length_ : size_) {
      dispatch<Space>(nested.context(), sort_from(first));
    }
    if (!job_.numbers()) copy(flat_keys_, keys_);
    copy(flat_values_, values_);
  }

 private:
  using Space = typename Backend::space;

  static Column column_from(const Strided& flat, Index first) {
    if (flat.width == 0) return {};
    return Column{flat.data, flat.strides[flat.rank() - 1], flat.width}.from(first);
  }

  void take(Arena& arena) {
    const auto flat = [&](const Strided& array, bool copied) {
      if (array.width == 0 || (!copied && axes_of(array, array).count() == 1)) return array;
      return dense_like(array, take_ids(arena, size_, static_cast<int>(array.width)).data);
    };
    flat_keys_ = flat(keys_, job_.numbers());
    flat_values_ = flat(values_, false);
    if (!apart_) lanes_ = take_ids(arena, size_, id_width(count_));
  }

  SortJob sort_from(Index first) {
    const int keys = apart_ ? 1 : 2;
    if (!apart_) sort_keys_[0] = key_between(lanes_, 0, count_ - 1);
    sort_keys_[keys - 1] = job_.type;
    sort_keys_[keys - 1].column = column_from(flat_keys_, first);
    payload_ = column_from(flat_values_, first);
    return {{{sort_keys_, keys}, keys, apart_ ? length_ : size_, job_.descending},
            {&payload_, payload_.width != 0 ? 1 : 0},
            {}};
  }

  const Backend& backend_;
  const SortLanesJob& job_;
  const Strided keys_, values_;  // With the lanes last.
  const Index size_, length_, count_;
  const bool apart_;
  Strided flat_keys_, flat_values_;
  Ids lanes_;
  Key sort_keys_[2];
  Column payload_;
};

template <class Backend>
void execute(const Backend& backend, const SortLanesJob& job) {
  const char* const call = backend.context.call;
  const char* const name = job.numbers() ? "the permutation" : "the values";
  const Strided &keys = job.keys, &values = job.values.width != 0 ? job.values : job.keys;
  check_axis(call, job.axis, keys.rank());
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
