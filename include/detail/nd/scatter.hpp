// A scatter with a reducer: sort the rows by their target, and fold each run of equal targets. A
// row of one narrow value travels through the sort, and any other is represented by its position.
#pragma once

#include "../primitives/runs.hpp"
#include "../sort/nested.hpp"
#include "copy.hpp"
#include "reduce_jobs.hpp"
#include "rows.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// An index that was not checked, and names no row, gets the row after the last.
struct ConfineIndex {
  Ids indices, targets;
  Index rows;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    targets.set(i, static_cast<Index>(min_of<Word>(indices[i], rows)));
  }
};

struct ScatterPlan : KeyedPlan {
  Key indices{};  // With the range that the inspection has found.
};

inline void check(const Context& context, const ScatterJob& job) {
  if (job.reduction.op == Op::argmin || job.reduction.op == Op::argmax)
    fail<InvalidArgument>(context.call, "ArgMin and ArgMax are for reduce");
  check(context, job.rows);
}

// Stops after carving if the arena only measures.
template <class Backend>
void run(const Backend& backend, const ScatterJob& job, const ScatterPlan& plan, Arena& arena) {
  const Strided &from = job.rows.from, &to = job.rows.to;
  const Index size = job.rows.count, rows = job.rows.indices.extent;
  if (job.if_empty.width != 0 && !arena.measures())
    dispatch<typename Backend::space>(backend.context, FillJob{to, job.if_empty.bytes});
  if (from.size() == 0 || to.size() == 0) return;
  FoldPlan fold;
  fold.set_rows(from, to);
  fold.place = FoldPlan::Place::target;
  fold.joins_output = job.if_empty.width == 0;
  fold.targets = ids_of(plan.indices);

  Key key = plan.indices;
  Column values{const_cast<char*>(fold.from), fold.from_stride, from.width}, targets, carried;
  SortJob sort{{{&key, 1}, 1, size}};
  if (!plan.sorted) {
    fold.targets = take_ids(arena, size, max_of(id_width(rows + 1), 4));
    targets = fold.targets.column();
    sort.keys_out = {&targets, 1};
    if (!backend.context.checked) key = key_between(fold.targets, 0, rows);
    if (fold.cells.size() == 1 && from.width <= 8) {
      carried = take_column(arena, size, from.width);
      sort.payloads = {&values, 1};
      sort.payloads_out = {&carried, 1};
      fold.from = carried.data;
      fold.from_stride = carried.stride;
    } else {
      sort.permutation = fold.sources = take_ids(arena, size, max_of(id_width(size), 4));
    }
  }
  Arena folding = arena;
  const NestedSort nested = plan.sorted ? NestedSort() : NestedSort(backend, sort, arena);
  fold.runs = Runs::from(take_selection(backend, folding, size));
  fold.scratch = take_fold_scratch(folding, size, fold.cells.size(), job.reduction);
  arena.cover(folding);
  if (arena.measures()) return;

  if (!backend.context.checked)
    backend.for_each(size, ConfineIndex{ids_of(plan.indices), fold.targets, rows});
  if (!plan.sorted) nested.run(backend, sort);
  key = key_between(fold.targets, 0, rows);
  select(backend, fold.runs.heads, StartsRun(sort.keys));
  job.reduction.check_and_fold(backend.context, fold);
}

template <class Backend>
ScatterPlan plan(const Backend& backend, const ScatterJob& job) {
  ScatterPlan plan{{}, job.rows.indices};
  plan.bytes = measure([&](Arena& arena) { run(backend, job, plan, arena); });
  return plan;
}

template <class Backend>
void inspect(const Backend& backend, const ScatterJob& job, ScatterPlan& plan,
             Findings<Backend>& findings) {
  inspect_keys(findings, {{{&plan.indices, 1}, 1, job.rows.count}}, plan);
  if (plan.sorted) plan.bytes = measure([&](Arena& arena) { run(backend, job, plan, arena); });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
