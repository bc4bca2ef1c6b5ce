/// @file
/// Views indexed as in Fortran, with a lower bound for each axis.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../detail/base/error.hpp"
#include "../detail/view/layout.hpp"
#include "view.hpp"

namespace zipstride {

/// A `View` whose indices start at a lower bound on each axis, 1 unless told otherwise. Axes are
/// still numbered from 0. Slice it, or hand it to an algorithm, through `view()`.
template <class T, int Rank, class Space>
class FortranView {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using space = Space;
  using iterator = typename View<T, Rank, Space>::iterator;
  static constexpr int static_rank = Rank;

  ZIPSTRIDE_HOST_DEVICE constexpr FortranView() : lbounds_(ones(view_.rank())) {}

  ZIPSTRIDE_DETAIL_REBINDS_BY_NAME(FortranView);

  /// A dense column-major array. `data` points at the element whose indices are the lower bounds.
  /// @throws InvalidArgument as `View` does, or if a bound is missing or overflows.
  ZIPSTRIDE_HOST_DEVICE constexpr FortranView(T* data, const Indices<Rank>& extents)
      : FortranView(data, extents, ones(extents.rank())) {}
  ZIPSTRIDE_HOST_DEVICE constexpr FortranView(T* data, const Indices<Rank>& extents,
                                              const Indices<Rank>& lbounds)
      : FortranView({data, extents, column_major_strides(detail::valid_extents("View", extents))},
                    lbounds) {}

  /// Any view, with its strides.
  ZIPSTRIDE_HOST_DEVICE constexpr FortranView(const View<T, Rank, Space>& view,
                                              const Indices<Rank>& lbounds)
      : view_(view), lbounds_(lbounds) {
    bool fit = lbounds.rank() == view.rank();
    for (int axis = 0; fit && axis < rank(); ++axis) {
      fit = lbounds[axis] > INT64_MIN && lbounds[axis] <= INT64_MAX - extent(axis);
    }
    ZIPSTRIDE_DETAIL_CHECK(fit, InvalidArgument, "FortranView", "the lower bounds ", lbounds,
                           " do not suit the shape ", view.extents());
  }

  /// Adds `const`, or forgets the rank.
  template <
      class U, int R,
      std::enable_if_t<std::is_convertible_v<View<U, R, Space>, View<T, Rank, Space>>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr FortranView(const FortranView<U, R, Space>& other)
      : view_(other.view()), lbounds_(other.lbounds()) {}

  /// The same elements, with indices from 0.
  ZIPSTRIDE_HOST_DEVICE constexpr View<T, Rank, Space> view() const { return view_; }

  ZIPSTRIDE_HOST_DEVICE constexpr T* data() const { return view_.data(); }
  ZIPSTRIDE_HOST_DEVICE constexpr int rank() const { return view_.rank(); }
  ZIPSTRIDE_HOST_DEVICE constexpr Index extent(int axis) const { return view_.extent(axis); }
  ZIPSTRIDE_HOST_DEVICE constexpr Index stride(int axis) const { return view_.stride(axis); }
  ZIPSTRIDE_HOST_DEVICE constexpr Indices<Rank> extents() const { return view_.extents(); }
  ZIPSTRIDE_HOST_DEVICE constexpr Indices<Rank> strides() const { return view_.strides(); }
  ZIPSTRIDE_HOST_DEVICE constexpr Index size() const { return view_.size(); }
  ZIPSTRIDE_HOST_DEVICE constexpr bool empty() const { return view_.empty(); }

  /// The first and the last index of an axis.
  ZIPSTRIDE_HOST_DEVICE constexpr Indices<Rank> lbounds() const { return lbounds_; }
  ZIPSTRIDE_HOST_DEVICE constexpr Index lbound(int axis) const {
    return lbounds_[axis < 0 ? axis + rank() : axis];
  }
  ZIPSTRIDE_HOST_DEVICE constexpr Index ubound(int axis) const {
    return lbound(axis) + extent(axis) - 1;
  }

  /// The element at one index per axis. Unchecked.
  template <class... Integers>
  ZIPSTRIDE_HOST_DEVICE constexpr T& operator()(Integers... index) const {
    static_assert(Rank == dynamic_rank || int{sizeof...(index)} == Rank,
                  "zipstride::FortranView: give one index per axis");
    Indices<sizeof...(index)> from_zero(index...);
    for (int axis = 0; axis < from_zero.rank(); ++axis) from_zero[axis] -= lbounds_[axis];
    return data()[dot(from_zero, strides())];
  }

  /// @throws OutOfRange if an index is outside its bounds.
  /// @throws InvalidArgument if there is not one index per axis.
  template <class... Integers>
  ZIPSTRIDE_HOST_DEVICE constexpr T& at(Integers... index) const {
    detail::check_bounds("at", Indices<Rank>(index...), lbounds_, extents());
    return (*this)(index...);
  }

  /// In row-major order, like every view.
  ZIPSTRIDE_HOST_DEVICE constexpr iterator begin() const { return view_.begin(); }
  ZIPSTRIDE_HOST_DEVICE constexpr iterator end() const { return view_.end(); }

  /// As `View::permute`; each axis takes its bounds along.
  ZIPSTRIDE_HOST_DEVICE constexpr FortranView permute(const Indices<Rank>& axes) const {
    FortranView result = *this;
    result.view_ = view_.permute(axes);
    for (int i = 0; i < rank(); ++i) result.lbounds_[i] = lbound(static_cast<int>(axes[i]));
    return result;
  }

 private:
  ZIPSTRIDE_HOST_DEVICE static constexpr Indices<Rank> ones(int rank) {
    auto result = Indices<Rank>::zeros(rank);
    for (Index& bound : result) bound = 1;
    return result;
  }

  View<T, Rank, Space> view_;
  Indices<Rank> lbounds_;
};

template <class T, int Rank>
using HostFortranView = FortranView<T, Rank, HostSpace>;

template <class T, int Rank>
using DeviceFortranView = FortranView<T, Rank, DeviceSpace>;

}  // namespace zipstride
