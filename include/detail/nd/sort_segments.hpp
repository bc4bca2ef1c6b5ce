// The body of the segmented sorts: the checks, and the choice between ranking short segments and
// the radix engine.
#pragma once

#include "../primitives/offsets.hpp"
#include "../sort/nested.hpp"
#include "host/sort.hpp"
#include "sort_jobs.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../sort/segments.hpp"
#endif

#if defined(__CUDACC__)
#include "cuda/sort.cuh"
#endif

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

template <class Backend>
void check_arguments(const Backend& backend, const SortSegmentsJob& job) {
  const char* const call = backend.context.call;
  const Index size = job.keys.size, count = job.offsets.size - 1;
  require_offsets(call, job.offsets.size);
  if (count == 0 && size != 0)
    fail<InvalidArgument>(call, "there are ", size, " keys, but no segments");
  Operands outputs;
  outputs.add("a key column", job.keys);
  outputs.add("a value column", job.payloads, size);
  require_operands(call, {{"the offsets", job.offsets.column(), count + 1}}, outputs);
  check_offsets(backend, job.offsets, size);
  if (!backend.context.checked || job.longest >= size) return;
  if (const Index segment = first_longer(backend, job.offsets, job.longest); segment < count) {
    const Index length =
        read_id(backend, job.offsets, segment + 1) - read_id(backend, job.offsets, segment);
    fail<InvalidArgument>(call, "segment ", segment, " has ", length, " items, but MaxLength is ",
                          job.longest);
  }
}

template <class Backend>
void execute(const Backend& backend, const SortSegmentsJob& job) {
  const Index size = job.keys.size, count = job.offsets.size - 1;
  check_arguments(backend, job);
  if (size == 0) return;
  if (job.keys.columns.count > 1 || job.longest > short_group) {
    const SegmentedSortJob sort{job.keys, job.payloads, {job.offsets, count, job.longest}};
    return dispatch<typename Backend::space>(backend.context, sort);
  }
  if (!admit(backend.context, 0)) return;
  // Each payload takes a pass, and the keys move in the last.
  const int passes = max_of(job.payloads.count, 1);
  for (int i = 0; i < passes; ++i) {
    const Column values = job.payloads.count == 0 ? Column{} : job.payloads[i];
    sort_short(backend,
               ShortSort{job.keys.columns[0], job.keys.descending, values, false, i + 1 == passes},
               ShortSegments{job.offsets, count, size});
  }
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
