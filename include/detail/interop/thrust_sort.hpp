// Overloads that Thrust's four sorts find by ADL on the iterators of pairs and zips, and that run
// the radix engine. A call that they do not accept goes on to Thrust's own sort.
#pragma once

#include <thrust/type_traits/is_contiguous_iterator.h>
#if __has_include(<thrust/type_traits/unwrap_contiguous_iterator.h>)
#include <thrust/type_traits/unwrap_contiguous_iterator.h>
#endif

#include <cuda/std/functional>
#include <cuda/std/tuple>

#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

#include "../../zipstride/pair.hpp"
#include "../../zipstride/sort.hpp"
#include "../../zipstride/thrust.hpp"
#include "../base/config.hpp"
#include "../view/thrust_internals.hpp"

namespace zipstride::detail::routing {

// A base of both pair iterators. It also makes ADL look in this namespace for them.
struct PairColumns {
  template <class Space, class Iterator>
  static auto of(const Iterator& first, Index size) {
    return first.template columns<Space>(size);
  }
};

template <class Iterator>
inline constexpr bool is_pair_iterator = std::is_base_of_v<PairColumns, Iterator>;

// A column of the zip_iterator that a zip gives. Its tag makes ADL look in this namespace too.
struct InZip {};
template <class T, class Space>
using ZipColumn = ViewIterator<T, 1, Space, InZip>;

template <class Iterator>
inline constexpr bool is_ours = is_pair_iterator<Iterator>;
template <template <class> class Zipped, template <class...> class Tuple, class... T,
          class... Space>
inline constexpr bool is_ours<Zipped<Tuple<ViewIterator<T, 1, Space, InZip>...>>> = true;

// What `columns_of` returns for an iterator that it cannot see through.
struct Opaque {};

template <class Iterator>
inline constexpr bool is_strided = false;
template <class T, class Space, class Tag>
inline constexpr bool is_strided<ViewIterator<T, 1, Space, Tag>> = true;

template <class Iterator, class = void>
inline constexpr bool is_zip_iterator = false;
template <class Iterator>
inline constexpr bool is_zip_iterator<
    Iterator, std::void_t<decltype(std::declval<const Iterator&>().get_iterator_tuple())>> = true;

template <class Space, class Iterator>
auto column_at([[maybe_unused]] const Iterator& first, [[maybe_unused]] Index size) {
  if constexpr (is_strided<Iterator>) {
    using T = std::remove_reference_t<decltype(*first)>;
    return View<T, 1, Space>(&*first, {size}, {first.axes().strides[0]});
  } else if constexpr (thrust::is_contiguous_iterator_v<Iterator>) {
    return dense_view<Space>(thrust::unwrap_contiguous_iterator(first), Indices<1>(size));
  } else {
    return Opaque{};
  }
}

template <class Space, class Tuple, std::size_t... I>
auto zip_at([[maybe_unused]] const Tuple& firsts, [[maybe_unused]] Index size,
            std::index_sequence<I...> /*columns*/) {
  using ::cuda::std::get;
  if constexpr ((is_view<decltype(column_at<Space>(get<I>(firsts), size))> && ...)) {
    return zip(column_at<Space>(get<I>(firsts), size)...);
  } else {
    return Opaque{};
  }
}

// A view or a zip of the `size` items at `first`. @pre `size` is above 0.
template <class Space, class Iterator>
auto columns_of(const Iterator& first, Index size) {
  if constexpr (is_pair_iterator<Iterator>) {
    return PairColumns::of<Space>(first, size);
  } else if constexpr (is_zip_iterator<Iterator>) {
    using Tuple = std::decay_t<decltype(first.get_iterator_tuple())>;
    return zip_at<Space>(first.get_iterator_tuple(), size,
                         std::make_index_sequence<::cuda::std::tuple_size<Tuple>::value>{});
  } else {
    return column_at<Space>(first, size);
  }
}

// Whether the engine can move these columns, and whether it can sort by them.
template <class Columns>
struct Fit {
  static constexpr bool as_values = false;
  static constexpr bool as_keys = false;
};

template <class T, class Space>
struct Fit<View<T, 1, Space>> {
  static constexpr bool as_values = std::is_trivially_copyable_v<T> && !std::is_const_v<T>;
  static constexpr bool as_keys = as_values && std::is_arithmetic_v<T> && sizeof(T) <= 8;
};

template <class... Views>
struct Fit<Zip<Views...>> {
  static constexpr bool as_values = (Fit<Views>::as_values && ...);
  static constexpr bool as_keys = (Fit<Views>::as_keys && ...);
};

template <class Iterator>
using FitOf = Fit<decltype(columns_of<HostSpace>(std::declval<const Iterator&>(), 0))>;

// A comparator of another type, such as `less<Pair<char>>`, converts first and may order otherwise.
template <class Compare, template <class> class Standard, class Key>
inline constexpr bool is_standard =
    std::is_same_v<Compare, Standard<void>> || std::is_same_v<Compare, Standard<Key>>;

template <class Compare, class Key>
inline constexpr bool is_less =
    is_standard<Compare, std::less, Key> || is_standard<Compare, ::cuda::std::less, Key> ||
    is_standard<Compare, thrust_comparators::less, Key>;

template <class Compare, class Key>
inline constexpr bool is_greater =
    is_standard<Compare, std::greater, Key> || is_standard<Compare, ::cuda::std::greater, Key> ||
    is_standard<Compare, thrust_comparators::greater, Key>;

// The engine's order as a comparator, for calls made inside a kernel.
template <Order order>
struct EngineOrder {
  template <class P, class Q>
  ZIPSTRIDE_HOST_DEVICE bool operator()(const P& p, const Q& q) const {
    if constexpr (is_pair<P>) {
      return (*this)(p.first, q.first) ||
             (!(*this)(q.first, p.first) && (*this)(p.second, q.second));
    } else if constexpr (std::is_arithmetic_v<P>) {
      const bool only_q_is_nan = p == p && q != q;  // NOLINT(misc-redundant-expression)
      return only_q_is_nan || (order == Order::ascending ? p < q : q < p);
    } else {
      return from_column<0>(p, q);
    }
  }

