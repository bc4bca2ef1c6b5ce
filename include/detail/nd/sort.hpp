// The bodies of the sorts along an axis and of the segmented sorts.
//
// Short groups are ranked in one pass. The others go to the radix engine: all at once, with the
// group's number as the leading key, or on the host one by one if each keeps the threads busy.
#pragma once

#include <optional>
#include <vector>

#include "../graph/expand.hpp"
#include "../primitives/steps.hpp"
#include "copy.hpp"
#include "host/sort.hpp"
#include "sort_jobs.hpp"

#if defined(__CUDACC__)
#include "cuda/sort.cuh"
#endif

namespace zipstride::detail::nd {

struct EnginePlan {
  std::size_t bytes, sort_bytes;
};

inline namespace ZIPSTRIDE_ABI {

// `take(arena)` carves what an operation holds beside the engine's scratch, and returns its sort.
template <class Space, class Take>
EnginePlan plan_engine(const Context& context, const Take& take) {
  return plan_or_least(context.limit, [&](std::size_t limit) -> std::optional<EnginePlan> {
    Arena arena;
    const SortJob sort = take(arena);
    const auto sort_bytes =
        scratch_within<Space>(context, limit_after(limit, arena.used() + scratch_alignment), sort);
    if (!sort_bytes) return std::nullopt;
    arena.take(static_cast<Index>(*sort_bytes));
    if (arena.request() > limit) return std::nullopt;
    return EnginePlan{arena.request(), *sort_bytes};
  });
}

// Whether `groups` of `size` items in all are sorted faster one by one. On the device, three rows
// of a million counted half as much traffic again that way.
template <class Space>
bool one_by_one(Index groups, Index size) {
  return groups == 1 || (std::is_same_v<Space, HostSpace> && size / groups >= 1 << 17);
}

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
    const EnginePlan plan = plan_engine<Space>(context, [&](Arena& arena) {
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
    require_separate(call, {{"the keys", keys}}, {{name, values}});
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
      : backend_(backend), job_(job), size_(job.keys.size), count_(job.offset_count - 1) {}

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
    const EnginePlan plan = plan_engine<Space>(context, take);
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
    require_offsets(call, job_.offset_count);
    if (count_ == 0 && size_ != 0) {
      fail<InvalidArgument>(call, "there are ", size_, " keys, but no segments");
    }
    Regions outputs;
    for (const Key& key : job_.keys.columns) outputs.push_back({"a key column", key.column, size_});
    add_regions(outputs, "a value column", job_.payloads, size_);
    detail::require_separate(call, {{"the offsets", job_.offsets.column(), count_ + 1}}, outputs);
    check_offsets(backend_, {job_.offsets, count_}, size_);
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
    return {key_set(keys_, size_, order()), job_.payloads, {}};
  }

  SortJob sort_between(Index begin, Index end) {
    keys_.assign(job_.keys.columns.begin(), job_.keys.columns.end());
    payloads_.assign(job_.payloads.begin(), job_.payloads.end());
    for (Key& key : keys_) key.column = key.column.from(begin);
    for (Column& payload : payloads_) payload = payload.from(begin);
    return {key_set(keys_, end - begin, order()), span_of(std::as_const(payloads_)), {}};
  }

  // Returns false, with nothing written, if a segment does not fit the limit of `context`.
  bool sort_each(const Context& context) {
    std::vector<Index> offsets(count_ + 1);
    for (Index s = 0; s < count_; ++s) {
      offsets[s + 1] = offset(s + 1);
      const SortJob sort = sort_between(offsets[s], offsets[s + 1]);
      if (!scratch_within<Space>(context, context.limit, sort)) return false;
    }
    for (Index s = 0; s < count_; ++s) {
      dispatch<Space>(context, sort_between(offsets[s], offsets[s + 1]));
    }
    return true;
  }

  Order order() const { return job_.keys.descending ? Order::descending : Order::ascending; }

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
