// The fold on the host: a cell at a time, or whole rows of features.
#pragma once

#include <algorithm>

#include "../../runtime/host/streaming.hpp"
#include "../folder.hpp"
#include "for_groups.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Reads `count` values as partial results, `stride` bytes apart.
template <class Rule, class P = typename Rule::Partial>
ZIPSTRIDE_NOINLINE void read_values(const Rule& rule, const char* from, Index stride, Index count,
                                    P* __restrict__ to) {
  rule.with_reader([&](const auto read) {
    constexpr Index width = decltype(read)::width;
    if (stride == width) {
      for (Index i = 0; i < count; ++i) to[i] = read(from + i * width);
    } else {
      for (Index i = 0; i < count; ++i) to[i] = read(from + i * stride);
    }
  });
}

template <class Rule, class P = typename Rule::Partial>
void read_weights(const Folder<Rule>& folder, Index first, Index count, P* to) {
  const Column& weights = folder.plan.weights;
  read_values(NumberRule<P>{Op::product, folder.plan.weight_type, {}}, weights.at(first),
              weights.stride, count, to);
}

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
    const bool plain = folder_.rule.reads_bits() && plan_.weights.width == 0 && !plan_.loop_rows;
    const auto fold_reading = [&](const auto read) {
      fold(op, share, [&op, read](const Run& /*run*/, Index first, Index end) {
        P total = read(first);
        for (Index i = first + 1; i < end; ++i) total = op(total, read(i));
        return total;
      });
    };
    if (plain && plan_.runs.kind == Runs::Kind::singles && plan_.sources && plan_.targets &&
        plan_.joins_output && folder_.rule.writes_bits()) {
      join_singles(op, share);
    } else if (plain && !plan_.sources) {
      fold_reading([from = from_, stride = plan_.from_stride](Index i) {
        return load_as<P>(from + i * stride);
      });
    } else if (plain && plan_.sources.width == 4 && plan_.sources.stride == 4) {
      fold_reading([from = from_, stride = plan_.from_stride, sources = plan_.sources.data,
                    rows = plan_.source_rows](Index i) {
        const Index source = load_as<std::uint32_t>(sources + 4 * i);
        return load_as<P>(from + (source < rows ? source : 0) * stride);
      });
    } else {
      fold(op, share, [&](const Run& run, Index first, Index end) {
        return fold_converted(op, run, first, end);
      });
    }
  }

 private:
  static constexpr Index batch = 4096 / max_of<Index>(sizeof(P), 16), side_by_side = 8;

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
          first = fold_side_by_side(op, run, first, last);
          for (; first < last; first += fold_group)
            keep(run, first, fold_one(run, first, min_of(first + fold_group, run.end)));
        });
  }

  ZIPSTRIDE_NOINLINE void keep(const Run& run, Index first, const P& total) const {
    folder_.partials_of(run, first)[cell_] = total;
    if (folder_.pass_up(run, first, cell_, 1)) folder_.finish_long(run, cell_, 1);
  }

  // Each step of a group waits for the one before, so several whole groups go in step. Returns the
  // first that is left.
  template <class Operator>
  ZIPSTRIDE_NOINLINE Index fold_side_by_side(const Operator& op, const Run& run, Index first,
                                             Index last) const {
    constexpr Index items = side_by_side * fold_group;
    if (!folder_.rule.reads_bits() || plan_.sources || plan_.weights.width != 0 || plan_.loop_rows)
      return first;
    for (; first + items - fold_group < last && first + items <= run.end; first += items) {
      const Index stride = plan_.from_stride;
      const char* const from = from_ + first * stride;
      P totals[side_by_side];
      unrolled<side_by_side>(
          [&](int g) { totals[g] = load_as<P>(from + g * fold_group * stride); });
      for (Index i = 1; i < fold_group; ++i) {
        prefetch(from, (items + side_by_side * i) * stride);
        unrolled<side_by_side>([&](int g) {
          totals[g] = op(totals[g], load_as<P>(from + (g * fold_group + i) * stride));
        });
      }
      for (Index g = 0; g < side_by_side; ++g) keep(run, first + g * fold_group, totals[g]);
    }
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

// Folds whole rows of a thread's runs, a stretch of cells at a time.
template <class Rule>
class RowsFolder {
 public:
  using P = typename Rule::Partial;

  explicit RowsFolder(const Folder<Rule>& folder) : folder_(folder), plan_(folder.plan) {}

  template <class Operator>
  void fold(const Operator& op, const RunShare& share) {
    share.for_each([&](const Run& run) { fold_rows(op, run, run.begin); },
                   [&](const Run& run, Index first, Index last) {
                     for (; first < last; first += fold_group) fold_rows(op, run, first);
                   });
  }

 private:
  static constexpr Index most_cells = max_of<Index>(4096 / sizeof(P), 1);
  static constexpr Index ahead = 16;  // Rows that are asked for before their turn.

  // The rows of one group.
  struct Group {
    Index first, size;
    int step;
  };

  template <class Operator>
  ZIPSTRIDE_NOINLINE void fold_rows(const Operator& op, const Run& run, Index first) {
    char* const to = plan_.output_of(run);
    if (to == nullptr) return;
    const Group group{first, min_of<Index>(run.end - first, fold_group), plan_.step_in(run)};
    locate(group);
    Index cell = 0;
    plan_.cells.for_runs(0, plan_.cells.size(), [&](OffsetPair at, Index length) {
      const Axis& inner = plan_.cells[0];
      for (Index done = 0, count = 0; done < length; done += count, cell += count) {
        count = min_of(length - done, most_cells);
        char* const out = to + at.target + done * inner.target;
        if (group.size == 0) {
          for (Index c = 0; c < count; ++c) plan_.if_empty.write(out + c * inner.target);
          continue;
        }
        fold_cells(op, group, plan_.from + at.source + done * inner.source, count);
        if (run.size() > fold_group) {
          std::copy_n(totals_, count, folder_.partials_of(run, first) + cell);
        } else {
          write(op, out, count, folder_.count_of(run, group.step));
        }
      }
    });
    if (run.size() > fold_group && folder_.pass_up(run, first, 0, cell))
      folder_.finish_long(run, 0, cell);
  }

  // Finds the offsets of the group's rows and of some after them, and their weights.
  void locate(const Group& group) {
    const Index count = group.size + ahead, known = min_of(count, plan_.runs.size - group.first);
    if (plan_.sources) {
      read_ids(plan_.sources, group.first, known, offsets_);
      for (Index i = 0; i < known; ++i) offsets_[i] = plan_.source_offset(offsets_[i]);
    } else {
      for (Index i = 0; i < known; ++i) offsets_[i] = (group.first + i) * plan_.from_stride;
    }
    std::fill(offsets_ + known, offsets_ + count, 0);
    if constexpr (Folder<Rule>::weighs) {
      if (plan_.weights.width != 0) read_weights(folder_, group.first, group.size, weights_);
    }
  }

  template <class Operator>
  void fold_cells(const Operator& op, const Group& group, const char* from, Index count) {
    const Index stride = plan_.cells[0].source;
    const bool plain = folder_.rule.reads_bits() && stride == sizeof(P);
    Index done = 0;
#if defined(ZIPSTRIDE_DETAIL_VECTORS)
    if constexpr (Folder<Rule>::weighs && std::is_same_v<Operator, Add>) {
      if (plain && group.step == 1 && vector_lanes != 0) {
        done = add_strips<256 / sizeof(P)>(group, from, done, count);
        done = add_strips<64 / sizeof(P)>(group, from, done, count);
      }
    }
#endif
    if (done == count) return;
    const Index rest = count - done, bytes = min_of(rest * stride, 16 * cache_line);
    const bool converts = !plain || plan_.weights.width != 0;
    vectorised([=, self = this, first = from + done * stride] {
      P* __restrict__ const totals = self->totals_ + done;
      for (Index i = 0; i < group.size; i += group.step) {
        for (Index at = 0; at < bytes; at += cache_line)
          prefetch<1>(first, self->offsets_[i + ahead] + at);
        const char* const row =
            converts ? self->converted(first, group.first, i, rest) : first + self->offsets_[i];
        if (i == 0) {
          for (Index c = 0; c < rest; ++c) totals[c] = load_as<P>(row + c * sizeof(P));
        } else {
          for (Index c = 0; c < rest; ++c)
            totals[c] = op(totals[c], load_as<P>(row + c * sizeof(P)));
        }
      }
    });
  }

#if defined(ZIPSTRIDE_DETAIL_VECTORS)
  // Sums strips of `Width` cells in registers, and returns the first cell that is left.
  template <Index Width>
  Index add_strips(const Group& group, const char* from, Index done, Index count) {
    const auto add = [&](const auto weighed) {
      with_avx2([=, offsets = &offsets_[0], out = totals_ + done, first = from + done * sizeof(P),
                 size = group.size] {
        P totals[Width];
        for (Index c = 0; c < Width; ++c)
          totals[c] = weighed(load_as<P>(first + offsets[0] + c * sizeof(P)), 0);
        for (Index i = 0;;) {
          for (Index at = 0; at < Width * Index{sizeof(P)}; at += cache_line)
            prefetch(first, offsets[i + ahead] + at);
          if (++i == size) break;
          const char* const row = first + offsets[i];
          ZIPSTRIDE_DETAIL_SIMD
          for (Index c = 0; c < Width; ++c)
            totals[c] += weighed(load_as<P>(row + c * sizeof(P)), i);
        }
        for (Index c = 0; c < Width; ++c) out[c] = totals[c];
      });
    };
    for (; done + Width <= count; done += Width) {
      if (plan_.weights.width == 0) {
        add([](P value, Index /*i*/) { return value; });
      } else {
        add([weights = &weights_[0]](P value, Index i) { return value * weights[i]; });
      }
    }
    return done;
  }
#endif

  // Some cells of row i of the group from item `first`, as partial results.
  ZIPSTRIDE_NOINLINE const char* converted(const char* from, [[maybe_unused]] Index first, Index i,
                                           Index count) {
    read_values(folder_.rule, from + offsets_[i], plan_.cells[0].source, count, row_);
    if constexpr (Folder<Rule>::has_positions) {
      for (Index c = 0; c < count; ++c) row_[c].position = first + i;
    } else if constexpr (Folder<Rule>::weighs) {
      for (Index c = 0; c < count && plan_.weights.width != 0; ++c) row_[c] *= weights_[i];
    }
    return reinterpret_cast<const char*>(row_);
  }

  template <class Operator>
  void write(const Operator& op, char* to, Index count, Index values) {
    const Index stride = plan_.cells[0].target;
    if constexpr (!Folder<Rule>::has_positions) {
      if (plan_.joins_output) {
        read_values(folder_.rule.on_output(), to, stride, count, row_);
        for (Index c = 0; c < count; ++c) totals_[c] = op(row_[c], totals_[c]);
      }
    }
    if (folder_.rule.writes_bits() && stride == sizeof(P))
      return void(std::memcpy(to, totals_, count * sizeof(P)));
    folder_.rule.with_writer([&](const auto store) {
      for (Index c = 0; c < count; ++c) store(to + c * stride, totals_[c], values);
    });
  }

  const Folder<Rule>& folder_;
  const FoldPlan& plan_;
  Index offsets_[fold_group + ahead];
  std::conditional_t<Folder<Rule>::weighs, P[fold_group], char> weights_;
  P totals_[most_cells], row_[most_cells];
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
