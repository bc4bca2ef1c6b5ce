// Sorts short segments by ranking their items. Longer ones go to the radix engine.
#pragma once

#include "../sort/segment_checks.hpp"
#include "host/sort.hpp"
#include "sort_jobs.hpp"

#if defined(__CUDACC__)
#include "cuda/sort.cuh"
#endif

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

inline void check(const Context& context, const ShortSegmentsJob& job) {
  check(context, static_cast<const SegmentedSortJob&>(job));
}

template <class Backend>
void inspect(const Backend& /*backend*/, const ShortSegmentsJob& job, Plan& /*plan*/,
             Findings<Backend>& findings) {
  const SegmentsCheck segments(findings, job, short_group);
  findings.read();
  segments.raise();
}

// Each payload takes a pass, and the keys move in the last.
template <class Backend>
void run(const Backend& backend, const ShortSegmentsJob& job, const Plan& /*plan*/,
         Arena& /*arena*/) {
  const int passes = job.keys.size == 0 ? 0 : max_of(job.payloads.count, 1);
  for (int i = 0; i < passes; ++i) {
    const Column values = job.payloads.count == 0 ? Column{} : job.payloads[i];
    sort_short(backend,
               ShortSort{job.keys.columns[0], job.keys.descending, values, false, i + 1 == passes},
               ShortSegments{job.segments, job.keys.size});
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
