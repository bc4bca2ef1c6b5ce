// Finds the raw pointer in what `host_view` and `device_view` are given.
#pragma once

#include <type_traits>
#include <utility>

#include "../base/config.hpp"
#include "thrust_internals.hpp"

namespace zipstride::detail {

template <class Source, class = void>
inline constexpr bool is_container = std::is_array_v<Source>;
template <class Source>
inline constexpr bool is_container<Source, std::void_t<decltype(std::declval<Source&>().data()),
                                                       decltype(std::declval<Source&>().size())>> =
    true;

// Views and the arrays that own them have `data()` and `size()` too, but may be strided.
template <class Source, class = void>
inline constexpr bool has_strides = false;
template <class Source>
inline constexpr bool
    has_strides<Source, std::void_t<decltype(std::declval<Source&>().stride(0))>> = true;

// A raw pointer is taken on trust. A Thrust pointer says where it points.
ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class Space, class Pointer>
ZIPSTRIDE_HOST_DEVICE constexpr auto* raw_pointer(Pointer pointer) {
  if constexpr (std::is_pointer_v<Pointer>) {
    return pointer;
  } else {
    constexpr bool on_device = is_cuda_iterator<Pointer>;
    constexpr bool on_host = !on_device || std::is_reference_v<decltype(*pointer)>;
    static_assert(on_host || !std::is_same_v<Space, HostSpace>,
                  "zipstride::host_view: this is device memory; use device_view");
    static_assert(on_device || !std::is_same_v<Space, DeviceSpace>,
                  "zipstride::device_view: this is host memory; use host_view");
    return pointer.get();
  }
}

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class Space, class Container>
ZIPSTRIDE_HOST_DEVICE constexpr auto* container_data(Container& container) {
  static_assert(!has_strides<Container>, "zipstride: this has strides already; use it as a view");
  if constexpr (std::is_array_v<Container>) {
    return +container;
  } else {
    static_assert(
        std::is_same_v<Space, HostSpace> || !std::is_pointer_v<decltype(container.data())>,
        "zipstride::device_view: this is host memory; use host_view, or pass a pointer and a size");
    return raw_pointer<Space>(container.data());
  }
}

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class Container>
ZIPSTRIDE_HOST_DEVICE constexpr Index count_of([[maybe_unused]] const Container& container) {
  if constexpr (std::is_array_v<Container>) {
    return std::extent_v<Container>;
  } else {
    return static_cast<Index>(container.size());
  }
}

}  // namespace zipstride::detail
