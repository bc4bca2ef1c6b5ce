#include "../../include/detail/nd/sort_jobs.hpp"
#include "../../include/detail/sort/job.hpp"
#include "module.hpp"

namespace zipstride::detail::python {
namespace {

void sort_columns(const Executor& executor, const Arguments& keys, const Arguments& payloads,
                  bool descending, Optional permutation, bool keep_keys) {
  Keys columns(keys);
  const Payloads<1> moved({payloads}, {keys[0]});
  executor.run(SortJob{columns.set(descending), moved[0], optional_ids(permutation), keep_keys});
}

// The first `ordering_count` ids decide the order.
void sort_ids(const Executor& executor, const Arguments& ids, const Extents& extents,
              int ordering_count, const Arguments& payloads, Optional permutation) {
  Keys columns(ids, extents);
  const Payloads<1> moved({payloads}, {ids[0]});
  SortJob job{columns.set(), moved[0], optional_ids(permutation)};
  job.keys.ordering_count = ordering_count;
  executor.run(job);
}

// With `numbers`, the keys stay and `values` receives positions.
void sort_lanes(const Executor& executor, const Argument& keys, int axis, bool descending,
                Optional values, bool numbers) {
  keys.require_key_type();
  nd::SortLanesJob job{
      keys.view, key_of(dense_column(nullptr, keys.view.width), keys.type), axis, descending, {}};
  if (values) {
    const Argument& given = **values;
    if (given.view.extents != keys.view.extents) {
      value_error(given.name, " has the shape ", given.view.extents, ", but ", keys.name, " has ",
                  keys.view.extents);
    }
    job.values = given.view;
    if (numbers) job.largest_position = given.largest();
  }
  executor.run(job);
}

void sort_segments(const Executor& executor, const Arguments& keys, const Arguments& payloads,
                   const Argument& offsets, bool descending) {
  Keys columns(keys);
  const Payloads<1> moved({payloads}, {keys[0]});
  executor.run(nd::SortSegmentsJob{columns.set(descending), moved[0], offsets.ids(), INT64_MAX});
}

bool keys_are_sorted(const Executor& executor, const Arguments& keys, bool descending) {
  return executor.run(InspectKeysJob{Keys(keys).set(descending)});
}

// One more than the largest of each column of ids.
Extents find_extents(const Executor& executor, const Arguments& ids) {
  for (const Argument* column : ids) column->ids();
  Keys columns(ids);
  Extents extents(ids.size());
  if (columns.size == 0) return extents;
  executor.run(InspectKeysJob{columns.set()});
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const KeyRange range = columns.columns[i].range;
    const Word zero = columns.columns[i].type.sign();
    const auto refuse = [&](auto id) {
      throw OutOfRange(concat(ids[i]->name, " holds ", id, ", but ids are from 0 to 2^63 - 2"));
    };
    if (range.min < zero) refuse(static_cast<Index>(range.min - zero));
    if (range.max - zero >= INT64_MAX) refuse(range.max - zero);
    extents[i] = static_cast<Index>(range.max - zero + 1);
  }
  return extents;
}

}  // namespace

void bind_sorting(nb::module_& module) {
  module.def("sort", sort_columns);
  module.def("sort_ids", sort_ids);
  module.def("sort_lanes", sort_lanes);
  module.def("sort_segments", sort_segments);
  module.def("is_sorted", keys_are_sorted);
  module.def("find_extents", find_extents);
}

}  // namespace zipstride::detail::python
