// A non-owning, type-erased reference to a user's memory resource.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

struct CUstream_st;

namespace zipstride::detail {

using Stream = CUstream_st*;  // cudaStream_t, without the CUDA headers.

// Scratch is aligned by the library, so a resource may return any address.
inline constexpr std::size_t scratch_alignment = 256;

template <class R, class = void>
inline constexpr bool takes_stream_first = false;
template <class R>
inline constexpr bool takes_stream_first<
    R, std::void_t<decltype(std::declval<R&>().allocate(Stream{}, std::size_t{}, std::size_t{}))>> =
    true;

// Probed through deallocate, because a standard allocator's allocate(n, hint) accepts any pointer.
template <class R, class = void>
inline constexpr bool takes_stream_last = false;
template <class R>
inline constexpr bool takes_stream_last<
    R, std::void_t<decltype(std::declval<R&>().deallocate(nullptr, std::size_t{}, Stream{}))>> =
    true;

// An allocator counts in elements; a memory resource counts in bytes.
template <class R, class = void>
inline constexpr std::size_t allocation_unit = 1;
template <class R>
inline constexpr std::size_t allocation_unit<R, std::void_t<typename R::value_type>> =
    sizeof(typename R::value_type);

template <class Pointer>
void* raw_address(Pointer pointer) {
  if constexpr (std::is_pointer_v<Pointer>) {
    return pointer;
  } else {
    return pointer.get();
  }
}

template <class R>
struct ResourceCalls {
  static std::size_t units(std::size_t bytes) {
    return (bytes + allocation_unit<R> - 1) / allocation_unit<R>;
  }

  static void* allocate(void* object, std::size_t bytes, Stream stream) {
    R& resource = *static_cast<R*>(object);
    if constexpr (takes_stream_first<R>) {
      return resource.allocate(stream, bytes, scratch_alignment);
    } else if constexpr (takes_stream_last<R>) {
      return resource.allocate(bytes, stream);
    } else {
      return raw_address(resource.allocate(units(bytes)));
    }
  }

  static void deallocate(void* object, void* address, std::size_t bytes, Stream stream) {
    R& resource = *static_cast<R*>(object);
    if constexpr (takes_stream_first<R>) {
      resource.deallocate(stream, address, bytes, scratch_alignment);
    } else if constexpr (takes_stream_last<R>) {
      resource.deallocate(address, bytes, stream);
    } else {
      using Pointer = decltype(resource.allocate(bytes));
      using Element = typename std::pointer_traits<Pointer>::element_type;
      resource.deallocate(Pointer(static_cast<Element*>(address)), units(bytes));
    }
  }
};

// Empty for the back end's default resource.
struct ResourceRef {
  void* object = nullptr;
  void* (*allocate)(void* object, std::size_t bytes, Stream stream) = nullptr;
  void (*deallocate)(void* object, void* address, std::size_t bytes, Stream stream) = nullptr;

  template <class R>
  static ResourceRef to(R& resource) {
    return {std::addressof(resource), ResourceCalls<R>::allocate, ResourceCalls<R>::deallocate};
  }
};

}  // namespace zipstride::detail
