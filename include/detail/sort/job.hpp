// What the public sorts ask of the engine.
#pragma once

#include <array>
#include <limits>
#include <utility>

#include "../../zipstride/zip.hpp"
#include "../data/column.hpp"
#include "../data/key.hpp"

namespace zipstride::detail {

// Key columns, most significant first. The first `ordering_count` decide the order; the others are
// ids that are only checked against their shape, and that a sort moves along.
struct KeySet {
  Span<Key> columns;
  int ordering_count = 0;
  Index size = 0;
  bool descending = false;
};

// Reads the keys once, in a checked call. Narrows each key's range to what it holds, throws
// OutOfRange for an id outside its shape, and returns whether the items are in order.
struct InspectKeysJob {
  using Result = bool;
  KeySet keys;
};

// Sorts in place. The keys' ranges may be overwritten.
struct SortJob {
  using Result = void;
  KeySet keys;
  Span<const Column> payloads;
  Column permutation;      // If it has a width, it receives each item's old position.
  bool keep_keys = false;  // Sorts a copy of the keys.
};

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
auto span_of(List& list) {
  return Span<std::remove_pointer_t<decltype(list.data())>>{list.data(),
                                                            static_cast<int>(list.size())};
}

template <class List>
KeySet key_set(List& keys, Index size, Order order) {
  return {span_of(keys), static_cast<int>(keys.size()), size, order == Order::descending};
}

// Describes an output that receives positions from 0 to size - 1.
template <class View>
Column permutation_column(const char* call, const View& view, Index size) {
  using T = typename View::value_type;
  static_assert(View::static_rank == 1 && std::is_integral_v<T> && !std::is_same_v<T, bool>,
                "zipstride: a permutation is a rank-1 view of integers");
  require_writable(view);
  if (view.size() != size) {
    fail<InvalidArgument>(call, "the permutation has ", view.size(), " items, but the keys have ",
                          size);
  }
  if (size > 0 && static_cast<Word>(size - 1) > static_cast<Word>(std::numeric_limits<T>::max())) {
    fail<InvalidArgument>(call, "the permutation's ", 8 * sizeof(T), "-bit type cannot number ",
                          size, " items; use a wider one");
  }
  return column_of(view);
}

}  // namespace zipstride::detail
