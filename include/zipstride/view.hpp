/// @file
/// Strided n-dimensional views of memory that someone else owns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../detail/base/error.hpp"
#include "../detail/view/layout.hpp"
#include "../detail/view/view_iterator.hpp"
#include "../detail/view/view_source.hpp"
#include "indices.hpp"
#include "types.hpp"

namespace zipstride {

/// A pointer, extents, and signed strides counted in elements. `Rank` is from 0 to 8, or
/// `dynamic_rank`; `Space` is `HostSpace` or `DeviceSpace`.
///
/// Assigning to a named view makes it refer to other elements; `copy` copies them.
/// A view is trivially copyable, and as with a pointer, its own constness does not reach the
/// elements. No member copies or reads an element, so all of them work on a device view in host
/// code; only the references they return must stay unused there. Where a member throws on the
/// host, it traps on the device. A negative axis counts from the end. A member given one that does
/// not exist throws `InvalidArgument`, except for `extent` and `stride`.
template <class T, int Rank, class Space>
class View {
  static_assert(std::is_same_v<Space, HostSpace> || std::is_same_v<Space, DeviceSpace>,
                "zipstride::View: the space must be HostSpace or DeviceSpace");

  template <class U>
  static constexpr bool accepts = std::is_same_v<U, T> || std::is_same_v<const U, T>;
  using Lower = View<T, detail::lower_rank<Rank>, Space>;
  using Line = View<T, 1, Space>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using space = Space;
  using iterator = detail::ViewIterator<T, Rank, Space>;
  using const_iterator = detail::ViewIterator<const T, Rank, Space>;
  static constexpr int static_rank = Rank;

  /// An empty view. With a dynamic rank it has one axis; with rank 0 it is null.
  ZIPSTRIDE_HOST_DEVICE constexpr View()
      : extents_(Indices<Rank>::zeros(Rank == dynamic_rank ? 1 : Rank)), strides_(extents_) {}

  ZIPSTRIDE_DETAIL_REBINDS_BY_NAME(View);

  /// A dense row-major view.
  /// @throws InvalidArgument if an extent is negative or the size overflows `Index`.
  ZIPSTRIDE_HOST_DEVICE constexpr View(T* data, const Indices<Rank>& extents)
      : data_(data),
        extents_(detail::valid_extents("View", extents)),
        strides_(row_major_strides(extents)) {}

  /// `data` points at the element whose indices are all 0. Strides may be zero or negative.
  /// @throws InvalidArgument as above, or if extents and strides differ in number.
  ZIPSTRIDE_HOST_DEVICE constexpr View(T* data, const Indices<Rank>& extents,
                                       const Indices<Rank>& strides)
      : data_(data), extents_(detail::valid_extents("View", extents)), strides_(strides) {
    ZIPSTRIDE_DETAIL_CHECK(extents.rank() == strides.rank(), InvalidArgument, "View", "the shape ",
                           extents, " and the strides ", strides, " differ in rank");
  }

  /// Adds `const`, or forgets the rank.
  template <class U, int R,
            std::enable_if_t<accepts<U> && (R == Rank || Rank == dynamic_rank), int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr View(const View<U, R, Space>& other)
      : data_(other.data()), extents_(other.extents()), strides_(other.strides()) {}

  /// Fixes the rank. @throws InvalidArgument if `other` has another.
  template <class U, std::enable_if_t<accepts<U> && Rank != dynamic_rank, long> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr explicit View(const View<U, dynamic_rank, Space>& other)
      : data_(other.data()), extents_(other.extents()), strides_(other.strides()) {}

  ZIPSTRIDE_HOST_DEVICE constexpr T* data() const { return data_; }
  ZIPSTRIDE_HOST_DEVICE constexpr int rank() const { return extents_.rank(); }
  ZIPSTRIDE_HOST_DEVICE constexpr Index extent(int axis) const {
    return extents_[axis < 0 ? axis + rank() : axis];
  }
  ZIPSTRIDE_HOST_DEVICE constexpr Index stride(int axis) const {
    return strides_[axis < 0 ? axis + rank() : axis];
  }
  ZIPSTRIDE_HOST_DEVICE constexpr Indices<Rank> extents() const { return extents_; }
  ZIPSTRIDE_HOST_DEVICE constexpr Indices<Rank> strides() const { return strides_; }
  ZIPSTRIDE_HOST_DEVICE constexpr Index size() const { return product(extents_); }
  ZIPSTRIDE_HOST_DEVICE constexpr bool empty() const { return size() == 0; }

