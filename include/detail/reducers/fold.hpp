// Reduces each run of duplicates into its first item.
//
// Counting from the start of its run, each group of 256 items is folded from left to right, then
// each group of 256 such results, and so on. So the order of combining depends only on position
// within the run, and a long run is shared among many threads.
#pragma once

#include <type_traits>

#include "../data/ids.hpp"
#include "../primitives/selection.hpp"
#include "rules.hpp"

namespace zipstride::detail {

inline constexpr Index fold_group = 256;

// One payload to reduce, with a cell for each of an entry's values.
struct FoldTask {
  Selection heads;  // The first entry of each run.
  Column values;
  void* partials;  // Results of groups in longer runs: `slots(size)` for each cell.

  // If given, runs with row == col hold each of their items twice in a row, and use it once.
  Ids row, col;

  // Within any aligned stretch of one group's length, at most one long run starts, and at most one
  // later group of a run does.
  static constexpr Index slots(Index size) { return 2 * (size / fold_group + 1); }
};

// How to reduce one payload.
struct Reduction {
  Op op = Op::first;
  DType type;  // Of one value; a row of features holds several.

  // A user's operator is compiled in the user's file, so the rest can be precompiled.
  void (*fold)(const Context&, const FoldTask&, const void* user_operator) = nullptr;
  const void* user_operator = nullptr;

