// Reduces and scans short lanes on the device. A block stages a box of whole lanes in shared
// memory, so that any layout is read and written in whole sectors, and a thread takes each lane.
#pragma once

#include "../nd/reduce_jobs.hpp"
#include "nd_boxes.cuh"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// Shared memory for a type whose constructor need not be trivial.
template <class T, int Size>
struct SharedArray {
  alignas(T) char bytes[Size * sizeof(T)];
  __device__ T& operator[](unsigned i) { return reinterpret_cast<T*>(bytes)[i]; }
};

template <class P>
inline constexpr int box_capacity = sizeof(P) <= 16 ? TilePlan::capacity : block_threads;

template <class P>
using LaneShare = BoxShare<box_capacity<P>>;

template <class P>
LanePlan plan_lanes(const Lanes& lanes) {
  return TilePlanner(lanes, box_capacity<P>).lane_plan(banks_for(sizeof(P)));
}

// Stages one box, and calls f(offset of its own value, first slot) for each of its lanes.
template <class Rule, class Share, class Staged, class F>
__device__ void for_lanes_of_box(const Pass<Rule>& pass, const char* from, const LanePlan& plan,
                                 Index box, const BoxRoom& room, const Share& reads, Staged& staged,
                                 const F& f) {
  typename Rule::Partial values[Share::count] = {};
  pass.with_reader([&](const auto read) {
#pragma unroll
    for (int k = 0; k < Share::count; ++k) {
      if (room.has(reads.tags[k])) values[k] = read(from + reads.offsets[k]);
    }
  });
  __syncthreads();  // The previous box is done with.
#pragma unroll
  for (int k = 0; k < Share::count; ++k) {
    if (reads.tags[k] != ~0U) staged[reads.slot(k)] = values[k];
  }
  __syncthreads();
  const Index own = plan.own_boxes.place(box).a;
#pragma unroll 1
  for (unsigned lane = threadIdx.x; lane < plan.starts.size(); lane += block_threads) {
    const Place start = plan.starts.place(lane);
    const auto tag = static_cast<unsigned>(start.b);
    if (room.has(tag)) f(own + start.a, tag & tag_field);
  }
}

struct LaneTotals {
  const char* from;
  char* to;
  Index position, position_step, count;
};

// Keeps the order of the values.
template <class Rule>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(block_threads)
    reduce_lanes_kernel(const __grid_constant__ Pass<Rule> pass, const LaneTotals task,
                        const __grid_constant__ LanePlan plan) {
  using P = typename Rule::Partial;
  __shared__ SharedArray<P, LaneShare<P>::slots> staged;
  const LaneShare<P> reads(plan.tiles.reading, plan.tiles.padding);
  const auto reduce_lane = [&](Index own, unsigned first) {
    const auto value = [&](unsigned i) {
      return pass.placed(staged[plan.tiles.padding(first + i * plan.step)],
                         task.position + i * task.position_step);
    };
    P total{};
    pass.rule.with_operator([&](const auto& op) {
      constexpr unsigned group = 8;  // Rounding errors grow with the length of a chain.
#pragma unroll 1
      for (unsigned top = 0; top < plan.length; top += group) {
        P part = value(top);
#pragma unroll
        for (unsigned i = 1; i < group; ++i) {
          if (top + i >= plan.length) break;
          part = op(part, value(top + i));
        }
        total = top == 0 ? part : op(total, part);
      }
    });
    pass.with_writer([&](const auto write) { write(task.to + own, total, task.count); });
  };
  for (Index box = blockIdx.x; box < plan.tiles.boxes.size(); box += gridDim.x) {
    for_lanes_of_box(pass, task.from + plan.tiles.boxes.place(box).a, plan, box,
                     BoxRoom(plan.tiles, box), reads, staged, reduce_lane);
  }
}

// @pre The plan has one reduced axis, which fits a box.
template <class Rule>
void reduce_lanes(const CudaBackend& backend, const Pass<Rule>& pass, const ReducePlan& plan) {
  const Axis& along = plan.reduced[0];
  Lanes lanes{{along.extent, along.a, 0}};
  for (const Axis& axis : plan.kept) lanes.add(axis, axis.b);
  const LanePlan boxes = plan_lanes<typename Rule::Partial>(lanes);
  backend.launch(reduce_lanes_kernel<Rule>, blocks_for(boxes.tiles), block_threads, pass,
                 LaneTotals{plan.from, plan.to, plan.position, along.b, plan.count}, boxes);
}

template <class P>
struct LaneScans {
  const char* from;
  char* to;
  const char* carries;
  P initial;
  bool carried, exclusive;
};

template <class Rule, class P = typename Rule::Partial>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(block_threads)
    scan_lanes_kernel(const __grid_constant__ Pass<Rule> pass, const LaneScans<P> task,
                      const __grid_constant__ LanePlan plan) {
  __shared__ SharedArray<P, LaneShare<P>::slots> staged;
  const LaneShare<P> reads(plan.tiles.reading, plan.tiles.padding);
  const LaneShare<P> writes(plan.tiles.writing, plan.tiles.padding);
  const auto scan_lane = [&](Index own, unsigned first) {
    P total = task.carries != nullptr ? load_as<P>(task.carries + own) : task.initial;
    if (!task.carried) total = staged[plan.tiles.padding(first)];
    pass.rule.with_operator([&](const auto& op) {
#pragma unroll 2
      for (unsigned i = task.carried ? 0 : 1; i < plan.length; ++i) {
        P& slot = staged[plan.tiles.padding(first + i * plan.step)];
        const P next = op(total, slot);
        slot = task.exclusive ? total : next;
        total = next;
      }
    });
  };
  for (Index box = blockIdx.x; box < plan.tiles.boxes.size(); box += gridDim.x) {
    const Place at = plan.tiles.boxes.place(box);
    const BoxRoom room(plan.tiles, box);
    for_lanes_of_box(pass, task.from + at.a, plan, box, room, reads, staged, scan_lane);
    __syncthreads();
    pass.with_writer([&](const auto write) {
#pragma unroll
      for (int k = 0; k < LaneShare<P>::count; ++k) {
        if (!room.has(writes.tags[k])) continue;
        write(task.to + at.b + writes.offsets[k], staged[writes.slot(k)], 1);
      }
    });
  }
}

// The longest lanes that `scan_lanes` should be given. Longer ones are cut into such pieces.
inline Index scan_piece(const CudaBackend& /*backend*/, const Axes& /*kept*/, const Axis& along) {
  return along.extent <= 64 ? 64 : 32;
}

template <class Rule, class P>
void scan_lanes(const CudaBackend& backend, const Pass<Rule>& pass, const ScanPlan<P>& plan,
                Arena& arena) {
  if (arena.measures()) return;
  const LanePlan boxes = plan_lanes<P>(plan.lanes);
  const LaneScans<P> task{plan.from,
                          plan.to,
                          plan.carries,
                          plan.initial != nullptr ? *plan.initial : P{},
                          plan.carries != nullptr || plan.initial != nullptr,
                          plan.exclusive};
  backend.launch(scan_lanes_kernel<Rule>, blocks_for(boxes.tiles), block_threads, pass, task,
                 boxes);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
