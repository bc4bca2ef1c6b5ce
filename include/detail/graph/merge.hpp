// The union and the difference of two coalesced graphs. The back end merges the entries, keeping
// those of `a` where both have an edge. A list of these matches then gives the reduced payloads,
// and a CSR's offsets.
#pragma once

#include "entries.hpp"
#include "host/merge.hpp"

#if defined(__CUDACC__)
#include "cuda/merge.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A slice of the matches, as runs of two values that a fold reduces.
struct MatchedPairs {
  MergePlan plan;
  Index first, count;

  ZIPSTRIDE_HOST_DEVICE bool has(Index pair) const {
    return first + pair < plan.most() - *plan.count;
  }

  // Whether value i starts a run.
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return i % 2 == 0 || !has(i / 2); }
};

// Copies one value of each pair from both graphs, or one of the pair's two to the output.
struct MoveMatched {
  enum class Way { collect, reduced, from_b };
  MatchedPairs pairs;
  Column a, b, out, values;  // With a cell for each value.
  Way way;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index work) const {
    const Index pair = values.cells == 1 ? work : work / values.cells;
    if (!pairs.has(pair)) return;
    const Index cell = work - pair * values.cells, rank = pairs.first + pair;
    const MergePlan& plan = pairs.plan;
    const Index i = plan.matches.in_a[rank], k = plan.matches.in_out[rank], j = k + rank - i;
    // Only a broken promise gives positions outside the arrays.
    if (static_cast<Word>(i) >= static_cast<Word>(plan.a.size) ||
        static_cast<Word>(j) >= static_cast<Word>(plan.b.size) || k < 0)
      return;
    const auto copy = [&](const Column& to, Index target, const Column& from, Index source) {
      char* const there = to.at(target) + cell * to.cell_stride;
      const char* const here = from.at(source) + cell * from.cell_stride;
      if (to.width > 8 || (to.width & (to.width - 1)) != 0 ||
          min_of(to.alignment(), from.alignment()) < to.width)
        return void(memcpy(there, here, to.width));
      visit_width(to.width,
                  [&](auto tag) { store_as(there, load_as<typename decltype(tag)::type>(here)); });
    };
    if (way == Way::from_b) return copy(out, k, b, j);
    if (way == Way::reduced) return copy(out, k, values, 2 * pair);
    copy(values, 2 * pair, a, i);
    copy(values, 2 * pair + 1, b, j);
  }
};

// Each call takes a few rows, whose searches start where the last ended.
struct MergeOffsets {
  static constexpr Index rows = 8;
  MergePlan plan;
  Ids a, b, out;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index group) const {
    const Index matches = min_of(plan.most() - *plan.count, plan.matches.most);
    Index before = 0, passed = 0;
    for (Index row = group * rows; row < min_of((group + 1) * rows, out.size); ++row) {
      const Index offset = a[row];
      before += plan.matches.in_a.from(before).count_up_to(
          offset - 1, min_of(offset - passed, matches - before));
      passed = offset;
      out.set(row, offset + (plan.unites ? b[row] : 0) - before);
    }
  }
};

inline void check_arguments(const Context& context, const MergeJob& job) {
  const char* const call = context.call;
  const Entries &a = job.a, &b = job.b;
  const bool writes = job.out.col.type.width != 0;
  if (shape_of(a) != shape_of(b) || (writes && shape_of(a) != shape_of(job.out))) {
    fail<InvalidArgument>(call, "the shapes of a, b and the output must be the same, but a's is ",
                          shape_of(a), ", and another is ",
                          shape_of(shape_of(a) != shape_of(b) ? b : job.out));
  }
  require_output(call, a, job.out, operands_of("an array of b", b));
  require_ids_fit(call, a.row, a.col, job.out);
  const Index most = job.unites ? a.size + b.size : a.size;
  require_fits(call, "the output's offsets", job.out.offsets, most);
  if (!context.checked) require_room(context, job.out, most);
  if (!job.unites || !writes) return;
  require_ids_fit(call, b.row, b.col, job.out);
  require_same_items(call, job.out.payloads, b.payloads);
  require_known_types(call, job.reductions);
}

// A `Packed` key holds a row in its upper half, and a column in its lower.
template <class Packed, class Backend>
class SetOperation {
 public:
  SetOperation(const Backend& backend, const MergeJob& job)
      : backend_(backend), job_(job), merger_(backend, job) {}

  Index run() {
    const Context& context = backend_.context;
    // A back end that checks as it counts leaves only the offsets, and the message.
    if (!merger_.counts_first || context.dry_run != nullptr) {
      check_inputs();
    } else if (job_.a.offsets) {
      check_offsets(backend_, job_.a.offsets, job_.a.size);
      check_offsets(backend_, job_.b.offsets, job_.b.size);
    }
    if (const std::optional<Index> count = merge()) return *count;
    check_inputs();
    fail<InvalidArgument>(context.call, "the input changed during the call");
  }