  /// Whether the elements, in row-major order, are `data()[0]` to `data()[size() - 1]`.
  ZIPSTRIDE_HOST_DEVICE constexpr bool is_contiguous() const {
    return detail::is_row_major(extents_, strides_);
  }

  /// The element at one index per axis. Unchecked.
  template <class... Integers, std::enable_if_t<detail::are_integers<Integers...>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr T& operator()(Integers... index) const {
    static_assert(Rank == dynamic_rank || int{sizeof...(index)} == Rank,
                  "zipstride::View: give one index per axis");
    return data_[dot(Indices<sizeof...(index)>(index...), strides_)];
  }
  ZIPSTRIDE_HOST_DEVICE constexpr T& operator()(const Indices<Rank>& index) const {
    return data_[dot(index, strides_)];
  }

  /// @throws OutOfRange if the index is outside the shape.
  /// @throws InvalidArgument if there is not one index per axis.
  template <class... Integers, std::enable_if_t<detail::are_integers<Integers...>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr T& at(Integers... index) const {
    static_assert(Rank == dynamic_rank || int{sizeof...(index)} == Rank,
                  "zipstride::View: give one index per axis");
    return at(Indices<Rank>(index...));
  }
  ZIPSTRIDE_HOST_DEVICE constexpr T& at(const Indices<Rank>& index) const {
    ZIPSTRIDE_DETAIL_CHECK(index.rank() == rank(), InvalidArgument, "at", "index ", index,
                           " does not have the rank of the shape ", extents_);
    detail::check_index("at", index, extents_);
    return (*this)(index);
  }

  /// The element at a position in row-major order. Unchecked. Above rank 1 it divides, unless the
  /// view is contiguous; iterators are faster in a loop.
  ZIPSTRIDE_HOST_DEVICE constexpr T& operator[](Index position) const {
    if (Rank != 1 && is_contiguous()) return data_[position];
    Index offset = 0;
    for (int axis = rank() - 1; axis > 0; --axis) {
      offset += position % extents_[axis] * strides_[axis];
      position /= extents_[axis];
    }
    if constexpr (Rank != 0) offset += position * strides_[0];
    return data_[offset];
  }

  /// Random access in row-major order, tagged with the Thrust system of `Space`.
  ZIPSTRIDE_HOST_DEVICE constexpr iterator begin() const { return {data_, iterator_axes(), 0}; }
  ZIPSTRIDE_HOST_DEVICE constexpr iterator end() const { return {data_, iterator_axes(), size()}; }
  ZIPSTRIDE_HOST_DEVICE constexpr const_iterator cbegin() const { return begin(); }
  ZIPSTRIDE_HOST_DEVICE constexpr const_iterator cend() const { return end(); }

  /// The range of `select(0, i)` for every `i`.
  ZIPSTRIDE_HOST_DEVICE constexpr detail::PartRange<Lower, 1> rows() const {
    detail::axis_of("rows", 0, rank());
    return {without(0), {extent(0)}, {empty() ? 0 : stride(0)}};
  }

  /// The range of all rank-1 views that run along `axis`, in row-major order of the other axes.
  ZIPSTRIDE_HOST_DEVICE constexpr detail::PartRange<Line, detail::lower_rank<Rank>> lanes(
      int axis) const {
    axis = detail::axis_of("lanes", axis, rank());
    const Lower starts = without(axis);
    return {Line(data_, {extent(axis)}, {stride(axis)}), starts.extents_, starts.strides_};
  }

  /// Drops `axis` by fixing its index. @throws OutOfRange if `index` is outside the axis.
  ZIPSTRIDE_HOST_DEVICE constexpr Lower select(int axis, Index index) const {
    axis = detail::axis_of("select", axis, rank());
    ZIPSTRIDE_DETAIL_CHECK(index >= 0 && index < extent(axis), OutOfRange, "select", "index ",
                           index, " is outside axis ", axis, " of the shape ", extents_);
    return without(axis).shifted(index * stride(axis));
  }

