// A scatter's arithmetic on the device. A block takes the groups of rows that start among its
// positions, and a thread one column of a group, so a warp reads whole sectors of each row.
#pragma once

#include "../row_totals.hpp"
#include "boxes.cuh"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

struct RowGroup {
  Index head, end;  // Of its run.
  Index target;     // An offset.
  int first, size;  // Among the block's positions.
};

template <class Rule>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(fold_group)
    fold_rows_kernel(const __grid_constant__ RowTotals<Rule> totals, const Divisor per_group) {
  using P = typename Rule::Partial;
  const ScatterPlan& plan = totals.plan;
  __shared__ Index sources[2 * fold_group];  // Offsets.
  __shared__ RowGroup groups[fold_group];
  __shared__ int count, reach;
  for (Index top = blockIdx.x * fold_group; top < plan.size(); top += gridDim.x * fold_group) {
    const Index i = top + threadIdx.x;
    if (threadIdx.x == 0) count = reach = 0;
    __syncthreads();
    if (i < plan.size()) {
      sources[threadIdx.x] = plan.source(i) * plan.from_stride;
      const Index head = plan.heads.previous(i);
      if ((i - head) % fold_group == 0) {
        const Index end = plan.heads.next(i + 1);
        const int first = threadIdx.x, size = static_cast<int>(min_of(end - i, Index{fold_group}));
        groups[atomicAdd(&count, 1)] = {head, end, plan.targets[head] * plan.to_stride, first,
                                        size};
        if (first + size > fold_group) reach = first + size;
      }
    }
    __syncthreads();
    if (fold_group + threadIdx.x < reach)
      sources[fold_group + threadIdx.x] = plan.source(i + fold_group) * plan.from_stride;
    __syncthreads();

    for (Index work = threadIdx.x; work < count * totals.results.cells; work += fold_group) {
      const Index number = per_group(work), cell = work - number * totals.results.cells;
      const RowGroup& group = groups[number];
      const OffsetPair at = plan.columns.place(cell);
      P total{};
#pragma unroll 1
      for (int done = 0, size = group.size; done < size; done += fold_batch) {
        const Index* const rows = sources + group.first + done;
        P values[fold_batch] = {};
        totals.results.rule.with_reader([&](const auto read) {
#pragma unroll
          for (int k = 0; k < fold_batch; ++k) {
            if (done + k < size) values[k] = read(plan.from + at.source + rows[k]);
          }
        });
        totals.results.rule.with_operator([&](const auto& op) {
          total = done == 0 ? values[0] : op(total, values[0]);
#pragma unroll
          for (int k = 1; k < fold_batch; ++k) {
            if (done + k < size) total = op(total, values[k]);
          }
        });
      }
      totals.results.keep(total, top + group.first, fold_group, group.head, group.end, cell,
                          [&](const P& whole, Index head, Index end, Index) {
                            totals.finish(plan.to + group.target + at.target, whole, end - head);
                          });
    }
    __syncthreads();
  }
}

template <class Rule>
void execute(const CudaBackend& backend, const FoldRowsJob<Rule>& job) {
  const RowTotals<Rule> totals(job);
  backend.launch(fold_rows_kernel<Rule>, ceil_div(job.plan.heads.size, fold_group), fold_group,
                 totals, Divisor(job.plan.columns.size()));
  fold_long_runs(backend, totals);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
