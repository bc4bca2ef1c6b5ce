// The fold on the host: a cell at a time, or whole rows of features.
#pragma once

#include <algorithm>

#include "../../runtime/host/streaming.hpp"
#include "fold_rows.hpp"
#include "for_groups.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Folds one cell of a thread's runs.
template <class Rule>
class CellFolder {
 public:
  using P = typename Rule::Partial;

  CellFolder(const Folder<Rule>& folder, Index cell)
      : folder_(folder),
        plan_(folder.plan),
        cell_(cell),
        from_(plan_.from + plan_.cells.place(cell).source),
        to_offset_(plan_.cells.place(cell).target) {}

  // The usual values need neither converting nor weighing, and are folded where they lie.
  template <class Operator>
  void fold(const Operator& op, const RunShare& share) const {
    const bool plain = folder_.rule.reads_bits() && plan_.weights.width == 0;
    const auto group_reading = [&op](const auto read) {
      return [&op, read](const Run& /*run*/, Index first, Index end) {
        P total = read(first);
        for (Index i = first + 1; i < end; ++i) total = op(total, read(i));
        return total;
      };
    };
    const auto fold_plain = group_reading([from = from_, stride = plan_.from_stride](Index i) {
      return load_as<P>(from + i * stride);
    });
    if (plain && plan_.runs.kind == Runs::Kind::singles && plan_.sources && plan_.targets &&
        plan_.joins_output && folder_.rule.writes_bits()) {
      join_singles(op, share);
    } else if (plain && plan_.loop_rows) {
      fold(op, share, [&](const Run& run, Index first, Index end) {
        return plan_.step_in(run) == 1 ? fold_plain(run, first, end)
                                       : fold_converted(op, run, first, end);
      });
    } else if (plain && !plan_.sources) {
      fold(op, share,
           [fold_plain, from = from_, stride = plan_.from_stride](const Run& run, Index first,
                                                                  Index end) {
             prefetch(from, (first + items_ahead) * stride);
             return fold_plain(run, first, end);
           });
    } else if (folder_.rule.reads_bits() && plan_.sources.width == 4 && plan_.sources.stride == 4 &&
               (plain || has_dense_weights<Operator>())) {
      const auto gathered = [from = from_, stride = plan_.from_stride, sources = plan_.sources.data,
                             rows = plan_.source_rows](Index i) {
        const Index source = load_as<std::uint32_t>(sources + 4 * i);
        return load_as<P>(from + (source < rows ? source : 0) * stride);
      };
      if (plain) return fold(op, share, group_reading(gathered));
      if constexpr (sums_products<Operator>) {
        const auto weighed = [gathered, weights = plan_.weights.data](Index i) {
          return rounded_product(gathered(i), load_as<P>(weights + i * sizeof(P)));
        };
        fold(op, share, group_reading(weighed));
      }
    } else {
      fold(op, share, [&](const Run& run, Index first, Index end) {
        return fold_converted(op, run, first, end);
      });
    }
  }

 private:
  static constexpr Index batch = 4096 / max_of<Index>(sizeof(P), 16), items_ahead = 512;

  template <class Operator>
  static constexpr bool sums_products = Folder<Rule>::weighs && std::is_same_v<Operator, Add>;

  template <class Operator>
  bool has_dense_weights() const {
    return sums_products<Operator> && plan_.weight_type.is_real() &&
           plan_.weights.width == sizeof(P) && plan_.weights.stride == sizeof(P);
  }

  // Each source joins its target, as the matches of a merge do.
  template <class Operator>
  void join_singles(const Operator& op, const RunShare& share) const {
    const char* const from = from_;
    char* const to = plan_.to + to_offset_;
    const Index from_stride = plan_.from_stride, to_stride = plan_.to_stride;
    const Word source_rows = plan_.source_rows, output_rows = plan_.output_rows;
    Index sources[batch], targets[batch];
    for (Index first = share.from.entry; first < share.to.entry; first += batch) {
      const Index count = min_of(share.to.entry - first, batch);
      read_ids(plan_.sources, first, count, sources);
      read_ids(plan_.targets, first, count, targets);
      for (Index i = 0; i < count; ++i) {
        if (static_cast<Word>(sources[i]) >= source_rows ||
            static_cast<Word>(targets[i]) >= output_rows)
          continue;
        char* const at = to + targets[i] * to_stride;
        store_as(at, op(load_as<P>(at), load_as<P>(from + sources[i] * from_stride)));
      }
    }
  }

