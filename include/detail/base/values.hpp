// Swapping, streaming and spans, for the small value types.
#pragma once

#include <ostream>
#include <type_traits>
#include <utility>

#include "short_float.hpp"

namespace zipstride::detail {

// `std::swap` is a host function: called from a kernel it compiles to nothing.
ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class T>
ZIPSTRIDE_HOST_DEVICE constexpr void swap_values(T& a, T& b) {
  T held = static_cast<T&&>(a);
  a = static_cast<T&&>(b);
  b = static_cast<T&&>(held);
}

// Streams 8-bit integers as numbers, not as characters, and 16-bit floats as floats.
template <class T>
decltype(auto) printable(const T& value) {
  if constexpr (std::is_same_v<T, signed char> || std::is_same_v<T, unsigned char>) {
    return int{value};
  } else if constexpr (is_short_float<T>) {
    return convert<float>(value);
  } else {
    return (value);
  }
}

template <class List>
std::ostream& print_list(std::ostream& out, const List& list) {
  const char* separator = "";
  out << '[';
  for (const auto& item : list) out << std::exchange(separator, ", ") << printable(item);
  return out << ']';
}

template <class T>
struct Span {
  T* first = nullptr;
  int count = 0;

  ZIPSTRIDE_HOST_DEVICE T* begin() const { return first; }
  ZIPSTRIDE_HOST_DEVICE T* end() const { return first + count; }
  ZIPSTRIDE_HOST_DEVICE T& operator[](int i) const { return first[i]; }
};

template <class List>
auto span_of(List& list) {
  return Span<std::remove_pointer_t<decltype(list.data())>>{list.data(),
                                                            static_cast<int>(list.size())};
}

}  // namespace zipstride::detail
