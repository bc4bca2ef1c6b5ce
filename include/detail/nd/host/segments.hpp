// Segmented reduction on the host.
#pragma once

#include <algorithm>

#include "fold.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// The items are cut into cells of equal size, whatever the segments. A cell finishes the segments
// that lie within it. Of one that enters or leaves it, it keeps the partial result.
template <class Rule>
class SegmentCells {
 public:
  using P = typename Rule::Partial;

  SegmentCells(const HostBackend& backend, const FoldSegmentsJob<Rule>& job)
      : plan_(job.plan),
        pass_{job.rule},
        blocking_({cell_items, plan_.from_stride, 1}, plan_.columns[0]),
        tiles_(plan_.columns.begin(), plan_.columns.count(), 0, blocking_.width),
        cells_(plan_.size / cell_items + 1),
        entering_(job.arena.template take<P>(2 * cells_ * tiles_.size() * blocking_.width)),
        spaces_(backend, job.arena, cells_ * tiles_.size(),
                (plan_.size + plan_.segments) * plan_.columns.size(), blocking_.space(cell_items)) {
  }

  void run() const {
    spaces_.run_by_turns([&](Index task, P* space) {
      fold_cell(MatrixFolder<Rule>(pass_, blocking_, cell_items, space), task);
    });
    spaces_.run_by_turns([&](Index task, P* /*space*/) { finish_leaving(task); });
  }

 private:
  static constexpr Index cell_items = 8192;

  // The first segment that starts in `cell` or later.
  Index first_segment(Index cell) const {
    return plan_.offsets.count_up_to(cell * cell_items - 1, plan_.count());
  }

  P* entering(Index task) const { return entering_ + 2 * task * blocking_.width; }
  P* leaving(Index task) const { return entering(task) + blocking_.width; }

  void fold_cell(const MatrixFolder<Rule>& folder, Index task) const {
    const Index cell = task / tiles_.size(), tile = task % tiles_.size();
    const Index columns = tiles_.columns(tile), top = cell * cell_items, bottom = top + cell_items;
    const OffsetPair at = tiles_.start(tile);
    const auto fold = [&](Index begin, Index end) {
      folder.fold(plan_.from + at.source + begin * plan_.from_stride, begin,
                  Axis{min_of(end, bottom) - begin, plan_.from_stride, 1}, columns, folder.top());
      return folder.top();
    };
    const Index first = first_segment(cell), last = first_segment(cell + 1);
    const bool scalars =
        plan_.columns.size() == 1 && pass_.reads_bits() && plan_.from_stride == sizeof(P);
    Index begin = plan_.offsets[first];
    if (begin > top) std::copy_n(fold(top, begin), columns, entering(task));
    for (Index segment = first, end = 0; segment < last; ++segment, begin = end) {
      if (scalars) {
        segment = fold_short(segment, last - 1);
        begin = plan_.offsets[segment];
      }
      end = plan_.offsets[segment + 1];
      char* const to = plan_.to + at.target + segment * plan_.to_stride;
      if (end > bottom) {
        std::copy_n(fold(begin, end), columns, leaving(task));
      } else if (end > begin) {
        write_line(pass_, fold(begin, end), columns, end - begin, to, plan_.columns[0].target);
      } else {
        for (Index j = 0; j < columns; ++j) plan_.if_empty.write(to + j * plan_.columns[0].target);
      }
    }
  }

  // The usual case, without a MatrixFolder's overhead. Stops at `last` or at a long segment.
  Index fold_short(Index segment, Index last) const {
    const SegmentPlan& plan = plan_;
    const Ids offsets = plan.offsets;
    pass_.rule.with_operator([&](const auto& op) {
      using Loops = BlockLoops<P, P, std::decay_t<decltype(op)>, Rule::built_in>;
      for (Index begin = offsets[segment], end = 0; segment < last; ++segment, begin = end) {
        end = offsets[segment + 1];
        char* const to = plan.to + segment * plan.to_stride;
        if (end - begin > blocking_.height) break;
        if (end == begin) {
          plan.if_empty.write(to);
          continue;
        }
        const P total = Loops::contiguous(op, plan.from + begin * sizeof(P), end - begin);
        pass_.with_writer([&](const auto write) { write(to, total, end - begin); });
      }
    });
    return segment;
  }

  void finish_leaving(Index task) const {
    const Index cell = task / tiles_.size(), tile = task % tiles_.size();
    const Index segment = first_segment(cell + 1) - 1, columns = tiles_.columns(tile);
    if (segment < 0) return;
    const Index begin = plan_.offsets[segment], end = plan_.offsets[segment + 1];
    const Index parts = (end - 1) / cell_items - cell + 1;
    if (begin < cell * cell_items || parts <= 1) return;
    const auto part = [&](Index i) {
      return i == 0 ? leaving(task) : entering(task + i * tiles_.size());
    };
    for (Index half = 1; half < parts; half *= 2) {
      for (Index i = 0; i + half < parts; i += 2 * half) {
        combine_lines(pass_, part(i), part(i + half), columns);
      }
    }
    write_line(pass_, part(0), columns, end - begin,
               plan_.to + tiles_.start(tile).target + segment * plan_.to_stride,
               plan_.columns[0].target);
  }

  const SegmentPlan& plan_;
  RuleStage<Rule> pass_;
  Blocking blocking_;
  ColumnTiles tiles_;
  Index cells_;
  P* entering_;
  Workspaces<P> spaces_;
};

template <class Rule>
void execute(const HostBackend& backend, const FoldSegmentsJob<Rule>& job) {
  const SegmentCells<Rule> cells(backend, job);
  if (!job.arena.measures()) cells.run();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
