/// @file
/// `Indices`, one integer per axis, and the arithmetic of extents and strides.
#pragma once

#include <cstddef>
#include <ostream>
#include <type_traits>
#include <utility>

#include "../detail/base/error.hpp"
#include "array.hpp"
#include "types.hpp"

namespace zipstride {

/// As a rank: chosen at run time, from 0 to `max_rank`.
inline constexpr int dynamic_rank = -1;
inline constexpr int max_rank = 8;

namespace detail {

// Unscoped enumerators count: C code names its extents with them.
template <class T>
using IsInteger = std::bool_constant<std::is_integral_v<T> ||
                                     (std::is_enum_v<T> && std::is_convertible_v<T, Index>)>;
template <class... Ts>
inline constexpr bool are_integers = std::conjunction_v<IsInteger<Ts>...>;

template <class List, class = void>
inline constexpr bool is_integer_list = false;
template <class List>
inline constexpr bool is_integer_list<
    List, std::void_t<decltype(std::declval<List>().size()), decltype(*std::declval<List>().data()),
                      typename List::value_type>> = are_integers<typename List::value_type>;

// A parameter `const AnyInteger (&)[N]` deduces N from braces that hold mixed integer types.
struct AnyInteger {
  template <class Integer, std::enable_if_t<are_integers<Integer>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr AnyInteger(Integer i) : value(static_cast<Index>(i)) {}
  Index value;
};

// What `Indices<dynamic_rank>` has in place of an `Array`.
class BoundedIndices {
 public:
  using value_type = Index;

  ZIPSTRIDE_HOST_DEVICE constexpr std::size_t size() const { return size_; }
  ZIPSTRIDE_HOST_DEVICE constexpr bool empty() const { return size_ == 0; }
  ZIPSTRIDE_HOST_DEVICE constexpr Index* data() { return values_.data(); }
  ZIPSTRIDE_HOST_DEVICE constexpr const Index* data() const { return values_.data(); }
  ZIPSTRIDE_HOST_DEVICE constexpr Index* begin() { return data(); }
  ZIPSTRIDE_HOST_DEVICE constexpr const Index* begin() const { return data(); }
  ZIPSTRIDE_HOST_DEVICE constexpr Index* end() { return data() + size_; }
  ZIPSTRIDE_HOST_DEVICE constexpr const Index* end() const { return data() + size_; }
  ZIPSTRIDE_HOST_DEVICE constexpr Index& operator[](std::size_t i) { return values_[i]; }
  ZIPSTRIDE_HOST_DEVICE constexpr const Index& operator[](std::size_t i) const {
    return values_[i];
  }

  friend std::ostream& operator<<(std::ostream& out, const BoundedIndices& indices) {
    return print_list(out, indices);
  }

 protected:
  Array<Index, max_rank> values_{};
  std::size_t size_ = 0;
};

template <int Rank>
using IndicesBase = std::conditional_t<Rank == dynamic_rank, BoundedIndices,
                                       Array<Index, (Rank < 0 ? 0 : std::size_t(Rank))>>;

}  // namespace detail

/// Extents, strides, or any other integer per axis: an `Array<Index, Rank>` that can be built from
/// integers of any type. With `dynamic_rank` it holds up to `max_rank` of them.
template <int Rank>
class Indices : public detail::IndicesBase<Rank> {
  static_assert(Rank >= dynamic_rank && Rank <= max_rank,
                "zipstride: the rank must be from 0 to 8, or dynamic_rank");
  using Base = detail::IndicesBase<Rank>;

 public:
  /// Zeros, or none at all for `dynamic_rank`.
  ZIPSTRIDE_HOST_DEVICE constexpr Indices() : Base{} {}

  template <class... Integers,
            std::enable_if_t<detail::are_integers<Integers...> &&
                                 (Rank == dynamic_rank ? int{sizeof...(Integers)} <= max_rank
                                                       : int{sizeof...(Integers)} == Rank),
                             int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr Indices(Integers... values) : Indices(zeros(sizeof...(values))) {
    std::size_t axis = 0;
    (((*this)[axis++] = static_cast<Index>(values)), ...);
  }

  /// @throws InvalidArgument if `count` does not suit `Rank`.
  template <class Integer, std::enable_if_t<detail::are_integers<Integer>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr Indices(const Integer* values, Index count)
      : Indices(zeros(count)) {
    for (int axis = 0; axis < rank(); ++axis) (*this)[axis] = static_cast<Index>(values[axis]);
  }

