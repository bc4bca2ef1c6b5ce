// Turns views of run-time types into the parts of a job. Each function has a twin for typed views,
// which checks at compile time what this one checks here.
#pragma once

#include <vector>

#include "../../zipstride/any_view.hpp"
#include "ids.hpp"
#include "strided.hpp"

namespace zipstride::detail {

// Bools count as unsigned bytes.
inline DType dtype_of(const ElementType& type) {
  using Kind = DType::Kind;
  constexpr Kind kinds[] = {
      Kind::opaque, Kind::unsigned_integer, Kind::unsigned_integer, Kind::signed_integer,
      Kind::real,   Kind::brain_real};
  return {kinds[static_cast<int>(type.kind)], static_cast<int>(type.bytes)};
}

inline bool is_integer(const ElementType& type) {
  return type.kind == ElementType::Kind::signed_integer ||
         type.kind == ElementType::Kind::unsigned_integer;
}

template <class Space>
void require_view(bool holds, const char* rule, const AnyView<Space>& view) {
  if (!holds)
    fail<InvalidArgument>("AnyView", rule, ", but this view has ", view.type(), " in the shape ",
                          view.extents());
}

template <class Space>
void require_writable_view(const AnyView<Space>& view) {
  if (!view.writable())
    fail<InvalidArgument>("AnyView", "this call writes to a view that is only for reading");
}

template <class Space>
Strided strided_of(const AnyView<Space>& view) {
  Strided result{const_cast<char*>(reinterpret_cast<const char*>(view.data())), view.type().bytes,
                 view.extents(), view.byte_strides()};
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (result.extents[axis] <= 1) result.strides[axis] = 0;
  }
  return result;
}

template <class Space>
Strided output_of(const AnyView<Space>& view) {
  require_writable_view(view);
  return strided_of(view);
}

template <class Space>
Column column_of(const AnyView<Space>& view) {
  require_view(view.rank() == 1 || view.rank() == 2,
               "a column has one axis, or two with a row for each item", view);
  const Strided array = strided_of(view);
  Column column{array.data, array.strides[0], array.width, 1, 0, array.extents[0]};
  if (array.rank() == 2 && (array.extents[1] <= 1 || array.strides[1] == array.width)) {
    column.width *= array.extents[1];
  } else if (array.rank() == 2) {
    column.cells = array.extents[1];
    column.cell_stride = array.strides[1];
  }
  if (column.size <= 1) column.stride = column.item_bytes();
  return column;
}

template <class Space>
Key key_of(const AnyView<Space>& view) {
  require_view(view.rank() == 1 && view.type().kind != ElementType::Kind::opaque,
               "a key column has one axis of integers or floats", view);
  return key_of(column_of(view), dtype_of(view.type()));
}

template <class Space>
Ids ids_of(const AnyView<Space>& view) {
  require_view(view.rank() == 1 && is_integer(view.type()),
               "ids, offsets, counts and permutations have one axis of integers", view);
  return ids_of(key_of(view));
}

template <class Space>
Key id_key_of(const AnyView<Space>& view, Index extent, const char* name) {
  ids_of(view);
  return as_ids(key_of(view), extent, name);
}

// Each of `to` must be able to take a copy of its counterpart in `from`.
template <class Space>
void require_same_types(const AnyViews<Space>& from, const AnyViews<Space>& to) {
  if (from.size() != to.size())
    fail<InvalidArgument>("AnyView", "there are ", from.size(), " columns in one list, but ",
                          to.size(), " in its counterpart");
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (from[i].type() == to[i].type() && from[i].rank() == to[i].rank()) continue;
    fail<InvalidArgument>("AnyView", "column ", i, " has ", from[i].type(), " in the shape ",
                          from[i].extents(), ", but its counterpart has ", to[i].type(),
                          " in the shape ", to[i].extents());
  }
}

}  // namespace zipstride::detail
