#include <zipstride/segmented_sort.hpp>

#include "module.hpp"

namespace zipstride::detail::python {
namespace {

Order order_of(bool descending) { return descending ? Order::descending : Order::ascending; }

void sort_by_key(const Executor& executor, const Arguments& keys, const Arguments& payloads,
                 bool descending) {
  executor.run([&](const auto& exec) {
    const auto columns = keys_on(exec, keys);
    zipstride::sort_by_key(exec, columns, Payloads<1>({payloads}, {keys[0]}).on(exec),
                           order_of(descending));
  });
}

void argsort(const Executor& executor, const Arguments& keys, const Argument& permutation,
             bool descending) {
  executor.run([&](const auto& exec) {
    const auto columns = keys_on(exec, keys);
    zipstride::argsort(exec, columns, permutation.on(exec), order_of(descending));
  });
}

// Writes both the sorted keys and their old positions, which no public call does in one sort.
void sort_with_positions(const Executor& executor, const Argument& keys, const Argument& sorted,
                         const Argument& permutation) {
  executor.run([&](const auto& exec) {
    Key key = key_of(keys.key().on(exec));
    const Column out = column_of(sorted.on(exec));
    run_job(exec, "sort",
            SortJob{{{&key, 1}, 1, keys.length()}, {}, ids_of(permutation.on(exec)), {&out, 1}});
  });
}

void sort_lanes(const Executor& executor, const Argument& keys, Optional values, int axis,
                bool descending) {
  keys.sortable();
  if (values && (*values)->extents != keys.extents) {
    value_error((*values)->name, " has the shape ", (*values)->extents, ", but ", keys.name,
                " has ", keys.extents);
  }
  executor.run([&](const auto& exec) {
    if (!values) return zipstride::sort(exec, keys.on(exec), axis, order_of(descending));
    zipstride::sort_by_key(exec, keys.on(exec), (*values)->on(exec), axis, order_of(descending));
  });
}

void argsort_lanes(const Executor& executor, const Argument& keys, const Argument& permutation,
                   int axis, bool descending) {
  executor.run([&](const auto& exec) {
    zipstride::argsort(exec, keys.sortable().on(exec), axis, permutation.on(exec),
                       order_of(descending));
  });
}

void segmented_sort(const Executor& executor, const Arguments& keys, const Arguments& payloads,
                    const Argument& offsets, bool descending) {
  executor.run([&](const auto& exec) {
    const auto columns = keys_on(exec, keys);
    segmented_sort_by_key(exec, columns, Payloads<1>({payloads}, {keys[0]}).on(exec),
                          offsets.ids().on(exec), order_of(descending));
  });
}

bool is_sorted(const Executor& executor, const Arguments& keys, bool descending) {
  return executor.run([&](const auto& exec) {
    return zipstride::is_sorted(exec, keys_on(exec, keys), order_of(descending));
  });
}

// One more than the largest of each column of ids.
Extents find_extents(const Executor& executor, const Arguments& ids) {
  for (const Argument* column : ids) column->ids();
  Extents extents(ids.size());
  const std::vector<Key> keys = executor.run([&](const auto& exec) {
    std::vector<Key> ranged = keys_of(keys_on(exec, ids));
    run_job(exec, "validate", InspectKeysJob{key_set(ranged)});
    return ranged;
  });
  for (std::size_t i = 0; i < ids.size() && ids[0]->length() != 0; ++i) {
    const KeyRange range = keys[i].range;
    const Word zero = keys[i].type.sign();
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
  module.def("sort_by_key", sort_by_key);
  module.def("argsort", argsort);
  module.def("sort_with_positions", sort_with_positions);
  module.def("sort_lanes", sort_lanes);
  module.def("argsort_lanes", argsort_lanes);
  module.def("segmented_sort", segmented_sort);
  module.def("is_sorted", is_sorted);
  module.def("find_extents", find_extents);
}

}  // namespace zipstride::detail::python
