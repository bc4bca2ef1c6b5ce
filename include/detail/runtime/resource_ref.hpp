// A type-erased reference to a user's memory resource.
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

// Becomes a stream or any class that is made from one, even explicitly, but nothing else: a
// standard allocator's allocate(n, hint) would accept a plain pointer.
struct AnyStream {
  Stream stream;

  template <class S,
            std::enable_if_t<std::is_same_v<S, Stream> ||
                                 (std::is_class_v<S> && std::is_constructible_v<S, Stream>),
                             int> = 0>
  operator S() const {
    return S(stream);
  }
};

// The ways in which resources are called. `take` and `give` do not compile for one that lacks them.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are member calls.
#define ZIPSTRIDE_DETAIL_CALLS(Name, allocation, deallocation)                              \
  struct Name {                                                                             \
    static constexpr std::size_t alignment = scratch_alignment;                             \
    template <class R>                                                                      \
    static auto take(R& r, std::size_t bytes, AnyStream stream) -> decltype(r.allocation) { \
      return r.allocation;                                                                  \
    }                                                                                       \
    template <class R>                                                                      \
    static auto give(R& r, void* block, std::size_t bytes, AnyStream stream)                \
        -> decltype(r.deallocation) {                                                       \
      return r.deallocation;                                                                \
    }                                                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)
ZIPSTRIDE_DETAIL_CALLS(StreamFirst, allocate(stream, bytes, alignment),
                       deallocate(stream, block, bytes, alignment));
ZIPSTRIDE_DETAIL_CALLS(StreamFirstUnaligned, allocate(stream, bytes),
                       deallocate(stream, block, bytes));
ZIPSTRIDE_DETAIL_CALLS(StreamLast, allocate(bytes, stream), deallocate(block, bytes, stream));
ZIPSTRIDE_DETAIL_CALLS(Async, allocate_async(bytes, alignment, stream),
                       deallocate_async(block, bytes, alignment, stream));
ZIPSTRIDE_DETAIL_CALLS(AsyncUnaligned, allocate_async(bytes, stream),
                       deallocate_async(block, bytes, stream));
#undef ZIPSTRIDE_DETAIL_CALLS

// An allocator counts in elements; a memory resource counts in bytes.
template <class R, class = void>
inline constexpr std::size_t allocation_unit = 1;
template <class R>
inline constexpr std::size_t allocation_unit<R, std::void_t<typename R::value_type>> =
    sizeof(typename R::value_type);

struct Streamless {
  template <class R>
  static std::size_t units(std::size_t bytes) {
    return (bytes + allocation_unit<R> - 1) / allocation_unit<R>;
  }

  template <class R>
  static auto take(R& r, std::size_t bytes, AnyStream /*stream*/) -> decltype(r.allocate(bytes)) {
    return r.allocate(units<R>(bytes));
  }

  template <class R>
  static void give(R& r, void* block, std::size_t bytes, AnyStream /*stream*/) {
    using Pointer = decltype(r.allocate(bytes));
    using Element = typename std::pointer_traits<Pointer>::element_type;
    r.deallocate(Pointer(static_cast<Element*>(block)), units<R>(bytes));
  }
};

template <class Calls, class R, class = void>
inline constexpr bool has_calls = false;
template <class Calls, class R>
inline constexpr bool
    has_calls<Calls, R,
              std::void_t<decltype(Calls::take(std::declval<R&>(), 0, {})),
                          decltype(Calls::give(std::declval<R&>(), nullptr, 0, {}))>> = true;

// The first way that suits R, or void.
template <class R, class... Ways>
struct FirstCalls {
  using type = void;
};
template <class R, class Way, class... Ways>
struct FirstCalls<R, Way, Ways...> {
  using type = std::conditional_t<has_calls<Way, R>, Way, typename FirstCalls<R, Ways...>::type>;
};

// A device never takes the way without a stream if there is another. The host has no stream to wait
// for, so it prefers that way to the one whose name says that it does not wait.
template <class R, bool OnDevice>
using CallsFor = typename FirstCalls<R, StreamFirst, StreamFirstUnaligned, StreamLast,
                                     std::conditional_t<OnDevice, Async, Streamless>, Async,
                                     AsyncUnaligned, Streamless>::type;

// Empty for the back end's default resource.
struct ResourceRef {
  void* object = nullptr;
  void* (*allocate)(void* object, std::size_t bytes, Stream stream) = nullptr;
  void (*deallocate)(void* object, void* address, std::size_t bytes, Stream stream) = nullptr;
  std::shared_ptr<void> kept = nullptr;  // The object, if it is a copy of the user's.

  // Refers to `resource` if it can be called where it is, and otherwise keeps a copy.
  template <bool OnDevice = true, class Resource>
  static ResourceRef to(Resource&& resource) {
    using R = std::remove_reference_t<Resource>;
    using Calls = CallsFor<R, OnDevice>;
    constexpr bool callable = !std::is_void_v<Calls>;
    if constexpr (std::is_lvalue_reference_v<Resource> && callable) {
      return {const_cast<std::remove_const_t<R>*>(std::addressof(resource)),
              [](void* object, std::size_t bytes, Stream stream) {
                return raw_address(Calls::take(*static_cast<R*>(object), bytes, {stream}));
              },
              [](void* object, void* block, std::size_t bytes, Stream stream) {
                Calls::give(*static_cast<R*>(object), block, bytes, {stream});
              }};
    } else if constexpr (callable || std::is_const_v<R>) {
      const auto copy = std::make_shared<std::remove_const_t<R>>(std::forward<Resource>(resource));
      ResourceRef ref = to<OnDevice>(*copy);
      ref.kept = copy;
      return ref;
    } else {
      static_assert(callable,
                    "zipstride: with() takes a resource that has allocate and "
                    "deallocate; if this is a pointer to one, dereference it");
      return {};
    }
  }

 private:
  template <class Pointer>
  static void* raw_address(Pointer pointer) {
    if constexpr (std::is_pointer_v<Pointer>) {
      return pointer;
    } else {
      return pointer.get();
    }
  }
};

}  // namespace zipstride::detail
