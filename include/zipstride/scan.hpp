/// @file
/// Running totals along one axis of a view.
///
/// A `reducer` is `Sum`, `Product`, `Min`, `Max`, or an associative function object `A(A, A)`, and
/// the accumulator type `A` is chosen as in `reduce`. `out` has the shape of `in`, and may be the
/// same view. For one layout and back end, every run and every thread count gives the same bits.
///
/// Each call throws `InvalidArgument`, before any write, for a bad axis, or an output that has the
/// wrong shape, overlaps itself, or overlaps the input without being it.
#pragma once

#include <type_traits>

#include "../detail/data/owners.hpp"
#include "../detail/nd/scan.hpp"
#include "../detail/reducers/arguments.hpp"
#include "executor.hpp"
#include "reducers.hpp"
#include "view.hpp"

namespace zipstride {
namespace detail::nd {
inline namespace ZIPSTRIDE_ABI {

template <class Accumulator, class Exec, class In, class Out, class Reducer>
void run_scan(const Exec& exec, const char* call, const In& in, int axis, const Out& out,
              const Reducer& reducer, const typename Out::value_type* initial) {
  static_assert(!is_one_of<Reducer, Mean, ArgMin, ArgMax>,
                "zipstride: a scan takes Sum, Product, Min, Max or your own operator");
  require_space<Exec, In, Out>();
  auto rule = rule_for<Accumulator, typename In::value_type, typename Out::value_type>(reducer);
  using Rule = decltype(rule);
  typename Rule::Partial start{};
  if (initial != nullptr) start = convert<decltype(start)>(*initial);
  if constexpr (Rule::built_in && std::is_integral_v<decltype(start)>) start ^= rule.flip;
  run_with_rule<typename Exec::space>(
      context_of(exec, call),
      ScanJob<Rule>{strided_of(in), output_of(out), axis_of(call, axis, in.rank()), rule,
                    initial != nullptr ? &start : nullptr});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail::nd

inline namespace ZIPSTRIDE_ABI {

/// Writes to each index along `axis` the total of the values up to and including it.
/// @par Scratch
///   On the device, one accumulator for every 31 values; on the host, far less.
template <class Accumulator = void, class Exec, class In, class Out, class Reducer = Sum,
          detail::IfNoOwner<Exec, In, Out> = 0>
void inclusive_scan(const Exec& exec, const In& in, int axis, const Out& out,
                    const Reducer& reducer = {}) {
  detail::nd::run_scan<Accumulator>(exec, "inclusive_scan", in, axis, out, reducer, nullptr);
}

/// Writes to each index along `axis` the total of `initial` and the values before it.
template <class Accumulator = void, class Exec, class In, class Out, class Reducer,
          detail::IfNoOwner<Exec, In, Out> = 0>
void exclusive_scan(const Exec& exec, const In& in, int axis, const Out& out,
                    const Reducer& reducer, const typename Out::value_type& initial) {
  detail::nd::run_scan<Accumulator>(exec, "exclusive_scan", in, axis, out, reducer, &initial);
}

/// The same for `Sum`, from 0, and `Product`, from 1.
template <class Accumulator = void, class Exec, class In, class Out, class Reducer = Sum,
          detail::IfNoOwner<Exec, In, Out> = 0>
void exclusive_scan(const Exec& exec, const In& in, int axis, const Out& out,
                    const Reducer& reducer = {}) {
  static_assert(detail::is_one_of<Reducer, Sum, Product>,
                "zipstride::exclusive_scan: this reducer has no identity; pass an initial value");
  zipstride::exclusive_scan<Accumulator>(
      exec, in, axis, out, reducer,
      detail::convert<typename Out::value_type>(std::is_same_v<Reducer, Product>));
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS_AND_ACCUMULATOR(inclusive_scan)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS_AND_ACCUMULATOR(exclusive_scan)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