  /// Keeps the indices `start`, `start + step` and so on along `axis`, up to but not including
  /// `stop`. Bounds do not wrap: with a negative step, a `stop` of -1 runs through index 0.
  /// @throws OutOfRange if a bound is outside the axis.
  /// @throws InvalidArgument if `step` is 0 or leads away from `stop`.
  ZIPSTRIDE_HOST_DEVICE constexpr View slice(int axis, Index start, Index stop,
                                             Index step = 1) const {
    axis = detail::axis_of("slice", axis, rank());
    ZIPSTRIDE_DETAIL_CHECK(step > 0 ? start <= stop : step < 0 && stop <= start, InvalidArgument,
                           "slice", "a step of ", step, " does not lead from ", start, " to ",
                           stop);
    ZIPSTRIDE_DETAIL_CHECK(
        step > 0 ? start >= 0 && stop <= extent(axis) : stop >= -1 && start < extent(axis),
        OutOfRange, "slice", "the range from ", start, " to ", stop, " is outside axis ", axis,
        " of the shape ", extents_);
    const Index count =
        step == 1 || start == stop ? stop - start : (stop - start - (step > 0 ? 1 : -1)) / step + 1;
    View result = *this;
    result.extents_[axis] = count;
    if (count > 1) result.strides_[axis] *= step;
    // As with pointers, an empty slice of a line still says where it is.
    if (count == 0 && rank() == 1 && !empty()) result.data_ += start * stride(axis);
    return result.shifted(start * stride(axis));
  }

  /// Runs `axis` backwards.
  ZIPSTRIDE_HOST_DEVICE constexpr View reverse(int axis) const {
    axis = detail::axis_of("reverse", axis, rank());
    return slice(axis, extent(axis) - 1, -1, -1);
  }

  /// Axis `i` of the result is axis `axes[i]` of this view.
  /// @throws InvalidArgument unless `axes` names each axis once.
  ZIPSTRIDE_HOST_DEVICE constexpr View permute(const Indices<Rank>& axes) const {
    View result = *this;
    unsigned seen = 0;
    for (int i = 0; i < axes.rank(); ++i) {
      if (axes[i] < -rank() || axes[i] >= rank()) break;
      const Index axis = axes[i] < 0 ? axes[i] + rank() : axes[i];
      seen |= 1U << axis;
      result.extents_[i] = extents_[axis];
      result.strides_[i] = strides_[axis];
    }
    ZIPSTRIDE_DETAIL_CHECK(axes.rank() == rank() && seen + 1 == 1U << rank(), InvalidArgument,
                           "permute", axes, " does not name each of the ", rank(), " axes once");
    return result;
  }

  /// Repeats elements to fill `extents`, by NumPy's rule: axes match from the last, and an axis
  /// that is missing or has extent 1 gets stride 0. @throws InvalidArgument if they do not match.
  template <int R>
  ZIPSTRIDE_HOST_DEVICE constexpr View<T, R, Space> broadcast(const Indices<R>& extents) const {
    const int added = extents.rank() - rank();
    auto strides = Indices<R>::zeros(extents.rank());
    bool matches = added >= 0;
    for (int axis = 0; matches && axis < rank(); ++axis) {
      const bool same = extent(axis) == extents[added + axis];
      if (same) strides[added + axis] = stride(axis);
      matches = same || extent(axis) == 1;
    }
    ZIPSTRIDE_DETAIL_CHECK(matches, InvalidArgument, "broadcast", "the shape ", extents_,
                           " does not broadcast to ", extents);
    return {data_, extents, strides};
  }
  template <std::size_t N>
  ZIPSTRIDE_HOST_DEVICE constexpr auto broadcast(const detail::AnyInteger (&extents)[N]) const {
    return broadcast(detail::to_indices(extents));
  }

