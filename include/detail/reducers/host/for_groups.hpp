// Shares the groups of some runs among the host's threads.
#pragma once

#include "../../primitives/host/offsets.hpp"
#include "../fold_plan.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// One thread's runs, and the later groups that begin among its items.
struct RunShare {
  const FoldPlan& plan;
  PathPoint from, to;

  // Calls whole(run) for each run of up to one group, and groups(run, first, last) for the groups
  // of a longer one that begin in [first, last).
  template <class Whole, class Groups>
  void for_each(const Whole& whole, const Groups& groups) const {
    const auto take = [&](const Run& run) {
      if (run.size() <= fold_group) return whole(run);
      groups(run, run.begin, max_of(min_of(run.end, to.entry), run.begin + 1));
    };
    const auto take_rest = [&](const Run& run) {
      groups(run, run.later_group_from(from.entry), min_of(run.end, to.entry));
    };
    if (plan.runs.kind == Runs::Kind::segments) return for_segments(take, take_rest);
    if (plan.runs.kind == Runs::Kind::heads) return for_heads(take, take_rest);
    for (Index i = from.entry; i < to.entry; ++i) whole(Run{i, i, i + 1});
  }

 private:
  template <class Take, class TakeRest>
  void for_segments(const Take& take, const TakeRest& take_rest) const {
    const Path path = plan.runs.segments;
    Index begin = path.offset(from.row);
    if (from.row > 0) take_rest(Run{from.row - 1, path.offset(from.row - 1), begin});
    // The offsets are read in batches, so that their type is decided once for many.
    constexpr Index batch = 128;
    Index ends[batch];
    for (Index first = from.row; first < to.row; first += batch) {
      const Index count = min_of(to.row - first, batch);
      read_ids(path.offsets, first + 1, count, ends);
      for (Index k = 0; k < count; ++k) {
        const auto end =
            static_cast<Index>(min_of<Word>(max_of<Word>(ends[k], begin), path.entries));
        take(Run{first + k, std::exchange(begin, end), end});
      }
    }
  }

  template <class Take, class TakeRest>
  void for_heads(const Take& take, const TakeRest& take_rest) const {
    const Selection heads = plan.runs.heads;
    if (from.entry >= to.entry) return;
    Index number = heads.rank(from.entry);
    if (!heads.has(from.entry))
      take_rest(Run{number - 1, heads.previous(from.entry), heads.next(from.entry)});
    // Where a result goes to its head, single items stay as they are, and a run needs its number
    // only to look for a loop.
    const bool skips_singles = plan.place == FoldPlan::Place::head;
    const bool looks_up_number = skips_singles && plan.loop_rows;
    for (Index base = from.entry; base < to.entry; base += Selection::word_items) {
      const Word word = heads.words[base / Selection::word_items];
      for (Word rest = skips_singles ? word & ~(word >> 1) : word; rest != 0; rest &= rest - 1) {
        const int bit = countr_zero(rest);
        const Word later = word >> bit >> 1;
        const Index begin = base + bit;
        const Index end = later != 0 ? begin + 1 + countr_zero(later) : heads.next(begin + 1);
        if (looks_up_number) number = heads.rank(begin);
        if (!skips_singles || end > begin + 1) take(Run{number, begin, end});
        ++number;
      }
    }
  }
};

// Calls f(share) on each thread.
template <class F>
void for_run_shares(const HostBackend& backend, const FoldPlan& plan, const F& f) {
  const Runs& runs = plan.runs;
  if (runs.kind == Runs::Kind::segments) {
    return for_stretches(
        backend, runs.segments, [&](PathPoint from, PathPoint to) { f(RunShare{plan, from, to}); },
        plan.cells.size());
  }
  const Index size = LateCount{runs.count, runs.size}.get(), word = Selection::word_items;
  backend.for_ranges(
      ceil_div(size, word),
      [&](Index first, Index last) {
        f(RunShare{plan, {0, first * word}, {0, min_of(last * word, size)}});
      },
      word * plan.cells.size());
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
