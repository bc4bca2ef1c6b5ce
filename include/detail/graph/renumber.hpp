// Renumbering. Ids that are dense enough index a table of their ranks. Otherwise a copy of all the
// ids is sorted, and each one's rank is sent back to where it came from.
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
    key.range = key.allowed;
    key.column = take_ids(arena, size, key.type.width).column();
    return {key, take_ids(arena, size, id_width(size)), size};
  }

  KeySet keys() { return {{&key, 1}, 1, size}; }
  SortJob sort_job() { return {keys(), {}, permutation}; }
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

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return slots[i] != 0; }
};

struct NumberSlot {
  IdTable table;
  Ids original;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i, Index rank) const {
    table.slots[i] = static_cast<std::uint32_t>(rank);
    if (rank < original.size) original.set(rank, static_cast<Index>(table.least + i));
  }
};

// Marks each id's slot or, if `Ranks`, writes what that holds.
template <class T, bool Ranks>
struct VisitSlot {
  Ids ids, new_ids;
  std::uint32_t* slots;
  T least;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    std::uint32_t* const slot = slots + static_cast<T>(load_as<T>(ids.from(i).data) - least);
    if constexpr (Ranks) {
      new_ids.set(i, *slot);
    } else {
      raise_flag(slot);
    }
  }
};

template <bool Ranks, class Backend>
void visit_slots(const Backend& backend, const RenumberJob& job, const IdTable& table) {
  for (int k = 0; k < job.ids.columns.count; ++k) {
    const Ids ids = ids_of(job.ids.columns[k]);
    visit_width(ids.width, [&](auto type) {
      using T = typename decltype(type)::type;
      backend.for_each(job.ids.size, VisitSlot<T, Ranks>{ids, job.new_ids[k], table.slots,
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
  const auto checked_count = [&](const Selection& distinct) {
    const Index count = count_of(backend, distinct);
    if (count > job.original.size) {
      fail<InvalidArgument>(context.call, "there are ", count, " distinct ids, but room for only ",
                            job.original.size, " original ids");
    }
    require_numbers(count);
    return count;
  };
  const bool runs = admit(context, plan.bytes);
  inspect_ids(backend, job.ids);
  if (!runs) return 0;

  KeyRange range = job.ids.columns[0].range;
  for (const Key& key : job.ids.columns)
    range = {min_of(range.min, key.range.min), max_of(range.max, key.range.max)};
  const Word sign = job.ids.columns[0].type.sign();
  Arena sizing;
  if (range.max - range.min < min_of<Word>(4 * copy.size, UINT32_MAX) && renumbers_in_step(job))
    IdTable::take(backend, sizing, range, sign);
  if (sizing.used() != 0 && sizing.request() <= plan.bytes) {
    const Scratch scratch(backend, sizing.request());
    Arena arena = scratch.arena();
    const IdTable table = IdTable::take(backend, arena, range, sign);
    backend.for_each(table.present.size, ClearId{table.ids()});
    visit_slots<false>(backend, job, table);
    select(backend, table.present, table);
    const Index count = checked_count(table.present);
    for_selected(backend, table.present, NumberSlot{table, job.original});
    visit_slots<true>(backend, job, table);
    report_count(backend, table.present.total(), job.count);
    backend.finish();
    return count;
  }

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

  const Index count = checked_count(heads);
  for_selected(backend, heads, WriteOriginal{ids_of(copy.key), job.original, job.original.size});
  for (int k = 0; k < job.new_ids.count; ++k) {
    backend.for_each(copy.size,
                     WriteNewIds{heads, copy.permutation, job.new_ids[k], k * size, size});
  }
  report_count(backend, heads.total(), job.count);
  backend.finish();
  return count;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
