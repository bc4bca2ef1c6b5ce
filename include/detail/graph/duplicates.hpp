// Merges the duplicates among sorted entries, in place: select the head of each run while the keys
// are compacted, and then fold each payload's runs.
#pragma once

#include <vector>

#include "../data/overlap.hpp"
#include "../primitives/runs.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct CopyLastToHead {
  Selection heads;
  Column values;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index head, Index /*rank*/) const {
    const Index last = heads.next(head + 1) - 1;
    if (last == head) return;
    for (Index cell = 0; cell < values.cells; ++cell) {
      const Index offset = cell * values.cell_stride;
      memcpy(values.at(head) + offset, values.at(last) + offset, values.width);
    }
  }
};

struct WriteRunLength {
  Selection heads;
  Ids counts;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index head, Index rank) const {
    counts.set(rank, heads.next(head + 1) - head);
  }
};

struct WriteEntryMap {
  Selection heads;
  Ids permutation, entry_map;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    entry_map.set(permutation[i], heads.rank(i + 1) - 1);
  }
};

// Checks what merging `size` entries needs, and adds its outputs to the call's others.
inline void add_outputs(const char* call, const Merging& merging, Index size, Operands& outputs) {
  require_fits(call, "the duplicate counts", merging.counts, size);
  require_fits(call, "the entry map", merging.entry_map, size - 1);
  outputs.push_back({"the duplicate counts", merging.counts.column(), size});
  outputs.push_back({"the entry map", merging.entry_map.column(), size});
}

// Room for each entry's position before the sort, if the entry map needs it.
inline Ids take_permutation(Arena& arena, const Merging& merging, Index size) {
  return merging.entry_map ? take_ids(arena, size, id_width(size)) : Ids{};
}

template <class Backend>
class Duplicates {
 public:
  // Carves the scratch for `size` entries. `keys` are the columns that are only compacted.
  Duplicates(const Backend& backend, Arena& arena, Index size, Span<const Column> keys,
             Span<const Column> payloads, const Merging& merging)
      : backend_(backend), payloads_(payloads), merging_(merging), size_(size) {
    for (const Reduction& reduction : merging.reductions) may_throw_ |= reduction.may_throw;
    // The columns that need no reducing come first, and those that are reduced into their heads
    // last.
    columns_.reserve(keys.count + payloads.count);
    columns_.assign(keys.begin(), keys.end());
    for (int i = 0; i < payloads.count; ++i) {
      if (merging.reductions[i].op == Op::first) columns_.push_back(payloads[i]);
    }
    unreduced_ = static_cast<int>(columns_.size());
    for (int i = 0; i < payloads.count; ++i) {
      if (merging.reductions[i].op != Op::first && !folds_to_front(i))
        columns_.push_back(payloads[i]);
    }

    heads_ = take_selection(backend, arena, size);
    const Arena start = arena;
    compaction_ = take_compaction(backend, arena, span_of(std::as_const(columns_)), size);
    for (int i = 0; i < payloads.count; ++i) {
      if (!merging.reductions[i].folds()) continue;
      Arena folding = start;
      fold_scratch_ = take_fold_scratch(folding, size, values_of(i).cells, merging.reductions[i]);
      arena.cover(folding);
    }
  }

  const Selection& heads() const { return heads_; }

  // `starts_run` selects the heads. If `loop_rows` and `loop_cols` are given, they are among the
  // keys, and an entry with equal ones is there twice but counts once.
  template <class Test>
  void merge(const Test& starts_run, const Ids& permutation, const Ids& loop_rows = {},
             const Ids& loop_cols = {}) const {
    const Span<const Column> all = span_of(columns_);
    // If a reducer may throw, no entry is dropped before it has run. Loops are looked up by their
    // new places, but only in an output.
    const int early = may_throw_ && !loop_rows ? 0 : unreduced_;
    select_and_compact(backend_, heads_, starts_run, compaction_.of({all.first, early}));
    if (merging_.counts) for_selected(backend_, heads_, WriteRunLength{heads_, merging_.counts});
    if (merging_.entry_map)
      backend_.for_each(heads_.size, WriteEntryMap{heads_, permutation, merging_.entry_map});
    if (!Backend::has_own_memory && *heads_.total == heads_.size) return;

    for (int i = 0; i < payloads_.count; ++i) apply(&Reduction::check, i, loop_rows, loop_cols);
    for (int i = 0; i < payloads_.count; ++i) {
      const Reduction& reduction = merging_.reductions[i];
      if (payloads_[i].item_bytes() == 0) continue;
      if (reduction.op == Op::last)
        for_selected(backend_, heads_, CopyLastToHead{heads_, payloads_[i]});
      apply(&Reduction::fold, i, loop_rows, loop_cols);
    }
    compact(backend_, heads_, compaction_.of({all.first + early, all.count - early}));
  }

 private:
  Column values_of(int i) const { return values_in(payloads_[i], merging_.reductions[i]); }

  // A single narrow value is folded straight to its new place, unless the host's threads would
  // overwrite what others have yet to read, or an exception could leave the work half done.
  bool folds_to_front(int i) const {
    const Reduction& reduction = merging_.reductions[i];
    if constexpr (!Backend::has_own_memory) {
      if (backend_.threads_for(size_ + Selection::word_items) > 1 || may_throw_) return false;
    }
    return reduction.folds() && values_of(i).cells == 1 && reduction.partial_bytes <= widest_staged;
  }

  // Runs one step of the reduction of payload i, if it has that step.
  void apply(Reduction::Step Reduction::* step, int i, const Ids& loop_rows,
             const Ids& loop_cols) const {
    const Reduction& reduction = merging_.reductions[i];
    if (reduction.*step == nullptr || payloads_[i].item_bytes() == 0) return;
    const Strided rows = strided_of(values_of(i), heads_.size);
    FoldPlan plan{Runs::from(heads_)};
    plan.set_rows(rows, rows);
    plan.place = folds_to_front(i) ? FoldPlan::Place::number : FoldPlan::Place::head;
    plan.loop_rows = loop_rows;
    plan.loop_cols = loop_cols;
    plan.scratch = fold_scratch_;
    (reduction.*step)(backend_.context, plan, reduction);
  }

  const Backend& backend_;
  Span<const Column> payloads_;
  const Merging& merging_;
  Index size_;
  bool may_throw_ = false;
  std::vector<Column> columns_;
  int unreduced_ = 0;
  Selection heads_;
  Compaction compaction_;
  char* fold_scratch_ = nullptr;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
