// The body of gather and scatter.
#pragma once

#include "../sort/inspect.hpp"
#include "copy_jobs.hpp"
#include "host/rows.hpp"

#if defined(__CUDACC__)
#include "cuda/rows.cuh"
#endif

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// Whether a gather's output is its indices. One thread must then read and write each item whole.
inline bool relabels(const RowsJob& job) {
  const Column& ids = job.indices.column;
  const auto source = reinterpret_cast<std::uintptr_t>(job.from.data) | job.from.strides[0];
  return !job.scatters && job.to.rank() == 1 && job.to.data == ids.data &&
         job.to.width == ids.width && (job.count < 2 || job.to.strides[0] == ids.stride) &&
         source % ids.width == 0;
}

inline void check(const Context& context, const RowsJob& job) {
  const char* const call = context.call;
  if (job.scatters && job.from.extents[0] != job.count) {
    fail<InvalidArgument>(call, "the input has ", job.from.extents[0], " rows, but there are ",
                          job.count, " indices");
  }
  require_shape(call, "the output", job.to.extents,
                with_rows(job.from.extents, job.scatters ? job.indices.extent : job.count),
                job.from.extents);
  require_output(call, job.from, job.to);
  if (relabels(job)) return;
  require_no_overlap(call, "the indices", strided_of(job.indices.column, job.count), "the output",
                     job.to);
}

inline RowMap map_of(const RowsJob& job) {
  return {ids_of(job.indices), job.count,         job.indices.extent,
          job.from.strides[0], job.to.strides[0], job.scatters};
}

template <class Backend>
Plan plan(const Backend& backend, const RowsJob& job) {
  return {measure([&](Arena& arena) { take_row_scratch(backend, map_of(job), arena); })};
}

template <class Backend>
void inspect(const Backend& /*backend*/, const RowsJob& job, Plan& /*plan*/,
             Findings<Backend>& findings) {
  Key indices = job.indices;
  inspect_keys(findings, KeySet{{&indices, 1}, 1, job.count});
}

template <class Backend>
void run(const Backend& backend, const RowsJob& job, const Plan& /*plan*/, Arena& arena) {
  if (job.from.size() == 0 || job.to.size() == 0) return;
  const RowMap map = map_of(job);
  move_rows(backend, map, plan_copy(job.from.without(0), job.to.without(0)),
            take_row_scratch(backend, map, arena));
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
