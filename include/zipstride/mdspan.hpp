/// @file
/// Conversions between views and `cuda::std::mdspan`. Neither copies an element.
#pragma once

#include <cuda/std/array>
#include <cuda/std/mdspan>

#include <cstddef>
#include <type_traits>

#include "../detail/base/error.hpp"
#include "view.hpp"

namespace zipstride {

/// An `mdspan` with dynamic extents and `layout_stride`.
/// @throws InvalidArgument if the view is reversed or broadcast, as that layout needs positive
/// strides.
template <class T, int Rank, class Space>
ZIPSTRIDE_HOST_DEVICE constexpr auto to_mdspan(const View<T, Rank, Space>& view) {
  static_assert(Rank != dynamic_rank, "zipstride::to_mdspan: fix the view's rank first");
  using Extents = ::cuda::std::dextents<Index, Rank>;
  using Span = ::cuda::std::mdspan<T, Extents, ::cuda::std::layout_stride>;
  ::cuda::std::array<Index, Rank> extents{}, strides{};
  for (int axis = 0; axis < Rank; ++axis) {
    const bool ever_steps = view.extent(axis) > 1 && !view.empty();
    ZIPSTRIDE_DETAIL_CHECK(view.stride(axis) > 0 || !ever_steps, InvalidArgument, "to_mdspan",
                           "the strides ", view.strides(),
                           " must be positive; copy the view first");
    extents[axis] = view.extent(axis);
    strides[axis] = view.stride(axis) > 0 ? view.stride(axis) : 1;
  }
  return Span(view.data(), typename Span::mapping_type(Extents(extents), strides));
}

/// A view of an `mdspan` with any strided layout. An `mdspan` does not say where its memory is,
/// so the caller does: `from_mdspan<DeviceSpace>(span)`.
template <class Space, class T, class Extents, class Layout>
ZIPSTRIDE_HOST_DEVICE constexpr auto from_mdspan(
    const ::cuda::std::mdspan<T, Extents, Layout>& span) {
  static_assert(Layout::template mapping<Extents>::is_always_strided(),
                "zipstride::from_mdspan: the layout must be strided");
  constexpr int rank = Extents::rank();
  Indices<rank> extents, strides;
  if constexpr (rank > 0) {
    for (int axis = 0; axis < rank; ++axis) {
      extents[axis] = static_cast<Index>(span.extent(axis));
      strides[axis] = static_cast<Index>(span.stride(axis));
    }
  }
  return View<T, rank, Space>(span.data_handle(), extents, strides);
}

}  // namespace zipstride
