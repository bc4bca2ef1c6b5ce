/// @file
/// `Array`, a fixed-size array for host and device code.
#pragma once

#include <cuda/std/iterator>

#include <cstddef>
#include <ostream>
#include <type_traits>
#include <utility>

#include "../detail/base/error.hpp"
#include "../detail/base/values.hpp"
#include "types.hpp"

namespace zipstride {
namespace detail {

template <class T, std::size_t N>
struct ArrayStorage {
  using type = T[N];
};

template <class T>
struct ArrayStorage<T, 0> {
  struct type {};
};

}  // namespace detail

/// An aggregate with the interface of `std::array`, all of it `constexpr` and usable in kernels.
/// Where a member throws on the host, it traps on the device.
template <class T, std::size_t N>
struct Array {
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using reference = T&;
  using const_reference = const T&;
  using pointer = T*;
  using const_pointer = const T*;
  using iterator = T*;
  using const_iterator = const T*;
  using reverse_iterator = ::cuda::std::reverse_iterator<iterator>;
  using const_reverse_iterator = ::cuda::std::reverse_iterator<const_iterator>;

  /// Public only so that this is an aggregate.
  typename detail::ArrayStorage<T, N>::type elements_;

  ZIPSTRIDE_HOST_DEVICE constexpr size_type size() const noexcept { return N; }
  ZIPSTRIDE_HOST_DEVICE constexpr size_type max_size() const noexcept { return N; }
  ZIPSTRIDE_HOST_DEVICE constexpr bool empty() const noexcept { return N == 0; }

  /// Null if `N` is 0.
  ZIPSTRIDE_HOST_DEVICE constexpr T* data() noexcept { return address<T>(elements_); }
  ZIPSTRIDE_HOST_DEVICE constexpr const T* data() const noexcept {
    return address<const T>(elements_);
  }

  ZIPSTRIDE_HOST_DEVICE constexpr T& operator[](size_type i) { return data()[i]; }
  ZIPSTRIDE_HOST_DEVICE constexpr const T& operator[](size_type i) const { return data()[i]; }

  /// @throws OutOfRange unless `i < N`.
  ZIPSTRIDE_HOST_DEVICE constexpr T& at(size_type i) { return data()[checked(i)]; }
  ZIPSTRIDE_HOST_DEVICE constexpr const T& at(size_type i) const { return data()[checked(i)]; }

  ZIPSTRIDE_HOST_DEVICE constexpr T& front() { return *begin(); }
  ZIPSTRIDE_HOST_DEVICE constexpr const T& front() const { return *begin(); }
  ZIPSTRIDE_HOST_DEVICE constexpr T& back() { return *(end() - 1); }
  ZIPSTRIDE_HOST_DEVICE constexpr const T& back() const { return *(end() - 1); }

  ZIPSTRIDE_HOST_DEVICE constexpr iterator begin() noexcept { return data(); }
  ZIPSTRIDE_HOST_DEVICE constexpr iterator end() noexcept { return data() + N; }
  ZIPSTRIDE_HOST_DEVICE constexpr const_iterator begin() const noexcept { return data(); }
  ZIPSTRIDE_HOST_DEVICE constexpr const_iterator end() const noexcept { return data() + N; }
  ZIPSTRIDE_HOST_DEVICE constexpr const_iterator cbegin() const noexcept { return begin(); }
  ZIPSTRIDE_HOST_DEVICE constexpr const_iterator cend() const noexcept { return end(); }

