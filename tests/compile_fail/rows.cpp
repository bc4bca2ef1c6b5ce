// Each of these would only rebind temporary views, and move no element.
#include <thrust/copy.h>
#include <thrust/reverse.h>
#include <thrust/sort.h>

#include <algorithm>
#include <zipstride/view.hpp>

bool misuse(zipstride::HostView<int, 2> matrix) {
  const auto rows = matrix.rows();
  const auto lanes = matrix.lanes(0);
  const auto by_first = [](const auto& a, const auto& b) { return a[0] < b[0]; };
#if defined(CASE_COPY)  // expect: (discards qualifiers|no viable|no match)
  thrust::copy(rows.begin(), rows.end(), lanes.begin());
#elif defined(CASE_COPY_IF)  // expect: (discards qualifiers|no viable|no match|deleted)
  thrust::copy_if(rows.begin(), rows.end(), lanes.begin(), [](auto row) { return row[0] > 0; });
#elif defined(CASE_SORT)     // expect: (discards qualifiers|no viable|no match)
  thrust::sort(rows.begin(), rows.end(), by_first);
#elif defined(CASE_REVERSE)  // expect: (discards qualifiers|no viable|no match|deleted)
  thrust::reverse(lanes.begin(), lanes.end());
#endif
  return std::is_sorted(rows.begin(), rows.end(), by_first) && !lanes.empty();
}
