// Copies items on the host. cuda/copy.cuh has the same `copy_items`.
#pragma once

#include <cstring>

#include "../../runtime/host/backend.hpp"
#include "../route.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Reads `count` ids from `first` on, as unsigned numbers.
inline void read_ids(const Ids& ids, Index first, Index count, Index* __restrict__ to) {
  visit_width(ids.width, [=](auto type) {
    using T = typename decltype(type)::type;
    const char* const data = ids.from(first).data;
    if (ids.stride == sizeof(T)) {
      for (Index i = 0; i < count; ++i)
        to[i] = static_cast<Index>(load_as<T>(data + i * sizeof(T)));
    } else {
      for (Index i = 0; i < count; ++i)
        to[i] = static_cast<Index>(load_as<T>(data + i * ids.stride));
    }
  });
}

// Calls f(from, to) with one-cell columns. One side may have whole rows as single cells.
template <class F>
void for_cells(Column from, Column to, const F& f) {
  const Index cells = max_of(from.cells, to.cells);
  from = split_cells(from, cells);
  to = split_cells(to, cells);
  if (from.width == 0) return;
  for (Index cell = 0; cell < cells; ++cell) f(cell_of(from, cell), cell_of(to, cell));
}

inline void copy_items(const HostBackend& backend, const Column& source, const Column& target,
                       const LateCount& count, const Route& route = {}) {
  const Index size = count.get();
  if (size == 0) return;
  for_cells(source, target, [&](Column source_cell, Column target_cell) {
    with_size(source_cell.width, [&](auto width) {
      backend.for_ranges(size, [=](Index begin, Index end) {
        // Copies, since the compiler must assume that writing bytes changes the captures.
        const Column from = source_cell, to = target_cell;
        const Route way = route;
        if (way.sources.width == 4 && way.sources.stride == 4 && !way.targets) {
          for (Index i = begin; i < end; ++i)
            std::memcpy(to.at(i), from.at(load_as<std::uint32_t>(way.sources.data + 4 * i)), width);
        } else if (way.sources || way.targets) {
          for (Index i = begin, taken = 0, place = 0; i < end && way.find(i, taken, place); ++i)
            std::memcpy(to.at(place), from.at(taken), width);
        } else if (from.stride == width && to.stride == width) {
          std::memcpy(to.at(begin), from.at(begin), (end - begin) * width);
        } else {
          for (Index i = begin; i < end; ++i) std::memcpy(to.at(i), from.at(i), width);
        }
      });
    });
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
