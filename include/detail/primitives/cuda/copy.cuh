// Copies items of any width on the device. host/copy.hpp has the same `copy_items`.
#pragma once

#include "../../data/axes.hpp"
#include "../route.hpp"
#include "tile_chain.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Items are copied in the widest aligned units. Neighbouring threads take neighbouring units, so
// that wide rows are copied in whole sectors.
struct Units {
  Column from, to;
  int width;
  Index per_cell, per_item;
  Divisor by_cell, by_item;

  Units() = default;
  Units(const Column& source, const Column& target, int widest = 16)
      : from(split_cells(source, max_of(source.cells, target.cells))),
        to(split_cells(target, from.cells)),
        width(min_of(min_of(from.alignment(), to.alignment()), widest)),
        per_cell(from.width / width),
        per_item(from.item_bytes() / width),
        by_cell(max_of<Index>(per_cell, 1)),
        by_item(max_of<Index>(per_item, 1)) {}

  // Where unit `part` of item `i` lies in `column`, which is split as `from` is.
  __device__ char* at(const Column& column, Index i, Index part) const {
    if (from.cells == 1) return column.at(i) + part * width;
    const Index cell = by_cell(part);
    return column.at(i) + cell * column.cell_stride + (part - cell * per_cell) * width;
  }
};

struct UnitTiles {
  static constexpr int thread_units = 4, units = thread_units * Tiling::threads;

  Units copy;
  LateCount size;
  bool column_major;  // Then neighbouring threads take neighbouring items.
  Divisor by_size;

  UnitTiles(const Column& from, const Column& to, const LateCount& items)
      : copy(from, to),
        size(items),
        column_major(from.column_major() && to.column_major() && items.count == nullptr),
        by_size(max_of<Index>(items.most, 1)) {}

  Index count() const { return ceil_div(size.most * copy.per_item, units); }

  __device__ void split(Index unit, Index& item, Index& part) const {
    if (column_major) {
      part = by_size(unit);
      item = unit - part * size.most;
    } else {
      item = copy.per_item == 1 ? unit : copy.by_item(unit);
      part = unit - item * copy.per_item;
    }
  }

  __device__ Index tile_of(Index item, Index part) const {
    return (column_major ? part * size.most + item : item * copy.per_item + part) / units;
  }
};

// With a chain, the copy is in place, and no item moves towards the end.
template <class Way>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Tiling::threads)
    copy_kernel(const __grid_constant__ UnitTiles tiles, const __grid_constant__ Way route,
                const TileChain chain) {
  constexpr int slots = UnitTiles::thread_units;
  const Units& copy = tiles.copy;
  const Index units = tiles.size.get() * copy.per_item;
  for (Index turn = blockIdx.x; turn * UnitTiles::units < units; turn += gridDim.x) {
    const Index tile = chain.next_tile(turn);
    const char* from[slots] = {};
    char* to[slots] = {};
    Index overwritten[slots] = {};
#pragma unroll
    for (int k = 0; k < slots; ++k) {
      const Index unit = tile * UnitTiles::units + k * Tiling::threads + threadIdx.x;
      Index item = 0, part = 0, source = 0, target = 0;
      tiles.split(unit, item, part);
      if (unit >= units || !route.find(item, source, target)) continue;
      from[k] = copy.at(copy.from, source, part);
      to[k] = copy.at(copy.to, target, part);
      if (chain) overwritten[k] = tiles.tile_of(target, part);
    }
    visit_width<16>(copy.width, [&](auto type) {
      typename decltype(type)::type values[slots] = {};
#pragma unroll
      for (int k = 0; k < slots; ++k) {
        if (from[k] != nullptr) values[k] = load_as<typename decltype(type)::type>(from[k]);
      }
      if (chain) chain.mark_read(tile, 1);
#pragma unroll
      for (int k = 0; k < slots; ++k) {
        if (from[k] == nullptr) continue;
        if (chain && overwritten[k] != tile) chain.await_read(overwritten[k], 1);
        store_as(to[k], values[k]);
      }
    });
  }
}

template <class Way>
void copy_units(const CudaBackend& backend, const UnitTiles& tiles, const Way& route,
                const TileChain& chain = {}) {
  const Index blocks =
      backend.blocks_for({tiles.size.count, tiles.count() * UnitTiles::units}, UnitTiles::units);
  backend.launch(copy_kernel<Way>, blocks, Tiling::threads, tiles, route, chain);
}

template <class Backend, IfCuda<Backend> = 0>
void copy_items(const Backend& backend, const Column& from, const Column& to, const LateCount& size,
                const Route& route = {}) {
  if (!route.sources && !route.targets && size.count == nullptr && from.is_dense() && to.is_dense())
    return backend.copy_bytes(to.data, from.data, size.most * from.width);
  copy_units(backend, UnitTiles(from, to, size), route);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