  // Of the partial results for one value.
  Index partial_bytes() const {
    if (op == Op::first || op == Op::last) return 0;
    if (op == Op::user) return type.width;
    if (type.is_real()) return max_of(type.width, 4);
    return op == Op::mean ? sizeof(IntegerMeanRule::Partial) : sizeof(Word);
  }
};

inline namespace ZIPSTRIDE_ABI {

inline void require_known_types(const char* call, Span<const Reduction> reductions) {
  for (const Reduction& reduction : reductions) {
    if (reduction.op > Op::mean || reduction.type.is_known()) continue;
    fail<InvalidArgument>(call, "this reducer needs integers or floats");
  }
}

// The levels above the first. `finish(result, head, end, cell)` takes the result of a whole run.
template <class Rule>
struct PartialResults {
  using Partial = typename Rule::Partial;

  Selection heads;
  Partial* partials;
  Index cells;
  Rule rule;

  ZIPSTRIDE_HOST_DEVICE void add(Partial& total, const Partial& next) const {
    rule.with_operator([&](const auto& op) { total = op(total, next); });
  }

  ZIPSTRIDE_HOST_DEVICE Partial& at(Index first, Index head, Index cell) const {
    return partials[(2 * (first / fold_group) + (first == head ? 1 : 0)) * cells + cell];
  }

  // Keeps the result for the `span` items from `first` of the run [head, end).
  template <class Finish>
  ZIPSTRIDE_HOST_DEVICE void keep(const Partial& result, Index first, Index span, Index head,
                                  Index end, Index cell, const Finish& finish) const {
    if (end - head <= span) return finish(result, head, end, cell);
    at(first, head, cell) = result;
  }

  // Folds the group of partial results, `span` items apart, that starts in stretch `s` of `span`
  // items. Only the run that leaves the stretch can have such a group with more than one member.
  template <class Finish>
  ZIPSTRIDE_HOST_DEVICE void fold(Index s, Index span, Index first_cell, Index last_cell,
                                  const Finish& finish) const {
    const Index after = (s + 1) * span, group = span * fold_group;
    if (after >= heads.size || heads.has(after)) return;
    const Index head = heads.previous(after), end = heads.next(after);
    const Index first = head + (after - 1 - head) / group * group;
    if (first < s * span || first + span >= end) return;
    for (Index cell = first_cell; cell < last_cell; ++cell) {
      Partial result = at(first, head, cell);
      for (Index i = first + span; i < min_of(end, first + group); i += span)
        add(result, at(i, head, cell));
      keep(result, first, group, head, end, cell, finish);
    }
  }
};

template <class Rule>
struct Folder {
  using Partial = typename Rule::Partial;

  FoldTask task;
  PartialResults<Rule> results;

  ZIPSTRIDE_HOST_DEVICE char* value(Index i, Index cell) const {
    return task.values.at(i) + cell * task.values.cell_stride;
  }

  // Only built-in rules widen their values, and only integers and 16-bit floats.
  ZIPSTRIDE_HOST_DEVICE Partial read(const char* at) const {
    if constexpr (Rule::built_in && !std::is_floating_point_v<Partial>) {
      Partial result{};
      results.rule.with_reader([&](const auto reader) { result = reader(at); });
      return result;
    } else {
      if constexpr (std::is_same_v<Rule, NumberRule<float>>) {
        const DType in = results.rule.in;
        if (in.width == 2)
          return in.is_brain() ? float{load_as<ShortFloat<true>>(at)}
                               : float{load_as<ShortFloat<false>>(at)};
      }
      return load_as<Partial>(at);
    }
  }

  ZIPSTRIDE_HOST_DEVICE Index step(Index head) const {
    return task.row && task.row[head] == task.col[head] ? 2 : 1;
  }

  ZIPSTRIDE_HOST_DEVICE void operator()(const Partial& result, Index head, Index end,
                                        Index cell) const {
    const Index count = (end - head) >> (step(head) - 1);
    results.rule.with_writer([&](const auto write) { write(value(head, cell), result, count); });
  }

  ZIPSTRIDE_HOST_DEVICE void fold_items(Index first, Index head, Index end, Index cell) const {
    const Index stop = min_of(end, first + fold_group), stride = step(head);
    Partial result = read(value(first, cell));
    for (Index i = first + stride; i < stop; i += stride) results.add(result, read(value(i, cell)));
    results.keep(result, first, fold_group, head, end, cell, *this);
  }

  // Folds the groups of items that start within one word of the selection.
  ZIPSTRIDE_HOST_DEVICE void fold_word(Index w, Index cell) const {
    const Selection& heads = task.heads;
    const Index base = w * Selection::word_items;
    const Word word = heads.words[w];
    if ((word & 1) == 0) {
      const Index head = heads.previous(base), end = heads.next(base);
      const Index first = head + ceil_div(base - head, fold_group) * fold_group;
      if (first < min_of(end, base + Selection::word_items)) fold_items(first, head, end, cell);
    }
    const bool last = base + Selection::word_items >= heads.size;
    const Word followed_by_head = word >> 1 | (last ? 0 : heads.words[w + 1] << 63);
    for (Word starts = word & ~followed_by_head; starts != 0; starts &= starts - 1) {
      const Index head = base + countr_zero(starts), end = heads.next(head + 1);
      if (end - head > 1) fold_items(head, head, end, cell);
    }
  }
};

template <class Rule>
struct FoldLevel {
  Folder<Rule> folder;
  Index span;  // The number of items behind each value that this level reads.

  ZIPSTRIDE_HOST_DEVICE void operator()(Index work) const {
    const Index cells = folder.task.values.cells;
    const Index unit = cells == 1 ? work : work / cells, cell = work - unit * cells;
    if (span == 1) {
      folder.fold_word(unit, cell);
    } else {
      folder.results.fold(unit, span, cell, cell + 1, folder);
    }
  }
};

template <class Backend, class Rule>
void fold_runs(const Backend& backend, const FoldTask& task, const Rule& rule) {
  const Index size = task.heads.size;
  const PartialResults<Rule> results{
      task.heads, static_cast<typename Rule::Partial*>(task.partials), task.values.cells, rule};
  for (Index span = 1; span < size; span *= fold_group) {
    const Index units = ceil_div(size, span == 1 ? Selection::word_items : span);
    backend.for_each(units * task.values.cells, FoldLevel<Rule>{{task, results}, span},
                     Selection::word_items);
  }
}

template <class Backend>
void fold_runs(const Backend& backend, const FoldTask& task, const Reduction& reduction) {
  const Op op = reduction.op;
  const DType type = reduction.type;
  if (op == Op::user) return reduction.fold(backend.context, task, reduction.user_operator);
  if (type.is_real() && type.width <= 4)
    return fold_runs(backend, task, NumberRule<float>{op, type, type});
  if (type.is_real()) return fold_runs(backend, task, NumberRule<double>{op, type, type});
  if (op == Op::mean) return fold_runs(backend, task, IntegerMeanRule{type, type});
  const bool flips = (op == Op::min || op == Op::max) && type == DType::of<Word>();
  fold_runs(backend, task, NumberRule<Index>{op, type, type, flips ? INT64_MIN : 0});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
