/// @file
/// `Pair`, a value, and `PairRef`, a reference to two elements that act as one pair.
/// Their iterator is in `pair_iterator.hpp`; this header holds no sort code.
#pragma once

#include <cuda/std/tuple>

#include <cstddef>
#include <ostream>
#include <type_traits>
#include <utility>

#include "../detail/base/config.hpp"
#include "../detail/base/values.hpp"

namespace zipstride {

template <class A, class B = A>
struct Pair;

template <class A, class B = A>
struct PairRef;

namespace detail {

template <class T>
inline constexpr bool is_pair = false;
template <class A, class B>
inline constexpr bool is_pair<Pair<A, B>> = true;
template <class A, class B>
inline constexpr bool is_pair<PairRef<A, B>> = true;

template <class T>
inline constexpr bool is_any_pair = is_pair<T>;
template <class A, class B>
inline constexpr bool is_any_pair<std::pair<A, B>> = true;

template <class P, class Q>
using IfPairs =
    std::enable_if_t<is_any_pair<P> && is_any_pair<Q> && (is_pair<P> || is_pair<Q>), int>;

template <class A, class X, class B, class Y>
using IfBinds = std::enable_if_t<std::is_convertible_v<A&, X> && std::is_convertible_v<B&, Y>, int>;

// Two halves of one machine word are aligned as that word, so that a kernel moves them at once.
template <class A, class B>
inline constexpr std::size_t pair_alignment =
    std::is_arithmetic_v<A> && std::is_arithmetic_v<B> && sizeof(A) == sizeof(B) && sizeof(A) <= 8
        ? 2 * sizeof(A)
        : (alignof(A) > alignof(B) ? alignof(A) : alignof(B));

struct NotAssignable {
  explicit NotAssignable() = delete;
};

}  // namespace detail

/// A pair for host and device code. It converts to and from `std::pair`, and compares
/// lexicographically with `Pair`, `PairRef` and `std::pair`.
template <class A, class B>
struct alignas(detail::pair_alignment<A, B>) Pair {
  using first_type = A;
  using second_type = B;

  // Without initialisers the type would be trivial, and for trivial types libstdc++ 12's
  // `ranges::rotate` holds a proxy where it needs a copy.
  A first{};
  B second{};

  Pair() = default;

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE constexpr Pair(A a, B b)
      : first(static_cast<A&&>(a)), second(static_cast<B&&>(b)) {}

  /// From a `PairRef`, a `std::pair` or another `Pair`.
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <
      class P, std::enable_if_t<detail::is_any_pair<P>, int> = 0,
      std::enable_if_t<std::is_convertible_v<decltype((std::declval<const P&>().first)), A> &&
                           std::is_convertible_v<decltype((std::declval<const P&>().second)), B>,
                       int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr Pair(const P& other) : first(other.first), second(other.second) {}

  // The `const` result fails `std::assignable_from`, and so keeps `ranges::min` and `ranges::max`
  // from compiling: libstdc++ 12 stores their running result through a proxy to the first item.
  template <class X, class Y>
  ZIPSTRIDE_HOST_DEVICE constexpr const Pair& operator=(const PairRef<X, Y>& other) {
    return *this = Pair(other);
  }

  /// From Thrust's tuple, which is libcu++'s.
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class X, class Y,
            std::enable_if_t<std::is_convertible_v<X, A> && std::is_convertible_v<Y, B>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr Pair(const ::cuda::std::tuple<X, Y>& other)
      : first(::cuda::std::get<0>(other)), second(::cuda::std::get<1>(other)) {}

  constexpr operator std::pair<A, B>() const { return {first, second}; }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class X, class Y, detail::IfBinds<const A, X, const B, Y> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr operator ::cuda::std::tuple<X, Y>() const {
    return {first, second};
  }

  ZIPSTRIDE_HOST_DEVICE constexpr void swap(Pair& other) noexcept(
      std::is_nothrow_swappable_v<std::pair<A, B>>) {
    detail::swap_values(*this, other);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr void swap(Pair& a, Pair& b) noexcept(
      std::is_nothrow_swappable_v<std::pair<A, B>>) {
    a.swap(b);
  }
};

template <class A, class B>
Pair(A, B) -> Pair<A, B>;

template <class A, class B>
Pair(PairRef<A, B>) -> Pair<std::remove_cv_t<A>, std::remove_cv_t<B>>;

/// Refers to one element in each of two columns. Assigning and swapping write to the elements,
/// even through a temporary or `const` `PairRef`, unless a column is `const`.
///
/// A copy refers to the same elements: `auto p = *it` is not a snapshot, but `Pair p = *it` is.
template <class A, class B>
struct PairRef {
  using value_type = Pair<std::remove_cv_t<A>, std::remove_cv_t<B>>;

