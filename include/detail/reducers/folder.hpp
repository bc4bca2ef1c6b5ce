// What the back ends share of a fold: the levels above a run's groups, and the writing of a result.
#pragma once

#include <type_traits>

#include "fold_plan.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Adds one to a counter, and returns what it held. What a thread wrote before is then visible to
// those that come after it.
ZIPSTRIDE_HOST_DEVICE inline unsigned arrive_at(unsigned* counter) {
#if defined(__CUDA_ARCH__)
  __threadfence();
  const unsigned before = atomicAdd(counter, 1U);
  __threadfence();
  return before;
#else
  return __atomic_fetch_add(counter, 1U, __ATOMIC_ACQ_REL);
#endif
}

// A product that is never fused with the sum that follows it.
template <class Real>
ZIPSTRIDE_HOST_DEVICE Real rounded_product(Real a, Real b) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<Real, float>) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#elif defined(__FP_FAST_FMA) || defined(__FMA__)
  const volatile Real product = a * b;
  return product;
#else
  return a * b;
#endif
}

template <class Rule>
struct Folder {
  using P = typename Rule::Partial;
  static constexpr bool weighs = Rule::built_in && std::is_floating_point_v<P>;
  static constexpr bool has_positions = std::is_same_v<Rule, PositionRule>;

  FoldPlan plan;
  Rule rule;
  FoldScratch scratch;

  // Whether the input, and the output by run number, are plain arrays of P.
  bool reads_dense = std::is_arithmetic_v<P> && rule.reads_bits() &&
                     plan.from_stride == sizeof(P) && !plan.sources && plan.weights.width == 0;
  bool writes_dense = std::is_arithmetic_v<P> && sizeof(P) <= 8 && rule.writes_bits() &&
                      plan.to_stride == sizeof(P) && plan.place == FoldPlan::Place::number &&
                      !plan.joins_output;

  template <class Backend>
  Folder(const Backend& backend, const FoldJob<Rule>& job, Arena arena)
      : plan(job.plan),
        rule(job.rule),
        scratch(arena, plan.runs.kind == Runs::Kind::singles ? 0 : plan.runs.size,
                plan.cells.size(), sizeof(P)) {
    backend.fill_bytes(scratch.arrivals, 0, scratch.arrival_bytes);
  }

  // Tells a value that has just been read which item it is.
  ZIPSTRIDE_HOST_DEVICE static P placed(P value, [[maybe_unused]] Index item) {
    if constexpr (has_positions) value.position = item;
    return value;
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_weight_reader(const F& f) const {
    NumberRule<P>{Op::product, plan.weight_type, {}}.with_reader(f);
  }

  ZIPSTRIDE_HOST_DEVICE static P weighed(P value, [[maybe_unused]] P weight) {
    if constexpr (weighs) value = rounded_product(value, weight);
    return value;
  }

  // How many values lie behind a run's result.
  ZIPSTRIDE_HOST_DEVICE Index count_of(const Run& run, int step) const {
    return (run.size() >> (step - 1)) + plan.held_count;
  }

  ZIPSTRIDE_HOST_DEVICE void write(char* to, P total, Index count) const {
    if constexpr (!has_positions) {
      if (plan.joins_output) {
        P held{};
        rule.on_output().with_reader([&](const auto read) { held = read(to); });
        rule.with_operator([&](const auto& op) { total = op(held, total); });
      }
    }
    rule.with_writer([&](const auto store) { store(to, total, count); });
  }

  // The results of the group from item `first` of a long run, one for each cell.
  ZIPSTRIDE_HOST_DEVICE P* partials_of(const Run& run, Index first) const {
    const Index slot = 2 * (first / fold_group) + (first == run.begin ? 1 : 0);
    return reinterpret_cast<P*>(scratch.partials) + slot * plan.cells.size();
  }

  // Takes over once `count` cells of a group's results, from `cell` on, are in their slot. Of the
  // groups that make up one of the next level, the last to arrive folds them all, and goes on
  // upwards. Returns whether that has led to the result of the whole run, in its first slot.
  ZIPSTRIDE_HOST_DEVICE bool pass_up(const Run& run, Index first, Index cell, Index count) const {
    for (int shift = 8; run.size() > Index{1} << shift; shift += 8) {
      static_assert(fold_group == 1 << 8);
      const Index span = Index{1} << shift;
      first = run.begin + ((first - run.begin) & -(span * fold_group));
      const Index members = ((min_of(run.end - first, span * fold_group) - 1) >> shift) + 1;
      if (members == 1) continue;
      // No other group of any level has its second member here.
      unsigned* const counter =
          scratch.arrivals + (first + span) / fold_group * plan.cells.size() + cell;
      if (arrive_at(counter) + 1 != members) return false;
      for (Index c = cell; c < cell + count; ++c) fold_members(run, first, span, members, c);
    }
    return true;
  }

  ZIPSTRIDE_HOST_DEVICE void fold_members(const Run& run, Index first, Index span, Index members,
                                          Index cell) const {
    const P* const later = partials_of(run, first + span) + cell;
    const Index apart = 2 * (span / fold_group) * plan.cells.size();
    P total = partials_of(run, first)[cell];
    rule.with_operator([&](const auto& op) {
      for (Index m = 0; m + 1 < members; ++m) total = op(total, later[m * apart]);
    });
    partials_of(run, first)[cell] = total;
  }

  // Writes the result that `pass_up` has led to.
  ZIPSTRIDE_HOST_DEVICE void finish_long(const Run& run, Index cell, Index count) const {
    char* const to = plan.output_of(run);
    for (Index c = cell; c < cell + count && to != nullptr; ++c)
      write(to + plan.cells.place(c).target, partials_of(run, run.begin)[c],
            count_of(run, plan.step_in(run)));
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
