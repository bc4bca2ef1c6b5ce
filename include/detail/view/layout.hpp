// Arithmetic on extents and strides that needs no element type.
#pragma once

#include <cstdint>

#include "../../zipstride/indices.hpp"
#include "../base/error.hpp"
#include "merged_axes.hpp"

namespace zipstride::detail {

// The rank that remains when one axis is dropped.
template <int Rank>
inline constexpr int lower_rank = Rank > 0 ? Rank - 1 : Rank;

// Returns `extents` once it is sure that a dense array of them can be addressed. Empty axes are
// left out of the product, so that the strides of an empty array cannot overflow either.
template <int Rank>
ZIPSTRIDE_HOST_DEVICE constexpr const Indices<Rank>& valid_extents(
    [[maybe_unused]] const char* call, const Indices<Rank>& extents, Index element_bytes = 1) {
  Index total = element_bytes;
  for (int axis = 0; axis < extents.rank(); ++axis) {
    const Index extent = extents[axis];
    ZIPSTRIDE_DETAIL_CHECK(extent >= 0, InvalidArgument, call, "the shape ", extents,
                           " has a negative extent");
    if (extent == 0) continue;
    const bool both_small = (total | extent) <= INT32_MAX;  // Spares kernels a division.
    ZIPSTRIDE_DETAIL_CHECK(both_small || total <= INT64_MAX / extent, InvalidArgument, call,
                           "the size of the shape ", extents, " overflows 64 bits");
    total *= extent;
  }
  return extents;  // NOLINT(bugprone-return-const-ref-from-parameter): used within one expression.
}

// A negative axis counts from the end.
ZIPSTRIDE_HOST_DEVICE constexpr int axis_of([[maybe_unused]] const char* call, Index axis,
                                            int rank) {
  ZIPSTRIDE_DETAIL_CHECK(axis >= -rank && axis < rank, InvalidArgument, call, "there is no axis ",
                         axis, " in a view of rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

// Checks an index into the leading `index.rank()` axes.
template <int Count, int Rank>
ZIPSTRIDE_HOST_DEVICE constexpr void check_index([[maybe_unused]] const char* call,
                                                 const Indices<Count>& index,
                                                 const Indices<Rank>& extents) {
  for (int axis = 0; axis < index.rank(); ++axis) {
    ZIPSTRIDE_DETAIL_CHECK(index[axis] >= 0 && index[axis] < extents[axis], OutOfRange, call,
                           "index ", index, " is outside the shape ", extents);
  }
}

// Checks an index whose axes start at `lbounds`.
template <int Rank>
ZIPSTRIDE_HOST_DEVICE constexpr void check_bounds([[maybe_unused]] const char* call,
                                                  const Indices<Rank>& index,
                                                  const Indices<Rank>& lbounds,
                                                  const Indices<Rank>& extents) {
  ZIPSTRIDE_DETAIL_CHECK(index.rank() == extents.rank(), InvalidArgument, call, "index ", index,
                         " does not have the rank of the shape ", extents);
  for (int axis = 0; axis < index.rank(); ++axis) {
    const Index first = lbounds[axis], last = first + extents[axis] - 1;
    ZIPSTRIDE_DETAIL_CHECK(index[axis] >= first && index[axis] <= last, OutOfRange, call, "index ",
                           index, " is outside axis ", axis, ", which runs from ", first, " to ",
                           last);
  }
}

// No subscript depends on `axis`, so that a kernel can keep both lists in registers.
template <int Rank>
ZIPSTRIDE_HOST_DEVICE constexpr Indices<lower_rank<Rank>> without_axis(const Indices<Rank>& values,
                                                                       int axis) {
  auto result = Indices<lower_rank<Rank>>::zeros(values.rank() - 1);
  for (int i = 0; i < result.rank(); ++i) result[i] = i < axis ? values[i] : values[i + 1];
  return result;
}

template <int Rank>
ZIPSTRIDE_HOST_DEVICE constexpr bool is_row_major(const Indices<Rank>& extents,
                                                  const Indices<Rank>& strides) {
  bool dense = true;
  Index size = 1;
  for (int axis = extents.rank() - 1; axis >= 0; --axis) {
    dense = dense && (extents[axis] == 1 || strides[axis] == size);
    size *= extents[axis];
  }
  return dense || size == 0;
}

// Sets `strides` so that `extents` walks `from` in the same order. That is possible exactly when
// no new axis straddles two merged ones. @pre The sizes are equal and not zero.
template <int From, int To>
ZIPSTRIDE_HOST_DEVICE constexpr bool split_axes(const MergedAxes<From>& from,
                                                const Indices<To>& extents, Indices<To>& strides) {
  int source = 0;
  Index used = 1;  // Of the source axis, by the new axes so far.
  for (int axis = extents.rank() - 1; axis >= 0; --axis) {
    if (used == from.extents[source] && source + 1 < from.count &&
        source + 1 < MergedAxes<From>::capacity) {
      ++source;
      used = 1;
    }
    strides[axis] = used * from.strides[source];
    used *= extents[axis];
    if (from.extents[source] % used != 0) return false;
  }
  return true;
}

// Replaces an extent of -1 by what makes the product `size`.
template <int Rank>
ZIPSTRIDE_HOST_DEVICE constexpr Indices<Rank> infer_extent(const char* call, Indices<Rank> extents,
                                                           Index size) {
  for (int axis = 0; axis < extents.rank(); ++axis) {
    if (extents[axis] != -1) continue;
    Indices<Rank> known = extents;
    known[axis] = 1;
    const Index rest = product(valid_extents(call, known));
    ZIPSTRIDE_DETAIL_CHECK(rest != 0 && size % rest == 0, InvalidArgument, call, size,
                           " elements do not fill the shape ", extents);
    extents[axis] = size / rest;
  }
  ZIPSTRIDE_DETAIL_CHECK(product(valid_extents(call, extents)) == size, InvalidArgument, call, size,
                         " elements do not fit the shape ", extents, ", which holds ",
                         product(extents));
  return extents;
}

}  // namespace zipstride::detail
