// Reduces and scans short lanes on the device. A block stages a box of whole lanes in shared
// memory, so that any layout is read and written in whole sectors, and a thread takes each lane.
#pragma once

#include "../reduce_jobs.hpp"
#include "boxes.cuh"
#include "dense_lanes.cuh"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

template <class P>
inline constexpr int box_capacity = sizeof(P) <= 16 ? BoxPlan::capacity : block_threads;

// The first slots of a thread's lanes, not padded. A box has at most half its capacity in lanes.
template <class P>
using LaneShare = BoxShare<max_of(box_capacity<P> / block_threads / 2, 1)>;

template <class P>
LanePlan plan_lanes(const Lanes& lanes) {
  const Index capacity = box_capacity<P> / (lanes.along.extent == 1 ? 2 : 1);
  return BoxPlanner(lanes, capacity).lane_plan(banks_for(sizeof(P)));
}

template <class Rule, class Staged, class Use>
__device__ void for_lane_boxes(const RuleStage<Rule>& pass, const char* from, const LanePlan& plan,
                               Staged& staged, const Use& use) {
  using P = typename Rule::Partial;
  const auto load = [&](const Box& box, const auto& reads, auto& values) {
    const char* const first = from + box.at.source;
    const unsigned inside = reads.inside(box);
    pass.with_reader([&](const auto read) {
      reads.for_some(inside, [&](int k) { values[k] = read(first + reads.offsets[k]); });
    });
  };
  for_boxes<box_capacity<P>, P>(plan.tiles, &plan.own_boxes, staged, load, use);
}

struct LaneTotals {
  const char* from;
  char* to;
  Index position, position_step, count;
};

// Keeps the order of the values.
template <class Rule>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(block_threads,
                                                   (resident_blocks<typename Rule::Partial, 3>))
    reduce_lanes_kernel(const __grid_constant__ RuleStage<Rule> pass, const LaneTotals task,
                        const __grid_constant__ LanePlan plan) {
  using P = typename Rule::Partial;
  __shared__ StagedBox<P, box_capacity<P>> staged;
  const LaneShare<P> lanes(plan.starts, Padding{});
  const auto value = [&](int k, unsigned i) {
    return pass.placed(staged[plan.tiles.padding(lanes.slot(k) + i * plan.step)],
                       task.position + i * task.position_step);
  };
  for_lane_boxes(pass, task.from, plan, staged, [&](const Box& box) {
    const unsigned inside = lanes.inside(box);
    if (inside == 0) return;
    P totals[LaneShare<P>::count] = {};
    pass.rule.with_operator([&](const auto& op) {
      // A box has so few long lanes that a thread has at most one.
      constexpr unsigned group = lane_group;
      const unsigned head = (plan.length - 1) % group + 1;
      lanes.for_some(inside, [&](int k) { totals[k] = value(k, 0); });
#pragma unroll 1
      for (unsigned i = 1; i < head; ++i) {
        lanes.for_some(inside, [&](int k) { totals[k] = op(totals[k], value(k, i)); });
      }
#pragma unroll 1
      for (unsigned top = head; top < plan.length; top += group) {
        P part = value(0, top);
#pragma unroll
        for (unsigned i = 1; i < group; ++i) part = op(part, value(0, top + i));
        totals[0] = op(totals[0], part);
      }
    });
    char* const first = task.to + box.own;
    pass.with_writer([&](const auto write) {
      lanes.for_some(inside,
                     [&](int k) { write(first + lanes.offsets[k], totals[k], task.count); });
    });
  });
}

// @pre The plan has one reduced axis, which fits a box.
template <class Rule>
void reduce_lanes(const CudaBackend& backend, const RuleStage<Rule>& pass, const ReducePlan& plan) {
  const Axis& along = plan.reduced[0];
  Lanes lanes{{along.extent, along.source, 0}};
  for (const Axis& axis : plan.kept) lanes.add(axis, axis.target);
  using P = typename Rule::Partial;
  if (try_dense_lanes<false>(backend, pass, LaneTask<P>{plan.from, nullptr, plan.to}, lanes))
    return;
  const LanePlan boxes = plan_lanes<P>(lanes);
  backend.launch(reduce_lanes_kernel<Rule>, blocks_for(boxes.tiles.boxes.size()), block_threads,
                 pass, LaneTotals{plan.from, plan.to, plan.position, along.target, plan.count},
                 boxes);
}

template <class Rule, class P = typename Rule::Partial>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(block_threads, (resident_blocks<P, 2>))
    scan_lanes_kernel(const __grid_constant__ RuleStage<Rule> pass, const LaneTask<P> task,
                      const __grid_constant__ LanePlan plan) {
  __shared__ StagedBox<P, box_capacity<P>> staged;
  const LaneShare<P> lanes(plan.starts, Padding{});
  const BoxShare<box_capacity<P> / block_threads> writes(plan.tiles.writing, plan.tiles.padding);
  const auto scan_lane = [&](const auto& op, const char* carry, unsigned first) {
    P total = task.own != nullptr ? load_as<P>(carry) : task.initial;
    if (!task.carried) total = staged[plan.tiles.padding(first)];
#pragma unroll 1
    for (unsigned i = task.carried ? 0 : 1; i < plan.length; ++i) {
      P& slot = staged[plan.tiles.padding(first + i * plan.step)];
      const P next = op(total, slot);
      slot = task.exclusive ? total : next;
      total = next;
    }
  };
  for_lane_boxes(pass, task.from, plan, staged, [&](const Box& box) {
    const unsigned own = lanes.inside(box), inside = writes.inside(box);
    pass.rule.with_operator([&](const auto& op) {
      lanes.for_some(
          own, [&](int k) { scan_lane(op, task.own + box.own + lanes.offsets[k], lanes.slot(k)); });
    });
    __syncthreads();
    char* const first = task.to + box.at.target;
    pass.with_writer([&](const auto write) {
      writes.for_some(inside,
                      [&](int k) { write(first + writes.offsets[k], staged[writes.slot(k)], 1); });
    });
  });
}

// The longest lanes that `scan_lanes` should be given. Longer ones are cut into such pieces.
inline Index scan_piece(const CudaBackend& /*backend*/, const Axes& /*kept*/, const Axis& along) {
  return along.extent <= 64 ? 64 : dense_length;
}

template <class Rule, class P>
void scan_lanes(const CudaBackend& backend, const RuleStage<Rule>& pass, const ScanPlan<P>& plan,
                Arena& arena) {
  if (arena.measures()) return;
  const LaneTask<P> task{plan.from,
                         plan.to,
                         const_cast<char*>(plan.carries),
                         plan.initial != nullptr ? *plan.initial : P{},
                         plan.carries != nullptr || plan.initial != nullptr,
                         plan.exclusive};
  if (try_dense_lanes<true>(backend, pass, task, plan.lanes)) return;
  const LanePlan boxes = plan_lanes<P>(plan.lanes);
  backend.launch(scan_lanes_kernel<Rule>, blocks_for(boxes.tiles.boxes.size()), block_threads, pass,
                 task, boxes);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
