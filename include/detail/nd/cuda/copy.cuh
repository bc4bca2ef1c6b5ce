// Strided copies and transposes on the device, and between it and the host.
#pragma once

#include <climits>
#include <cstdint>
#include <type_traits>

#include "../../runtime/scratch.hpp"
#include "../copy_jobs.hpp"
#include "boxes.cuh"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

template <class F>
struct AtPlace {
  Axes axes;
  F f;
  __device__ void operator()(Index i) const { f(axes.place(i)); }
};

// Calls f(place) for every place, in any order.
template <class F>
void for_places(const CudaBackend& backend, const Axes& axes, const F& f) {
  backend.for_each(axes.size(), AtPlace<F>{axes, f});
}

// Narrow units take a whole word of shared memory each, and so a bank of their own.
template <class Unit>
using Banked = std::conditional_t<sizeof(Unit) < 4, std::uint32_t, Unit>;

// A Route has `size()`, and `find(i, place)`, which may decline unit i.
struct EveryPlace {
  Axes axes;
  ZIPSTRIDE_HOST_DEVICE Index size() const { return axes.size(); }
  __device__ bool find(Index i, OffsetPair& place) const {
    place = axes.place(i);
    return true;
  }
};

// Each thread starts all its loads before its first store.
template <class Unit, class Route>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(block_threads)
    direct_copy_kernel(const char* from, char* to, const __grid_constant__ Route route) {
  constexpr Index tile = block_threads * direct_batch;
  for (Index first = blockIdx.x * tile + threadIdx.x; first < route.size();
       first += gridDim.x * tile) {
    OffsetPair places[direct_batch];
    bool found[direct_batch];
    Unit units[direct_batch] = {};
#pragma unroll
    for (int k = 0; k < direct_batch; ++k) {
      const Index i = first + k * block_threads;
      found[k] = i < route.size() && route.find(i, places[k]);
    }
#pragma unroll
    for (int k = 0; k < direct_batch; ++k) {
      if (found[k]) units[k] = load_as<Unit>(from + places[k].source);
    }
#pragma unroll
    for (int k = 0; k < direct_batch; ++k) {
      if (found[k]) store_as(to + places[k].target, units[k]);
    }
  }
}

template <class Route>
void copy_directly(const CudaBackend& backend, const CopyPlan& plan, Index unit,
                   const Route& route) {
  visit_width<16>(unit, [&](auto type) {
    backend.launch(direct_copy_kernel<typename decltype(type)::type, Route>,
                   ceil_div(route.size(), block_threads * direct_batch), block_threads, plan.from,
                   plan.to, route);
  });
}

// A thread divides only once, to find its share, and then copies it from box after box.
template <class Unit>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(block_threads, 2)
    tiled_copy_kernel(const char* from, char* to, const __grid_constant__ BoxPlan plan) {
  __shared__ StagedBox<Banked<Unit>, BoxPlan::capacity> staged;
  const BoxShare<BoxPlan::capacity / block_threads> writes(plan.writing, plan.padding);
  const auto load = [&](const Box& box, const auto& reads, auto& units) {
    const char* const first = from + box.at.source;
    reads.for_some(reads.inside(box),
                   [&](int k) { units[k] = load_as<Unit>(first + reads.offsets[k]); });
  };
  const auto store = [&](const Box& box) {
    char* const first = to + box.at.target;
    writes.for_some(writes.inside(box), [&](int k) {
      store_as(first + writes.offsets[k], static_cast<Unit>(staged[writes.slot(k)]));
    });
  };
  for_boxes<BoxPlan::capacity, Banked<Unit>>(plan, nullptr, staged, load, store);
}

template <class Backend, IfCuda<Backend> = 0>
void run_copy(const Backend& backend, const CopyPlan& plan) {
  if (plan.axes.count() == 0) {
    return backend.check(
        cudaMemcpyAsync(plan.to, plan.from, plan.run, cudaMemcpyDefault, backend.context.stream));
  }
  const Index unit = plan.unit();
  if (plan.across() == 0)
    return copy_directly(backend, plan, unit, EveryPlace{plan.in_units(unit)});

  const BoxPlan tiles = BoxPlanner(plan.in_units(unit)).copy_plan(banks_for(unit));
  visit_width<16>(unit, [&](auto type) {
    backend.launch(tiled_copy_kernel<typename decltype(type)::type>, blocks_for(tiles.boxes.size()),
                   block_threads, plan.from, plan.to, tiles);
  });
}

