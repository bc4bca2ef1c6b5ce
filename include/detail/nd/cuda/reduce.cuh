// Reductions on the device. There are no atomics, and the order of combining depends on the layout
// alone, so every run gives the same bits.
#pragma once

#include <algorithm>

#include "lanes.cuh"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// A thread's running total, to which it adds values in order.
template <class Rule>
struct RunningTotal {
  using P = typename Rule::Partial;
  P total{};
  bool has_total = false;

  // Adds the first `count` of a batch. `place(k)` gives an offset from `from`, and a position.
  template <class Locate>
  __device__ void add_batch(const RuleStage<Rule>& pass, const char* from, int count,
                            const Locate& place) {
    P values[fold_batch] = {};
    pass.with_reader([&](const auto read) {
#pragma unroll
      for (int k = 0; k < fold_batch; ++k) {
        if (k < count) values[k] = pass.placed(read(from + place(k).source), place(k).target);
      }
    });
    pass.rule.with_operator([&](const auto& op) {
#pragma unroll
      for (int half = 1; half < fold_batch; half *= 2) {
#pragma unroll
        for (int k = 0; k < fold_batch; k += 2 * half) {
          if (k + half < count) values[k] = op(values[k], values[k + half]);
        }
      }
      total = has_total ? op(total, values[0]) : values[0];
    });
    has_total = true;
  }

  // Adds whole batches of `values`, which start at `first`, and returns how many values that was.
  __device__ int add_whole_batches(const RuleStage<Rule>& pass, const char* from, OffsetPair first,
                                   const Axis& values) {
    const int whole = static_cast<int>(values.extent) & -fold_batch;
    from += first.source;
#pragma unroll 1
    for (int done = 0; done < whole; done += fold_batch, from += fold_batch * values.source) {
      add_batch(pass, from, fold_batch, [&](int k) {
        return OffsetPair{k * values.source, first.target + (done + k) * values.target};
      });
    }
    return whole;
  }
};

// Combines the totals of teams of `size` threads, a power of two, that are `apart` from each other.
// The first `live` members have one, and member 0 gets the result. The whole block must call this.
template <class Rule, class P>
__device__ void fold_team(const RuleStage<Rule>& pass, int member, int size, int apart, int live,
                          P& total) {
  __shared__ SharedArray<P, block_threads> staged;
#pragma unroll 1
  for (int half = size >> 1; half > 0; half >>= 1) {
    if (member >= half && member < 2 * half) staged[threadIdx.x] = total;
    __syncthreads();
    if (member < half && member + half < live) {
      const P other = staged[threadIdx.x + half * apart];
      pass.rule.with_operator([&](const auto& op) { total = op(total, other); });
    }
  }
  if (size > 1) __syncthreads();
}

// A block is `groups` by `team` by `inner` threads, in the order of memory. The `team` threads of
// one result take turns at a chunk of its values.
struct ReduceGrid {
  int inner, team, team_bits, groups;
  Index chunk, chunks, tiles;
  Divisor per_chunk;

  explicit ReduceGrid(const ReducePlan& plan) {
    // Deeper shares would round worse than pairwise sums, and leave a small input too few blocks.
    const Index values = plan.reduced.size(), results = plan.kept.size();
    const Index depth = std::clamp<Index>(bit_ceil(ceil_div(values * results, 1 << 18)),
                                          4 * fold_batch, 16 * fold_batch);
    const Index interleaved = plan.interleaved();
    const Index side = min_of<Index>(interleaved, 2 * warp_threads);
    // Small teams have less to combine. One needs a whole warp only if its lanes straddle sectors.
    constexpr Index sector = 32;
    const bool aligned = plan.reduced.count() == 1 && plan.reduced[0].source >= 4 &&
                         std::all_of(plan.kept.begin(), plan.kept.end(),
                                     [](const Axis& axis) { return axis.source % sector == 0; });
    const Index fewest = bit_ceil(ceil_div(aligned ? sector / 4 : warp_threads, side));
    const Index most = bit_ceil(block_threads / side + 1) / 2;
    team = static_cast<int>(std::clamp(bit_ceil(ceil_div(values, depth)), fewest, most));
    inner = static_cast<int>(interleaved > side ? block_threads / team : side);
    team_bits = bit_width(team - 1);
    groups = block_threads / (inner * team);
    chunk = team * depth;
    chunks = ceil_div(values, chunk);
    tiles = ceil_div(results, inner * groups);
    per_chunk = Divisor(tiles);
  }
};

