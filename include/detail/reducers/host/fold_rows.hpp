// The fold of rows of features on the host.
#pragma once

#include <algorithm>

#include "../../runtime/host/streaming.hpp"
#include "for_groups.hpp"
#include "read.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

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
  static constexpr Index window = 2 * fold_group;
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
    const auto fold_stretch = [&](OffsetPair at, Index length) {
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
    };
    plan_.cells.count() == 1 ? fold_stretch({}, plan_.cells[0].extent)
                             : plan_.cells.for_runs(0, plan_.cells.size(), fold_stretch);
    if (run.size() > fold_group && folder_.pass_up(run, first, 0, cell))
      folder_.finish_long(run, 0, cell);
  }

  // Finds the offsets and the weights of the group's rows, and of some after them. One search
  // serves many short runs.
  void locate(const Group& group) {
    if (group.first < located_ || group.first + group.size > located_ + window) {
      located_ = group.first;
      const Index known = min_of(window + ahead, plan_.runs.size - located_);
      if (plan_.sources) {
        read_ids(plan_.sources, located_, known, all_offsets_);
        for (Index i = 0; i < known; ++i) all_offsets_[i] = plan_.source_offset(all_offsets_[i]);
      } else {
        for (Index i = 0; i < known; ++i) all_offsets_[i] = (located_ + i) * plan_.from_stride;
      }
      std::fill(all_offsets_ + known, std::end(all_offsets_), 0);
      if constexpr (Folder<Rule>::weighs) {
        if (plan_.weights.width != 0) read_weights(folder_, located_, known, all_weights_);
      }
    }
    offsets_ = all_offsets_ + (group.first - located_);
    weights_ = all_weights_ + (group.first - located_);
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
        done = add_strips<128 / sizeof(P)>(group, from, done, count);
        done = add_strips<64 / sizeof(P)>(group, from, done, count);
        done = add_strips<32 / sizeof(P)>(group, from, done, count);
        done = add_strips<16 / sizeof(P)>(group, from, done, count);
        done = add_strips<1>(group, from, done, count);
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
  Index located_ = INT64_MAX - window;  // The first item of the window.
  Index all_offsets_[window + ahead];
  std::conditional_t<Folder<Rule>::weighs, P, char> all_weights_[window + ahead],
      *weights_ = nullptr;
  const Index* offsets_ = nullptr;  // Those of the group.
  P totals_[most_cells], row_[most_cells];
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
