// What the back ends share of a scatter's arithmetic: combining a run's total with its target.
#pragma once

#include "../reducers/fold.hpp"
#include "reduce_jobs.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

template <class Rule>
struct RowTotals {
  using P = typename Rule::Partial;
  ScatterPlan plan;
  PartialResults<Rule> results;

  explicit RowTotals(const FoldRowsJob<Rule>& job)
      : plan(job.plan),
        results{plan.heads, static_cast<P*>(plan.partials), plan.columns.size(), job.rule} {}

  ZIPSTRIDE_HOST_DEVICE void finish(char* to, P total, Index count) const {
    if (!plan.replaces) {
      P held{};
      results.rule.on_output().with_reader([&](const auto read) { held = read(to); });
      results.add(held, total);
      total = held;
    }
    results.rule.with_writer([&](const auto write) { write(to, total, count); });
  }

  ZIPSTRIDE_HOST_DEVICE void operator()(const P& total, Index head, Index end, Index cell) const {
    finish(plan.to + plan.targets[head] * plan.to_stride + plan.columns.place(cell).target, total,
           end - head);
  }
};

template <class Rule>
struct FoldLongRuns {
  RowTotals<Rule> totals;
  Index span, at_once;  // The latter counts cells.
  Divisor per_row;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index work) const {
    const Index stretch = per_row(work * at_once),
                cell = work * at_once - stretch * totals.results.cells;
    if ((stretch + 1) * span < totals.plan.size())
      totals.results.fold(stretch, span, cell, cell + at_once, totals);
  }
};

// The levels above the groups of rows.
template <class Backend, class Rule>
void fold_long_runs(const Backend& backend, const RowTotals<Rule>& totals) {
  const Index size = totals.plan.heads.size, cells = totals.results.cells;
  const Index at_once = std::is_same_v<typename Backend::space, HostSpace> ? cells : 1;
  for (Index span = fold_group; span < size; span *= fold_group) {
    backend.for_each(ceil_div(size, span) * cells / at_once,
                     FoldLongRuns<Rule>{totals, span, at_once, Divisor(cells)},
                     Selection::word_items);
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
