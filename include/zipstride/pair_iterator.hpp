/// @file
/// Iterators over two columns, and over zips. Thrust's sorts on them run the radix engine.
#pragma once

#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>

#include <type_traits>
#include <utility>

#include "../detail/interop/thrust_sort.hpp"
#include "../detail/view/iterator_operators.hpp"
#include "../detail/view/thrust_internals.hpp"
#include "pair.hpp"
#include "zip.hpp"

namespace zipstride {
namespace detail {

// What `operator->` returns when the reference is a temporary.
template <class Reference>
struct Arrow {
  Reference reference;
  ZIPSTRIDE_HOST_DEVICE constexpr const Reference* operator->() const { return &reference; }
};

template <class Derived, class A, class B>
using PairOperators = IteratorOperators<Derived, typename PairRef<A, B>::value_type, PairRef<A, B>,
                                        Arrow<PairRef<A, B>>>;

template <class From, class To>
inline constexpr bool adds_const = std::is_same_v<From, To> || std::is_same_v<const From, To>;

}  // namespace detail

/// A random-access iterator over two arrays, which yields `PairRef<A, B>`. Either type may be
/// `const`. Like a raw pointer it counts as host memory, so device memory needs a Thrust policy.
///
/// `thrust::sort`, `stable_sort`, `sort_by_key` and `stable_sort_by_key` run the radix engine when
/// the keys are arithmetic and the comparator is absent, or is the standard `less` or `greater`.
template <class A, class B = A>
class PairIterator : public detail::PairOperators<PairIterator<A, B>, A, B>,
                     public detail::routing::PairColumns {
 public:
  A* a = nullptr;  ///< The current element of the first column.
  B* b = nullptr;  ///< The current element of the second column.

  PairIterator() = default;
  ZIPSTRIDE_HOST_DEVICE constexpr PairIterator(A* first, B* second) : a(first), b(second) {}

  /// Adds `const`.
  template <class X, class Y,
            std::enable_if_t<detail::adds_const<X, A> && detail::adds_const<Y, B>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr PairIterator(const PairIterator<X, Y>& other)
      : a(other.a), b(other.b) {}

  ZIPSTRIDE_HOST_DEVICE constexpr PairRef<A, B> operator*() const { return {a, b}; }
  ZIPSTRIDE_HOST_DEVICE constexpr detail::Arrow<PairRef<A, B>> operator->() const {
    return {**this};
  }
  ZIPSTRIDE_HOST_DEVICE constexpr PairIterator& operator+=(Index n) {
    a += n;
    b += n;
    return *this;
  }

  /// A copy of the values, so that `std::ranges` algorithms never store a proxy.
  ZIPSTRIDE_HOST_DEVICE friend constexpr auto iter_move(const PairIterator& it) {
    return Pair(*it);
  }

 private:
  friend detail::PairOperators<PairIterator, A, B>;
  friend detail::routing::PairColumns;

  ZIPSTRIDE_HOST_DEVICE constexpr A* place() const { return a; }

  template <class Space>
  auto columns(Index size) const {
    return zip(View<A, 1, Space>(a, {size}), View<B, 1, Space>(b, {size}));
  }
};

namespace detail {

// The iterator of a zip of two views.
template <class A, class B, class Space>
class StridedPairIterator : public PairOperators<StridedPairIterator<A, B, Space>, A, B>,
                            public routing::PairColumns {
 public:
  StridedPairIterator() = default;
  ZIPSTRIDE_HOST_DEVICE constexpr StridedPairIterator(const View<A, 1, Space>& a,
                                                      const View<B, 1, Space>& b)
      : a_(a.data()), b_(b.data()), a_stride_(a.stride(0)), b_stride_(b.stride(0)) {}

  ZIPSTRIDE_HOST_DEVICE constexpr PairRef<A, B> operator*() const {
    return {a_ + position_ * a_stride_, b_ + position_ * b_stride_};
  }
  ZIPSTRIDE_HOST_DEVICE constexpr Arrow<PairRef<A, B>> operator->() const { return {**this}; }
  ZIPSTRIDE_HOST_DEVICE constexpr StridedPairIterator& operator+=(Index n) {
    position_ += n;
    return *this;
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr auto iter_move(const StridedPairIterator& it) {
    return Pair(*it);
  }

 private:
  friend PairOperators<StridedPairIterator, A, B>;
  friend routing::PairColumns;

  // Two zips may share a column, so both must be at the same place.
  struct Places {
    Place<A> a;
    Place<B> b;

    ZIPSTRIDE_HOST_DEVICE constexpr Index operator-(const Places& other) const {
      return a - other.a;
    }
    ZIPSTRIDE_HOST_DEVICE constexpr bool operator==(const Places& other) const {
      return a == other.a && b == other.b;
    }
  };
  ZIPSTRIDE_HOST_DEVICE constexpr Places place() const {
    return {{a_, position_, a_stride_}, {b_, position_, b_stride_}};
  }

  template <class In>
  auto columns(Index size) const {
    return zip(View<A, 1, In>(a_ + position_ * a_stride_, {size}, {a_stride_}),
               View<B, 1, In>(b_ + position_ * b_stride_, {size}, {b_stride_}));
  }

  A* a_ = nullptr;
  B* b_ = nullptr;
  Index a_stride_ = 0;
  Index b_stride_ = 0;
  Index position_ = 0;
};

template <class... Views>
struct ZipIteration<Zip<Views...>> {
  static_assert(((Views::static_rank == 1) && ...),
                "zipstride::zip: only a zip of rank-1 views can be iterated");

  ZIPSTRIDE_HOST_DEVICE static auto begin(const Zip<Views...>& zipped) {
    return begin(zipped, std::make_integer_sequence<int, sizeof...(Views)>{});
  }

  template <int... I>
  ZIPSTRIDE_HOST_DEVICE static auto begin(const Zip<Views...>& zipped,
                                          std::integer_sequence<int, I...> /*columns*/) {
    if constexpr (sizeof...(I) == 2) {
      return StridedPairIterator<typename Views::element_type..., typename Zip<Views...>::space>(
          zipped.template column<I>()...);
    } else {
      return thrust::make_zip_iterator(thrust::make_tuple(
          routing::ZipColumn<typename Views::element_type, typename Views::space>(
              zipped.template column<I>().begin())...));
    }
  }
};

}  // namespace detail
}  // namespace zipstride

THRUST_NAMESPACE_BEGIN

template <class A, class B, class Space>
struct iterator_system<zipstride::detail::StridedPairIterator<A, B, Space>>
    : zipstride::detail::SystemOf<Space> {};

// So that a functor which was written for a zip_iterator's tuples takes pairs.
template <std::size_t I, class Pair,
          std::enable_if_t<zipstride::detail::is_pair<std::decay_t<Pair>>, int> = 0>
ZIPSTRIDE_HOST_DEVICE constexpr auto& get(Pair&& pair) {
  static_assert(I < 2, "zipstride: a pair has two members");
  if constexpr (I == 0) {
    return pair.first;
  } else {
    return pair.second;
  }
}

THRUST_NAMESPACE_END
