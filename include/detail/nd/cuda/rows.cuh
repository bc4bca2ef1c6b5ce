// Gather and scatter on the device.
#pragma once

#include "../copy_jobs.hpp"
#include "copy.cuh"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// For each row of a scatter's target, the last step that names it.
using Winner = unsigned long long;

inline void* take_row_scratch(const CudaBackend& /*backend*/, const RowMap& map, Arena& arena) {
  return arena.take<Winner>(map.scatters ? map.extent : 0);
}

// Two rounds: any step claims its row, and then later ones take it over. So the table needs no
// clearing, and distinct indices cost no atomics.
struct ClaimRow {
  RowMap map;
  Winner* winners;
  bool takes_over;

  __device__ void operator()(Index i) const {
    const Index row = map.indices[i];
    if (!map.has(row)) return;
    volatile Winner& winner = winners[row];  // Relaxed accesses, since blocks compete for it.
    if (!takes_over) {
      winner = i;
    } else if (winner < static_cast<Winner>(i)) {
      atomicMax(winners + row, static_cast<Winner>(i));
    }
  }
};

struct RowRoute {
  RowMap map;
  const Winner* winners;
  Axes units;  // Of one row.
  Divisor per_row;

  ZIPSTRIDE_HOST_DEVICE Index size() const { return map.count * units.size(); }

  __device__ bool find(Index unit, OffsetPair& place) const {
    const Index i = per_row(unit), row = map.indices[i];
    if (!map.has(row) || (map.scatters && winners[row] != static_cast<Winner>(i))) return false;
    const OffsetPair start = map.place(i, row), within = units.place(unit - i * units.size());
    place = {start.source + within.source, start.target + within.target};
    return true;
  }
};

template <class Backend, IfCuda<Backend> = 0>
void move_rows(const Backend& backend, const RowMap& map, const CopyPlan& plan, void* space) {
  auto* const winners = static_cast<Winner*>(space);
  if (map.scatters) {
    backend.for_each(map.count, ClaimRow{map, winners, false});
    backend.for_each(map.count, ClaimRow{map, winners, true});
  }
  const Index unit = plan.unit(map.from_stride | map.to_stride);
  const Axes units = plan.in_units(unit);
  copy_directly(backend, plan, unit, RowRoute{map, winners, units, Divisor(units.size())});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