// Chunk c of result r goes to `chunk_stride * c` after the place of r.
template <class Rule>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(block_threads,
                                                   (resident_blocks<typename Rule::Partial, 4>))
    reduce_kernel(const __grid_constant__ RuleStage<Rule> pass,
                  const __grid_constant__ ReducePlan plan, const ReduceGrid grid,
                  Index chunk_stride) {
  const int row = threadIdx.x / grid.inner, member = row & (grid.team - 1);
  const int within = threadIdx.x - row * grid.inner + (row >> grid.team_bits) * grid.inner;
  for (Index block = blockIdx.x; block < grid.tiles * grid.chunks; block += gridDim.x) {
    const Index chunk = grid.per_chunk(block), top = chunk * grid.chunk;
    const Index result = (block - chunk * grid.tiles) * (grid.inner * grid.groups) + within;
    const bool exists = result < plan.kept.size();
    const int rows = exists ? static_cast<int>(min_of(grid.chunk, plan.reduced.size() - top)) : 0;
    const OffsetPair at = plan.kept.place(result);
    const int count = (rows - member + grid.team - 1) >> grid.team_bits;
    const Index first = top + member;
    const Axis& axis = plan.reduced[0];
    RunningTotal<Rule> share;
    int done = share.add_whole_batches(
        pass, plan.from + at.source, {first * axis.source, plan.position + first * axis.target},
        {plan.reduced.count() == 1 ? count : 0, grid.team * axis.source, grid.team * axis.target});
#pragma unroll 1
    for (; done < count; done += fold_batch) {
      OffsetPair places[fold_batch];
      plan.reduced.locate(first + done * grid.team, grid.team, places);
      share.add_batch(pass, plan.from + at.source, count - done, [&](int k) {
        return OffsetPair{places[k].source, plan.position + places[k].target};
      });
    }
    fold_team(pass, member, grid.team, grid.inner, rows, share.total);
    if (!exists || member != 0) continue;
    pass.with_writer([&](const auto write) {
      write(plan.to + at.target + chunk * chunk_stride, share.total, plan.count);
    });
  }
}

template <class Rule>
void reduce_planned(const CudaBackend& backend, const RuleStage<Rule>& pass, const ReducePlan& plan,
                    Arena& arena) {
  // Teams would read parts of sectors from short contiguous lanes.
  const Index longest_lane = plan.interleaved() < warp_threads ? 128 : 32;
  if (plan.reduced.count() <= 1 && plan.reduced.size() <= longest_lane) {
    if (!arena.measures()) reduce_lanes(backend, pass, plan);
    return;
  }
  const ReduceGrid grid(plan);
  const auto launch = [&](const RuleStage<Rule>& step, const ReducePlan& part, Index chunk_stride) {
    if (arena.measures()) return;
    backend.launch(reduce_kernel<Rule>, grid.tiles * grid.chunks,
                   grid.inner * grid.team * grid.groups, step, part, grid, chunk_stride);
  };
  if (grid.chunks == 1) return launch(pass, plan, 0);

  Index stride = sizeof(typename Rule::Partial);
  char* const partials = arena.take(grid.chunks * plan.kept.size() * stride);
  ReducePlan first{plan.from, partials, {}, plan.reduced, plan.position, plan.count};
  ReducePlan rest{partials, plan.to, {}, {}, 0, plan.count};
  for (const Axis& axis : plan.kept) {
    first.kept.add({axis.extent, axis.source, stride});
    rest.kept.add({axis.extent, stride, axis.target});
    stride *= axis.extent;
  }
  rest.reduced.add({grid.chunks, stride, 0});
  launch(pass.to_partials(), first, stride);
  reduce_planned(backend, pass.from_partials(), rest, arena);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
