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
#include "any.hpp"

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
using IfReducer = std::enable_if_t<!is_view<Reducer> && !is_any<Reducer> && !is_owner<Reducer> &&
                                       !std::is_integral_v<Reducer> && !std::is_array_v<Reducer> &&
                                       is_if_empty<Empty>,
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
  static_assert(is_number<In> || op_of<Reducer> == Op::user,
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

// The result may point to `reducer`.
template <class Space, class Accumulator, class In, class Out, class Reducer>
Reduction reduction_for(const Reducer& reducer) {
  using Rule = decltype(rule_for<Accumulator, In, Out>(reducer));
  if constexpr (Rule::built_in) {
    return reduction_by<Space, Rule>(op_of<Reducer>, DType::of<In>(),
                                     rule_for<Accumulator, In, Out>(reducer));
  } else {
    return reduction_by<Space, Rule>(Op::user, DType::of<In>(), &reducer);
  }
}

// For the duplicates of one payload.
template <class Payload, class Reducer>
Reduction payload_reduction([[maybe_unused]] const Reducer& reducer) {
  using T = typename Payload::value_type;
  constexpr Op op = op_of<Reducer>;
  static_assert(op > Op::mean || is_number<T>,
                "zipstride: this reducer needs integers or floats; give this payload "
                "First, Last or your own operator");
  static_assert(!finds_position<Reducer>, "zipstride: ArgMin and ArgMax are for reduce");
  if constexpr (op == Op::first || op == Op::last || (op <= Op::mean && !is_number<T>)) {
    return {op, DType::of<T>()};
  } else if constexpr (op == Op::user) {
    return reduction_by<typename Payload::space, OperatorRule<T, T, T, Reducer>>(op, DType::of<T>(),
                                                                                 &reducer);
  } else {
    return reduction_for<typename Payload::space, void, T, T>(reducer);
  }
}

template <class Payloads, class Reducer, std::size_t... I>
std::array<Reduction, sizeof...(I)> reductions_for([[maybe_unused]] const Reducer& reducer,
                                                   std::index_sequence<I...>) {
  if constexpr (is_tuple<Reducer>) {
    static_assert(std::tuple_size_v<Reducer> == sizeof...(I),
                  "zipstride: give one reducer, or a tuple with one for each payload");
    return {payload_reduction<std::tuple_element_t<I, Payloads>>(std::get<I>(reducer))...};
  } else {
    return {payload_reduction<std::tuple_element_t<I, Payloads>>(reducer)...};
  }
}

template <class Reducer>
inline constexpr bool is_any_reducer = is_one_of<Reducer, AnyReducer, std::vector<AnyReducer>>;

template <class Space, class Reducer>
std::vector<Reduction> any_reductions(const char* call, const AnyViews<Space>& payloads,
                                      const Reducer& reducer) {
  std::vector<AnyReducer> reducers;
  if constexpr (is_list<Reducer>) {
    reducers = reducer;
  } else if constexpr (is_tuple<Reducer>) {
    reducers = std::apply([](auto... each) { return std::vector<AnyReducer>{each...}; }, reducer);
  } else {
    static_assert(std::is_convertible_v<Reducer, AnyReducer>,
                  "zipstride: run-time types take only the built-in reducers");
    reducers.assign(payloads.size(), reducer);
  }
  if (reducers.size() != payloads.size())
    fail<InvalidArgument>(call, "there are ", reducers.size(), " reducers for ", payloads.size(),
                          " payloads");
  std::vector<Reduction> reductions;
  for (std::size_t i = 0; i < payloads.size(); ++i) {
    const ReducerChoice choice = choice_of(reducers[i]);
    const Op op = choice.op;
    const ElementType type = payloads[i].type();
    if (op == Op::argmin || op == Op::argmax)
      fail<InvalidArgument>(call, "ArgMin and ArgMax are for reduce");
    reductions.push_back(op <= Op::mean ? any_reduction<Space>(call, choice, type, type)
                                        : Reduction{op, dtype_of(type)});
  }
  return reductions;
}

// One for each payload. The result may point into `reducer`.
template <class Graph, class Reducer>
auto reductions_for([[maybe_unused]] const char* call, const Graph& graph, const Reducer& reducer) {
  if constexpr (is_any<Graph> || is_any_reducer<Reducer>) {
    return any_reductions(call, any_views_of<typename Graph::space>(payloads_of(graph)), reducer);
  } else {
    return reductions_for<decltype(payloads_of(graph))>(
        reducer, std::make_index_sequence<Graph::payload_count>{});
  }
}

// The reduction of the rows of `in` into those of `out`, each a typed view or an AnyView. The
// result may point to `reducer`.
template <class Exec, class Accumulator, class In, class Out, class Reducer, class Empty>
RowReduction row_reduction(const char* call, const In& in, const Out& out, const Reducer& reducer,
                           const Empty& if_empty) {
  using Space = typename Exec::space;
  require_space<Exec, In, Out>();
  axis_of(call, 0, min_of(in.rank(), out.rank()));
  RowReduction rows{strided_of(in), output_of(out), {}};
  if constexpr (is_any<In> || is_any<Out> || is_any_reducer<Reducer>) {
    static_assert(std::is_void_v<Accumulator>,
                  "zipstride: with run-time types, the output's type is the accumulator");
    const ReducerChoice choice = choice_of(AnyReducer(reducer));
    const Op op = choice.op;
    const ElementType type = AnyView<Space>(out).type();
    rows.reduction = any_reduction<Space>(call, choice, AnyView<Space>(in).type(), type);
    if constexpr (!std::is_same_v<Empty, NoValue>) {
      rows.facts.if_empty = element_of(if_empty.value, type);
    } else if (op == Op::sum || op == Op::product) {
      rows.facts.if_empty = element_of(op == Op::product, type);
    }
    if (op > Op::last) rows.facts.largest_position = dtype_of(type).largest();
  } else {
    rows.reduction =
        reduction_for<Space, Accumulator, typename In::value_type, typename Out::value_type>(
            reducer);
    rows.facts = facts_for<typename Out::value_type, Reducer>(if_empty);
  }
  return rows;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
