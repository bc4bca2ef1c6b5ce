// Turns the typed arguments of a public call into the parts of a job. What types alone decide is
// checked here, at compile time; the job checks the rest.
#pragma once

#include <array>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../zipstride/coo.hpp"
#include "../../zipstride/executor.hpp"
#include "../../zipstride/zip.hpp"
#include "describe_any.hpp"
#include "owners.hpp"

namespace zipstride::detail {

template <class T>
inline constexpr bool is_tuple = false;
template <class... T>
inline constexpr bool is_tuple<std::tuple<T...>> = true;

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

template <class View>
constexpr void require_writable_view(const View& /*view*/) {
  static_assert(!std::is_const_v<typename View::element_type>,
                "zipstride: this call writes to a view of const elements");
}

template <class... Views>
constexpr void require_writable(const Views&... views) {
  (require_writable_view(views), ...);
}

// f(view) for a view, or for each of a zip, a tuple or a list of views. The result is an array of
// T, or a vector where their number is known only at run time.
template <class T, class Columns, class F>
auto map_columns(const Columns& columns, const F& f) {
  const auto each = [&](const auto&... views) {
    return std::array<T, sizeof...(views)>{f(views)...};
  };
  if constexpr (is_list<Columns>) {
    std::vector<T> results;
    results.reserve(columns.size());
    for (const auto& view : columns) results.push_back(f(view));
    return results;
  } else if constexpr (is_any<Columns>) {
    return each(columns);
  } else if constexpr (is_tuple<Columns>) {
    return std::apply(each, columns);
  } else {
    return apply_columns(columns, each);
  }
}

template <class Columns>
void require_writable_columns(const Columns& columns) {
  map_columns<bool>(columns, [](const auto& view) { return require_writable(view), true; });
}

template <class Columns>
auto keys_of(const Columns& columns) {
  auto keys = map_columns<Key>(columns, [](const auto& view) { return key_of(view); });
  if (keys.empty()) fail<InvalidArgument>("AnyView", "the list of key columns is empty");
  return keys;
}

template <class Columns>
auto columns_of(const Columns& columns) {
  return map_columns<Column>(columns, [](const auto& view) { return column_of(view); });
}

template <class Space, class Columns>
AnyViews<Space> any_views_of(const Columns& columns) {
  const auto views = map_columns<AnyView<Space>>(columns, [](const auto& view) { return view; });
  return {views.begin(), views.end()};
}

// The number of items is that of the first key.
template <class List>
KeySet key_set(List& keys, Order order = Order::ascending) {
  return {span_of(keys), static_cast<int>(keys.size()), keys[0].column.size,
          order == Order::descending};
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
  static_assert(is_view<Output> || is_any<Output>,
                "zipstride: give a view here: array.view(), or host_view(vector)");
  require_space<Exec, Output>();
  require_writable(output);
  return ids_of(output);
}

template <class Graph, int... I>
auto payloads_of([[maybe_unused]] const Graph& graph, std::integer_sequence<int, I...>) {
  return std::make_tuple(graph.template payload<I>()...);
}

// The payload views of a Coo, Csr or CooTensor, as a tuple or a list.
template <class Graph>
decltype(auto) payloads_of(const Graph& graph) {
  if constexpr (is_any<Graph>) {
    return graph.payloads();
  } else {
    return payloads_of(graph, std::make_integer_sequence<int, Graph::payload_count>{});
  }
}

template <class Graph>
auto payload_columns(const Graph& graph) {
  return columns_of(payloads_of(graph));
}

template <class Graph>
void require_writable_payloads(const Graph& graph) {
  require_writable_columns(payloads_of(graph));
}

template <class... Views>
std::tuple<View<typename Views::value_type, Views::static_rank, HostSpace>...> types_of(
    const std::tuple<Views...>& views);

// `to` must be able to take a copy of the payloads of `from`.
template <class From, class To>
void require_output_for(const From& from, const To& to) {
  if constexpr (is_any<From> || is_any<To>) {
    using Space = typename To::space;
    require_same_types(any_views_of<Space>(payloads_of(from)),
                       any_views_of<Space>(payloads_of(to)));
  } else {
    static_assert(
        std::is_same_v<decltype(types_of(payloads_of(from))), decltype(types_of(payloads_of(to)))>,
        "zipstride: the output's payloads must have the number, types and ranks of the input's");
  }
  require_writable_payloads(to);
}

// The front of `out`, which must have room for `size` entries.
template <class Graph>
Graph front_of(const char* call, const Graph& out, Index size) {
  if (out.size() < size)
    fail<InvalidArgument>(call, "the output has room for ", out.size(),
                          " entries, but the input has ", size);
  return out.first(size);
}

// A mask's bools or integers.
template <class Mask>
Key mask_of(const Mask& mask) {
  if constexpr (is_any<Mask>) {
    require_view(!dtype_of(mask.type()).is_real(), "vertices and masks are bools or integers",
                 mask);
  } else {
    static_assert(std::is_integral_v<typename Mask::value_type>,
                  "zipstride: vertices and masks are bools or integers");
  }
  return key_of(mask);
}

}  // namespace zipstride::detail