  /// The same elements in the same row-major order, with other extents, of which one may be -1
  /// for "the rest". @throws InvalidArgument if the size differs, or if it would take a copy.
  template <int R>
  ZIPSTRIDE_HOST_DEVICE constexpr View<T, R, Space> reshape(const Indices<R>& extents) const {
    View<T, R, Space> result(data_, detail::infer_extent("reshape", extents, size()));
    ZIPSTRIDE_DETAIL_CHECK(
        is_contiguous() || detail::split_axes(detail::MergedAxes<Rank>(extents_, strides_),
                                              result.extents_, result.strides_),
        InvalidArgument, "reshape", "the shape ", extents_, " with strides ", strides_,
        " cannot be viewed as ", extents, "; copy it first");
    return result;
  }
  template <std::size_t N>
  ZIPSTRIDE_HOST_DEVICE constexpr auto reshape(const detail::AnyInteger (&extents)[N]) const {
    return reshape(detail::to_indices(extents));
  }

  /// All elements as one contiguous axis. @throws InvalidArgument unless `is_contiguous()`.
  ZIPSTRIDE_HOST_DEVICE constexpr Line flat() const {
    ZIPSTRIDE_DETAIL_CHECK(is_contiguous(), InvalidArgument, "flat", "the shape ", extents_,
                           " with strides ", strides_, " is not contiguous; iterate or copy it");
    return Line(data_, {size()});
  }

  /// The last axis as a contiguous view, at one index for each axis before it.
  /// @throws OutOfRange if the index is outside the shape.
  /// @throws InvalidArgument if the last axis is strided, or the number of indices is wrong.
  template <class... Integers>
  ZIPSTRIDE_HOST_DEVICE constexpr Line span(Integers... index) const {
    constexpr int last = sizeof...(index);
    static_assert(Rank == dynamic_rank || last + 1 == Rank,
                  "zipstride::View: span takes one index for each axis but the last");
    const Indices<last> leading(index...);
    ZIPSTRIDE_DETAIL_CHECK(last + 1 == rank(), InvalidArgument, "span", "index ", leading,
                           " must cover all axes but the last of the shape ", extents_);
    detail::check_index("span", leading, extents_);
    ZIPSTRIDE_DETAIL_CHECK(stride(last) == 1 || extent(last) <= 1, InvalidArgument, "span",
                           "the last axis has stride ", stride(last), "; use select or lanes");
    return Line(data_, {extent(last)}).shifted(offset_of(leading));
  }

 private:
  template <class, int, class>
  friend class View;
  template <class, int>
  friend class detail::PartIterator;

  ZIPSTRIDE_HOST_DEVICE constexpr detail::MergedAxes<Rank> iterator_axes() const {
    return detail::MergedAxes<Rank>::for_iterator(extents_, strides_);
  }

  template <int Count>
  ZIPSTRIDE_HOST_DEVICE constexpr Index offset_of(const Indices<Count>& leading) const {
    Index offset = 0;
    for (int axis = 0; axis < Count; ++axis) offset += leading[axis] * strides_[axis];
    return offset;
  }

  ZIPSTRIDE_HOST_DEVICE constexpr Lower without(int axis) const {
    Lower result;
    result.data_ = data_;
    result.extents_ = detail::without_axis(extents_, axis);
    result.strides_ = detail::without_axis(strides_, axis);
    return result;
  }

  // An empty view stays where it is: its pointer may be null, or have no array around it.
  ZIPSTRIDE_HOST_DEVICE constexpr View shifted(Index offset) const {
    View result = *this;
    if (!empty()) result.data_ += offset;
    return result;
  }

