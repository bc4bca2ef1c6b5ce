// Overloads that Thrust's four sorts find by ADL on pair iterators, and that run the radix engine.
// A call that they do not accept goes on to Thrust's own sort.
#pragma once

#include <cuda/std/functional>

#include <functional>
#include <type_traits>

#include "../../zipstride/pair.hpp"
#include "../../zipstride/sort.hpp"
#include "../../zipstride/thrust.hpp"
#include "../base/config.hpp"
#include "../view/thrust_internals.hpp"
#include "iterator_columns.hpp"

namespace zipstride::detail::routing {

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
    } else {
      const bool only_q_is_nan = p == p && q != q;  // NOLINT(misc-redundant-expression)
      return only_q_is_nan || (order == Order::ascending ? p < q : q < p);
    }
  }
};

struct NoValues {};

template <class Policy, class Keys, class Values, class Compare>
constexpr bool can_route() {
  // The cheap tests come first: ADL brings every call of these names here, `std::sort`'s too.
  if constexpr (is_policy<Policy> && (is_pair_iterator<Keys> || is_pair_iterator<Values>) &&
                !is_zip_iterator<Keys>) {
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