  ZIPSTRIDE_HOST_DEVICE constexpr auto rbegin() noexcept { return reverse_iterator(end()); }
  ZIPSTRIDE_HOST_DEVICE constexpr auto rend() noexcept { return reverse_iterator(begin()); }
  ZIPSTRIDE_HOST_DEVICE constexpr auto rbegin() const noexcept { return crbegin(); }
  ZIPSTRIDE_HOST_DEVICE constexpr auto rend() const noexcept { return crend(); }
  ZIPSTRIDE_HOST_DEVICE constexpr const_reverse_iterator crbegin() const noexcept {
    return const_reverse_iterator(end());
  }
  ZIPSTRIDE_HOST_DEVICE constexpr const_reverse_iterator crend() const noexcept {
    return const_reverse_iterator(begin());
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE constexpr void fill(const T& value) {
    for (T& element : *this) element = value;
  }

  /// Copies a range to the front. Elements beyond its length keep their values.
  /// @throws InvalidArgument if the range is longer than `N`; the array is unchanged.
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class Iterator>
  ZIPSTRIDE_HOST_DEVICE constexpr void assign(Iterator first, Iterator last) {
    Array staged = *this;  // The range may be single-pass, or part of this array.
    for (T* out = staged.begin(); first != last; ++first, ++out) {
      ZIPSTRIDE_DETAIL_CHECK(out != staged.end(), InvalidArgument, "Array::assign",
                             "the range has more than ", N, " elements");
      *out = static_cast<T>(*first);
    }
    swap(staged);
  }

  ZIPSTRIDE_HOST_DEVICE constexpr void swap(Array& other) noexcept(std::is_nothrow_swappable_v<T>) {
    for (size_type i = 0; i != N; ++i) detail::swap_values((*this)[i], other[i]);
  }

  ZIPSTRIDE_HOST_DEVICE friend constexpr void swap(Array& a, Array& b) noexcept(
      std::is_nothrow_swappable_v<T>) {
    a.swap(b);
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator==(const Array& a, const Array& b) {
    for (size_type i = 0; i != N; ++i) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }

  /// Lexicographic.
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator<(const Array& a, const Array& b) {
    for (size_type i = 0; i != N; ++i) {
      if (a[i] < b[i]) return true;
      if (b[i] < a[i]) return false;
    }
    return false;
  }

  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator!=(const Array& a, const Array& b) {
    return !(a == b);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator>(const Array& a, const Array& b) {
    return b < a;
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator<=(const Array& a, const Array& b) {
    return !(b < a);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator>=(const Array& a, const Array& b) {
    return !(a < b);
  }

  friend std::ostream& operator<<(std::ostream& out, const Array& array) {
    return detail::print_list(out, array);
  }

 private:
  template <class Element, class Storage>
  ZIPSTRIDE_HOST_DEVICE static constexpr Element* address([[maybe_unused]] Storage& storage) {
    if constexpr (N == 0) {
      return nullptr;
    } else {
      return storage;
    }
  }

  ZIPSTRIDE_HOST_DEVICE constexpr size_type checked(size_type i) const {
    ZIPSTRIDE_DETAIL_CHECK(i < size(), OutOfRange, "Array::at", "index ", static_cast<Index>(i),
                           " is outside an array of ", N);
    return i;
  }
};

template <class T, class... Rest>
Array(T, Rest...) -> Array<T, 1 + sizeof...(Rest)>;

template <std::size_t I, class T, std::size_t N>
ZIPSTRIDE_HOST_DEVICE constexpr T& get(Array<T, N>& array) noexcept {
  static_assert(I < N, "zipstride::get: the index is outside the array");
  return array[I];
}

template <std::size_t I, class T, std::size_t N>
ZIPSTRIDE_HOST_DEVICE constexpr const T& get(const Array<T, N>& array) noexcept {
  static_assert(I < N, "zipstride::get: the index is outside the array");
  return array[I];
}

template <std::size_t I, class T, std::size_t N>
ZIPSTRIDE_HOST_DEVICE constexpr T&& get(Array<T, N>&& array) noexcept {
  return static_cast<T&&>(get<I>(array));
}

template <std::size_t I, class T, std::size_t N>
ZIPSTRIDE_HOST_DEVICE constexpr const T&& get(const Array<T, N>&& array) noexcept {
  return static_cast<const T&&>(get<I>(array));
}

}  // namespace zipstride

template <class T, std::size_t N>
struct std::tuple_size<zipstride::Array<T, N>> : std::integral_constant<std::size_t, N> {};

template <std::size_t I, class T, std::size_t N>
struct std::tuple_element<I, zipstride::Array<T, N>> {
  using type = T;
};
