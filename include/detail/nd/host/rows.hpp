// Gather and scatter on the host.
#pragma once

#include "../../runtime/scratch.hpp"
#include "../copy_jobs.hpp"
#include "copy.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

inline void* take_row_scratch(const HostBackend& /*backend*/, const RowMap& /*map*/,
                              Arena& /*arena*/) {
  return nullptr;
}

// A thread owns a range of the target's rows. In a scatter it walks all the indices in order, so
// the last of equal ones wins.
template <class Backend, IfHost<Backend> = 0>
void move_rows(const Backend& backend, const RowMap& rows, const CopyPlan& plan, void* /*space*/) {
  const Index items = rows.count * plan.axes.size() * ceil_div(plan.run, 8);
  const auto for_rows = [&](const auto& move) {
    for_tasks(backend, rows.scatters ? rows.extent : rows.count, items,
              [&](const Index first, const Index last) {
                // Copies, since the compiler must assume that writing bytes changes the captures.
                const RowMap map = rows;
                const char* const from = plan.from;
                char* const to = plan.to;
                const Index end = map.scatters ? map.count : last;
                for (Index i = map.scatters ? 0 : first; i < end; ++i) {
                  const Index row = map.indices[i];
                  if (map.scatters && (row < first || row >= last)) continue;
                  const OffsetPair at = map.place(i, row);
                  move(from + at.source, to + at.target);
                }
              });
  };
  with_size(plan.run, [&](auto size) {
    if (plan.axes.count() == 0) {
      return for_rows([size](const char* from, char* to) { std::memcpy(to, from, size); });
    }
    for_rows([&](const char* from, char* to) {
      plan.axes.for_runs(0, plan.axes.size(), [&](OffsetPair at, Index length) {
        copy_along(from + at.source, to + at.target,
                   {length, plan.axes[0].source, plan.axes[0].target}, size);
      });
    });
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
