// Segmented reduction on the device.
//
// A tree stands over the items: a node holds the total of 256 items, or of 256 nodes, if they all
// lie in one segment. A segment then reads at most 510 values on each level, however long it is,
// and every item is read once.
#pragma once

#include "reduce.cuh"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

struct SegmentTree {
  static constexpr int fan_bits = 8, most_levels = 7;
  char* nodes[most_levels + 1];  // From level 1. A node has one value for each column.
  int levels;
  Divisor per_row;
  bool shared;  // Whether several threads take turns at one column.

  ZIPSTRIDE_HOST_DEVICE static Index span(int level) { return Index{1} << fan_bits * level; }

  // Each node of `level`, or each segment if that is 0, gets two to the power of this many threads.
  ZIPSTRIDE_HOST_DEVICE int team_bits(int level, Index size, Index segments) const {
    if (!shared) return 0;
    if (level != 0) return 3;
    return min_of(max_of(bit_width(size) - bit_width(segments) - 4, 0), 5);
  }
};

// Makes the nodes of `level`, or the results if that is 0.
template <class Rule>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(block_threads)
    segments_kernel(const __grid_constant__ RuleStage<Rule> pass,
                    const __grid_constant__ SegmentPlan plan,
                    const __grid_constant__ SegmentTree tree, int level) {
  using P = typename Rule::Partial;
  const Index segments = plan.count(), columns = plan.columns.size();
  const Index tasks = (level == 0 ? segments : plan.size >> tree.fan_bits * level) * columns;
  const int team_bits = tree.team_bits(level, plan.size, segments);
  const int team = 1 << team_bits, member = threadIdx.x & (team - 1);
  const int teams = block_threads >> team_bits, usable = level == 0 ? tree.levels : level - 1;
  for (Index first = Index{blockIdx.x} * teams; first < tasks; first += Index{gridDim.x} * teams) {
    const Index task = first + (threadIdx.x >> team_bits);
    const Index row = tree.per_row(task), column = task - row * columns;
    const OffsetPair at = plan.columns.place(column);
    Index begin = 0, end = 0;
    if (task < tasks && level == 0) {
      begin = plan.offset(row);
      end = plan.offset(row + 1);
    } else if (task < tasks) {
      begin = row * tree.span(level);
      end = begin + tree.span(level);
      if (plan.offset(plan.offsets.count_up_to(begin, segments)) < end) end = begin;
    }

    Share<Rule> share;
    int live = 0;
    for (Index done = begin; done < end;) {
      const auto next_node = [&](int l) { return (done + tree.span(l) - 1) & -tree.span(l); };
      const auto node_fits = [&](int l) {
        return l <= usable && next_node(l) + tree.span(l) <= end;
      };
      int l = 0;
      while (node_fits(l + 1) && next_node(l + 1) == done) ++l;
      const int shift = tree.fan_bits * l;
      const int count =
          static_cast<int>(((node_fits(l + 1) ? next_node(l + 1) : end) - done) >> shift);
      const Index stride = l == 0 ? plan.from_stride : columns * Index{sizeof(P)};
      const char* const from = l == 0 ? plan.from + at.source : tree.nodes[l] + column * sizeof(P);
      const Index start = (done >> shift) + member;
      const int own = (count - member + team - 1) >> team_bits;
#pragma unroll 1
      for (int j = 0; j < own; j += fold_batch) {
        const Index index = start + j * team, apart = team * stride;
        share.add_batch(l == 0 ? pass : pass.from_partials(), from + index * stride, own - j,
                        [&](int k) { return OffsetPair{k * apart, index + k * team}; });
      }
      live = max_of(live, count);
      done += Index{count} << shift;
    }
    fold_team(pass, member, team, 1, live, share.total);

    if (task >= tasks || member != 0) continue;
    char* const to = plan.to + at.target + row * plan.to_stride;
    if (level != 0) {
      if (share.has_total) store_as(tree.nodes[level] + task * sizeof(P), share.total);
    } else if (share.has_total) {
      pass.with_writer([&](const auto write) { write(to, share.total, end - begin); });
    } else {
      plan.if_empty.write(to);
    }
  }
}

template <class Rule>
void execute(const CudaBackend& backend, const FoldSegmentsJob<Rule>& job) {
  const SegmentPlan& plan = job.plan;
  const Index columns = plan.columns.size();
  SegmentTree tree{{}, 0, Divisor(columns), false};
  // A team does not keep the order of the values.
  tree.shared = Rule::built_in && (columns == 1 || stride_order(plan.from_stride) <
                                                       stride_order(plan.columns[0].source));
  const auto nodes = [&](int level) { return plan.size / tree.span(level) * columns; };
  while (tree.levels < tree.most_levels && nodes(tree.levels + 1) != 0) {
    ++tree.levels;
    tree.nodes[tree.levels] = job.arena.take(nodes(tree.levels) * sizeof(typename Rule::Partial));
  }
  if (job.arena.measures()) return;
  const auto launch = [&](int level, Index tasks) {
    const Index threads = tasks << tree.team_bits(level, plan.size, plan.segments);
    backend.launch(segments_kernel<Rule>, ceil_div(threads, block_threads), block_threads,
                   RuleStage<Rule>{job.rule}, plan, tree, level);
  };
  for (int level = 1; level <= tree.levels; ++level) launch(level, nodes(level));
  launch(0, plan.segments * columns);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
