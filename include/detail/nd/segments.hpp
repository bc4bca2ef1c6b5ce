// The bodies of segmented_reduce and reduce_by_key.
#pragma once

#include "../primitives/offsets.hpp"
#include "../primitives/runs.hpp"
#include "reduce_jobs.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

template <class Backend>
void fold_rows(const Backend& backend, const RowReduction& values, const Runs& runs,
               char* scratch) {
  if (values.to.size() == 0) return;
  FoldPlan fold{runs};
  fold.set_rows(values.from, values.to);
  fold.if_empty = values.facts.if_empty;
  fold.scratch = scratch;
  values.reduction.check_and_fold(backend.context, fold);
}

inline char* take_fold_scratch(Arena& arena, const RowReduction& values) {
  return take_fold_scratch(arena, values.from.extents[0], values.cells(), values.reduction);
}

struct IsEmptySegment {
  Ids offsets;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return offsets[i] == offsets[i + 1]; }
};

inline void check(const Context& context, const ReduceSegmentsJob& job) {
  const RowReduction& values = job.values;
  require_offsets(context.call, job.offsets.size);
  require_shape(context.call, "the output", values.to.extents,
                with_rows(values.from.extents, job.offsets.size - 1), values.from.extents);
  require_operands(context.call,
                   {{"the input", values.from},
                    {"the offsets", strided_of(job.offsets.column(), job.offsets.size)}},
                   {{"the output", values.to}});
  require_positions_fit(context.call, values.facts.largest_position, values.from.extents[0]);
}

template <class Backend>
Plan plan(const Backend& /*backend*/, const ReduceSegmentsJob& job) {
  return {measure([&](Arena& arena) { take_fold_scratch(arena, job.values); })};
}

template <class Backend>
void inspect(const Backend& backend, const ReduceSegmentsJob& job, Plan& /*plan*/,
             Findings<Backend>& findings) {
  const RowReduction& values = job.values;
  const OffsetsCheck offsets(findings, job.offsets, values.from.extents[0]);
  const Word* const empty =
      values.facts.if_empty.width == 0 && values.to.size() != 0
          ? findings.find_first(job.offsets.size - 1, IsEmptySegment{job.offsets})
          : nullptr;
  findings.read();
  offsets.raise();
  if (findings.has(empty)) {
    fail<InvalidArgument>(backend.context.call, "segment ", findings[empty],
                          " is empty, and the reducer has no identity; pass IfEmpty{value}");
  }
}

template <class Backend>
void run(const Backend& backend, const ReduceSegmentsJob& job, const Plan& /*plan*/, Arena& arena) {
  fold_rows(backend, job.values, Runs::between(job.offsets, job.values.from.extents[0]),
            take_fold_scratch(arena, job.values));
}

struct CopyRunKeys {
  StartsRun keys;
  NarrowColumn keys_out[max_rank];
  Index room;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i, Index run) const {
    for (int k = 0; k < keys.count && run < room; ++k)
      write_item(keys_out[k], run, read_item(keys.keys[k], i));
  }
};

inline void check(const Context& context, const ReduceRunsJob& job) {
  const char* const call = context.call;
  const RowReduction& values = job.values;
  const Index size = job.keys.size;
  require_few_keys(call, job.keys);
  if (values.from.extents[0] != size) {
    fail<InvalidArgument>(call, "there are ", size, " keys, but ", values.from.extents[0],
                          " values");
  }
  require_shape(call, "the output", values.to.extents, with_rows(values.from.extents, job.room),
                values.from.extents);
  Operands inputs{{"the values", values.from}}, outputs{{"the output", values.to}};
  inputs.add("the keys", job.keys);
  outputs.add("the output keys", job.keys_out, job.room);
  if (job.count != nullptr) {
    outputs.push_back({"the count", strided_of(single_index(job.count).column(), 1)});
  }
  require_operands(call, inputs, outputs);
  require_positions_fit(call, values.facts.largest_position, size);
}

template <class Backend>
Plan plan(const Backend& backend, const ReduceRunsJob& job) {
  return {measure([&](Arena& arena) {
    take_selection(backend, arena, job.keys.size);
    take_fold_scratch(arena, job.values);
  })};
}

template <class Backend>
const Index* run(const Backend& backend, const ReduceRunsJob& job, const Plan& /*plan*/,
                 Arena& arena) {
  const Selection heads = take_selection(backend, arena, job.keys.size);
  CopyRunKeys copy{StartsRun(job.keys), {}, job.room};
  select(backend, heads, copy.keys);
  if (backend.context.waits && job.room < job.keys.size) {
    if (const Index runs = count_of(backend, heads); runs > job.room) {
      fail<InvalidArgument>(backend.context.call, "the outputs have room for ", job.room,
                            " runs, but the keys have ", runs);
    }
  }
  for (int k = 0; k < job.keys_out.count; ++k) copy.keys_out[k] = narrow_column(job.keys_out[k]);
  for_selected(backend, heads, copy);
  fold_rows(backend, job.values, Runs::from(heads), take_fold_scratch(arena, job.values));
  return heads.total;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
