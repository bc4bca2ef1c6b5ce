// Type-erased columns, which is all that the engines see of a user's arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include "../../zipstride/types.hpp"
#include "../base/bits.hpp"
#include "../base/config.hpp"
#include "../base/error.hpp"
#include "../runtime/scratch.hpp"

namespace zipstride::detail {

template <class T>
struct Span {
  T* first = nullptr;
  int count = 0;

  ZIPSTRIDE_HOST_DEVICE T* begin() const { return first; }
  ZIPSTRIDE_HOST_DEVICE T* end() const { return first + count; }
  ZIPSTRIDE_HOST_DEVICE T& operator[](int i) const { return first[i]; }
};

// Item i is `cells` cells of `width` bytes; cell c is at data + i * stride + c * cell_stride.
// Only a rank-2 payload whose rows are not contiguous has more than one cell.
struct Column {
  char* data = nullptr;
  Index stride = 0;
  Index width = 0;
  Index cells = 1;
  Index cell_stride = 0;

  ZIPSTRIDE_HOST_DEVICE char* at(Index i) const { return data + i * stride; }
  ZIPSTRIDE_HOST_DEVICE Index item_bytes() const { return width * cells; }

  // The same column, starting at item `first`.
  ZIPSTRIDE_HOST_DEVICE Column from(Index first) const {
    return {at(first), stride, width, cells, cell_stride};
  }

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

// Whether two one-cell columns may share a byte. Exact for equal strides, so interleaved columns
// pass; with unequal strides over the same range it may say yes to columns that only come close.
inline bool cells_overlap(const Column& a, Index a_size, const Column& b, Index b_size) {
  const auto low = [](const Column& c, Index size) {
    return static_cast<Index>(reinterpret_cast<std::intptr_t>(c.data)) +
           min_of<Index>(0, (size - 1) * c.stride);
  };
  const auto span = [](const Column& c, Index size) {
    return (size - 1) * max_of(c.stride, -c.stride) + c.width;
  };
  const Index gap = low(b, b_size) - low(a, a_size);
  if (gap >= span(a, a_size) || -gap >= span(b, b_size)) return false;
  const Index period = std::gcd(a_size > 1 ? a.stride : 0, b_size > 1 ? b.stride : 0);
  if (period == 0) return true;
  const Index phase = (gap % period + period) % period;
  return phase < a.width || period - phase < b.width;
}

inline Column cell_of(const Column& column, Index cell) {
  return {column.data + cell * column.cell_stride, column.stride, column.width};
}

inline bool overlap(const Column& a, Index a_size, const Column& b, Index b_size) {
  if (a_size == 0 || b_size == 0 || a.width == 0 || b.width == 0) return false;
  for (Index i = 0; i < a.cells; ++i) {
    for (Index j = 0; j < b.cells; ++j) {
      if (cells_overlap(cell_of(a, i), a_size, cell_of(b, j), b_size)) return true;
    }
  }
  return false;
}

// Whether two cells of one column share a byte, as in a broadcast view.
inline bool overlaps_itself(const Column& column, Index size) {
  if (size == 0 || column.width == 0) return false;
  if (size > 1 && max_of(column.stride, -column.stride) < column.width) return true;
  for (Index cell = 1; cell < column.cells; ++cell) {
    if (cells_overlap(cell_of(column, 0), size, cell_of(column, cell), size)) return true;
  }
  return false;
}

// Requires that column i, which is written, is disjoint from itself and from those before it.
template <class ColumnAt>
void require_apart(const char* call, int i, Index size, const ColumnAt& column_at) {
  const Column column = column_at(i);
  if (overlaps_itself(column, size)) {
    fail<InvalidArgument>(call, "the items of column ", i, " overlap each other (stride ",
                          column.stride, " bytes); a broadcast view cannot be written");
  }
  for (int j = 0; j < i; ++j) {
    if (overlap(column, size, column_at(j), size)) {
      fail<InvalidArgument>(call, "columns ", j, " and ", i, " overlap in memory");
    }
  }
}

// Columns that are all written must be disjoint. They are numbered from 0 in the call's order.
inline void require_disjoint(const char* call, Span<const Column> columns, Index size) {
  for (int i = 0; i < columns.count; ++i) {
    require_apart(call, i, size, [&](int j) { return columns[j]; });
  }
}

}  // namespace zipstride::detail
