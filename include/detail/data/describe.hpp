// Turns the typed arguments of a public call into the parts of a job. What types alone decide is
// checked here, at compile time; the job checks the rest.
#pragma once

#include <array>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../../zipstride/coo.hpp"
#include "../../zipstride/executor.hpp"
#include "../../zipstride/zip.hpp"
#include "ids.hpp"
#include "owners.hpp"

namespace zipstride::detail {

template <class Columns>
auto as_zip(const Columns& columns) {
  static_assert(is_zip<Columns> || is_view<Columns>, "zipstride: give a view or a zip of views");
  if constexpr (is_zip<Columns>) {
    return columns;
  } else {
    return zip(columns);
  }
}

template <class Zipped, class F, int... I>
decltype(auto) apply_columns(const Zipped& zipped, const F& f, std::integer_sequence<int, I...>) {
  return f(zipped.template column<I>()...);
}

// Calls f with the views of a zip, or with a single view.
template <class Columns, class F>
decltype(auto) apply_columns(const Columns& columns, const F& f) {
  const auto zipped = as_zip(columns);
  return apply_columns(zipped, f, std::make_integer_sequence<int, zipped.column_count>{});
}

template <class... Views>
constexpr void require_writable(const Views&... /*views*/) {
  static_assert(!(std::is_const_v<typename Views::element_type> || ...),
                "zipstride: this call writes to a view of const elements");
}

template <class Columns>
void require_writable_columns(const Columns& columns) {
  apply_columns(columns, [](const auto&... views) { require_writable(views...); });
}

template <class Columns>
auto keys_of(const Columns& columns) {
  return apply_columns(columns, [](const auto&... views) { return std::array{key_of(views)...}; });
}

template <class Columns>
auto columns_of(const Columns& columns) {
  return apply_columns(columns,
                       [](const auto&... views) { return std::array{column_of(views)...}; });
}

template <class List>
KeySet key_set(List& keys, Index size, Order order) {
  return {span_of(keys), static_cast<int>(keys.size()), size, order == Order::descending};
}

// The row and the column, with the ranges that the shape promises.
template <class... Views>
std::array<Key, 2> id_keys_of(const Coo<Views...>& edges) {
  return {id_key_of(edges.row(), edges.shape()[0], "row"),
          id_key_of(edges.col(), edges.shape()[1], "column")};
}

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

template <class Exec, class Output>
Ids id_output(const Output& output) {
  static_assert(is_view<Output>, "zipstride: give a view here: array.view(), or host_view(vector)");
  require_space<Exec, Output>();
  require_writable(output);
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

template <class Graph>
auto payload_types_of(const Graph& graph) {
  return std::apply(
      [](auto... views) {
        return std::tuple<View<typename decltype(views)::value_type, decltype(views)::static_rank,
                               HostSpace>...>{};
      },
      payloads_of(graph));
}

// `to` must be able to take a copy of the payloads of `from`.
template <class From, class To>
void require_output_for(const From& from, const To& to) {
  static_assert(
      std::is_same_v<decltype(payload_types_of(from)), decltype(payload_types_of(to))>,
      "zipstride: the output's payloads must have the number, types and ranks of the input's");
  require_writable_payloads(to);
}

}  // namespace zipstride::detail
