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
#include "ndarray.hpp"
#include "reducers.hpp"
#include "view.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/nd/copy.hpp"
#endif

namespace zipstride {
namespace detail::nd {

inline unsigned axis_bits(const Shape& axes, int rank) {
  unsigned bits = 0;
  for (const Index given : axes) {
    const int axis = axis_of("reduce", given, rank);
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
/// order, or all axes with an extent of 1 for those reduced.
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

/// The same into a new row-major array without the reduced axes, from the resource of `exec`. Its
/// elements have the type that the form for all elements returns.
template <class Accumulator = void, class Exec, class T, int Rank, class Space, std::size_t Count,
          class Reducer = Sum, class Empty = detail::NoValue, detail::IfExecutor<Exec> = 0,
          detail::IfReducer<Reducer, Empty> = 0>
[[nodiscard]] auto reduce(const Exec& exec, const View<T, Rank, Space>& in,
                          const detail::AnyInteger (&axes)[Count], const Reducer& reducer = {},
                          const Empty& if_empty = {}) {
  static_assert(Rank == dynamic_rank || Rank >= int{Count}, "zipstride::reduce: too many axes");
  using Result = detail::GivenOr<Accumulator, detail::DefaultResult<std::remove_cv_t<T>, Reducer>>;
  const unsigned bits = detail::nd::axis_bits(detail::to_indices(axes), in.rank());
  NdArray<Result, Rank == dynamic_rank ? Rank : Rank - int{Count}, Space> out(
      exec, detail::without_axes(detail::strided_of(in), bits).extents);
  detail::nd::run_reduce<Accumulator>(exec, in, bits, out.view(), reducer, if_empty, false);
  return out;
}

/// The same for one axis.
template <class Accumulator = void, class Exec, class T, int Rank, class Space, class Axis,
          class Reducer = Sum, class Empty = detail::NoValue, detail::IfExecutor<Exec> = 0,
          std::enable_if_t<std::is_integral_v<Axis>, int> = 0,
          detail::IfReducer<Reducer, Empty> = 0>
[[nodiscard]] auto reduce(const Exec& exec, const View<T, Rank, Space>& in, Axis axis,
                          const Reducer& reducer = {}, const Empty& if_empty = {}) {
  const detail::AnyInteger axes[] = {axis};
  return zipstride::reduce<Accumulator>(exec, in, axes, reducer, if_empty);
}

/// Reduces all elements into `out`, which has rank 0, or an extent of 1 for each axis.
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

/// Any of these with owning arrays or vectors in place of views.
template <class Accumulator = void, class Exec, class In, detail::IfOwner<Exec, In> = 0>
auto reduce(const Exec& exec, In&& in) {
  return zipstride::reduce<Accumulator>(exec, detail::viewed(std::forward<In>(in)));
}

/// A vector in second place lists the axes.
template <class Accumulator = void, class Exec, class In, class Second, class... Rest,
          bool Axes = detail::is_vector<std::decay_t<Second>>,
          detail::IfOwner<Exec, In, std::conditional_t<Axes, int, Second>, Rest...> = 0>
auto reduce(const Exec& exec, In&& in, Second&& second, Rest&&... rest) {
  using Given = std::conditional_t<Axes, Indices<dynamic_rank>, Second&&>;
  return zipstride::reduce<Accumulator>(exec, detail::viewed(std::forward<In>(in)),
                                        detail::viewed(static_cast<Given>(second)),
                                        detail::viewed(std::forward<Rest>(rest))...);
}

/// The same with a list of axes.
template <class Accumulator = void, class Exec, class In, std::size_t Count, class... Rest,
          detail::IfOwner<Exec, In, Rest...> = 0>
auto reduce(const Exec& exec, In&& in, const detail::AnyInteger (&axes)[Count], Rest&&... rest) {
  const auto view = detail::viewed(std::forward<In>(in));
  if constexpr (((detail::is_owner<Rest> || detail::is_view<std::decay_t<Rest>>) || ...)) {
    zipstride::reduce<Accumulator>(exec, view, detail::to_indices(axes),
                                   detail::viewed(std::forward<Rest>(rest))...);
  } else {
    return zipstride::reduce<Accumulator>(exec, view, axes, rest...);
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
