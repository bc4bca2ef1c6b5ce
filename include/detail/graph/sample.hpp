// Draws entries of some rows without replacement.
#pragma once

#include "draw.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Notes the position of a drawn entry whose column lies outside the shape.
struct CheckColumn {
  Ids positions, cols;
  Index columns;
  Word* slot;

  const void* address(Index i) const { return cols.address(positions[i]); }
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    if (static_cast<Word>(cols[positions[i]]) >= static_cast<Word>(columns))
      lower_to(slot, positions[i]);
  }
};

inline Index most_drawn(const SampleJob& job) {
  return saturated_product(job.rows.column.size, min_of(job.fanout, job.matrix.size));
}

inline void require_fanout(const char* call, Index fanout) {
  if (fanout < 0) fail<InvalidArgument>(call, "the fanout is ", fanout, ", below 0");
}

inline void check(const Context& context, const SampleJob& job) {
  require_fanout(context.call, job.fanout);
  require_output(context.call, job.matrix, job.out,
                 {{"the rows", job.rows.column, job.rows.column.size}});
  require_ids_fit(context.call, job.rows, job.matrix.col, job.out);
  if (!context.waits) require_room(context, job.out, most_drawn(job));
}

// Stops after carving if the arena only measures. The draws wait in scratch until they are checked.
template <class Backend>
const Index* run(const Backend& backend, const SampleJob& job, const Plan& /*plan*/, Arena& arena) {
  const Entries& matrix = job.matrix;
  const Index queries = job.rows.column.size, room = min_of(most_drawn(job), room_of(job.out));
  Findings findings(backend, arena);
  Sampler sampler{{{matrix.offsets, matrix.size}, ids_of(job.rows), job.fanout},
                  take_prefix_sums(backend, arena, queries),
                  random_word(job.seed, 0),
                  room,
                  take_ids(arena, room, id_width(matrix.row.extent)),
                  take_positions(arena, matrix, room)};
  if (arena.measures()) return nullptr;

  sampler.draws.take_slots(findings);
  prefix_sum(backend, sampler.starts, sampler.draws);
  const LateCount count{sampler.starts.total, room};
  backend.for_each(sampler.goes_by_row() ? queries : ceil_div(room, Sampler::draws_at_once),
                   sampler,
                   /*weight=*/few_draws);
  Word* const bad_column = backend.context.checked ? findings.take() : nullptr;
  if (bad_column != nullptr)
    backend.for_each_counted(
        count, CheckColumn{sampler.positions, ids_of(matrix.col), matrix.col.extent, bad_column});
  const RoomCheck fits(findings, job.out, count.count, most_drawn(job));
  findings.read();
  sampler.draws.raise(findings, job.rows);
  fits.raise();
  if (findings.has(bad_column)) require_inside(backend, matrix.col, findings[bad_column]);

  take_entries(backend, matrix, sampler.positions, count, job.out, sampler.rows);
  return count.count;
}

template <class Backend>
Plan plan(const Backend& backend, const SampleJob& job) {
  return {measure([&](Arena& arena) { run(backend, job, {}, arena); })};
}

inline void check(const Context& context, const CountSampleJob& job) {
  require_fanout(context.call, job.fanout);
  require_offsets(context.call, job.matrix.offsets.size);
}

template <class Backend>
Plan plan(const Backend& backend, const CountSampleJob& job) {
  return {measure([&](Arena& arena) { take_prefix_sums(backend, arena, job.rows.column.size); })};
}

// The sample itself will check the rows.
template <class Backend>
const Index* run(const Backend& backend, const CountSampleJob& job, const Plan& /*plan*/,
                 Arena& arena) {
  const PrefixSums starts = take_prefix_sums(backend, arena, job.rows.column.size);
  prefix_sum(backend, starts,
             CountDraws{{job.matrix.offsets, job.matrix.size}, ids_of(job.rows), job.fanout});
  return starts.total;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
