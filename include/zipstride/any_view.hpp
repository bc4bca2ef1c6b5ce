/// @file
/// Views whose element type is known only at run time, as a graph library's tensors have it.
///
/// They go to the same functions as typed views: the sorts, the graph operations, the calls on sets
/// of edges, `scatter` with a reducer, and the segmented reductions. A `std::vector` of them stands
/// for a `zip`, or for the payloads of a `coo` or a `csr`. What a typed call refuses to compile
/// throws `InvalidArgument`, before any write.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <type_traits>
#include <vector>

#include "../detail/base/error.hpp"
#include "../detail/base/short_float.hpp"
#include "view.hpp"

namespace zipstride {

/// The type of an element, as a value.
struct ElementType {
  /// An `opaque` element is any other trivially copyable type. It can only be moved.
  enum class Kind { opaque, boolean, unsigned_integer, signed_integer, real, bfloat };

  Kind kind = Kind::opaque;
  Index bytes = 0;

  template <class T>
  static constexpr ElementType of() {
    constexpr bool real = std::is_same_v<detail::Widened<T>, float> || std::is_same_v<T, double>;
    return {std::is_same_v<T, bool>                   ? Kind::boolean
            : detail::is_brain_float<T>               ? Kind::bfloat
            : real                                    ? Kind::real
            : !std::is_integral_v<T> || sizeof(T) > 8 ? Kind::opaque
            : std::is_signed_v<T>                     ? Kind::signed_integer
                                                      : Kind::unsigned_integer,
            sizeof(T)};
  }

  friend bool operator==(const ElementType& a, const ElementType& b) {
    return a.kind == b.kind && a.bytes == b.bytes;
  }
  friend bool operator!=(const ElementType& a, const ElementType& b) { return !(a == b); }

  /// Prints a name such as `int32`.
  friend std::ostream& operator<<(std::ostream& out, const ElementType& type) {
    constexpr const char* names[] = {"opaque", "bool", "uint", "int", "float", "bfloat"};
    out << names[static_cast<int>(type.kind)];
    return type.kind == Kind::boolean ? out : out << 8 * type.bytes;
  }
};

/// A strided view of up to 8 axes, with its element type as a value.
template <class Space>
class AnyView {
 public:
  using space = Space;

  /// No bytes.
  AnyView() : AnyView(View<std::uint8_t, 1, Space>()) {}

  ZIPSTRIDE_DETAIL_REBINDS_BY_NAME(AnyView);

  /// The same elements as a typed view. They can be written unless they are `const`.
  template <class T, int Rank>
  AnyView(const View<T, Rank, Space>& view)
      : data_(const_cast<std::remove_cv_t<T>*>(view.data())),
        type_(ElementType::of<std::remove_cv_t<T>>()),
        extents_(view.extents()),
        strides_(view.strides()),
        writable_(!std::is_const_v<T>) {
    static_assert(std::is_trivially_copyable_v<std::remove_cv_t<T>>,
                  "zipstride: elements must be trivially copyable");
    for (Index& stride : strides_) stride *= type_.bytes;
  }

  /// Elements that can be written. `byte_strides` count bytes, unlike those of a typed view.
  /// @throws InvalidArgument if no number has that kind and size, the ranks differ, an extent is
  ///   negative, or numbers on the device are not aligned.
  AnyView(void* data, ElementType type, const Indices<dynamic_rank>& extents,
          const Indices<dynamic_rank>& byte_strides)
      : data_(data), type_(type), extents_(extents), strides_(byte_strides) {
    using Kind = ElementType::Kind;
    const Index least = type.kind >= Kind::real ? 2 : 1;
    const Index most = type.kind == Kind::boolean ? 1 : type.kind == Kind::bfloat ? 2 : 8;
    const bool is_number = type.kind != Kind::opaque;
    if (type.bytes < 1 ||
        (is_number && (type.bytes < least || type.bytes > most || 8 % type.bytes != 0)))
      detail::fail<InvalidArgument>("AnyView", "there is no element type ", type, " of ",
                                    type.bytes, " bytes");
    if (extents.rank() != byte_strides.rank() ||
        std::any_of(extents.begin(), extents.end(), [](Index n) { return n < 0; }))
      detail::fail<InvalidArgument>("AnyView", "the extents ", extents, " and the strides ",
                                    byte_strides, " make no view");
    auto bits = reinterpret_cast<std::uintptr_t>(data);
    for (int axis = 0; axis < rank(); ++axis) bits |= extents[axis] > 1 ? byte_strides[axis] : 0;
    if (std::is_same_v<Space, DeviceSpace> && is_number && size() != 0 && bits % type.bytes != 0)
      detail::fail<InvalidArgument>("AnyView", "on the device, elements of ", type,
                                    " must be aligned");
  }

  /// Elements that are only read.
  AnyView(const void* data, ElementType type, const Indices<dynamic_rank>& extents,
          const Indices<dynamic_rank>& byte_strides)
      : AnyView(const_cast<void*>(data), type, extents, byte_strides) {
    writable_ = false;
  }

  const void* data() const { return data_; }
  ElementType type() const { return type_; }
  bool writable() const { return writable_; }
  int rank() const { return extents_.rank(); }
  Indices<dynamic_rank> extents() const { return extents_; }
  Indices<dynamic_rank> byte_strides() const { return strides_; }
  Index size() const { return product(extents_); }

  /// @throws InvalidArgument if there is no such axis.
  Index extent(int axis) const { return extents_[detail::axis_of("AnyView", axis, rank())]; }

  /// The first `count` indices of axis 0.
  /// @throws InvalidArgument if there are not so many.
  AnyView first(Index count) const {
    if (count < 0 || count > extent(0))
      detail::fail<InvalidArgument>("AnyView::first", count, " is not from 0 to ", extent(0));
    AnyView front = *this;
    front.extents_[0] = count;
    return front;
  }

 private:
  void* data_;
  ElementType type_;
  Indices<dynamic_rank> extents_, strides_;
  bool writable_ = true;
};

using AnyHostView = AnyView<HostSpace>;
using AnyDeviceView = AnyView<DeviceSpace>;

namespace detail {

template <class Space>
using AnyViews = std::vector<AnyView<Space>>;

// An AnyView, a list of them, or a graph of them.
template <class T>
inline constexpr bool is_any = false;
template <class Space>
inline constexpr bool is_any<AnyView<Space>> = true;
template <class Space>
inline constexpr bool is_any<AnyViews<Space>> = true;

template <class Space>
struct SpaceOf<AnyViews<Space>> {
  using type = Space;
};

// One list of views and lists of views, each of which must have `length` items.
template <class Space, class... Parts>
AnyViews<Space> any_views(const char* call, Index length, const Parts&... parts) {
  AnyViews<Space> views;
  [[maybe_unused]] const auto add = [&](const auto& part) {
    if constexpr (std::is_same_v<std::decay_t<decltype(part)>, AnyViews<Space>>) {
      views.insert(views.end(), part.begin(), part.end());
    } else {
      views.push_back(part);
    }
  };
  (add(parts), ...);
  for (const AnyView<Space>& view : views) {
    if (view.extent(0) != length)
      fail<InvalidArgument>(call, "the columns have lengths ", length, " and ", view.extent(0),
                            ", which must be equal");
  }
  return views;
}

template <class Space>
AnyViews<Space> first_of_each(AnyViews<Space> views, Index count) {
  for (AnyView<Space>& view : views) view = view.first(count);
  return views;
}

}  // namespace detail
}  // namespace zipstride
