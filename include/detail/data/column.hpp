// Type-erased columns, which is all that the engines see of a user's arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <type_traits>

#include "../../zipstride/types.hpp"
#include "../base/bits.hpp"
#include "../base/config.hpp"
#include "../base/error.hpp"
#include "../base/values.hpp"
#include "../runtime/scratch.hpp"

namespace zipstride::detail {

// The size of a column in scratch, or of part of one.
inline constexpr Index unknown_size = -1;

// Item i is `cells` cells of `width` bytes; cell c is at data + i * stride + c * cell_stride.
// Only a rank-2 payload whose rows are not contiguous has more than one cell.
struct Column {
  char* data = nullptr;
  Index stride = 0;
  Index width = 0;
  Index cells = 1;
  Index cell_stride = 0;
  Index size = unknown_size;

  ZIPSTRIDE_HOST_DEVICE char* at(Index i) const { return data + i * stride; }
  ZIPSTRIDE_HOST_DEVICE Index item_bytes() const { return width * cells; }

  // The same column, starting at item `first`. In a dry run it may have no memory.
  ZIPSTRIDE_HOST_DEVICE Column from(Index first) const {
    return {data == nullptr ? nullptr : at(first), stride, width, cells, cell_stride};
  }

  bool is_dense() const { return cells == 1 && stride == width; }

  // Whether each cell's items lie closer together than each item's cells.
  bool column_major() const { return cells > 1 && std::abs(stride) < std::abs(cell_stride); }

  // The widest power of two, up to 16, in which every cell can be accessed.
  ZIPSTRIDE_HOST_DEVICE int alignment() const {
    const auto bits = reinterpret_cast<std::uintptr_t>(data) | stride | width | cell_stride | 16;
    return static_cast<int>(bits & (~bits + 1));
  }
};

inline Column dense_column(void* data, Index width) {
  return {static_cast<char*>(data), width, width};
}

// While measuring, the column gets an address that overlaps nothing.
inline Column take_column(Arena& arena, Index size, Index width) {
  const std::uintptr_t nowhere = (std::uintptr_t{1} << 60) + arena.used();
  char* const data = arena.take(size * width);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): never dereferenced.
  return dense_column(arena.measures() ? reinterpret_cast<char*>(nowhere) : data, width);
}

// Describes a rank-1 view, or a rank-2 view with one row per item. Callers keep track of const.
template <class View>
Column column_of(const View& view) {
  using T = typename View::value_type;
  static_assert(std::is_trivially_copyable_v<T>, "zipstride: a column must be trivially copyable");
  static_assert(View::static_rank == 1 || View::static_rank == 2,
                "zipstride: a column is a rank-1 view, or a rank-2 view with one row per item");
  constexpr Index size = sizeof(T);
  Column column{reinterpret_cast<char*>(const_cast<T*>(view.data())), view.stride(0) * size, size};
  column.size = view.extent(0);
  if constexpr (View::static_rank == 2) {
    if (view.stride(1) == 1 || view.extent(1) <= 1) {
      column.width *= view.extent(1);
    } else {
      column.cells = view.extent(1);
      column.cell_stride = view.stride(1) * size;
    }
  }
  return column;
}

inline Column cell_of(const Column& column, Index cell) {
  return {column.data + cell * column.cell_stride, column.stride, column.width};
}

// The same items as `cells` cells each. `column` has that many, or one.
inline Column split_cells(const Column& column, Index cells) {
  if (column.cells == cells) return column;
  return {column.data, column.stride, column.width / cells, cells, column.width / cells};
}

// `size` items like those of `column`, packed into `data` in the same order.
inline Column dense_like(const Column& column, Index size, char* data) {
  if (column.column_major())
    return {data, column.width, column.width, column.cells, size * column.width};
  return {data, column.item_bytes(), column.width, column.cells, column.width};
}

inline bool same_column(const Column& a, const Column& b) {
  return a.data == b.data && a.stride == b.stride && a.width == b.width && a.cells == b.cells &&
         a.cell_stride == b.cell_stride;
}

// A column of 1, 2, 4 or 8 bytes.
struct NarrowColumn {
  char* data;
  Index stride;
  int width;
  bool aligned;

  ZIPSTRIDE_HOST_DEVICE char* at(Index i) const { return data + i * stride; }
};

inline bool is_narrow(const Column& column) {
  return column.cells == 1 && column.width <= 8 && popcount(static_cast<Word>(column.width)) == 1;
}

ZIPSTRIDE_HOST_DEVICE inline NarrowColumn narrow_column(const Column& column) {
  return {column.data, column.stride, static_cast<int>(column.width),
          column.alignment() >= column.width};
}

ZIPSTRIDE_HOST_DEVICE inline void write_item(const NarrowColumn& column, Index i, Word value) {
  char* at = column.at(i);
  if (column.aligned && column.width == 4) return store_as(at, static_cast<std::uint32_t>(value));
  if (column.aligned && column.width == 8) return store_as(at, value);
  write_bytes(at, column.width, value);
}

ZIPSTRIDE_HOST_DEVICE inline Word read_item(const NarrowColumn& column, Index i) {
  const char* at = column.at(i);
  if (column.aligned && column.width == 4) return load_as<std::uint32_t>(at);
  if (column.aligned && column.width == 8) return load_as<Word>(at);
  return read_bytes(at, column.width);
}

}  // namespace zipstride::detail
