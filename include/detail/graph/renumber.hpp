// Renumbering. Ids that are dense enough index a table of their ranks. Otherwise a copy of all the
// ids is sorted, and each one's rank is sent back to where it came from.
#pragma once

#include "../primitives/runs.hpp"
#include "../sort/inspect.hpp"
#include "../sort/nested.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A call that waits refuses more distinct ids than its outputs can take, and must then have written
// nothing. The back end sees to that itself, so that the host need not wait for the count first.
struct CountGuard {
  const Index* count;
  Index most;

  ZIPSTRIDE_HOST_DEVICE bool allows() const { return *count <= most; }
};

struct WriteOriginal {
  CountGuard guard;
  Ids sorted, original;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index head, Index rank) const {
    if (guard.allows() && rank < original.size) original.set(rank, sorted[head]);
  }
};

// Writes the new ids of the column whose old ids were copied to [first, first + size).
struct WriteNewIds {
  CountGuard guard;
  Selection heads;
  Ids permutation, new_ids;
  Index first, size;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Index position = permutation[i] - first;
    if (position >= 0 && position < size && guard.allows())
      new_ids.set(position, heads.rank(i + 1) - 1);
  }
};

// A slot for each value in the ids' range: first whether it occurs, and then its rank.
struct IdTable {
  std::uint32_t* slots;
  Word least;  // The bits of the first value.
  Selection present;

  template <class Backend>
  static IdTable take(const Backend& backend, Arena& arena, const KeyRange& range, Word sign) {
    const auto size = static_cast<Index>(range.max - range.min + 1);
    return {arena.take<std::uint32_t>(size), range.min ^ sign,
            take_selection(backend, arena, size)};
  }

  Ids ids() const { return {reinterpret_cast<char*>(slots), sizeof *slots, sizeof *slots}; }
};

struct NumberSlot {
  CountGuard guard;
  IdTable table;
  Ids original;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i, Index rank) const {
    table.slots[i] = static_cast<std::uint32_t>(rank);
    if (guard.allows() && rank < original.size)
      original.set(rank, static_cast<Index>(table.least + i));
  }
};

// Marks each id's slot or, if `Ranks`, writes what that holds.
template <class T, bool Ranks>
struct VisitSlot {
  CountGuard guard;
  Ids ids, new_ids;
  std::uint32_t* slots;
  T least;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    std::uint32_t* const slot = slots + static_cast<T>(load_as<T>(ids.from(i).data) - least);
    if constexpr (Ranks) {
      if (guard.allows()) new_ids.set(i, *slot);
    } else {
      raise_flag(slot);
    }
  }
};

template <bool Ranks, class Backend>
void visit_slots(const Backend& backend, const RenumberJob& job, const IdTable& table,
                 const CountGuard& guard) {
  for (int k = 0; k < job.ids.columns.count; ++k) {
    const Ids ids = ids_of(job.ids.columns[k]);
    visit_width(ids.width, [&](auto type) {
      using T = typename decltype(type)::type;
      backend.for_each(job.ids.size, VisitSlot<T, Ranks>{guard, ids, job.new_ids[k], table.slots,
                                                         static_cast<T>(table.least)});
    });
  }
}

// Whether each column of new ids is that of its old ones, or apart from all old ones.
inline bool renumbers_in_step(const RenumberJob& job) {
  for (int k = 0; k < job.new_ids.count; ++k) {
    for (int j = 0; j < job.ids.columns.count; ++j) {
      const Column &from = job.ids.columns[j].column, to = job.new_ids[k].column();
      if ((j != k || !same_column(from, to)) &&
          overlap(strided_of(from, job.ids.size), strided_of(to, job.ids.size)))
        return false;
    }
  }
  return true;
}

inline void check_count(const Context& context, const RenumberJob& job, Index count) {
  if (count > job.original.size) {
    fail<InvalidArgument>(context.call, "there are ", count, " distinct ids, but room for only ",
                          job.original.size, " original ids");
  }
  for (const Ids& ids : job.new_ids) require_fits(context.call, "the new ids", ids, count - 1);
}

// Allows the counts that `check_count` does or, in a call that cannot wait, all.
inline CountGuard guard_for(const Context& context, const RenumberJob& job, const Index* count) {
  Word most = job.original.size;
  for (const Ids& ids : job.new_ids)
    most = min_of(most, min_of<Word>(ids.largest(), INT64_MAX) + 1);
  return {count, context.waits ? static_cast<Index>(most) : INT64_MAX};
}

