// The bodies of segmented_reduce and reduce_by_key, apart from the arithmetic.
#pragma once

#include "../primitives/offsets.hpp"
#include "../primitives/runs.hpp"
#include "reduce_jobs.hpp"

namespace zipstride::detail::nd {

// @pre The rows are not empty.
inline SegmentPlan plan_segments(const SegmentReduction& values, const Ids& offsets,
                                 Index segments) {
  const Strided &from = values.from, &to = values.to;
  OffsetPair origin;
  const Axes columns =
      in_memory_order(axes_of(from.without(0), to.without(0)), &Axis::source, origin);
  return {from.data + origin.source,
          to.data + origin.target,
          from.extents[0],
          from.strides[0],
          to.strides[0],
          columns,
          offsets,
          segments,
          nullptr,
          values.facts.if_empty};
}

inline namespace ZIPSTRIDE_ABI {

struct IsEmptySegment {
  Ids offsets;
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return offsets[i] == offsets[i + 1]; }
};

template <class Backend>
void execute(const Backend& backend, const ReduceSegmentsJob& job) {
  const Context& context = backend.context;
  const SegmentReduction& values = job.values;
  const Index size = values.from.extents[0], segments = job.offsets.size - 1;
  require_offsets(context.call, job.offsets.size);
  require_shape(context.call, "the output", values.to.extents,
                with_rows(values.from.extents, segments), values.from.extents);
  require_operands(context.call,
                   {{"the input", values.from},
                    {"the offsets", strided_of(job.offsets.column(), job.offsets.size)}},
                   {{"the output", values.to}});
  require_positions_fit(context.call, values.facts.largest_position, size);
  check_offsets(backend, job.offsets, size);
  if (values.to.size() == 0) return;
  if (context.checked && values.facts.if_empty.width == 0) {
    const Index empty = find_first(backend, segments, IsEmptySegment{job.offsets});
    if (empty < segments) {
      fail<InvalidArgument>(context.call, "segment ", empty,
                            " is empty, and the reducer has no identity; pass IfEmpty{value}");
    }
  }

  const SegmentPlan plan = plan_segments(values, job.offsets, segments);
  const CarvedScratch scratch(
      backend, [&](Arena& arena) { values.fold(context, plan, values.rule, arena); });
  if (scratch) backend.finish();
}

// Writes the offset and the keys of a run. The last run that has room also gets its end.
struct NoteRun {
  Selection heads;
  Index room;
  Ids offsets;
  StartsRun keys;
  Ids keys_out[max_rank];

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i, Index run) const {
    if (run <= room) offsets.set(run, i);
    if (run >= room) return;
    if (run + 1 == *heads.total()) offsets.set(run + 1, heads.size);
    for (int k = 0; k < keys.count; ++k) keys_out[k].set(run, keys.keys[k][i]);
  }
};

inline void check_arguments(const char* call, const ReduceRunsJob& job) {
  const SegmentReduction& values = job.values;
  const Index size = job.keys.size;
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
Index execute(const Backend& backend, const ReduceRunsJob& job) {
  const Context& context = backend.context;
  const SegmentReduction& values = job.values;
  check_arguments(context.call, job);
  const Index size = job.keys.size, room = min_of(job.room, size);
  Selection heads;
  Ids offsets;
  const auto take = [&](Arena& arena) {
    heads = take_selection(backend, arena, size);
    offsets = take_ids(arena, room + 1, id_width(size + 1));
  };
  const auto fold = [&](Arena& arena, Index runs) {
    if (runs == 0 || values.to.size() == 0) return;
    SegmentPlan plan = plan_segments(values, offsets, runs);
    plan.found = arena.measures() ? nullptr : heads.total();
    values.fold(context, plan, values.rule, arena);
  };
  Arena sizing;
  take(sizing);
  fold(sizing, room);
  if (!admit(context, sizing.request())) return 0;
  const Scratch scratch(backend, sizing.request());
  Arena arena = scratch.arena();
  take(arena);

  NoteRun note{heads, room, offsets, StartsRun(job.keys), {}};
  select_run_heads(backend, heads, job.keys);
  const Index runs = count_of(backend, heads);
  if (runs > room) {
    fail<InvalidArgument>(context.call, "the outputs have room for ", job.room,
                          " runs, but the keys have ", runs);
  }
  for (int k = 0; k < job.keys_out.count; ++k) {
    note.keys_out[k] = {job.keys_out[k].data, job.keys_out[k].stride, note.keys.keys[k].width};
  }
  for_selected(backend, heads, note);
  fold(arena, context.checked ? runs : room);
  report_count(backend, heads.total(), job.count);
  backend.finish();
  return runs;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
