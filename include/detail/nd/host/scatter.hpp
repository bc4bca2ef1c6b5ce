// A scatter's arithmetic on the host. Threads take equal shares of the rows, whatever their
// targets.
#pragma once

#include <algorithm>

#include "../row_totals.hpp"
#include "fold.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

template <class Rule>
class RowFolder {
 public:
  using P = typename Rule::Partial;

  explicit RowFolder(const RowTotals<Rule>& totals)
      : totals_(totals), plan_(totals.plan), pass_{totals.results.rule} {}

  // Folds the groups that start in [first, last).
  template <class Operator>
  void fold(const Operator& op, Index first, Index last) {
    const Axis inner = plan_.columns[0];
    for (Index head = plan_.heads.previous(first), end = 0; head < last; head = end) {
      end = plan_.heads.next(head + 1);
      Index top = head + ceil_div(max_of<Index>(first - head, 0), fold_group) * fold_group;
      for (; top < min_of(end, last); top += fold_group) {
        for (Index cell = 0; cell < plan_.columns.size();) {
          const Index left =
              plan_.columns.count() <= 1 ? inner.extent - cell : inner.extent - cell % inner.extent;
          const Axis part{min_of(left, width), inner.source, inner.target};
          const OffsetPair at = plan_.columns.place(cell);
          fold_rows(op, plan_.from + at.source, part, top, min_of(top + fold_group, end));
          if (end - head <= fold_group) {
            finish(op, plan_.to + at.target + plan_.targets[head] * plan_.to_stride, part,
                   end - head);
          } else {
            std::copy_n(total_, part.extent, &totals_.results.at(top, head, cell));
          }
          cell += part.extent;
        }
      }
    }
  }

 private:
  static constexpr Index width = max_of<Index>(4096 / sizeof(P), 1);  // Columns at a time.

  template <class Operator>
  void fold_rows(const Operator& op, const char* from, const Axis part, Index top, Index bottom) {
    const Index bytes = min_of(part.extent * part.source, 16 * cache_line),
                pitch = plan_.from_stride;
    const Index ahead = max_of<Index>(16384 / max_of(bytes, 2 * cache_line), 4);
    const bool plain = pass_.reads_bits() && (part.source == sizeof(P) || part.extent == 1);
    P* __restrict__ const total = total_;
    vectorised([=, self = this, plan = &plan_] {
      for (Index i = top; i < bottom; ++i) {
        const Index later = plan->source(min_of(i + ahead, plan->heads.size - 1)) * pitch;
        for (Index at = 0; at < bytes; at += cache_line) prefetch<1>(from, later + at);
        prefetch<1>(from, later + bytes - 1);
        const char* const row = plain ? from + plan->source(i) * pitch
                                      : self->converted(from + plan->source(i) * pitch, part);
        if (i == top) {
          for (Index j = 0; j < part.extent; ++j) total[j] = load_as<P>(row + j * sizeof(P));
        } else {
          for (Index j = 0; j < part.extent; ++j)
            total[j] = op(total[j], load_as<P>(row + j * sizeof(P)));
        }
      }
    });
  }

  ZIPSTRIDE_NOINLINE const char* converted(const char* row, const Axis& part) {
    read_matrix(pass_, row, 0, part, {}, row_);
    return reinterpret_cast<const char*>(row_);
  }

  template <class Operator>
  void finish(const Operator& op, char* to, const Axis& part, Index count) {
    if (part.extent == 1) return totals_.finish(to, total_[0], count);
    if (!plan_.replaces) {
      const auto output = pass_.rule.on_output();
      read_matrix(RuleStage<std::decay_t<decltype(output)>>{output}, to, 0,
                  {part.extent, part.target, 0}, {}, row_);
      for (Index j = 0; j < part.extent; ++j) total_[j] = op(row_[j], total_[j]);
    }
    write_line(pass_, total_, part.extent, count, to, part.target);
  }

  const RowTotals<Rule>& totals_;
  const ScatterPlan plan_;
  const RuleStage<Rule> pass_;
  P total_[width], row_[width];
};

template <class Rule>
void execute(const HostBackend& backend, const FoldRowsJob<Rule>& job) {
  const RowTotals<Rule> totals(job);
  const Index size = job.plan.heads.size;
  for_tasks(backend, size, size * job.plan.columns.size(), [&](Index first, Index last) {
    RowFolder<Rule> folder(totals);
    job.rule.with_operator([&](const auto& op) { folder.fold(op, first, last); });
  });
  fold_long_runs(backend, totals);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
