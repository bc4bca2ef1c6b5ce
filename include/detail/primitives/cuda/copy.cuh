// Copies items on the device. host/copy.hpp has the same functions.
#pragma once

#include "../../data/column.hpp"
#include "../../data/dtype.hpp"
#include "../../runtime/cuda/backend.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Copies items in the widest aligned units. Neighbouring threads take neighbouring units, so that
// wide rows are copied in whole sectors.
struct UnitCopy {
  Column from, to;
  int unit;
  Index units_per_cell;
  Index units;  // Per item.

  static UnitCopy between(Column from, Column to, int widest = 16) {
    const Index cells = max_of(from.cells, to.cells);
    from = split_cells(from, cells);
    to = split_cells(to, cells);
    const int unit = min_of(min_of(from.alignment(), to.alignment()), widest);
    return {from, to, unit, from.width / unit, from.item_bytes() / unit};
  }

  __device__ Index item_of(Index work) const { return units == 1 ? work : work / units; }

  __device__ void copy(Index source, Index target, Index part) const {
    const Index cell = from.cells == 1 ? 0 : part / units_per_cell;
    const Index offset = (part - cell * units_per_cell) * unit;
    const char* const in = from.at(source) + cell * from.cell_stride + offset;
    char* const out = to.at(target) + cell * to.cell_stride + offset;
    visit_width<16>(unit,
                    [&](auto tag) { store_as(out, load_as<typename decltype(tag)::type>(in)); });
  }

  __device__ void operator()(Index work) const {
    const Index i = item_of(work);
    copy(i, i, work - i * units);
  }
};

struct UnitGather {
  UnitCopy items;
  NarrowColumn positions;

  __device__ void operator()(Index work) const {
    const Index i = items.item_of(work);
    items.copy(read_item(positions, i), i, work - i * items.units);
  }
};

// For column-major cells, neighbouring threads take neighbouring items.
struct CellCopy {
  UnitCopy items;
  NarrowColumn positions;
  Index size;

  __device__ void operator()(Index work) const {
    const Index part = work / size, i = work - part * size;
    items.copy(positions.width != 0 ? read_item(positions, i) : i, i, part);
  }
};

template <class Backend, IfCuda<Backend> = 0>
void copy_items(const Backend& backend, const Column& source, const Column& target, Index size,
                const NarrowColumn& positions = {}) {
  const UnitCopy copy = UnitCopy::between(source, target);
  if (source.column_major() && target.column_major())
    return backend.for_each(size * copy.units, CellCopy{copy, positions, size});
  if (positions.width != 0) return backend.for_each(size * copy.units, UnitGather{copy, positions});
  backend.for_each(size * copy.units, copy);
}

template <class Backend, IfCuda<Backend> = 0>
void gather_counted(const Backend& backend, const Column& source, const Column& target,
                    const LateCount& size, const NarrowColumn& positions) {
  const UnitCopy copy = UnitCopy::between(source, target);
  backend.for_each_counted(size, UnitGather{copy, positions}, copy.units);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
