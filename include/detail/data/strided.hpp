// Type-erased views, which is all that the n-d operations see of a user's arrays, and the checks
// that they share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "../../zipstride/view.hpp"
#include "../base/bits.hpp"
#include "column.hpp"

namespace zipstride::detail {

using Shape = Indices<dynamic_rank>;

// Strides are in bytes. Callers keep track of const.
struct Strided {
  char* data = nullptr;
  Index width = 0;
  Shape extents;
  Shape strides;

  int rank() const { return extents.rank(); }
  Index size() const { return product(extents); }

  // The elements whose index along `axis` is 0, without that axis.
  Strided without(int axis) const {
    return {data, width, without_axis(extents, axis), without_axis(strides, axis)};
  }

  // The same elements, with `axis` moved to the end.
  Strided with_last(int axis) const {
    Strided result = *this;
    for (Shape* list : {&result.extents, &result.strides}) {
      std::rotate(list->begin() + axis, list->begin() + axis + 1, list->end());
    }
    return result;
  }
};

template <class T, int Rank, class Space>
Strided strided_of(const View<T, Rank, Space>& view) {
  using Value = std::remove_cv_t<T>;
  static_assert(std::is_trivially_copyable_v<Value>,
                "zipstride: elements must be trivially copyable");
  Strided result{reinterpret_cast<char*>(const_cast<Value*>(view.data())), sizeof(T),
                 view.extents(), view.strides()};
  for (int axis = 0; axis < view.rank(); ++axis) {
    result.strides[axis] = view.extent(axis) > 1 ? view.stride(axis) * result.width : 0;
  }
  return result;
}

template <class T, int Rank, class Space>
Strided output_of(const View<T, Rank, Space>& view) {
  static_assert(!std::is_const_v<T>, "zipstride: this call writes to a view of const elements");
  return strided_of(view);
}

inline Strided strided_of(const Column& column, Index size) {
  return {column.data, column.width, {size, column.cells}, {column.stride, column.cell_stride}};
}

inline Strided dense_like(const Strided& like, char* data) {
  Strided result{data, like.width, like.extents, row_major_strides(like.extents)};
  for (Index& stride : result.strides) stride *= like.width;
  return result;
}

// The elements whose index is 0 along the axes that `axes` has a bit for, without those.
inline Strided without_axes(Strided whole, unsigned axes) {
  for (int axis = whole.rank() - 1; axis >= 0; --axis) {
    if ((axes >> axis & 1) != 0) whole = whole.without(axis);
  }
  return whole;
}

// Whether the two name the same element at every index.
inline bool identical(const Strided& a, const Strided& b) {
  return a.data == b.data && a.width == b.width && a.extents == b.extents && a.strides == b.strides;
}

inline void require_positions_fit(const char* call, std::uint64_t largest, Index count) {
  if (count == 0 || static_cast<std::uint64_t>(count - 1) <= largest) return;
  fail<InvalidArgument>(call, "the output's type cannot number ", count,
                        " values; use a wider one");
}

inline void require_shape(const char* call, const char* name, const Shape& found,
                          const Shape& needed, const Shape& input) {
  if (found == needed) return;
  fail<InvalidArgument>(call, name, " has the shape ", found, ", but an input of shape ", input,
                        " needs ", needed);
}

// The shape of `like`, with another number of rows.
inline Shape with_rows(Shape like, Index rows) {
  like[0] = rows;
  return like;
}

}  // namespace zipstride::detail
