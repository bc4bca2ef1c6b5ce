/// @file
/// Small n-dimensional arrays whose extents are compile-time constants. They are aggregates that
/// hold their elements, so they can live in registers or shared memory and be passed by value.
#pragma once

#include <cstddef>
#include <type_traits>

#include "../detail/base/error.hpp"
#include "array.hpp"
#include "indices.hpp"
#include "view.hpp"

namespace zipstride {

/// The indices `Lower` to `Upper` of one axis, both included. `Bounds<N>` is 1 to `N`.
template <Index Lower, Index... Upper>
struct Bounds {
  static_assert(sizeof...(Upper) <= 1, "zipstride::Bounds: give one or two bounds");
  static constexpr Index lower = sizeof...(Upper) == 0 ? 1 : Lower;
  static constexpr Index upper = sizeof...(Upper) == 0 ? Lower : (Upper + ... + 0);
  static constexpr Index extent = upper - lower + 1;
  static_assert(extent >= 0, "zipstride::Bounds: the upper bound is below the lower");
};

namespace detail {

// Both styles, which differ only in their bounds and in the order of their elements.
template <class T, bool ColumnMajor, class... Axes>
struct FixedStorage {
  using value_type = T;
  static constexpr int static_rank = sizeof...(Axes);

  /// In memory order. Public only so that this is an aggregate.
  Array<T, static_cast<std::size_t>((Axes::extent * ... * 1))> elements_;

  ZIPSTRIDE_HOST_DEVICE static constexpr int rank() { return static_rank; }
  ZIPSTRIDE_HOST_DEVICE static constexpr Index size() { return (Axes::extent * ... * 1); }
  ZIPSTRIDE_HOST_DEVICE static constexpr Indices<static_rank> extents() {
    return {Index{Axes::extent}...};
  }
  ZIPSTRIDE_HOST_DEVICE static constexpr Indices<static_rank> strides() {
    return ColumnMajor ? column_major_strides(extents()) : row_major_strides(extents());
  }
  ZIPSTRIDE_HOST_DEVICE static constexpr Index extent(int axis) { return extents()[axis]; }
  ZIPSTRIDE_HOST_DEVICE static constexpr Index stride(int axis) { return strides()[axis]; }

  /// The first and the last index of an axis.
  ZIPSTRIDE_HOST_DEVICE static constexpr Index lbound(int axis) { return lbounds()[axis]; }
  ZIPSTRIDE_HOST_DEVICE static constexpr Index ubound(int axis) {
    return lbound(axis) + extent(axis) - 1;
  }

  ZIPSTRIDE_HOST_DEVICE constexpr T* data() { return elements_.data(); }
  ZIPSTRIDE_HOST_DEVICE constexpr const T* data() const { return elements_.data(); }

  /// In memory order.
  ZIPSTRIDE_HOST_DEVICE constexpr T* begin() { return elements_.begin(); }
  ZIPSTRIDE_HOST_DEVICE constexpr T* end() { return elements_.end(); }
  ZIPSTRIDE_HOST_DEVICE constexpr const T* begin() const { return elements_.begin(); }
  ZIPSTRIDE_HOST_DEVICE constexpr const T* end() const { return elements_.end(); }

  /// The element at one index per axis. Unchecked.
  template <class... Integers>
  ZIPSTRIDE_HOST_DEVICE constexpr T& operator()(Integers... index) {
    return elements_[offset(index...)];
  }
  template <class... Integers>
  ZIPSTRIDE_HOST_DEVICE constexpr const T& operator()(Integers... index) const {
    return elements_[offset(index...)];
  }

  /// @throws OutOfRange if an index is outside its bounds. On the device it traps.
  template <class... Integers>
  ZIPSTRIDE_HOST_DEVICE constexpr T& at(Integers... index) {
    check_bounds("at", Indices<static_rank>(index...), lbounds(), extents());
    return (*this)(index...);
  }
  template <class... Integers>
  ZIPSTRIDE_HOST_DEVICE constexpr const T& at(Integers... index) const {
    check_bounds("at", Indices<static_rank>(index...), lbounds(), extents());
    return (*this)(index...);
  }

  ZIPSTRIDE_HOST_DEVICE constexpr void fill(const T& value) { elements_.fill(value); }

  /// A view with the same axes, whose indices start at 0.
  template <class Space = HostSpace>
  ZIPSTRIDE_HOST_DEVICE constexpr View<T, static_rank, Space> view() & {
    return {data(), extents(), strides()};
  }
  template <class Space = HostSpace>
  ZIPSTRIDE_HOST_DEVICE constexpr View<const T, static_rank, Space> view() const& {
    return {data(), extents(), strides()};
  }
  template <class Space = HostSpace>
  void view() const&& = delete;  // The view would dangle.

  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator==(const FixedStorage& a,
                                                         const FixedStorage& b) {
    return a.elements_ == b.elements_;
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator!=(const FixedStorage& a,
                                                         const FixedStorage& b) {
    return !(a == b);
  }

 private:
  ZIPSTRIDE_HOST_DEVICE static constexpr Indices<static_rank> lbounds() {
    return {Index{Axes::lower}...};
  }

  template <class... Integers>
  ZIPSTRIDE_HOST_DEVICE static constexpr Index offset(Integers... index) {
    static_assert(int{sizeof...(index)} == static_rank && are_integers<Integers...>,
                  "zipstride: give one integer index per axis");
    constexpr auto steps = strides();
    return dot(Indices<static_rank>(index...), steps) - dot(lbounds(), steps);
  }
};

template <class Result, class Matrix>
ZIPSTRIDE_HOST_DEVICE constexpr Result transposed(const Matrix& matrix) {
  Result result{};
  for (Index i = Matrix::lbound(0); i <= Matrix::ubound(0); ++i) {
    for (Index j = Matrix::lbound(1); j <= Matrix::ubound(1); ++j) result(j, i) = matrix(i, j);
  }
  return result;
}

}  // namespace detail

/// C style: row-major, with indices from 0. `FixedArray<float, 2, 3> a{1, 2, 3, 4, 5, 6};`
template <class T, Index... Extents>
struct FixedArray : detail::FixedStorage<T, false, Bounds<0, Extents - 1>...> {};

/// Fortran style: column-major, with `Bounds` for each axis.
/// `FixedFortranArray<float, Bounds<-1, 1>, Bounds<4>> a{};`
template <class T, class... AxisBounds>
struct FixedFortranArray : detail::FixedStorage<T, true, AxisBounds...> {};

/// Returns the array for which `result(j, i) == matrix(i, j)`.
template <class T, Index Rows, Index Columns>
ZIPSTRIDE_HOST_DEVICE constexpr FixedArray<T, Columns, Rows> transpose(
    const FixedArray<T, Rows, Columns>& matrix) {
  return detail::transposed<FixedArray<T, Columns, Rows>>(matrix);
}

/// The same; each axis takes its bounds along.
template <class T, class Rows, class Columns>
ZIPSTRIDE_HOST_DEVICE constexpr FixedFortranArray<T, Columns, Rows> transpose(
    const FixedFortranArray<T, Rows, Columns>& matrix) {
  return detail::transposed<FixedFortranArray<T, Columns, Rows>>(matrix);
}

}  // namespace zipstride
