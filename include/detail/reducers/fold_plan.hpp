// What the one fold is asked to do. It reduces runs of items: duplicates, segments, or the rows
// that go to one target.
//
// Counting from the start of its run, each group of 256 items is folded from left to right, then
// each group of 256 such results, and so on. So the order of combining depends only on position
// within the run, both back ends give the same bits, and a long run is shared among many threads.
#pragma once

#include "../data/axes.hpp"
#include "../primitives/path.hpp"
#include "../primitives/selection.hpp"
#include "rules.hpp"

namespace zipstride::detail {

inline constexpr int fold_group = 256;

struct Run {
  Index number, begin, end;

  ZIPSTRIDE_HOST_DEVICE Index size() const { return end - begin; }

  // The first of its later groups that begins at `position` or after it.
  ZIPSTRIDE_HOST_DEVICE Index later_group_from(Index position) const {
    return begin + max_of<Index>(ceil_div(position - begin, fold_group), 1) * fold_group;
  }
};

// Where the runs lie among `size` items.
struct Runs {
  enum class Kind { segments, heads, singles };

  Kind kind = Kind::segments;
  Index size = 0;
  Path segments{};               // Between offsets. Items after the last belong to none.
  Selection heads{};             // Each from one selected item to the next.
  const Index* count = nullptr;  // Of the singles, which are runs of one item each.

  static Runs between(const Ids& offsets, Index size) {
    return {Kind::segments, size, {offsets, offsets.size - 1, size}};
  }
  static Runs from(const Selection& heads) { return {Kind::heads, heads.size, {}, heads}; }
  static Runs of_one(const LateCount& count) {
    return {Kind::singles, count.most, {}, {}, count.count};
  }

  // The work that is shared out: each item, and each segment too.
  ZIPSTRIDE_HOST_DEVICE Index steps() const { return size + segments.rows; }
};

struct FoldPlan {
  // The row of the output that a run's result goes to.
  enum class Place {
    number,  // In place, this is for one narrow value in each row, and not for several threads.
    head,    // That of its first item, in place. A run of one item stays as it is.
    target,  // targets[i], for its first item i.
  };

  Runs runs;

  // An item is a row of cells. `cells` has their strides in the input and in the output.
  const char* from = nullptr;
  char* to = nullptr;
  Index from_stride = 0, to_stride = 0;
  Axes cells{};

  Ids sources{};  // If given, item i is row sources[i] of the input's `source_rows`.
  Index source_rows = 0;
  Column weights{};  // If given, each value of item i is multiplied by weight i.
  DType weight_type{};

  Place place = Place::number;
  Ids targets{};
  Index output_rows = 0;  // A result for any other row is left out.
  bool joins_output =
      false;           // The result is combined with what the output holds, which goes first,
  int held_count = 0;  // and counts as so many values.
  EmptyResult if_empty{};

  // If given, a run whose number has equal ids here holds each of its items twice in a row, and
  // uses it once.
  Ids loop_rows{}, loop_cols{};

  char* scratch = nullptr;  // From `take_fold_scratch`.

  // Takes the rows of `in` and of `out`, which have one shape otherwise, and are not empty.
  void set_rows(const Strided& in, const Strided& out) {
    OffsetPair origin;
    cells = in_memory_order(axes_of(in.without(0), out.without(0)), &Axis::source, origin);
    from = in.data + origin.source;
    to = out.data + origin.target;
    from_stride = in.strides[0];
    to_stride = out.strides[0];
    source_rows = in.extents[0];
    output_rows = out.extents[0];
  }

  // Whether to take one cell at a time, rather than whole rows.
  bool by_cell() const {
    return cells.size() == 1 ||
           (!sources && stride_order(from_stride) < stride_order(cells[0].source));
  }

  // An index that was not checked stays inside the input.
  ZIPSTRIDE_HOST_DEVICE Index source_offset(Word source) const {
    return static_cast<Index>(source < static_cast<Word>(source_rows) ? source : 0) * from_stride;
  }
  ZIPSTRIDE_HOST_DEVICE Index offset_of(Index item) const {
    return sources ? source_offset(sources[item]) : item * from_stride;
  }

  // From one item of a run to the next that it uses.
  ZIPSTRIDE_HOST_DEVICE int step_in(const Run& run) const {
    return loop_rows && run.size() > 1 && loop_rows[run.number] == loop_cols[run.number] ? 2 : 1;
  }

  // Null for a result that is left out.
  ZIPSTRIDE_HOST_DEVICE char* output_of(const Run& run) const {
    const Index row = place == Place::number ? run.number
                      : place == Place::head ? run.begin
                                             : targets[run.begin];
    return static_cast<Word>(row) < static_cast<Word>(output_rows) ? to + row * to_stride : nullptr;
  }
};

// The parts of a fold's scratch.
struct FoldScratch {
  char* partials;      // Results of groups in longer runs: two slots for each stretch of items.
  unsigned* arrivals;  // For each stretch and cell.
  Index arrival_bytes;
  void* chain;  // For the device, in place.

  // Within any aligned stretch of one group's length, at most one long run starts, and at most one
  // later group of a run does.
  FoldScratch(Arena& arena, Index size, Index cells, Index partial_bytes) {
    const Index stretches = size > fold_group ? size / fold_group + 1 : 0;
    arena.take<Word>(1);  // For the flag of a range check.
    partials = arena.take(2 * stretches * cells * partial_bytes);
    arrivals = arena.take<unsigned>(stretches * cells);
    arrival_bytes = stretches * cells * Index{sizeof(unsigned)};
    chain = arena.take<Word>(size / 1024 + 4);
  }
};

// A reducer with its types, as plain data. So all of an operation but its fold is compiled once.
struct Reduction {
  Op op = Op::first;
  DType type;  // Of one value of the input; a row of features holds several.
  Index partial_bytes = 0;
  bool may_throw = false;

  using Step = void (*)(const Context&, const FoldPlan&, const Reduction&);
  Step fold = nullptr;
  Step check = nullptr;  // If given, it throws unless the fold's results will fit. It writes none.
  alignas(Word) char rule[32] = {};  // A built-in rule, or the address of a user's operator.

  // First and Last only choose a value.
  bool folds() const { return fold != nullptr; }

  void check_and_fold(const Context& context, const FoldPlan& plan) const {
    if (check != nullptr) check(context, plan, *this);
    fold(context, plan, *this);
  }
};

// Rows of values, and what is to become of them.
struct RowReduction {
  Strided from, to;
  Reduction reduction;
  ReducerFacts facts{};

  Index cells() const { return from.without(0).size(); }
};

// A payload with a cell for each of its values.
inline Column values_in(const Column& payload, const Reduction& reduction) {
  const Index values = payload.item_bytes() / reduction.type.width;
  return values == 0 ? Column{payload.data, payload.stride, 0, 0} : split_cells(payload, values);
}

inline char* take_fold_scratch(Arena& arena, Index size, Index cells, const Reduction& reduction) {
  char* const block = arena.take(0);
  [[maybe_unused]] const FoldScratch parts(arena, size, cells, reduction.partial_bytes);
  return block;
}

template <class Rule>
struct FoldJob {
  using Result = void;
  const FoldPlan& plan;
  Rule rule;
};

// The device stages values of up to this size in shared memory, and can then fold them in place.
inline constexpr Index widest_staged = 16;

}  // namespace zipstride::detail
