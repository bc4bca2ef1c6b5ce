// The steps of the graph operations that have a form of their own on the device.
// host/graph_steps.hpp has the same functions.
#pragma once

#include <cub/device/device_scan.cuh>
#include <type_traits>

#include "../../data/ids.hpp"
#include "selection.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Bytes of a column to stage at once: enough that launches cost nothing beside the copy.
inline Index staging_bytes(const CudaBackend& /*backend*/, Index /*size*/) { return 1 << 28; }

// Depends on the back end, so that only files that call it compile CUB's scan.
template <class Backend>
using CudaCount = std::enable_if_t<std::is_same_v<Backend, CudaBackend>, Index>;

template <class Backend, class Count = CudaCount<Backend>>
std::size_t scan_bytes(const Backend& backend, Index size) {
  std::size_t bytes = 0;
  Count* const counts = nullptr;
  backend.cub([&] {
    return cub::DeviceScan::ExclusiveSum(nullptr, bytes, counts, counts,
                                         size / Selection::tile_items + 2, backend.context.stream);
  });
  return bytes;
}

// Turns the counts that `mark` left into running counts.
template <class Backend, class Count = CudaCount<Backend>>
void scan_tiles(const Backend& backend, const Selection& selection, void* space) {
  std::size_t bytes = scan_bytes(backend, selection.size);
  Count* const counts = selection.before;
  backend.check(cudaMemsetAsync(selection.total(), 0, sizeof(Count), backend.context.stream));
  backend.cub([&] {
    return cub::DeviceScan::ExclusiveSum(space, bytes, counts, counts, selection.tiles() + 1,
                                         backend.context.stream);
  });
}

// Copies items in the widest aligned units. Neighbouring threads take neighbouring units, so that
// wide rows are copied in whole sectors.
struct UnitCopy {
  Column from, to;
  int unit;
  Index units_per_cell;
  Index units;  // Per item.

  static UnitCopy between(Column from, Column to) {
    const Index cells = max_of(from.cells, to.cells);
    from = split_cells(from, cells);
    to = split_cells(to, cells);
    const int unit = min_of(from.alignment(), to.alignment());
    return {from, to, unit, from.width / unit, from.item_bytes() / unit};
  }

  __device__ Index item_of(Index work) const { return units == 1 ? work : work / units; }

  __device__ void copy(Index source, Index target, Index part) const {
    const Index cell = from.cells == 1 ? 0 : part / units_per_cell;
    const Index offset = (part - cell * units_per_cell) * unit;
    const char* const in = from.at(source) + cell * from.cell_stride + offset;
    char* const out = to.at(target) + cell * to.cell_stride + offset;
    if (unit == 4) return store_as(out, load_as<std::uint32_t>(in));
    if (unit == 8) return store_as(out, load_as<std::uint64_t>(in));
    if (unit == 16) return store_as(out, load_as<uint4>(in));
    if (unit == 2) return store_as(out, load_as<std::uint16_t>(in));
    *out = *in;
  }

  __device__ void operator()(Index work) const {
    const Index i = item_of(work);
    copy(i, i, work - i * units);
  }
};

template <class Backend, IfCuda<Backend> = 0>
void copy_entries(const Backend& backend, const Column& source, const Column& target, Index size) {
  const UnitCopy copy = UnitCopy::between(source, target);
  backend.for_each(size * copy.units, copy);
}

struct CopySelected {
  Selection selection;
  Index begin;
  UnitCopy items;
  __device__ void operator()(Index work) const {
    const Index offset = items.item_of(work), i = begin + offset;
    if (!selection.has(i)) return;
    const Index first = selection.before[begin / Selection::tile_items];
    items.copy(i, selection.rank(i) - first, work - offset * items.units);
  }
};

// Copies the selected items of [begin, end) to the start of `target`. `begin` starts a tile.
template <class Backend, IfCuda<Backend> = 0>
void copy_selected(const Backend& backend, const Selection& selection, Index begin, Index end,
                   const Column& source, const Column& target) {
  const UnitCopy copy = UnitCopy::between(source, target);
  backend.for_each((end - begin) * copy.units, CopySelected{selection, begin, copy});
}

struct PlaceStaged {
  const Index *first, *last;  // Only the device knows how many were staged.
  UnitCopy items;
  __device__ void operator()(Index work) const {
    const Index i = items.item_of(work), target = *first + i;
    if (target < *last) items.copy(i, target, work - i * items.units);
  }
};

// Copies what `copy_selected` staged to its place among all the selected items.
template <class Backend, IfCuda<Backend> = 0>
void place_staged(const Backend& backend, const Selection& selection, Index begin, Index end,
                  const Column& stage, const Column& target) {
  const UnitCopy copy = UnitCopy::between(stage, target);
  backend.for_each((end - begin) * copy.units,
                   PlaceStaged{selection.before + begin / Selection::tile_items,
                               selection.before + ceil_div(end, Selection::tile_items), copy});
}

// Searches give every thread the same work, however long the rows or the gaps between them.
struct FindOffset {
  Ids rows;
  Index size;
  Ids offsets;
  __device__ void operator()(Index row) const { offsets.set(row, rows.count_up_to(row - 1, size)); }
};

// Sets offsets[r], for r up to `extent`, to the number of sorted `rows` below r.
template <class Backend, IfCuda<Backend> = 0>
void fill_offsets(const Backend& backend, Ids rows, Index size, Ids offsets, Index extent) {
  backend.for_each(extent + 1, FindOffset{rows, size, offsets});
}

struct FindRow {
  RowOfEntry row_of;
  Ids rows;
  __device__ void operator()(Index entry) const { rows.set(entry, row_of(entry)); }
};

// Writes the row of each of `size` entries.
template <class Backend, IfCuda<Backend> = 0>
void fill_rows(const Backend& backend, RowOfEntry row_of, Ids rows, Index size) {
  backend.for_each(size, FindRow{row_of, rows});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