// A block exchanges a tile above the diagonal with its mirror image.
template <class Unit>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(block_threads)
    transpose_squares_kernel(const __grid_constant__ Squares squares,
                             const __grid_constant__ Axes tiles, Index tasks) {
  constexpr int tile = warp_threads, rows = block_threads / tile;
  __shared__ Banked<Unit> staged[2][tile][tile + 1];
  const int x = threadIdx.x % tile, first_row = threadIdx.x / tile;
  for (Index task = blockIdx.x; task < tasks; task += gridDim.x) {
    const Index matrix = task / tiles.size();
    const OffsetPair corner = tiles.place(task - matrix * tiles.size());
    if (corner.source > corner.target) continue;
    char* const data = squares.data + squares.batch.place(matrix).source;
    const auto for_elements = [&](const auto& f) {
#pragma unroll
      for (int k = 0; k < 2 * tile / rows; ++k) {
        const int half = k % 2, y = first_row + k / 2 * rows;
        const Index i = (half == 0 ? corner.source : corner.target) + y;
        const Index j = (half == 0 ? corner.target : corner.source) + x;
        if (i < squares.side && j < squares.side)
          f(data + i * squares.far + j * squares.near, half, y);
      }
    };
    for_elements([&](char* at, int half, int y) { staged[half][y][x] = load_as<Unit>(at); });
    __syncthreads();
    for_elements([&](char* at, int half, int y) {
      if (half == 0 || corner.source != corner.target)
        store_as(at, static_cast<Unit>(staged[1 - half][x][y]));
    });
    __syncthreads();
  }
}

template <class Backend, IfCuda<Backend> = 0>
void transpose_squares(const Backend& backend, Squares squares) {
  const CopyPlan elements{squares.data, squares.data, squares.width, squares.batch};
  const Index unit = elements.unit(squares.far | squares.near);
  squares.batch = elements.in_units(unit);
  Axes tiles;
  tiles.add({ceil_div(squares.side, warp_threads), 0, warp_threads});
  tiles.add({ceil_div(squares.side, warp_threads), warp_threads, 0});
  const Index tasks = tiles.size() * squares.batch.size();
  visit_width<16>(unit, [&](auto type) {
    backend.launch(transpose_squares_kernel<typename decltype(type)::type>, tasks, block_threads,
                   squares, tiles, tasks);
  });
}

inline bool is_pitched(const CopyPlan& plan, int i) {
  const Axis& axis = plan.axes[i];
  return min_of(axis.source, axis.target) >= plan.run &&
         max_of(axis.source, axis.target) <= INT_MAX;
}

// Leaves a copy to the runtime, as few pitched copies as possible.
inline void transfer(const CudaBackend& backend, const CopyPlan& plan) {
  Axis rows;
  unsigned chosen = 0;
  for (int i = 0; i < plan.axes.count(); ++i) {
    if (!is_pitched(plan, i) || plan.axes[i].extent <= rows.extent) continue;
    rows = plan.axes[i];
    chosen = 1U << i;
  }
  const Axes rest = plan.axes.without(chosen);
  const Stream stream = backend.context.stream;
  for (Index i = 0; i < rest.size(); ++i) {
    const OffsetPair at = rest.place(i);
    backend.check(chosen == 0 ? cudaMemcpyAsync(plan.to + at.target, plan.from + at.source,
                                                plan.run, cudaMemcpyDefault, stream)
                              : cudaMemcpy2DAsync(plan.to + at.target, rows.target,
                                                  plan.from + at.source, rows.source, plan.run,
                                                  rows.extent, cudaMemcpyDefault, stream));
  }
}

// The layout of `host` with its gaps closed, from address 0. `bytes` receives its size.
inline Strided packed_like(const Strided& host, Index& origin, Index& bytes) {
  Strided packed = host;
  origin = 0;
  bytes = host.width;
  for (unsigned done = 0;;) {
    int next = -1;
    for (int i = 0; i < host.rank(); ++i) {
      if ((done >> i & 1) != 0 || host.strides[i] == 0) continue;
      if (next < 0 || stride_order(host.strides[i]) < stride_order(host.strides[next])) next = i;
    }
    if (next < 0) return packed;
    done |= 1U << next;
    packed.strides[next] = host.strides[next] < 0 ? -bytes : bytes;
    if (host.strides[next] < 0) origin += (host.extents[next] - 1) * bytes;
    bytes *= host.extents[next];
  }
}

// The bus is fast only for long runs, so the data crosses it in the host's order, and the device
// rearranges or converts it in scratch.
template <class Move>
void copy_across(const CudaBackend& backend, const CopyJob& job, bool keeps_bits, Arena& arena,
                 const Move& move) {
  constexpr Index long_run = 512;
  const CopyPlan whole = plan_copy(job.from, job.to);
  if (keeps_bits && (whole.axes.count() == 0 ||
                     (whole.axes.count() == 1 && whole.run >= long_run && is_pitched(whole, 0)))) {
    if (!arena.measures()) transfer(backend, whole);
    return;
  }

  const bool to_host = job.way == CopyJob::Way::to_host;
  Strided host = to_host ? job.to : job.from;
  Index origin = 0, bytes = 0;
  Strided staged = packed_like(host, origin, bytes);
  char* const block = arena.take(bytes);
  if (arena.measures()) return;
  staged.data = block + origin;
  if (to_host) {
    move(job.from, staged);
    transfer(backend, plan_copy(staged, host));
  } else {
    Strided once = staged;  // What the host broadcasts crosses once.
    for (int i = 0; i < host.rank(); ++i) {
      if (host.strides[i] == 0) host.extents[i] = once.extents[i] = 1;
    }
    transfer(backend, plan_copy(host, once));
    move(staged, job.to);
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
