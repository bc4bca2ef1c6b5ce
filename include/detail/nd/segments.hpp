// The bodies of segmented_reduce and reduce_by_key, apart from the arithmetic.
#pragma once

#include <vector>

#include "../graph/expand.hpp"
#include "../primitives/steps.hpp"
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
  const Index size = values.from.extents[0], segments = job.offset_count - 1;
  require_offsets(context.call, job.offset_count);
  require_shape(context.call, "the output", values.to.extents,
                with_rows(values.from.extents, segments), values.from.extents);
  require_separate(context.call,
                   {{"the input", values.from},
                    {"the offsets", strided_of(job.offsets.column(), job.offset_count)}},
                   {{"the output", values.to}});
  require_positions_fit(context.call, values.facts.largest_position, size);
  check_offsets(backend, {job.offsets, segments}, size);
  if (values.to.size() == 0) return;
  if (context.checked && values.facts.if_empty.width == 0) {
    const Index empty = find_first(backend, segments, IsEmptySegment{job.offsets});
    if (empty < segments) {
      fail<InvalidArgument>(context.call, "segment ", empty,
                            " is empty, and the reducer has no identity; pass IfEmpty{value}");
    }
  }

  const SegmentPlan plan = plan_segments(values, job.offsets, segments);
  Arena sizing;
  values.fold(context, plan, values.rule, sizing);
  if (!admit(context, sizing.request())) return;
  const Scratch scratch(backend, sizing.request());
  Arena arena = scratch.arena();
  values.fold(context, plan, values.rule, arena);
  backend.finish();
}

// Keys are equal if a sort takes them to be.
struct KeysDiffer {
  Ids bits[max_rank];
  bool is_float[max_rank];
  int count;

  explicit KeysDiffer(Span<Key> keys) : bits{}, is_float{}, count(keys.count) {
    for (int k = 0; k < count; ++k) {
      bits[k] = ids_of(keys[k]);
      is_float[k] = keys[k].is_float;
    }
  }

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    if (i == 0) return true;
    for (int k = count - 1; k >= 0; --k) {
      const Word a = bits[k][i - 1], b = bits[k][i];
      const int width = bits[k].width;
      if (a == b) continue;
      if (!is_float[k] || float_ordinal(a, false, width) != float_ordinal(b, false, width)) {
        return true;
      }
    }
    return false;
  }
};

// Writes the offset and the keys of a run. The last run that has room also gets its end.
struct NoteRun {
  Selection heads;
  Index room;
  Ids offsets;
  KeysDiffer keys;
  Ids keys_out[max_rank];

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i, Index run) const {
    if (run <= room) offsets.set(run, i);
    if (run >= room) return;
    if (run + 1 == *heads.total()) offsets.set(run + 1, heads.size);
    for (int k = 0; k < keys.count; ++k) keys_out[k].set(run, keys.bits[k][i]);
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
  std::vector<Named> inputs{{"the values", values.from}}, outputs{{"the output", values.to}};
  for (int k = 0; k < job.keys_out.count; ++k) {
    inputs.push_back({"the keys", strided_of(job.keys.columns[k].column, size)});
    outputs.push_back({"the output keys", strided_of(job.keys_out[k], job.room)});
  }
  if (job.count != nullptr) {
    outputs.push_back({"the count", strided_of(single_index(job.count).column(), 1)});
  }
  require_separate(call, inputs, outputs);
  require_positions_fit(call, values.facts.largest_position, size);
}

template <class Backend>
Index execute(const Backend& backend, const ReduceRunsJob& job) {
  const Context& context = backend.context;
  const SegmentReduction& values = job.values;
  check_arguments(context.call, job);
  const Index size = job.keys.size, room = min_of(job.room, size);
  Selector heads;
  Ids offsets;
  const auto take = [&](Arena& arena) {
    heads = Selector::take(backend, arena, size);
    offsets = take_ids(arena, room + 1, id_width(size + 1));
  };
  const auto fold = [&](Arena& arena, Index runs) {
    if (runs == 0 || values.to.size() == 0) return;
    SegmentPlan plan = plan_segments(values, offsets, runs);
    plan.found = arena.measures() ? nullptr : heads.selection.total();
    values.fold(context, plan, values.rule, arena);
  };
  Arena sizing;
  take(sizing);
  fold(sizing, room);
  if (!admit(context, sizing.request())) return 0;
  const Scratch scratch(backend, sizing.request());
  Arena arena = scratch.arena();
  take(arena);

  NoteRun note{heads.selection, room, offsets, KeysDiffer(job.keys.columns), {}};
  heads.select(backend, note.keys);
  const Index runs = heads.count(backend);
  if (runs > room) {
    fail<InvalidArgument>(context.call, "the outputs have room for ", job.room,
                          " runs, but the keys have ", runs);
  }
  for (int k = 0; k < job.keys_out.count; ++k) {
    note.keys_out[k] = {job.keys_out[k].data, job.keys_out[k].stride, note.keys.bits[k].width};
  }
  for_selected(backend, heads.selection, note);
  fold(arena, context.checked ? runs : room);
  heads.report(backend, job.count);
  backend.finish();
  return runs;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