  /// From an `Array`, a `std::vector`, other `Indices` or the like.
  /// @throws InvalidArgument if its size does not suit `Rank`.
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class List, std::enable_if_t<detail::is_integer_list<List>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr Indices(const List& values)
      : Indices(zeros(static_cast<Index>(values.size()))) {
    for (int axis = 0; axis < rank(); ++axis) (*this)[axis] = static_cast<Index>(values[axis]);
  }

  /// @throws InvalidArgument if `count` does not suit `Rank`.
  ZIPSTRIDE_HOST_DEVICE static constexpr Indices zeros(Index count) {
    Indices result;
    if constexpr (Rank == dynamic_rank) {
      ZIPSTRIDE_DETAIL_CHECK(count >= 0 && count <= max_rank, InvalidArgument, "Indices", count,
                             " axes were given, but the rank must be from 0 to ", max_rank);
      result.size_ = static_cast<std::size_t>(count);
    } else {
      ZIPSTRIDE_DETAIL_CHECK(count == Rank, InvalidArgument, "Indices", count,
                             " axes were given, but the rank is ", Rank);
    }
    return result;
  }

  /// `size()`, as a signed number.
  ZIPSTRIDE_HOST_DEVICE constexpr int rank() const { return static_cast<int>(this->size()); }
};

template <int A, int B>
ZIPSTRIDE_HOST_DEVICE constexpr bool operator==(const Indices<A>& a, const Indices<B>& b) {
  bool equal = a.rank() == b.rank();
  for (int axis = 0; equal && axis < a.rank(); ++axis) equal = a[axis] == b[axis];
  return equal;
}

template <int A, int B>
ZIPSTRIDE_HOST_DEVICE constexpr bool operator!=(const Indices<A>& a, const Indices<B>& b) {
  return !(a == b);
}

namespace detail {

template <class List>
struct RankOf {};
template <int Rank>
struct RankOf<Indices<Rank>> : std::integral_constant<int, Rank> {};
template <class T, std::size_t N>
struct RankOf<Array<T, N>> : std::enable_if_t<are_integers<T>, std::integral_constant<int, N>> {};

template <std::size_t N>
ZIPSTRIDE_HOST_DEVICE constexpr Indices<int{N}> to_indices(const AnyInteger (&values)[N]) {
  Indices<int{N}> result;
  for (std::size_t axis = 0; axis != N; ++axis) result[axis] = values[axis].value;
  return result;
}

}  // namespace detail

// These four take `Indices`, or an `Array` of integers, and compute in 64 bits.

/// The product of the values; 1 if there are none.
template <class List, int = detail::RankOf<List>::value>
ZIPSTRIDE_HOST_DEVICE constexpr Index product(const List& values) {
  Index result = 1;
  for (std::size_t i = 0; i != values.size(); ++i) result *= static_cast<Index>(values[i]);
  return result;
}

/// The sum of `a[i] * b[i]`. @pre The sizes are equal.
template <class A, class B, int RankA = detail::RankOf<A>::value,
          int RankB = detail::RankOf<B>::value>
ZIPSTRIDE_HOST_DEVICE constexpr Index dot(const A& a, const B& b) {
  static_assert(RankA == RankB || RankA == dynamic_rank || RankB == dynamic_rank,
                "zipstride::dot: the sizes differ");
  Index result = 0;
  for (std::size_t i = 0; i != a.size(); ++i) {
    result += static_cast<Index>(a[i]) * static_cast<Index>(b[i]);
  }
  return result;
}

/// The strides of a dense array whose last index varies fastest.
template <class List, int Rank = detail::RankOf<List>::value>
ZIPSTRIDE_HOST_DEVICE constexpr Indices<Rank> row_major_strides(const List& extents) {
  Indices<Rank> strides = extents;
  Index stride = 1;
  for (int axis = strides.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    if (extents[axis] != 0) stride *= static_cast<Index>(extents[axis]);
  }
  return strides;
}

/// The strides of a dense array whose first index varies fastest.
template <class List, int Rank = detail::RankOf<List>::value>
ZIPSTRIDE_HOST_DEVICE constexpr Indices<Rank> column_major_strides(const List& extents) {
  Indices<Rank> strides = extents;
  Index stride = 1;
  for (int axis = 0; axis < strides.rank(); ++axis) {
    strides[axis] = stride;
    if (extents[axis] != 0) stride *= static_cast<Index>(extents[axis]);
  }
  return strides;
}

}  // namespace zipstride

template <int Rank>
struct std::tuple_size<zipstride::Indices<Rank>>
    : std::tuple_size<zipstride::detail::IndicesBase<Rank>> {};

template <std::size_t I, int Rank>
struct std::tuple_element<I, zipstride::Indices<Rank>> {
  using type = zipstride::Index;
};
