// Renumbering: sort a copy of all the ids, and send each one's rank back to where it came from.
#pragma once

#include "../data/overlap.hpp"
#include "../primitives/runs.hpp"
#include "../sort/nested.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct WriteOriginal {
  Ids sorted, original;
  Index capacity;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index head, Index rank) const {
    if (rank < capacity) original.set(rank, sorted[head]);
  }
};

// Writes the new ids of the column whose old ids were copied to [first, first + size).
struct WriteNewIds {
  Selection heads;
  Ids permutation, new_ids;
  Index first, size;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Index position = permutation[i] - first;
    if (position >= 0 && position < size) new_ids.set(position, heads.rank(i + 1) - 1);
  }
};

// All the old ids, one column after another, and where each was.
struct IdCopy {
  Key key;
  Ids permutation;
  Index size;

  static IdCopy take(Arena& arena, const KeySet& ids) {
    const Index size = ids.size * ids.columns.count;
    Key key = ids.columns[0];
    key.column = take_ids(arena, size, key.type.width).column();
    return {key, take_ids(arena, size, id_width(size)), size};
  }

  KeySet keys() { return {{&key, 1}, 1, size}; }
  SortJob sort_job() { return {keys(), {}, permutation}; }
};

inline void check_renumber_arguments(const char* call, const RenumberJob& job) {
  Operands inputs, outputs;
  inputs.add("the ids", job.ids);
  for (const Ids& ids : job.new_ids) outputs.push_back({"the new ids", ids.column(), job.ids.size});
  const Operand original{"the original ids", job.original.column(), job.original.size};
  outputs.push_back(original);
  require_operands(call, {}, outputs);  // The new ids may replace the old, which are copied first.
  require_operands(call, inputs, {original});
}

template <class Backend>
Index execute(const Backend& backend, const RenumberJob& job) {
  using Space = typename Backend::space;
  const Context& context = backend.context;
  const Index size = job.ids.size;
  const auto require_numbers = [&](Index count) {
    for (const Ids& ids : job.new_ids) require_fits(context.call, "the new ids", ids, count - 1);
  };
  check_renumber_arguments(context.call, job);
  if (!context.checked) require_numbers(min_of(job.original.size, size * job.ids.columns.count));

  IdCopy copy;
  const NestedPlan plan = plan_nested(
      backend, [&](Arena& arena) { return (copy = IdCopy::take(arena, job.ids)).sort_job(); },
      [&](Arena& arena, std::size_t /*limit*/) { take_selection(backend, arena, copy.size); });
  if (!admit(context, plan.bytes)) return 0;

  const Scratch scratch(backend, plan.bytes);
  Arena arena = scratch.arena();
  copy = IdCopy::take(arena, job.ids);
  const NestedScratch nested(context, Arena(arena).take(0), plan.sort_bytes);
  const Selection heads = take_selection(backend, arena, copy.size);
  for (int k = 0; k < job.ids.columns.count; ++k) {
    copy_items(backend, job.ids.columns[k].column, copy.key.column.from(k * size), size);
  }
  dispatch<Space>(nested.context(), copy.sort_job());
  select_run_heads(backend, heads, copy.keys());

  const Index count = count_of(backend, heads);
  if (count > job.original.size) {
    fail<InvalidArgument>(context.call, "there are ", count, " distinct ids, but room for only ",
                          job.original.size, " original ids");
  }
  require_numbers(count);
  for_selected(backend, heads, WriteOriginal{ids_of(copy.key), job.original, job.original.size});
  for (int k = 0; k < job.new_ids.count; ++k) {
    backend.for_each(copy.size,
                     WriteNewIds{heads, copy.permutation, job.new_ids[k], k * size, size});
  }
  report_count(backend, heads, job.count);
  backend.finish();
  return count;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
