// Copies items on the host. cuda/copy.cuh has the same functions.
#pragma once

#include <cstring>

#include "../../data/column.hpp"
#include "../../data/dtype.hpp"
#include "../../runtime/host/backend.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Calls f(from, to) with one-cell columns. One side may have whole rows as single cells.
template <class F>
void for_cells(Column from, Column to, const F& f) {
  const Index cells = max_of(from.cells, to.cells);
  from = split_cells(from, cells);
  to = split_cells(to, cells);
  if (from.width == 0) return;
  for (Index cell = 0; cell < cells; ++cell) f(cell_of(from, cell), cell_of(to, cell));
}

// Sets item i of `target` to item i of `source` or, if they are given, to item positions[i].
inline void copy_items(const HostBackend& backend, const Column& source, const Column& target,
                       Index size, const NarrowColumn& positions = {}) {
  if (size == 0) return;
  for_cells(source, target, [&](Column source_cell, Column target_cell) {
    with_size(source_cell.width, [&](auto width) {
      backend.for_ranges(size, [=](Index begin, Index end) {
        // Copies, since the compiler must assume that writing bytes changes the captures.
        const Column from = source_cell, to = target_cell;
        if (positions.width == 4 && positions.stride == 4) {
          const char* const order = positions.data;
          for (Index i = begin; i < end; ++i)
            std::memcpy(to.at(i), from.at(load_as<std::uint32_t>(order + 4 * i)), width);
        } else if (positions.width != 0) {
          for (Index i = begin; i < end; ++i)
            std::memcpy(to.at(i), from.at(read_item(positions, i)), width);
        } else if (from.stride == width && to.stride == width) {
          std::memcpy(to.at(begin), from.at(begin), (end - begin) * width);
        } else {
          for (Index i = begin; i < end; ++i) std::memcpy(to.at(i), from.at(i), width);
        }
      });
    });
  });
}

inline void gather_counted(const HostBackend& backend, const Column& source, const Column& target,
                           const LateCount& size, const NarrowColumn& positions) {
  copy_items(backend, source, target, *size.count, positions);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
