/// @file
/// Reductions over all axes of a view, one axis, or several.
///
/// A `reducer` is `Sum`, `Product`, `Min`, `Max`, `Mean`, `ArgMin`, `ArgMax`, or an associative and
/// commutative function object `A(A, A)`. Values are converted to the accumulator type `A`, which
/// is the output's unless it is given, as in `reduce<double>(...)`; doubles stay doubles until they
/// are written. Positions count in row-major order of the reduced axes.
///
/// For one layout and back end, the built-in reducers give the same bits on every run and for every
/// thread count, and sums are as accurate as pairwise summation. With no values, `Sum` gives 0 and
/// `Product` 1; the other reducers need a trailing `IfEmpty{value}`.
///
/// Each call throws `InvalidArgument`, before any write, for a bad axis, an output that has the
/// wrong shape or overlaps the input or itself, or no values and no result for that.
#pragma once

#include <type_traits>

#include "../detail/nd/copy_jobs.hpp"
#include "../detail/nd/reduce.hpp"
#include "../detail/reducers/arguments.hpp"
#include "executor.hpp"
#include "reducers.hpp"
#include "view.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/nd/copy.hpp"
#endif

namespace zipstride {
namespace detail::nd {

inline unsigned axis_bits(const Shape& axes, int rank) {
  unsigned bits = 0;
  for (const Index axis : axes) {
    if (axis < 0 || axis >= rank) {
      fail<InvalidArgument>("reduce", "there is no axis ", axis, " in a view of rank ", rank);
    }
    if ((bits >> axis & 1) != 0) fail<InvalidArgument>("reduce", axes, " names an axis twice");
    bits |= 1U << axis;
  }
  return bits;
}

inline namespace ZIPSTRIDE_ABI {

template <class Accumulator, class Exec, class In, class Out, class Reducer, class Empty>
void run_reduce(const Exec& exec, const In& in, unsigned axes, const Out& out,
                const Reducer& reducer, const Empty& if_empty, bool to_host) {
  using Result = typename Out::value_type;
  require_space<Exec, In>();
  const auto rule = rule_for<Accumulator, typename In::value_type, Result>(reducer);
  run_with_rule<typename Exec::space>(
      context_of(exec, "reduce"),
      ReduceJob<std::decay_t<decltype(rule)>>{strided_of(in), output_of(out), axes, rule,
                                              facts_for<Result, Reducer>(if_empty), to_host});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail::nd

inline namespace ZIPSTRIDE_ABI {

/// Reduces `axis`, which is one number or a list such as `{0, 2}`. `out` has the other axes, in
/// order.
/// @par Scratch
///   Partial results, which are far fewer than the values; on the host also a buffer a thread.
template <class Accumulator = void, class Exec, class T, int Rank, class From, class U, int ToRank,
          class To, class Reducer = Sum, class Empty = detail::NoValue,
          detail::IfExecutor<Exec> = 0, detail::IfReducer<Reducer, Empty> = 0>
void reduce(const Exec& exec, const View<T, Rank, From>& in, const Indices<dynamic_rank>& axis,
            const View<U, ToRank, To>& out, const Reducer& reducer = {},
            const Empty& if_empty = {}) {
  detail::require_space<Exec, View<U, ToRank, To>>();
  detail::nd::run_reduce<Accumulator>(exec, in, detail::nd::axis_bits(axis, in.rank()), out,
                                      reducer, if_empty, false);
}

/// Reduces all elements into `out`, which has rank 0.
template <class Accumulator = void, class Exec, class T, int Rank, class From, class U, int ToRank,
          class To, class Reducer = Sum, class Empty = detail::NoValue,
          detail::IfExecutor<Exec> = 0, detail::IfReducer<Reducer, Empty> = 0>
void reduce(const Exec& exec, const View<T, Rank, From>& in, const View<U, ToRank, To>& out,
            const Reducer& reducer = {}, const Empty& if_empty = {}) {
  detail::require_space<Exec, View<U, ToRank, To>>();
  detail::nd::run_reduce<Accumulator>(exec, in, ~0U, out, reducer, if_empty, false);
}

/// Reduces all elements, and returns the result as an `Accumulator`. By default, as in NumPy, sums
/// and products of integers have 64 bits, their mean is a `double`, and a position is an `Index`.
template <class Accumulator = void, class Exec, class T, int Rank, class Space, class Reducer = Sum,
          class Empty = detail::NoValue, detail::IfExecutor<Exec> = 0,
          detail::IfReducer<Reducer, Empty> = 0>
[[nodiscard]] auto reduce(const Exec& exec, const View<T, Rank, Space>& in,
                          const Reducer& reducer = {}, const Empty& if_empty = {}) {
  static_assert(!std::is_same_v<Exec, CudaNosync>,
                "zipstride::reduce: under nosync(), pass a rank-0 view to receive the result");
  using Result = detail::GivenOr<Accumulator, detail::DefaultResult<std::remove_cv_t<T>, Reducer>>;
  Result result{};
  detail::nd::run_reduce<Accumulator>(exec, in, ~0U, host_view(&result), reducer, if_empty, true);
  return result;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