  template <std::size_t I, class P, class Q>
  ZIPSTRIDE_HOST_DEVICE bool from_column([[maybe_unused]] const P& p,
                                         [[maybe_unused]] const Q& q) const {
    if constexpr (I == ::cuda::std::tuple_size<P>::value) {
      return false;
    } else {
      const auto &a = ::cuda::std::get<I>(p), &b = ::cuda::std::get<I>(q);
      return (*this)(a, b) || (!(*this)(b, a) && from_column<I + 1>(p, q));
    }
  }
};

struct NoValues {};

template <class Policy, class Keys, class Values, class Compare>
constexpr bool can_route() {
  // The cheap tests come first: ADL brings every call of these names here, `std::sort`'s too.
  if constexpr (is_policy<Policy> &&
                (is_ours<Keys> || (is_ours<Values> && !is_zip_iterator<Keys>))) {
    using Key = typename std::iterator_traits<Keys>::value_type;
    return (is_cuda_policy<Policy> || is_cpu_policy<Policy>) &&
           (is_less<Compare, Key> || is_greater<Compare, Key>) && FitOf<Keys>::as_keys &&
           (std::is_same_v<Values, NoValues> || FitOf<Values>::as_values);
  } else {
    return false;
  }
}

template <class Policy, class Keys, class Values, class Compare>
using IfRouted = std::enable_if_t<can_route<Policy, Keys, Values, Compare>(), int>;

inline namespace ZIPSTRIDE_ABI {

template <class Policy, class Keys, class Values>
void run_engine(Policy& policy, Keys keys, Index size, [[maybe_unused]] Values values,
                Order order) {
  if (size == 0) return;
  const auto exec = zipstride::make_executor(policy);
  using Space = typename decltype(exec)::space;
  if constexpr (std::is_same_v<Values, NoValues>) {
    zipstride::sort(exec, columns_of<Space>(keys, size), order);
  } else {
    zipstride::sort_by_key(exec, columns_of<Space>(keys, size), columns_of<Space>(values, size),
                           order);
  }
}

// Host and device, because nvcc silently drops a host function that Thrust calls in a kernel.
ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class Compare, class Policy, class Keys, class Values>
ZIPSTRIDE_HOST_DEVICE void route([[maybe_unused]] Policy& policy, Keys first, Keys last,
                                 [[maybe_unused]] Values values) {
  constexpr Order order = is_less<Compare, typename std::iterator_traits<Keys>::value_type>
                              ? Order::ascending
                              : Order::descending;
#if defined(__CUDA_ARCH__)
  // The device pass must instantiate the kernels that the host pass launches.
  using Instantiated [[maybe_unused]] =
      std::integral_constant<decltype(&run_engine<Policy, Keys, Values>),
                             &run_engine<Policy, Keys, Values>>;
  if constexpr (std::is_same_v<Values, NoValues>) {
    stable_sort(detail::entry(thrust::seq), first, last, EngineOrder<order>{});
  } else {
    stable_sort_by_key(detail::entry(thrust::seq), first, last, values, EngineOrder<order>{});
  }
#else
  run_engine(policy, first, last - first, values, order);
#endif
}

template <class Policy, class Keys, class Compare = std::less<>,
          IfRouted<Policy, Keys, NoValues, Compare> = 0>
ZIPSTRIDE_HOST_DEVICE void sort(Policy& policy, Keys first, Keys last, Compare /*compare*/ = {}) {
  route<Compare>(policy, first, last, NoValues{});
}

template <class Policy, class Keys, class Compare = std::less<>,
          IfRouted<Policy, Keys, NoValues, Compare> = 0>
ZIPSTRIDE_HOST_DEVICE void stable_sort(Policy& policy, Keys first, Keys last,
                                       Compare /*compare*/ = {}) {
  route<Compare>(policy, first, last, NoValues{});
}

template <class Policy, class Keys, class Values, class Compare = std::less<>,
          IfRouted<Policy, Keys, Values, Compare> = 0>
ZIPSTRIDE_HOST_DEVICE void sort_by_key(Policy& policy, Keys first, Keys last, Values values,
                                       Compare /*compare*/ = {}) {
  route<Compare>(policy, first, last, values);
}

template <class Policy, class Keys, class Values, class Compare = std::less<>,
          IfRouted<Policy, Keys, Values, Compare> = 0>
ZIPSTRIDE_HOST_DEVICE void stable_sort_by_key(Policy& policy, Keys first, Keys last, Values values,
                                              Compare /*compare*/ = {}) {
  route<Compare>(policy, first, last, values);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::routing
