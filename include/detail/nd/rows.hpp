// The body of gather and scatter.
#pragma once

#include "../sort/nested.hpp"
#include "copy_jobs.hpp"
#include "host/rows.hpp"

#if defined(__CUDACC__)
#include "cuda/rows.cuh"
#endif

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

inline void check_arguments(const char* call, const RowsJob& job) {
  if (job.scatters && job.from.extents[0] != job.count) {
    fail<InvalidArgument>(call, "the input has ", job.from.extents[0], " rows, but there are ",
                          job.count, " indices");
  }
  require_shape(call, "the output", job.to.extents,
                with_rows(job.from.extents, job.scatters ? job.indices.extent : job.count),
                job.from.extents);
  require_output(call, job.from, job.to);
  require_no_overlap(call, "the indices", strided_of(job.indices.column, job.count), "the output",
                     job.to);
}

template <class Backend>
void execute(const Backend& backend, const RowsJob& job) {
  check_arguments(backend.context.call, job);
  const RowMap map{ids_of(job.indices), job.count,         job.indices.extent,
                   job.from.strides[0], job.to.strides[0], job.scatters};
  Arena sizing;
  take_row_scratch(backend, map, sizing);
  const bool runs = admit(backend.context, sizing.request());
  Key inspected = job.indices;
  inspect_ids(backend, {{&inspected, 1}, 1, job.count});
  if (!runs || job.from.size() == 0 || job.to.size() == 0) return;

  const Scratch scratch(backend, sizing.request());
  Arena arena = scratch.arena();
  move_rows(backend, map, plan_copy(job.from.without(0), job.to.without(0)),
            take_row_scratch(backend, map, arena));
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
