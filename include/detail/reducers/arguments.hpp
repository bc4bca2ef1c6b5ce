// Turns a reducer and the types around it into a rule.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>

#include "../../zipstride/reducers.hpp"
#include "../data/describe.hpp"
#include "../data/owners.hpp"
#include "../runtime/dispatch.hpp"
#include "fold.hpp"

namespace zipstride::detail {

template <class T, class... Candidates>
inline constexpr bool is_one_of = std::disjunction_v<std::is_same<T, Candidates>...>;

template <class Reducer>
inline constexpr bool finds_position = is_one_of<Reducer, ArgMin, ArgMax>;

// Stands for an IfEmpty that was not given.
struct NoValue {};

template <class T>
inline constexpr bool is_if_empty = std::is_same_v<T, NoValue>;
template <class T>
inline constexpr bool is_if_empty<IfEmpty<T>> = true;

// Tells a reducer from the other things that may stand in its place among overloads.
template <class Reducer, class Empty>
using IfReducer =
    std::enable_if_t<!is_view<Reducer> && !is_owner<Reducer> && !std::is_integral_v<Reducer> &&
                         !std::is_array_v<Reducer> && is_if_empty<Empty>,
                     int>;

template <class Given, class Default>
using GivenOr = std::conditional_t<std::is_void_v<Given>, Default, Given>;

// The type that `reduce` returns if it is given no accumulator.
template <class T, class Reducer>
using DefaultResult = std::conditional_t<
    finds_position<Reducer>, Index,
    std::conditional_t<
        !std::is_integral_v<T> || !is_one_of<Reducer, Sum, Product, Mean>, T,
        std::conditional_t<std::is_same_v<Reducer, Mean>, double,
                           std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>>>;

template <class Reducer>
inline constexpr Op op_of = std::is_same_v<Reducer, Sum>       ? Op::sum
                            : std::is_same_v<Reducer, Product> ? Op::product
                            : std::is_same_v<Reducer, Min>     ? Op::min
                            : std::is_same_v<Reducer, Max>     ? Op::max
                            : std::is_same_v<Reducer, Mean>    ? Op::mean
                            : std::is_same_v<Reducer, First>   ? Op::first
                            : std::is_same_v<Reducer, Last>    ? Op::last
                                                               : Op::user;

template <class T>
inline constexpr bool is_tuple = false;
template <class... T>
inline constexpr bool is_tuple<std::tuple<T...>> = true;

template <class Accumulator, class In, class Out, class Reducer>
auto arithmetic_rule() {
  constexpr bool compares = is_one_of<Reducer, Min, Max>;
  constexpr Op op = op_of<Reducer>;
  using Wanted = GivenOr<Accumulator, Out>;
  static_assert(is_number<Wanted> && std::is_integral_v<Wanted> == std::is_integral_v<Out>,
                "zipstride: the accumulator and the output must be both integers or both reals");
  if constexpr (is_real_number<Out>) {
    using P = Widened<GivenOr<Accumulator, std::common_type_t<Widened<In>, Widened<Out>>>>;
    return NumberRule<P>{op, DType::of<In>(), DType::of<Out>()};
  } else {
    static_assert(std::is_integral_v<In>, "zipstride: reals cannot be reduced into integers");
    static_assert(sizeof(Wanted) >= sizeof(Out),
                  "zipstride: an integer accumulator must be as wide as the output");
    static_assert(!std::is_same_v<Out, bool> || op != Op::sum,
                  "zipstride: a sum of bools is no bool; use Max for 'any' and Min for 'all'");
    constexpr bool holds = std::numeric_limits<Out>::digits >= std::numeric_limits<In>::digits &&
                           (std::is_signed_v<Out> || !std::is_signed_v<In>);
    static_assert(holds || (is_one_of<Reducer, Sum, Product> && !std::is_same_v<Out, bool>),
                  "zipstride: the output's type must hold every value of the input's");
    // Sums and products wrap, so a wider accumulator would leave the same bits in the output.
    using P = std::conditional_t<sizeof(Out) <= 4, std::int32_t, std::int64_t>;
    constexpr bool flips = compares && std::is_unsigned_v<Out> && sizeof(Out) == sizeof(P);
    if constexpr (op == Op::mean) {
      return IntegerMeanRule{DType::of<In>(), DType::of<Out>()};
    } else {
      return NumberRule<P>{op, DType::of<In>(), DType::of<Out>(),
                           flips ? std::numeric_limits<P>::min() : 0};
    }
  }
}

template <class Accumulator, class In, class Out, class Reducer>
auto rule_for([[maybe_unused]] const Reducer& reducer) {
  static_assert(!is_one_of<Reducer, First, Last>,
                "zipstride: First and Last are for coalesce; select or gather the values instead");
  static_assert(is_number<In> || (op_of<Reducer> == Op::user && !finds_position<Reducer>),
                "zipstride: this call needs integers or floats");
  if constexpr (finds_position<Reducer>) {
    static_assert(std::is_integral_v<Out> && !std::is_same_v<Out, bool> && sizeof(Out) <= 8,
                  "zipstride: ArgMin and ArgMax write positions, so the output holds integers");
    return PositionRule{std::is_same_v<Reducer, ArgMax>, DType::of<In>(), DType::of<Out>()};
  } else if constexpr (op_of<Reducer> <= Op::mean) {
    static_assert(is_number<Out>, "zipstride: this reducer needs integers or floats");
    return arithmetic_rule<Accumulator, In, Out, Reducer>();
  } else {
    using P = GivenOr<Accumulator, Out>;
    static_assert(std::is_trivially_copyable_v<P> && std::is_default_constructible_v<P> &&
                      sizeof(P) <= largest_value && sizeof(Out) <= largest_value,
                  "zipstride: an accumulator is trivially copyable, default constructible, and "
                  "at most 128 bytes");
    return OperatorRule<In, P, Out, Reducer>{reducer};
  }
}

template <class Out, class Reducer, class Empty>
ReducerFacts facts_for([[maybe_unused]] const Empty& if_empty) {
  ReducerFacts facts;
  if constexpr (!std::is_same_v<Empty, NoValue>) {
    facts.if_empty = EmptyResult::of(convert<Out>(if_empty.value));
  } else if constexpr (is_one_of<Reducer, Sum, Product>) {
    facts.if_empty = EmptyResult::of(convert<Out>(std::is_same_v<Reducer, Product>));
  }
  if constexpr (finds_position<Reducer>) facts.largest_position = std::numeric_limits<Out>::max();
  return facts;
}

inline namespace ZIPSTRIDE_ABI {

// Only the built-in rules are precompiled.
template <class Space, template <class> class Job, class Rule>
void run_with_rule(const Context& context, const Job<Rule>& job) {
  if constexpr (Rule::built_in) {
    dispatch<Space>(context, job);
  } else {
    run_here<Space>(context, job);
  }
}

template <class Payload, class Reducer>
Reduction reduction_for([[maybe_unused]] const Reducer& reducer) {
  using T = typename Payload::value_type;
  constexpr Op op = op_of<Reducer>;
  static_assert(op > Op::mean || is_number<T>,
                "zipstride: this reducer needs integers or floats; give this payload "
                "First, Last or your own operator");
  static_assert(!std::is_same_v<T, bool> || op != Op::sum,
                "zipstride: a sum of bools is no bool; use Max for 'any' and Min for 'all'");
  Reduction reduction{op, DType::of<T>()};
  if constexpr (op == Op::user) {
    reduction.user_operator = &reducer;
    reduction.fold = [](const Context& context, const FoldTask& task, const void* user_operator) {
      const OperatorRule<T, T, T, Reducer> rule{*static_cast<const Reducer*>(user_operator)};
      run_step<typename Payload::space>(
          context, [&](const auto& backend) { fold_runs(backend, task, rule); });
    };
  }
  return reduction;
}

template <class Payloads, class Reducer, std::size_t... I>
std::array<Reduction, sizeof...(I)> reductions_for([[maybe_unused]] const Reducer& reducer,
                                                   std::index_sequence<I...>) {
  if constexpr (is_tuple<Reducer>) {
    static_assert(std::tuple_size_v<Reducer> == sizeof...(I),
                  "zipstride: give one reducer, or a tuple with one for each payload");
    return {reduction_for<std::tuple_element_t<I, Payloads>>(std::get<I>(reducer))...};
  } else {
    return {reduction_for<std::tuple_element_t<I, Payloads>>(reducer)...};
  }
}

// The result points into `reducer`.
template <class Graph, class Reducer>
auto reductions_for(const Graph& graph, const Reducer& reducer) {
  return reductions_for<decltype(payloads_of(graph))>(
      reducer, std::make_index_sequence<Graph::payload_count>{});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
