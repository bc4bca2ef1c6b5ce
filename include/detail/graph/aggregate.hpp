// Aggregation is the fold, with a CSR's rows for its runs and the indices for its sources.
#pragma once

#include "entries.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline void check(const Context& context, const AggregateJob& job) {
  const char* const call = context.call;
  const Entries& matrix = job.matrix;
  const RowReduction& values = job.values;
  require_offsets(call, matrix.offsets.size);
  if (values.reduction.op > Op::mean)
    fail<InvalidArgument>(call, "the reducer must be Sum, Product, Mean, Min or Max");
  require_shape(call, "the output", values.to.extents,
                with_rows(values.from.extents, matrix.row.extent), values.from.extents);
  if (matrix.size != 0 && matrix.col.extent == 0)
    fail<OutOfRange>(call, "the matrix has entries, but x has no rows");
  Operands inputs = operands_of("an array of the matrix", matrix);
  inputs.emplace_back("x", values.from);
  require_operands(call, inputs, {{"the output", values.to}});
}

inline char* take_fold_scratch(Arena& arena, const AggregateJob& job) {
  return take_fold_scratch(arena, job.matrix.size, job.values.cells(), job.values.reduction);
}

template <class Backend>
Plan plan(const Backend& /*backend*/, const AggregateJob& job) {
  return {measure([&](Arena& arena) { take_fold_scratch(arena, job); })};
}

template <class Backend>
void inspect(const Backend& /*backend*/, const AggregateJob& job, Plan& /*plan*/,
             Findings<Backend>& findings) {
  const GraphCheck matrix(findings, "the matrix", job.matrix, Demand::valid);
  findings.read();
  matrix.raise();
}

template <class Backend>
void run(const Backend& backend, const AggregateJob& job, const Plan& /*plan*/, Arena& arena) {
  const RowReduction& values = job.values;
  if (values.to.size() == 0) return;
  FoldPlan fold{Runs::between(job.matrix.offsets, job.matrix.size)};
  fold.set_rows(values.from, values.to);
  fold.sources = ids_of(job.matrix.col);
  if (job.matrix.payloads.count != 0) fold.weights = job.matrix.payloads[0];
  fold.weight_type = job.weight_type;
  fold.if_empty = values.facts.if_empty;
  fold.scratch = take_fold_scratch(arena, job);
  values.reduction.check_and_fold(backend.context, fold);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
