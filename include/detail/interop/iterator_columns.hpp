// Recovers views from iterators, so that a call made through Thrust can reach the engine.
#pragma once

#include <thrust/type_traits/is_contiguous_iterator.h>
#if __has_include(<thrust/type_traits/unwrap_contiguous_iterator.h>)
#include <thrust/type_traits/unwrap_contiguous_iterator.h>
#endif

#include <cuda/std/tuple>

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

#include "../../zipstride/view.hpp"
#include "../../zipstride/zip.hpp"

namespace zipstride::detail::routing {

// A base of both pair iterators. It also makes ADL look in this namespace for them.
struct PairColumns {
  template <class Space, class Iterator>
  static auto of(const Iterator& first, Index size) {
    return first.template columns<Space>(size);
  }
};

template <class Iterator>
inline constexpr bool is_pair_iterator = std::is_base_of_v<PairColumns, Iterator>;

// What `columns_of` returns for an iterator that it cannot see through.
struct Opaque {};

template <class Iterator>
inline constexpr bool is_strided = false;
template <class T, class Space>
inline constexpr bool is_strided<ViewIterator<T, 1, Space>> = true;

template <class Iterator, class = void>
inline constexpr bool is_zip_iterator = false;
template <class Iterator>
inline constexpr bool is_zip_iterator<
    Iterator, std::void_t<decltype(std::declval<const Iterator&>().get_iterator_tuple())>> = true;

template <class Space, class Iterator>
auto column_at([[maybe_unused]] const Iterator& first, [[maybe_unused]] Index size) {
  if constexpr (is_strided<Iterator>) {
    using T = std::remove_reference_t<decltype(*first)>;
    return View<T, 1, Space>(&*first, {size}, {first.axes().strides[0]});
  } else if constexpr (thrust::is_contiguous_iterator_v<Iterator>) {
    return dense_view<Space>(thrust::unwrap_contiguous_iterator(first), Indices<1>(size));
  } else {
    return Opaque{};
  }
}

template <class Space, class Tuple, std::size_t... I>
auto zip_at([[maybe_unused]] const Tuple& firsts, [[maybe_unused]] Index size,
            std::index_sequence<I...> /*columns*/) {
  using ::cuda::std::get;
  if constexpr ((is_view<decltype(column_at<Space>(get<I>(firsts), size))> && ...)) {
    return zip(column_at<Space>(get<I>(firsts), size)...);
  } else {
    return Opaque{};
  }
}

// A view or a zip of the `size` items at `first`. @pre `size` is above 0.
template <class Space, class Iterator>
auto columns_of(const Iterator& first, Index size) {
  if constexpr (is_pair_iterator<Iterator>) {
    return PairColumns::of<Space>(first, size);
  } else if constexpr (is_zip_iterator<Iterator>) {
    using Tuple = std::decay_t<decltype(first.get_iterator_tuple())>;
    return zip_at<Space>(first.get_iterator_tuple(), size,
                         std::make_index_sequence<::cuda::std::tuple_size<Tuple>::value>{});
  } else {
    return column_at<Space>(first, size);
  }
}

// Whether the engine can move these columns, and whether it can sort by them.
template <class Columns>
struct Fit {
  static constexpr bool as_values = false;
  static constexpr bool as_keys = false;
};

template <class T, class Space>
struct Fit<View<T, 1, Space>> {
  static constexpr bool as_values = std::is_trivially_copyable_v<T> && !std::is_const_v<T>;
  static constexpr bool as_keys = as_values && std::is_arithmetic_v<T> && sizeof(T) <= 8;
};

template <class... Views>
struct Fit<Zip<Views...>> {
  static constexpr bool as_values = (Fit<Views>::as_values && ...);
  static constexpr bool as_keys = (Fit<Views>::as_keys && ...);
};

template <class Iterator>
using FitOf = Fit<decltype(columns_of<HostSpace>(std::declval<const Iterator&>(), 0))>;

}  // namespace zipstride::detail::routing
