// The union and the difference of two coalesced graphs. The back end merges the entries, keeping
// those of `a` where both have an edge. A list of these matches then gives the reduced payloads,
// and a CSR's offsets.
#pragma once

#include <algorithm>

#include "entries.hpp"
#include "host/merge.hpp"

#if defined(__CUDACC__)
#include "cuda/merge.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Each call takes a few rows, whose searches start where the last ended.
struct MergeOffsets {
  static constexpr Index rows = 8;
  MergePlan plan;
  Ids a, b, out;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index group) const {
    const Index matches = min_of(*plan.matches.count, plan.matches.most);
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

inline void check(const Context& context, const MergeJob& job) {
  const char* const call = context.call;
  const Entries &a = job.a, &b = job.b;
  if (shape_of(a) != shape_of(b) || shape_of(a) != shape_of(job.out)) {
    fail<InvalidArgument>(call, "the shapes of a, b and the output must be the same, but a's is ",
                          shape_of(a), ", and another is ",
                          shape_of(shape_of(a) != shape_of(b) ? b : job.out));
  }
  require_output(call, a, job.out, operands_of("an array of b", b));
  require_ids_fit(call, a.row, a.col, job.out);
  const Index most = job.unites ? a.size + b.size : a.size;
  require_fits(call, "the output's offsets", job.out.offsets, most);
  if (!context.waits) require_room(context, job.out, most);
  if (!job.unites) return;
  require_ids_fit(call, b.row, b.col, job.out);
  require_same_items(call, job.out.payloads, b.payloads);
}

// A `Packed` key holds a row in its upper half, and a column in its lower.
template <class Packed, class Backend>
class SetOperation {
 public:
  SetOperation(const Backend& backend, const MergeJob& job, Arena& arena)
      : backend_(backend), job_(job), merger_(backend, job), findings_(backend, arena) {
    const Entries &a = job.a, &b = job.b;
    Index* const counts = arena.take<Index>(2);
    plan_ = {{take_rows(arena, a), ids_of(a.col), a.size},
             {take_rows(arena, b), ids_of(b.col), b.size},
             job.unites,
             ids_of(job.out.row),
             ids_of(job.out.col),
             {{}, {}, {}, min_of(a.size, b.size), arena.measures() ? nullptr : counts + 1},
             counts};
    merger_.take(arena);
    const auto take_list = [&] {
      return take_ids(arena, plan_.matches.most, max_of(id_width(plan_.most()), 4));
    };
    if (a.offsets) plan_.matches.in_a = take_list();
    if (std::any_of(job.reductions.begin(), job.reductions.end(),
                    [](const Reduction& r) { return r.op != Op::first; })) {
      plan_.matches.in_b = take_list();
      plan_.matches.in_out = take_list();
      fold_scratch_ = take_fold_scratch(arena, 0, 0, {});
    }
  }

  // Returns the count.
  const Index* run() {
    expand_rows(backend_, job_.a, plan_.a.row);
    expand_rows(backend_, job_.b, plan_.b.row);
    check_and_count();
    // A broken promise could leave some of the list unwritten.
    if (!backend_.context.checked && plan_.matches.in_b) {
      clear_ids(backend_, plan_.matches.in_b, plan_.matches.most);
      clear_ids(backend_, plan_.matches.in_out, plan_.matches.most);
    }
    merger_.write(plan_);
    for (int p = 0; p < job_.reductions.count; ++p) reduce(p);
    if (const Ids& offsets = job_.out.offsets) {
      backend_.for_each(ceil_div(offsets.size, MergeOffsets::rows),
                        MergeOffsets{plan_, job_.a.offsets, job_.b.offsets, offsets},
                        MergeOffsets::rows);
    }
    return plan_.count;
  }

 private:
  // The host checks the ids as it counts, and runs the usual checks only for their message.
  void check_and_count() {
    const bool counts = merger_.counts_first || room_of(job_.out) < plan_.most();
    const bool valid = !counts || merger_.count(plan_);
    const RoomCheck room(findings_, job_.out, plan_.count, plan_.most());
    if (merger_.counts_first && valid) {
      OffsetsCheck(findings_, job_.a.offsets, job_.a.size).raise();
      OffsetsCheck(findings_, job_.b.offsets, job_.b.size).raise();
    } else {
      const GraphCheck a(findings_, "a", job_.a, Demand::coalesced),
          b(findings_, "b", job_.b, Demand::coalesced);
      findings_.read();
      a.raise();
      b.raise();
    }
    if (!valid) fail<InvalidArgument>(backend_.context.call, "the input changed during the call");
    room.raise();
  }

  // The output holds a's value of each match, which b's then replaces or joins.
  void reduce(int p) const {
    const Reduction& reduction = job_.reductions[p];
    const Matches& matches = plan_.matches;
    const Column &b = job_.b.payloads[p], &out = job_.out.payloads[p];
    const LateCount count{matches.count, matches.most};
    if (reduction.op == Op::last)
      copy_items(backend_, b, out, count, {matches.in_b, matches.in_out});
    if (!reduction.folds() || b.item_bytes() == 0) return;
    FoldPlan fold{Runs::of_one(count)};
    fold.set_rows(strided_of(values_in(b, reduction), job_.b.size),
                  strided_of(values_in(out, reduction), job_.out.size));
    fold.sources = matches.in_b;
    fold.place = FoldPlan::Place::target;
    fold.targets = matches.in_out;
    fold.joins_output = true;
    fold.held_count = 1;
    fold.scratch = fold_scratch_;
    reduction.check_and_fold(backend_.context, fold);
  }

  const Backend& backend_;
  const MergeJob& job_;
  Merger<Backend, Packed> merger_;
  Findings<Backend> findings_;
  MergePlan plan_{};
  char* fold_scratch_ = nullptr;
};

// Stops after carving if the arena only measures.
template <class Backend>
const Index* run(const Backend& backend, const MergeJob& job, const Plan& /*plan*/, Arena& arena) {
  const auto merge_as = [&](auto packed) {
    SetOperation<decltype(packed), Backend> operation(backend, job, arena);
    return arena.measures() ? nullptr : operation.run();
  };
  const auto narrow = [](const Key& id) {
    return (id.type.width != 0 ? largest_id(id) : id.extent) < UINT32_MAX;
  };
  const bool fit_a_word =
      narrow(job.a.row) && narrow(job.a.col) && narrow(job.b.row) && narrow(job.b.col);
  return fit_a_word ? merge_as(Word{}) : merge_as(__uint128_t{});
}

template <class Backend>
Plan plan(const Backend& backend, const MergeJob& job) {
  return {measure([&](Arena& arena) { run(backend, job, {}, arena); })};
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
