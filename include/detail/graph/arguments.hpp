// Turns the typed arguments of the graph operations into the parts of a job.
#pragma once

#include <array>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../../zipstride/reducers.hpp"
#include "../../zipstride/sort_coo.hpp"
#include "jobs.hpp"

namespace zipstride::detail {

// An operation with a data-dependent size returns it, unless it cannot wait for it.
template <class Exec>
using CountResult = std::conditional_t<std::is_same_v<Exec, CudaNosync>, void, Index>;

template <class T>
inline constexpr bool is_count = false;
template <class Space>
inline constexpr bool is_count<View<Index, 0, Space>> = true;

// Finds the count among a call's trailing arguments.
template <class Exec, class... Extras>
Index* count_output(const Extras&... extras) {
  constexpr int given = (0 + ... + int{is_count<Extras>});
  static_assert(given == 1 || (given == 0 && !std::is_same_v<Exec, CudaNosync>),
                "zipstride: under nosync(), pass a DeviceView<Index, 0> to receive the count");
  Index* count = nullptr;
  [[maybe_unused]] const auto take = [&](const auto& extra) {
    if constexpr (is_count<std::decay_t<decltype(extra)>>) {
      require_space<Exec, std::decay_t<decltype(extra)>>();
      count = extra.data();
    }
  };
  (take(extras), ...);
  return count;
}

// The same, for a call whose only trailing argument is the count.
template <class Exec, class... Count>
Index* only_count(const Count&... count) {
  static_assert((is_count<Count> && ...), "zipstride: the count is a rank-0 view of Index");
  return count_output<Exec>(count...);
}

// An output with one integer for each of `size` items.
template <class Exec, class Output>
Ids id_output(const char* call, const char* name, const Output& output, Index size) {
  require_space<Exec, Output>();
  require_writable(output);
  if (output.size() != size) {
    fail<InvalidArgument>(call, "there is room for ", output.size(), " ", name, ", but ", size,
                          " are needed");
  }
  return ids_of(output);
}

template <class Graph, int... I>
auto payloads_of([[maybe_unused]] const Graph& graph, std::integer_sequence<int, I...>) {
  return std::make_tuple(graph.template payload<I>()...);
}

// The payload views of a Coo, Csr or CooTensor, as a tuple.
template <class Graph>
auto payloads_of(const Graph& graph) {
  return payloads_of(graph, std::make_integer_sequence<int, Graph::payload_count>{});
}

template <class Graph>
std::array<Column, Graph::payload_count> payload_columns(const Graph& graph) {
  return std::apply(
      [](const auto&... views) {
        return std::array<Column, Graph::payload_count>{column_of(views)...};
      },
      payloads_of(graph));
}

template <class Graph>
void require_writable_payloads(const Graph& graph) {
  std::apply([](const auto&... views) { require_writable(views...); }, payloads_of(graph));
}

template <class From, class To>
void require_like(const char* call, int payload, const From& from, const To& to) {
  static_assert(std::is_same_v<typename From::value_type, typename To::value_type> &&
                    From::static_rank == To::static_rank,
                "zipstride: an output payload has the type and rank of its input");
  if constexpr (From::static_rank == 2) {
    if (from.extent(1) != to.extent(1)) {
      fail<InvalidArgument>(call, "payload ", payload, " has ", from.extent(1),
                            " values per entry, but its output has ", to.extent(1));
    }
  }
}

template <class From, class To, int... I>
void require_like([[maybe_unused]] const char* call, [[maybe_unused]] const From& from,
                  [[maybe_unused]] const To& to, std::integer_sequence<int, I...>) {
  (require_like(call, I, from.template payload<I>(), to.template payload<I>()), ...);
}

// `to` must be able to take a copy of the entries of `from`.
template <class From, class To>
void require_output_for(const char* call, const From& from, const To& to, Index size) {
  static_assert(From::payload_count == To::payload_count,
                "zipstride: the input and the output have different numbers of payloads");
  require_writable_payloads(to);
  require_like(call, from, to, std::make_integer_sequence<int, From::payload_count>{});
  if (to.size() != size) {
    fail<InvalidArgument>(call, "the output has room for ", to.size(), " entries, but ", size,
                          " are needed");
  }
}

template <class T>
inline constexpr bool is_tuple = false;
template <class... T>
inline constexpr bool is_tuple<std::tuple<T...>> = true;

template <class Reducer>
constexpr Reduction::Op op_of() {
  using Op = Reduction::Op;
  if (std::is_same_v<Reducer, Sum>) return Op::sum;
  if (std::is_same_v<Reducer, Product>) return Op::product;
  if (std::is_same_v<Reducer, Min>) return Op::min;
  if (std::is_same_v<Reducer, Max>) return Op::max;
  if (std::is_same_v<Reducer, Mean>) return Op::mean;
  if (std::is_same_v<Reducer, First>) return Op::first;
  return std::is_same_v<Reducer, Last> ? Op::last : Op::user;
}

inline namespace ZIPSTRIDE_ABI {

template <class Payload, class Reducer>
Reduction reduction_for([[maybe_unused]] const Reducer& reducer) {
  using T = typename Payload::value_type;
  using Op = Reduction::Op;
  constexpr Op op = op_of<Reducer>();
  Reduction reduction;
  reduction.op = op;
  reduction.width = sizeof(T);
  if constexpr (op == Op::user) {
    reduction.user_operator = &reducer;
    reduction.fold = [](const Context& context, const FoldTask& task, const void* user_operator) {
      using Rule = UserRule<T, Reducer>;
      run_here<typename Payload::space>(
          context, FoldJob<Rule>{task, Rule{*static_cast<const Reducer*>(user_operator)}});
    };
  } else if constexpr (op != Op::first && op != Op::last) {
    static_assert((std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float> ||
                      std::is_same_v<T, double>,
                  "zipstride: this reducer needs integers, floats or doubles; give this payload "
                  "First, Last or your own operator");
    static_assert(!std::is_same_v<T, bool> || op != Op::sum,
                  "zipstride: a sum of bools is no bool; use Max for 'any' and Min for 'all'");
    if constexpr (std::is_integral_v<T>) {
      reduction.number = std::is_signed_v<T> ? Reduction::Number::signed_integer
                                             : Reduction::Number::unsigned_integer;
    }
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
