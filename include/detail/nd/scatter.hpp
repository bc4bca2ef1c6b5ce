// The body of a scatter with a reducer, apart from the arithmetic: it orders the rows by their
// target.
#pragma once

#include "../primitives/runs.hpp"
#include "../reducers/fold.hpp"
#include "../sort/nested.hpp"
#include "reduce_jobs.hpp"
#include "rows.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

struct NamesRow {
  Ids indices;
  Index extent;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    return static_cast<Word>(indices[i]) < static_cast<Word>(extent);
  }
};

// Unchecked indices that name no row go last, and take the last row's key, so that the stable sort
// leaves them there without another bit.
struct ListRow {
  Ids indices, targets, sources;
  Selection named;
  Index last;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const bool has_row = named.words == nullptr || named.has(i);
    const Index rank = named.words == nullptr ? i : named.rank(i);
    const Index place = has_row ? rank : *named.total() + i - rank;
    targets.set(place, has_row ? indices[i] : last);
    sources.set(place, i);
  }
};

struct StartsTarget {
  Ids targets;
  const Index* counted;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    return i == 0 || targets[i - 1] != targets[i] || i == *counted;
  }
};

template <class Backend>
void execute(const Backend& backend, const ScatterJob& job) {
  const Context& context = backend.context;
  const Strided &from = job.rows.from, &to = job.rows.to;
  const Index size = job.rows.count, extent = job.rows.indices.extent;
  check_arguments(context.call, job.rows);
  Key given = job.rows.indices, key = given;
  const KeySet keys{{&key, 1}, 1, size};
  if (from.size() == 0 || to.size() == 0) return void(inspect_ids(backend, keys));

  OffsetPair origin;
  const Axes columns =
      in_memory_order(axes_of(from.without(0), to.without(0)), &Axis::source, origin);
  ScatterPlan plan{from.data + origin.source,
                   to.data + origin.target,
                   from.strides[0],
                   to.strides[0],
                   columns,
                   {},
                   ids_of(given),
                   {},
                   nullptr,
                   nullptr,
                   job.replaces};
  Selection named;
  Column sources;
  const auto take_for_sort = [&](Arena& arena) {
    plan.targets = take_ids(arena, size, max_of(id_width(extent), 4));
    plan.sources = take_ids(arena, size, max_of(id_width(size), 4));
    if (!context.checked) named = take_selection(backend, arena, size);
    key = key_between(plan.targets, 0, extent - 1);
    sources = plan.sources.column();
    return SortJob{keys, {&sources, 1}, {}};
  };
  const auto take_for_fold = [&](Arena& arena, std::size_t /*limit*/) {
    plan.heads = take_selection(backend, arena, size);
    plan.partials = arena.take(FoldTask::slots(size) * columns.size() * job.partial_bytes);
  };
  const NestedPlan nested = plan_nested(backend, take_for_sort, take_for_fold);
  const bool sorted = inspect_ids(backend, {{&given, 1}, 1, size});
  if (!admit(context, nested.bytes)) return;

  Arena arena;
  take_for_fold(arena, no_limit);
  const Scratch scratch(backend, sorted ? arena.request() : nested.bytes);
  arena = scratch.arena();
  if (sorted) {
    key = given;
    plan.targets = ids_of(given);
    plan.sources = {};
  } else {
    const SortJob sort = take_for_sort(arena);
    if (!context.checked) select(backend, named, NamesRow{ids_of(given), extent});
    backend.for_each(size, ListRow{ids_of(given), plan.targets, plan.sources, named, extent - 1});
    dispatch<typename Backend::space>(
        NestedScratch(context, Arena(arena).take(0), nested.sort_bytes).unchecked(), sort);
  }
  take_for_fold(arena, no_limit);
  if (context.checked) {
    select_run_heads(backend, plan.heads, keys);
  } else {
    plan.counted = named.total();
    select(backend, plan.heads, StartsTarget{plan.targets, plan.counted});
  }
  job.fold(context, plan, job.rule);
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