 private:
  static constexpr bool writable = !std::is_const_v<A> && !std::is_const_v<B>;
  using SourceRef = std::conditional_t<writable, PairRef, detail::NotAssignable>;

 public:
  A& first;
  B& second;

  // A template, so that `ref = {0, 0}` does not see two null pointers.
  template <
      class X, class Y,
      std::enable_if_t<std::is_convertible_v<X*, A*> && std::is_convertible_v<Y*, B*>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr PairRef(X* a, Y* b) : first(*a), second(*b) {}

  PairRef(const PairRef&) = default;

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the elements handle their own.
  ZIPSTRIDE_HOST_DEVICE constexpr const PairRef& operator=(const SourceRef& other) const {
    first = other.first;
    second = other.second;
    return *this;
  }

  /// From a `Pair`, a `std::pair`, a `PairRef` of other types, or two values in braces.
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class P = value_type,
            std::enable_if_t<writable && std::is_convertible_v<const P&, value_type>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr const PairRef& operator=(const P& other) const {
    value_type value = other;
    first = static_cast<A&&>(value.first);
    second = static_cast<B&&>(value.second);
    return *this;
  }

  constexpr operator std::pair<std::remove_cv_t<A>, std::remove_cv_t<B>>() const {
    return {first, second};
  }

  /// To Thrust's tuple, of values or of references.
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class X, class Y, detail::IfBinds<A, X, B, Y> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr operator ::cuda::std::tuple<X, Y>() const {
    return {first, second};
  }

  ZIPSTRIDE_HOST_DEVICE constexpr void swap(const SourceRef& other) const
      noexcept(std::is_nothrow_swappable_v<value_type>) {
    detail::swap_values(first, other.first);
    detail::swap_values(second, other.second);
  }

  // By value, so that it takes temporaries; not a template, so that it beats the generic `swap(T&,
  // T&)`.
  ZIPSTRIDE_HOST_DEVICE friend constexpr void swap(PairRef a, SourceRef b) noexcept(
      std::is_nothrow_swappable_v<value_type>) {
    a.swap(b);
  }
};

template <class A, class B>
ZIPSTRIDE_HOST_DEVICE constexpr void swap(PairRef<A, B> a,
                                          Pair<A, B>& b) noexcept(noexcept(a.swap(a))) {
  a.swap(PairRef<A, B>(&b.first, &b.second));
}

template <class A, class B>
ZIPSTRIDE_HOST_DEVICE constexpr void swap(Pair<A, B>& a,
                                          PairRef<A, B> b) noexcept(noexcept(b.swap(b))) {
  swap(b, a);
}

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class P, class Q, detail::IfPairs<P, Q> = 0>
ZIPSTRIDE_HOST_DEVICE constexpr bool operator==(const P& p, const Q& q) {
  return p.first == q.first && p.second == q.second;
}

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class P, class Q, detail::IfPairs<P, Q> = 0>
ZIPSTRIDE_HOST_DEVICE constexpr bool operator<(const P& p, const Q& q) {
  return p.first < q.first || (!(q.first < p.first) && p.second < q.second);
}

template <class P, class Q, detail::IfPairs<P, Q> = 0>
ZIPSTRIDE_HOST_DEVICE constexpr bool operator!=(const P& p, const Q& q) {
  return !(p == q);
}

template <class P, class Q, detail::IfPairs<P, Q> = 0>
ZIPSTRIDE_HOST_DEVICE constexpr bool operator>(const P& p, const Q& q) {
  return q < p;
}

template <class P, class Q, detail::IfPairs<P, Q> = 0>
ZIPSTRIDE_HOST_DEVICE constexpr bool operator<=(const P& p, const Q& q) {
  return !(q < p);
}

template <class P, class Q, detail::IfPairs<P, Q> = 0>
ZIPSTRIDE_HOST_DEVICE constexpr bool operator>=(const P& p, const Q& q) {
  return !(p < q);
}

/// Prints `(first, second)`.
template <class P, std::enable_if_t<detail::is_pair<P>, int> = 0>
auto operator<<(std::ostream& out, const P& pair) -> decltype(out << pair.first << pair.second) {
  return out << '(' << detail::printable(pair.first) << ", " << detail::printable(pair.second)
             << ')';
}

}  // namespace zipstride

namespace std {

// The generic `std::swap` would copy the proxy instead of the values, and so lose one of them.
// No specialisation can replace it for a class template, hence the overload.
template <class A, class B>
constexpr void swap(zipstride::PairRef<A, B>& a,
                    zipstride::PairRef<A, B>& b) noexcept(noexcept(a.swap(b))) {
  a.swap(b);
}

}  // namespace std
