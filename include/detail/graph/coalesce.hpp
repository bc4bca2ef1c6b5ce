// Coalescing: sort the entries, and merge their duplicates.
#pragma once

#include "../sort/inspect.hpp"
#include "../sort/nested.hpp"
#include "../sort/rounds.hpp"
#include "duplicates.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline void check(const Context& context, const CoalesceJob& job) {
  const SortJob& sort = job.sort;
  require_few_keys(context.call, sort.keys);
  Operands inputs, outputs;
  Operands& entries = sort.in_place() ? outputs : inputs;
  entries.add("a column of the entries", sort.keys);
  entries.add("a column of the entries", sort.payloads, sort.keys.size);
  if (!sort.in_place()) require_same_items(context.call, sort.payloads, sort.payloads_out);
  outputs.add("a column of the output", sort.keys_out, sort.keys.size);
  outputs.add("a column of the output", sort.payloads_out, sort.keys.size);
  add_outputs(context.call, job.merging, sort.keys.size, outputs);
  require_operands(context.call, inputs, outputs);
}

// The steps of a coalesce, with their scratch. The merging uses the sort's again.
template <class Backend>
class Coalescer {
 public:
  Coalescer(const Backend& backend, const SortJob& sort, const Merging& merging, bool sorted,
            Arena& arena)
      : backend_(backend),
        sort_(with_permutation(sort, take_permutation(arena, merging, sort.keys.size))),
        sorted_(sorted),
        after_sort_(arena),
        nested_(sorted ? NestedSort() : NestedSort(backend, sort_, arena)),
        duplicates_(backend, after_sort_, sort.keys.size, place_keys(),
                    sort.in_place() ? sort.payloads : sort.payloads_out, merging) {
    arena.cover(after_sort_);
  }

  // Returns the count. The arguments are those of `Duplicates::merge`.
  const Index* run(const Ids& loop_rows = {}, const Ids& loop_cols = {}) {
    const Index size = sort_.keys.size;
    if (sorted_) {
      number_items(backend_, sort_.permutation, size);
      copy_to_outputs(backend_, {sort_, 0, size}, [](int /*i*/) { return true; });
    } else {
      nested_.run(backend_, sort_);
    }
    duplicates_.merge(StartsRun(KeySet{{keys_, sort_.keys.columns.count}}), sort_.permutation,
                      loop_rows, loop_cols);
    return duplicates_.heads().total;
  }

 private:
  static SortJob with_permutation(SortJob sort, const Ids& permutation) {
    sort.permutation = permutation;
    return sort;
  }

  // Notes where the sort leaves the keys.
  Span<const Column> place_keys() {
    const SortRange all{sort_, 0, sort_.keys.size};
    for (int k = 0; k < sort_.keys.columns.count; ++k)
      keys_[k] = all.key_in(k, columns_[k] = all.output(k));
    return {columns_, sort_.keys.columns.count};
  }

  const Backend& backend_;
  SortJob sort_;
  bool sorted_;
  Key keys_[max_rank];
  Column columns_[max_rank];
  Arena after_sort_;
  NestedSort nested_;
  Duplicates<Backend> duplicates_;
};

template <class Backend>
std::size_t scratch_for(const Backend& backend, const CoalesceJob& job, bool sorted) {
  return measure([&](Arena& arena) { Coalescer(backend, job.sort, job.merging, sorted, arena); });
}

template <class Backend>
KeyedPlan plan(const Backend& backend, const CoalesceJob& job) {
  return plan_for_keys(backend, job.sort.keys, scratch_for(backend, job, false));
}

template <class Backend>
void inspect(const Backend& backend, const CoalesceJob& job, KeyedPlan& plan,
             Findings<Backend>& findings) {
  inspect_keys(findings, {job.sort.keys}, plan);
  if (plan.sorted) plan.bytes = scratch_for(backend, job, true);
}

template <class Backend>
const Index* run(const Backend& backend, const CoalesceJob& job, const KeyedPlan& plan,
                 Arena& arena) {
  SortJob sort = job.sort;
  sort.counted = plan.counted;
  return Coalescer(backend, sort, job.merging, plan.sorted, arena).run();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
