// Numbers, copies and gathers whole items of a column, on either back end.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "../sort/buffers.hpp"

namespace zipstride::detail {

// The same items as `column`, packed into `data`.
inline Column dense_like(const Column& column, char* data) {
  return {data, column.item_bytes(), column.width, column.cells, column.width};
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

// These say which item of the source goes to position i.
struct SamePosition {
  ZIPSTRIDE_HOST_DEVICE Index operator()(Index i) const { return i; }
};
struct ListedPosition {
  NarrowColumn positions;
  ZIPSTRIDE_HOST_DEVICE Index operator()(Index i) const {
    return static_cast<Index>(read_item(positions, i));
  }
};

inline namespace ZIPSTRIDE_ABI {

struct NumberItem {
  NarrowColumn column;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { write_item(column, i, i); }
};

template <class Backend>
void number_items(const Backend& backend, const NarrowColumn& column, Index size) {
  backend.for_each(size, NumberItem{column});
}

template <class Position>
struct CopyItem {
  Column from, to;
  Position position;

  void operator()(Index i) const {
    const char* source = from.at(position(i));
    for (Index cell = 0; cell < from.cells; ++cell) {
      std::memcpy(to.at(i) + cell * to.cell_stride, source + cell * from.cell_stride, from.width);
    }
  }
};

// A GPU thread copies one aligned piece, so that a warp reads a wide item in one request.
template <class Position>
struct CopyPiece {
  Column from, to;
  Position position;
  int width;
  Index per_cell;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index piece) const {
    const Index per_item = per_cell * from.cells;
    const Index i = per_item == 1 ? piece : piece / per_item;
    const Index within = piece - i * per_item;
    const Index cell = from.cells == 1 ? 0 : within / per_cell;
    const Index offset = (within - cell * per_cell) * width;
    const NarrowColumn source{from.data + cell * from.cell_stride + offset, from.stride, width,
                              true};
    const NarrowColumn target{to.data + cell * to.cell_stride + offset, to.stride, width, true};
    write_item(target, i, read_item(source, position(i)));
  }
};

// Sets item i of `to` to item position(i) of `from`. The two have the same cells and are disjoint.
template <class Backend, class Position>
void copy_items(const Backend& backend, const Column& from, const Column& to, Index size,
                const Position& position) {
  if constexpr (std::is_same_v<typename Backend::space, HostSpace>) {
    if (std::is_same_v<Position, SamePosition> && from.cells == 1 && from.stride == from.width &&
        to.stride == to.width) {
      return backend.for_ranges(size, [&](Index begin, Index end) {
        std::memcpy(to.at(begin), from.at(begin), (end - begin) * from.width);
      });
    }
    backend.for_each(size, CopyItem<Position>{from, to, position});
  } else {
    const int width = min_of(min_of(from.alignment(), to.alignment()), 8);
    const Index per_cell = from.width / width;
    backend.for_each(size * per_cell * from.cells,
                     CopyPiece<Position>{from, to, position, width, per_cell});
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
