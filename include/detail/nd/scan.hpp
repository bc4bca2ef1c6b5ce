// The body of the scans.
//
// A back end scans whole lanes. Lanes that are too long for that are cut into pieces: the pieces
// are reduced, their totals are scanned in the same way, and each piece starts from the total
// before it. The order of combining depends on the layout alone.
#pragma once

#include "host/reduce.hpp"
#include "host/scan.hpp"
#include "reduce_jobs.hpp"

#if defined(__CUDACC__)
#include "cuda/reduce.cuh"
#endif

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// Scans `whole.lanes.along` for each place of `kept`, or measures the scratch for that.
template <class Backend, class Rule, class P>
void scan_planned(const Backend& backend, const RuleStage<Rule>& pass, ScanPlan<P> whole,
                  const Axes& kept, Arena& arena) {
  const Axis along = whole.lanes.along;
  const Index piece = scan_piece(backend, kept, along);
  if (along.extent <= piece) {
    for (const Axis& axis : kept) whole.lanes.add(axis, 0);
    return scan_lanes(backend, pass, whole, arena);
  }

  // The totals lie in the order of the source. The last piece needs none.
  const Index totals = (along.extent - 1) / piece;
  const Index slots = totals < 32 ? totals : ceil_div(totals, 4) * 4;  // Keeps vectors aligned.
  char* const carries = arena.take(slots * kept.size() * Index{sizeof(P)});
  Axes to_totals, among_totals;
  Index stride = sizeof(P), step = 0;
  const auto add_pieces = [&] {
    to_totals.add({totals, piece * along.source, stride});
    step = stride;
    stride *= slots;
  };
  for (const Axis& axis : kept) {
    if (step == 0 && stride_order(axis.source) > stride_order(along.source)) add_pieces();
    whole.lanes.add(axis, stride);
    to_totals.add({axis.extent, axis.source, stride});
    among_totals.add({axis.extent, stride, stride});
    stride *= axis.extent;
  }
  if (step == 0) add_pieces();

  const Arena start = arena;
  const auto in_turn = [&](const auto& run) {
    Arena own = start;
    run(own);
    arena.cover(own);
  };
  in_turn([&](Arena& own) {
    Axes one_piece;
    one_piece.add({piece, along.source, 0});
    reduce_planned(backend, pass.to_partials(),
                   ReducePlan{whole.from, carries, to_totals, one_piece, 0, piece}, own);
  });
  in_turn([&](Arena& own) {
    const ScanPlan<P> plan{carries, carries, {{totals, step, step}}, nullptr, whole.initial, false};
    scan_planned(backend, pass.to_partials().from_partials(), plan, among_totals, own);
  });

  const auto scan_pieces = [&](Index first, Index count, Index length) {
    if (count == 0 || length == 0) return;
    ScanPlan<P> part = whole;
    part.lanes.along.extent = length;
    if (count > 1) part.lanes.add({count, piece * along.source, piece * along.target}, step);
    if (first > 0 && !arena.measures()) {
      part.from += first * piece * along.source;
      part.to += first * piece * along.target;
      part.carries = carries + (first - 1) * step;
    }
    in_turn([&](Arena& own) { scan_lanes(backend, pass, part, own); });
  };
  scan_pieces(0, 1, piece);
  scan_pieces(1, along.extent / piece - 1, piece);
  scan_pieces(along.extent / piece, 1, along.extent % piece);
}

template <class Rule>
void check(const Context& context, const ScanJob<Rule>& job) {
  const Strided &from = job.from, &to = job.to;
  require_shape(context.call, "the output", to.extents, from.extents, from.extents);
  require_distinct_elements(context.call, "the output", to);
  if (!identical(from, to)) require_no_overlap(context.call, "the input", from, "the output", to);
}

template <class Backend, class Rule>
void run(const Backend& backend, const ScanJob<Rule>& job, const Plan& /*plan*/, Arena& arena) {
  const Strided &from = job.from, &to = job.to;
  if (to.size() == 0) return;
  OffsetPair origin;
  const Axes kept =
      in_memory_order(axes_of(from.without(job.axis), to.without(job.axis)), &Axis::source, origin);
  const Axis along{from.extents[job.axis], from.strides[job.axis], to.strides[job.axis]};
  const ScanPlan<typename Rule::Partial> whole{
      from.data + origin.source, to.data + origin.target, {along}, nullptr, job.initial,
      job.initial != nullptr};
  scan_planned(backend, RuleStage<Rule>{job.rule}, whole, kept, arena);
}

template <class Backend, class Rule>
Plan plan(const Backend& backend, const ScanJob<Rule>& job) {
  return {measure([&](Arena& arena) { run(backend, job, {}, arena); })};
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