inline void check(const Context& context, const RenumberJob& job) {
  if (job.new_ids.count != job.ids.columns.count)
    fail<InvalidArgument>(context.call, "there are ", job.ids.columns.count, " views of ids, but ",
                          job.new_ids.count, " of new ids");
  Operands inputs, outputs;
  inputs.add("the ids", job.ids);
  for (const Ids& ids : job.new_ids) outputs.push_back({"the new ids", ids.column(), job.ids.size});
  const Operand original{"the original ids", job.original.column(), job.original.size};
  outputs.push_back(original);
  require_operands(context.call, {},
                   outputs);  // The new ids may replace the old, which are copied first.
  require_operands(context.call, inputs, {original});
  if (!context.waits)
    check_count(context, job, min_of(job.original.size, job.ids.size * job.ids.columns.count));
}

struct RenumberPlan : KeyedPlan {
  KeyRange range{};  // Of all the ids.
  bool uses_table = false;
};

template <class Backend>
const Index* renumber_by_table(const Backend& backend, const RenumberJob& job,
                               const KeyRange& range, Arena& arena) {
  const IdTable table = IdTable::take(backend, arena, range, job.ids.columns[0].type.sign());
  if (arena.measures()) return nullptr;
  const CountGuard guard = guard_for(backend.context, job, table.present.total);
  clear_ids(backend, table.ids(), table.present.size);
  visit_slots<false>(backend, job, table, guard);
  select(backend, table.present, HasFlag{table.ids()});
  for_selected(backend, table.present, NumberSlot{guard, table, job.original});
  visit_slots<true>(backend, job, table, guard);
  return table.present.total;
}

template <class Backend>
const Index* renumber_by_sort(const Backend& backend, const RenumberJob& job, const KeyRange& range,
                              Arena& arena) {
  // All the old ids, one column after another, and where each was.
  const Index size = job.ids.size, total = size * job.ids.columns.count;
  Key key = job.ids.columns[0];
  key.range = range;
  key.column = take_column(arena, total, key.type.width);
  const SortJob sort{{{&key, 1}, 1, total}, {}, take_ids(arena, total, id_width(total))};
  Arena after_sort = arena;
  const NestedSort nested(backend, sort, arena);
  const Selection heads = take_selection(backend, after_sort, total);
  arena.cover(after_sort);
  if (arena.measures()) return nullptr;

  for (int k = 0; k < job.ids.columns.count; ++k)
    copy_items(backend, job.ids.columns[k].column, key.column.from(k * size), size);
  nested.run(backend, sort);
  select(backend, heads, StartsRun(sort.keys));
  const CountGuard guard = guard_for(backend.context, job, heads.total);
  for_selected(backend, heads, WriteOriginal{guard, ids_of(key), job.original});
  for (int k = 0; k < job.new_ids.count; ++k)
    backend.for_each(total,
                     WriteNewIds{guard, heads, sort.permutation, job.new_ids[k], k * size, size});
  return heads.total;
}

// Stops after carving if the arena only measures.
template <class Backend>
const Index* run(const Backend& backend, const RenumberJob& job, const RenumberPlan& plan,
                 Arena& arena) {
  return plan.uses_table ? renumber_by_table(backend, job, plan.range, arena)
                         : renumber_by_sort(backend, job, plan.range, arena);
}

// Takes a table if the ids' range is small, and that needs no more scratch than the plan has.
template <class Backend>
void consider_table(const Backend& backend, const RenumberJob& job, RenumberPlan& plan) {
  const Word most = min_of<Word>(4 * job.ids.size * job.ids.columns.count, UINT32_MAX);
  if (plan.range.max - plan.range.min >= most || !renumbers_in_step(job)) return;
  const std::size_t bytes =
      measure([&](Arena& arena) { renumber_by_table(backend, job, plan.range, arena); });
  plan.uses_table = bytes <= plan.bytes;
  plan.bytes = min_of(plan.bytes, bytes);
}

template <class Backend>
RenumberPlan plan(const Backend& backend, const RenumberJob& job) {
  RenumberPlan plan{plan_for_keys(backend, job.ids, 0, /*sorts=*/false),
                    job.ids.columns[0].allowed};
  plan.bytes = measure([&](Arena& arena) { run(backend, job, plan, arena); });
  if (!backend.context.checked) consider_table(backend, job, plan);
  return plan;
}

template <class Backend>
void inspect(const Backend& backend, const RenumberJob& job, RenumberPlan& plan,
             Findings<Backend>& findings) {
  inspect_keys(findings, job.ids);
  plan.range = job.ids.columns[0].range;
  for (const Key& key : job.ids.columns)
    plan.range = {min_of(plan.range.min, key.range.min), max_of(plan.range.max, key.range.max)};
  consider_table(backend, job, plan);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