 private:
  void check_inputs() const {
    check_sorted(backend_, "a", job_.a, true);
    check_sorted(backend_, "b", job_.b, true);
  }

  void take(Arena& arena) {
    const Entries &a = job_.a, &b = job_.b;
    plan_ = {{take_rows(arena, a), ids_of(a.col), a.size},
             {take_rows(arena, b), ids_of(b.col), b.size},
             job_.unites,
             ids_of(job_.out.row),
             ids_of(job_.out.col),
             {{}, {}, min_of(a.size, b.size)},
             arena.take<Index>(1)};
    merger_.take(arena);
    bool reduces = false;
    Index widest = 0;
    for (int p = 0; p < job_.reductions.count; ++p) {
      reduces |= job_.reductions[p].op != Op::first;
      if (folds(p)) widest = max_of(widest, a.payloads[p].item_bytes());
    }
    const int width = max_of(id_width(plan_.most()), 4);
    if (reduces || a.offsets) plan_.matches.in_a = take_ids(arena, plan_.matches.most, width);
    if (reduces) plan_.matches.in_out = take_ids(arena, plan_.matches.most, width);
    slice_ = min_of(plan_.matches.most,
                    max_of<Index>(4 * Backend::cached_items / max_of<Index>(widest, 1), 1));
    if (widest != 0) heads_ = take_selection(backend_, arena, 2 * slice_);
    values_ = arena.take(2 * slice_ * widest);
  }

  bool folds(int p) const {
    return job_.reductions[p].op != Op::first && job_.reductions[p].op != Op::last;
  }

  // Returns nothing if the input proves invalid.
  std::optional<Index> merge() {
    const Context& context = backend_.context;
    const CarvedScratch scratch(backend_, [&](Arena& arena) { take(arena); });
    if (!scratch) return 0;
    expand_rows(backend_, job_.a, plan_.a.row);
    expand_rows(backend_, job_.b, plan_.b.row);
    const auto count = [&] { return read_id(backend_, single_index(plan_.count), 0); };
    if (merger_.counts_first || room_of(job_.out) < plan_.most() || !plan_.col) {
      if (!merger_.count(plan_)) return std::nullopt;
      if (!plan_.col) return count();
      require_room(context, job_.out, count());
    }
    merger_.write(plan_);
    const Index kept = context.checked ? count() : -1;
    const Index matches = context.checked ? plan_.most() - kept : plan_.matches.most;
    for (Index first = 0; first < matches && plan_.matches.in_out; first += slice_)
      reduce({plan_, first, min_of(slice_, matches - first)});
    if (const Ids& offsets = job_.out.offsets) {
      backend_.for_each(ceil_div(offsets.size, MergeOffsets::rows),
                        MergeOffsets{plan_, job_.a.offsets, job_.b.offsets, offsets},
                        MergeOffsets::rows);
    }
    report_count(backend_, plan_.count, job_.out.count);
    backend_.finish();
    return kept;
  }

  void reduce(const MatchedPairs& pairs) const {
    using Way = MoveMatched::Way;
    Selection heads = heads_;
    heads.size = 2 * pairs.count;
    if (heads.words != nullptr) select(backend_, heads, pairs);
    for (int p = 0; p < job_.reductions.count; ++p) {
      const Reduction& reduction = job_.reductions[p];
      const Index bytes = job_.a.payloads[p].item_bytes(), cells = bytes / reduction.type.width;
      if (reduction.op == Op::first || bytes == 0) continue;
      const Column values = split_cells(dense_column(values_, bytes), cells);
      const auto move = [&](Way way) {
        backend_.for_each(pairs.count * cells,
                          MoveMatched{pairs, split_cells(job_.a.payloads[p], cells),
                                      split_cells(job_.b.payloads[p], cells),
                                      split_cells(job_.out.payloads[p], cells), values, way});
      };
      move(folds(p) ? Way::collect : Way::from_b);
      if (!folds(p)) continue;
      fold_runs(backend_, FoldTask{heads, values, nullptr, {}, {}}, reduction);
      move(Way::reduced);
    }
  }

  const Backend& backend_;
  const MergeJob& job_;
  Merger<Backend, Packed> merger_;
  MergePlan plan_{};
  Index slice_ = 0;
  Selection heads_;
  char* values_ = nullptr;
};

template <class Backend>
Index execute(const Backend& backend, const MergeJob& job) {
  check_arguments(backend.context, job);
  const auto narrow = [](const Key& id) {
    return (id.type.width != 0 ? largest_id(id) : id.extent) < UINT32_MAX;
  };
  if (narrow(job.a.row) && narrow(job.a.col) && narrow(job.b.row) && narrow(job.b.col))
    return SetOperation<Word, Backend>(backend, job).run();
  return SetOperation<__uint128_t, Backend>(backend, job).run();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
