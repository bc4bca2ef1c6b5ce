/// @file
/// A view for the inner loops of a kernel, which indexes as cheaply as a pointer.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "view.hpp"

namespace zipstride {

/// A view whose last axis has stride 1, and whose offsets fit 32 bits. Trivially copyable.
template <class T, int Rank, class Space>
class Packed {
  static_assert(Rank >= 1, "zipstride::packed: the view needs a fixed rank of 1 or more");

 public:
  using element_type = T;
  using space = Space;

  Packed() = default;
  ZIPSTRIDE_DETAIL_REBINDS_BY_NAME(Packed);

  /// @throws InvalidArgument if the last axis is strided, or an extent or offset needs 64 bits.
  explicit Packed(const View<T, Rank, Space>& view) : data_(view.data()) {
    if (view.stride(-1) != 1 && view.extent(-1) > 1 && !view.empty())
      detail::fail<InvalidArgument>("packed", "the last axis has stride ", view.stride(-1),
                                    ", not 1");
    Index highest = 0, lowest = 0;
    for (int axis = 0; axis < Rank; ++axis) {
      const Index extent = view.extent(axis),
                  stride = extent > 1 && !view.empty() ? view.stride(axis) : 0;
      const bool is_small = extent <= INT32_MAX && std::abs(stride) <= INT32_MAX;
      if (is_small) (stride < 0 ? lowest : highest) += (extent - 1) * stride;
      if (!is_small || highest > INT32_MAX || lowest < INT32_MIN) {
        detail::fail<InvalidArgument>("packed", "the shape ", view.extents(), " with strides ",
                                      view.strides(), " does not fit 32 bits");
      }
      extents_[axis] = static_cast<int>(extent);
      strides_[axis] = static_cast<int>(stride);
    }
  }

  ZIPSTRIDE_HOST_DEVICE constexpr T* data() const { return data_; }

  /// A negative axis counts from the end.
  ZIPSTRIDE_HOST_DEVICE constexpr int extent(int axis) const {
    return extents_[axis < 0 ? axis + Rank : axis];
  }

  /// The element at one index per axis. Unchecked.
  template <class... Integers>
  ZIPSTRIDE_HOST_DEVICE constexpr T& operator()(Integers... index) const {
    static_assert(int{sizeof...(index)} == Rank, "zipstride::Packed: give one index per axis");
    const int indices[] = {static_cast<int>(index)...};
    int offset = 0;
    for (int axis = 0; axis + 1 < Rank; ++axis) offset += indices[axis] * strides_[axis];
    return data_[offset + indices[Rank - 1]];
  }

 private:
  T* data_ = nullptr;
  int extents_[Rank] = {}, strides_[Rank] = {};
};

/// Call it on the host, and pass the result to a kernel.
/// @throws InvalidArgument unless the last axis has stride 1 and every offset fits 32 bits.
template <class T, int Rank, class Space>
Packed<T, Rank, Space> packed(const View<T, Rank, Space>& view) {
  return Packed<T, Rank, Space>(view);
}

}  // namespace zipstride
