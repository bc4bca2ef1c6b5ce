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

// `reduce_planned(backend, pass, plan, arena)` stops after carving if the arena only measures.
template <class Backend, class Rule>
void execute(const Backend& backend, const ReduceJob<Rule>& job) {
  using Space = typename Backend::space;
  const Context& context = backend.context;
  const Strided reduced = without_axes(job.from, ~job.axes),
                kept = without_axes(job.from, job.axes);
  const bool keeps_axes =
      job.to.rank() == job.from.rank() && without_axes(job.to, ~job.axes).size() == 1;
  const Strided to = keeps_axes ? without_axes(job.to, job.axes) : job.to;
  require_shape(context.call, "the output", to.extents, kept.extents, job.from.extents);
  require_output(context.call, job.from, job.to);
  require_positions_fit(context.call, job.facts.largest_position, reduced.size());
  if (kept.size() == 0) return;
  if (reduced.size() == 0) {
    const EmptyResult& result = job.facts.if_empty;
    if (result.width == 0) {
      fail<InvalidArgument>(context.call, "the reduced axes of the shape ", job.from.extents,
                            " are empty, and the reducer has no identity; pass IfEmpty{value}");
    }
    return job.to_host ? result.write(job.to.data)
                       : dispatch<Space>(context, FillJob{job.to, result.bytes});
  }

  ReducePlan plan = plan_reduce(reduced, kept, to);
  const bool staged = job.to_host && std::is_same_v<Space, DeviceSpace>;
  const CarvedScratch scratch(backend, [&](Arena& arena) {
    if (staged) plan.to = arena.take(job.to.width);
    reduce_planned(backend, RuleStage<Rule>{job.rule}, plan, arena);
  });
  if (!scratch) return;
  if (staged) return backend.read(job.to.data, plan.to, job.to.width);
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
