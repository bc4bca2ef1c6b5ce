// The body of reduce.
#pragma once

#include <type_traits>

#include "../runtime/dispatch.hpp"
#include "copy_jobs.hpp"
#include "host/reduce.hpp"
#include "reduce_jobs.hpp"

#if defined(__CUDACC__)
#include "cuda/reduce.cuh"
#endif

namespace zipstride::detail::nd {

// @pre Neither is empty.
inline ReducePlan plan_reduce(const Strided& reduced, const Strided& kept, const Strided& to) {
  Strided positions = reduced;
  positions.strides = row_major_strides(reduced.extents);
  OffsetPair origin;
  const Axes axes = in_memory_order(axes_of(reduced, positions), &Axis::source, origin);
  ReducePlan plan = ReducePlan::of(kept.data + origin.source, to.data, axes_of(kept, to), axes);
  plan.position = origin.target;
  return plan;
}

inline namespace ZIPSTRIDE_ABI {

// The output without the axes of extent 1 that it may keep in place of the reduced ones.
template <class Rule>
Strided results_of(const ReduceJob<Rule>& job) {
  const bool keeps_axes =
      job.to.rank() == job.from.rank() && without_axes(job.to, ~job.axes).size() == 1;
  return keeps_axes ? without_axes(job.to, job.axes) : job.to;
}

template <class Rule>
void check(const Context& context, const ReduceJob<Rule>& job) {
  const Strided kept = without_axes(job.from, job.axes);
  const Index reduced = without_axes(job.from, ~job.axes).size();
  require_shape(context.call, "the output", results_of(job).extents, kept.extents,
                job.from.extents);
  require_output(context.call, job.from, job.to);
  require_positions_fit(context.call, job.facts.largest_position, reduced);
  if (kept.size() != 0 && reduced == 0 && job.facts.if_empty.width == 0) {
    fail<InvalidArgument>(context.call, "the reduced axes of the shape ", job.from.extents,
                          " are empty, and the reducer has no identity; pass IfEmpty{value}");
  }
}

// Stops after carving if the arena only measures, as each back end's `reduce_planned` does.
template <class Backend, class Rule>
void run(const Backend& backend, const ReduceJob<Rule>& job, const Plan& /*plan*/, Arena& arena) {
  const Strided reduced = without_axes(job.from, ~job.axes),
                kept = without_axes(job.from, job.axes);
  if (kept.size() == 0 || (reduced.size() == 0 && arena.measures())) return;
  if (reduced.size() == 0) {
    const EmptyResult& result = job.facts.if_empty;
    return job.to_host
               ? result.write(job.to.data)
               : dispatch<typename Backend::space>(backend.context, FillJob{job.to, result.bytes});
  }

  ReducePlan steps = plan_reduce(reduced, kept, results_of(job));
  const bool staged = job.to_host && Backend::has_own_memory;
  if (staged) steps.to = arena.take(job.to.width);
  reduce_planned(backend, RuleStage<Rule>{job.rule}, steps, arena);
  if (staged && !arena.measures()) backend.read(job.to.data, steps.to, job.to.width);
}

template <class Backend, class Rule>
Plan plan(const Backend& backend, const ReduceJob<Rule>& job) {
  return {measure([&](Arena& arena) { run(backend, job, {}, arena); })};
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