  template <class Operator, class FoldGroup>
  void fold(const Operator& op, const RunShare& share, const FoldGroup& fold_one) const {
    const bool plain = folder_.rule.writes_bits();
    // Copies, since the compiler must assume that writing bytes changes the plan.
    const bool numbered = plan_.place == FoldPlan::Place::number, joins = plan_.joins_output;
    const bool at_head = plan_.place == FoldPlan::Place::head;
    char* const first_output = plan_.to + to_offset_;
    const Index stride = plan_.to_stride, rows = plan_.output_rows;
    share.for_each(
        [&](const Run& run) {
          char* to = first_output;
          if (numbered && run.number < rows) {
            to += run.number * stride;
          } else if (at_head) {
            to += run.begin * stride;
          } else if (to = plan_.output_of(run); to != nullptr) {
            to += to_offset_;
          } else {
            return;
          }
          if (run.size() == 0) return plan_.if_empty.write(to);
          const P total = fold_one(run, run.begin, run.end);
          if (plain) return store_as(to, joins ? op(load_as<P>(to), total) : total);
          folder_.write(to, total, folder_.count_of(run, plan_.step_in(run)));
        },
        [&](const Run& run, Index first, Index last) {
          first = fold_side_by_side<8>(op, run, first, last);
          for (; first < last; first += fold_group)
            keep(run, first, fold_one(run, first, min_of(first + fold_group, run.end)));
        });
  }

  ZIPSTRIDE_NOINLINE void keep(const Run& run, Index first, const P& total) const {
    folder_.partials_of(run, first)[cell_] = total;
    if (folder_.pass_up(run, first, cell_, 1)) folder_.finish_long(run, cell_, 1);
  }

  // Each step of a group waits for the one before, so several whole groups go in step: `Groups` at
  // a time, and then half as many. Returns the first that is left.
  template <int Groups, class Operator>
  ZIPSTRIDE_NOINLINE Index fold_side_by_side(const Operator& op, const Run& run, Index first,
                                             Index last) const {
    constexpr Index items = Groups * fold_group;
    if (!folder_.rule.reads_bits() || plan_.sources || plan_.weights.width != 0 || plan_.loop_rows)
      return first;
    for (; first + items - fold_group < last && first + items <= run.end; first += items) {
      const Index stride = plan_.from_stride;
      const char* const from = from_ + first * stride;
      P totals[Groups];
      unrolled<Groups>([&](int g) { totals[g] = load_as<P>(from + g * fold_group * stride); });
      for (Index i = 1; i < fold_group; ++i) {
        prefetch(from, (items + Groups * i) * stride);
        unrolled<Groups>([&](int g) {
          totals[g] = op(totals[g], load_as<P>(from + (g * fold_group + i) * stride));
        });
      }
      for (Index g = 0; g < Groups; ++g) keep(run, first + g * fold_group, totals[g]);
    }
    if constexpr (Groups > 2) first = fold_side_by_side<Groups / 2>(op, run, first, last);
    return first;
  }

  template <class Operator>
  ZIPSTRIDE_NOINLINE P fold_converted(const Operator& op, const Run& run, Index first,
                                      Index end) const {
    const int step = plan_.step_in(run);
    P values[batch], total{};
    for (Index done = first; done < end; done += batch) {
      const Index count = min_of(end - done, batch);
      read(done, count, values);
      total = done == first ? values[0] : op(total, values[0]);
      for (Index i = step; i < count; i += step) total = op(total, values[i]);
    }
    return total;
  }

  ZIPSTRIDE_NOINLINE void read(Index first, Index count, P* values) const {
    if (plan_.sources) {
      folder_.rule.with_reader([&](const auto reader) {
        for (Index i = 0; i < count; ++i) values[i] = reader(from_ + plan_.offset_of(first + i));
      });
    } else {
      read_values(folder_.rule, from_ + first * plan_.from_stride, plan_.from_stride, count,
                  values);
    }
    if constexpr (Folder<Rule>::has_positions) {
      for (Index i = 0; i < count; ++i) values[i].position = first + i;
    } else if constexpr (Folder<Rule>::weighs) {
      if (plan_.weights.width == 0) return;
      P weights[batch];
      read_weights(folder_, first, count, weights);
      for (Index i = 0; i < count; ++i) values[i] *= weights[i];
    }
  }

  const Folder<Rule>& folder_;
  const FoldPlan& plan_;
  Index cell_;
  const char* from_;
  Index to_offset_;
};

template <class Rule>
void run(const HostBackend& backend, const FoldJob<Rule>& job, const Plan& /*plan*/,
         Arena& /*arena*/) {
  const FoldPlan& plan = job.plan;
  if (plan.runs.steps() == 0) return;
  const Folder<Rule> folder(backend, job, Arena(plan.scratch));
  for_run_shares(backend, plan, [&](const RunShare& share) {
    job.rule.with_operator([&](const auto& op) {
      if (!plan.by_cell()) return RowsFolder<Rule>(folder).fold(op, share);
      for (Index cell = 0; cell < plan.cells.size(); ++cell)
        CellFolder<Rule>(folder, cell).fold(op, share);
    });
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
