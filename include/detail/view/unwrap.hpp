// Overloads that `thrust::reduce` and `thrust::transform` find by ADL on view iterators.
//
// CUB uses vector loads and bulk copies only when the iterator's type promises contiguous memory,
// but a view knows that only at run time. So these look once, and pass pointers if they can.
#pragma once

#include <type_traits>

#include "../base/config.hpp"
#include "thrust_internals.hpp"

namespace zipstride::detail::unwrap {

// A base of the view iterator, which makes ADL look in this namespace.
struct MaybeContiguous {};

template <class Iterator>
inline constexpr bool is_wrapped = std::is_base_of_v<MaybeContiguous, Iterator>;

template <class Policy, class... Iterators>
using IfWrapped =
    std::enable_if_t<is_policy<Policy> && is_cuda_policy<Policy> && (is_wrapped<Iterators> || ...),
                     int>;

template <class Iterator>
ZIPSTRIDE_HOST_DEVICE bool can_unwrap([[maybe_unused]] const Iterator& it) {
  if constexpr (is_wrapped<Iterator>) {
    return it.axes().count == 1 && it.axes().strides[0] == 1;
  } else {
    return true;
  }
}

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class Iterator>
ZIPSTRIDE_HOST_DEVICE auto unwrapped(const Iterator& it) {
  if constexpr (is_wrapped<Iterator>) {
    return it.data() + it.position();
  } else {
    return it;
  }
}

inline namespace ZIPSTRIDE_ABI {

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class Policy, class In, class... Rest, IfWrapped<Policy, In> = 0>
ZIPSTRIDE_HOST_DEVICE auto reduce(Policy& policy, In first, In last, Rest... rest) {
  if (can_unwrap(first)) {
    return reduce(cuda_back_end(policy), unwrapped(first), unwrapped(last), rest...);
  }
  return reduce(cuda_back_end(policy), first, last, rest...);
}

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class Policy, class In, class Out, class Op, IfWrapped<Policy, In, Out> = 0>
ZIPSTRIDE_HOST_DEVICE Out transform(Policy& policy, In first, In last, Out out, Op op) {
  if (!can_unwrap(first) || !can_unwrap(out)) {
    return transform(cuda_back_end(policy), first, last, out, op);
  }
  transform(cuda_back_end(policy), unwrapped(first), unwrapped(last), unwrapped(out), op);
  return out + (last - first);
}

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class Policy, class In, class Other, class Out, class Op,
          IfWrapped<Policy, In, Other, Out> = 0>
ZIPSTRIDE_HOST_DEVICE Out transform(Policy& policy, In first, In last, Other other, Out out,
                                    Op op) {
  if (!can_unwrap(first) || !can_unwrap(other) || !can_unwrap(out)) {
    return transform(cuda_back_end(policy), first, last, other, out, op);
  }
  transform(cuda_back_end(policy), unwrapped(first), unwrapped(last), unwrapped(other),
            unwrapped(out), op);
  return out + (last - first);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::unwrap