  T* data_ = nullptr;
  Indices<Rank> extents_;
  Indices<Rank> strides_;
};

template <class T, int Rank>
using HostView = View<T, Rank, HostSpace>;

template <class T, int Rank>
using DeviceView = View<T, Rank, DeviceSpace>;

namespace detail {

template <class T>
inline constexpr bool is_view = false;
template <class T, int Rank, class Space>
inline constexpr bool is_view<View<T, Rank, Space>> = true;
template <class... T>
inline constexpr bool are_views = (is_view<T> && ...);

template <class Space, class T, int Rank>
ZIPSTRIDE_HOST_DEVICE constexpr View<T, Rank, Space> dense_view(T* data,
                                                                const Indices<Rank>& extents) {
  return {data, extents};
}

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class Space, class Source, class... Integers>
ZIPSTRIDE_HOST_DEVICE constexpr auto view_of(Source&& source, Integers... extents) {
  static_assert(are_integers<Integers...>, "zipstride: extents must be integers");
  using Plain = std::remove_reference_t<Source>;
  [[maybe_unused]] const Indices<sizeof...(extents)> shape(extents...);
  // A built-in array with extents is a pointer, as in any other call.
  if constexpr (!is_container<Plain> || (std::is_array_v<Plain> && sizeof...(extents) != 0)) {
    return dense_view<Space>(raw_pointer<Space>(source), shape);
  } else {
    static_assert(std::is_lvalue_reference_v<Source>,
                  "zipstride: a view of a temporary container would dangle");
    const auto all = dense_view<Space>(container_data<Space>(source), Indices<1>(count_of(source)));
    if constexpr (sizeof...(extents) == 0) {
      return all;
    } else {
      return all.reshape(shape);
    }
  }
}

}  // namespace detail

/// A dense row-major view of host memory, with one axis per extent.
///
/// `source` is a raw or Thrust pointer, or a container such as `std::vector`. A container needs no
/// extents, and then gives rank 1. @throws InvalidArgument if they do not match its size.
template <class Source, class... Integers>
ZIPSTRIDE_HOST_DEVICE constexpr auto host_view(Source&& source, Integers... extents) {
  return detail::view_of<HostSpace>(static_cast<Source&&>(source), extents...);
}

/// As `host_view`, for device memory and containers such as `thrust::device_vector`.
template <class Source, class... Integers>
ZIPSTRIDE_HOST_DEVICE constexpr auto device_view(Source&& source, Integers... extents) {
  return detail::view_of<DeviceSpace>(static_cast<Source&&>(source), extents...);
}

/// Views the same bytes as elements of type `To` with new extents, of which one may be -1. The
/// result is `const` if `from` is. The language's aliasing rules still apply to the accesses.
/// @throws InvalidArgument if `from` is not contiguous, is misaligned for `To`, or has another
/// size in bytes.
template <class To, class From, int FromRank, class Space, int Rank>
ZIPSTRIDE_HOST_DEVICE auto array_cast(const View<From, FromRank, Space>& from,
                                      const Indices<Rank>& extents) {
  static_assert(std::is_trivially_copyable_v<From> && std::is_trivially_copyable_v<To>,
                "zipstride::array_cast: both types must be trivially copyable");
  using Element = std::conditional_t<std::is_const_v<From>, const To, To>;
  constexpr Index width = sizeof(To);
  ZIPSTRIDE_DETAIL_CHECK(from.is_contiguous(), InvalidArgument, "array_cast", "the shape ",
                         from.extents(), " with strides ", from.strides(),
                         " is not contiguous; copy it first");
  ZIPSTRIDE_DETAIL_CHECK(reinterpret_cast<std::uintptr_t>(from.data()) % alignof(To) == 0,
                         InvalidArgument, "array_cast", "the data is not aligned to ", alignof(To),
                         " bytes");
  const Index bytes = from.size() * Index{sizeof(From)};
  ZIPSTRIDE_DETAIL_CHECK(bytes % width == 0, InvalidArgument, "array_cast", bytes,
                         " bytes are not a whole number of ", width, "-byte elements");
  return View<Element, Rank, Space>(reinterpret_cast<Element*>(from.data()),
                                    detail::infer_extent("array_cast", extents, bytes / width));
}

template <class To, class From, int FromRank, class Space, std::size_t N>
ZIPSTRIDE_HOST_DEVICE auto array_cast(const View<From, FromRank, Space>& from,
                                      const detail::AnyInteger (&extents)[N]) {
  return array_cast<To>(from, detail::to_indices(extents));
}

}  // namespace zipstride

#if defined(__cpp_lib_ranges)
// Iterators do not refer to their view, so `std::ranges` may return them from a temporary one.
template <class T, int Rank, class Space>
inline constexpr bool std::ranges::enable_borrowed_range<zipstride::View<T, Rank, Space>> = true;

template <class Part, int Rank>
inline constexpr bool std::ranges::enable_borrowed_range<zipstride::detail::PartRange<Part, Rank>> =
    true;
#endif
