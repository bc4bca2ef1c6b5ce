/// @file
/// `zip`, which makes separate columns act as one table.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "../detail/base/error.hpp"
#include "view.hpp"

namespace zipstride {
namespace detail {

// Unlike the tuples of the standard library and libcu++, this is trivially copyable, and is the
// same type for every compiler.
template <std::size_t I, class Column>
struct ZipSlot {
  Column column;
};

template <class Sequence, class... Columns>
struct ZipSlots;
template <std::size_t... I, class... Columns>
struct ZipSlots<std::index_sequence<I...>, Columns...> : ZipSlot<I, Columns>... {};

template <std::size_t I, class Column>
ZIPSTRIDE_HOST_DEVICE constexpr Column slot(const ZipSlot<I, Column>& from) {
  return from.column;
}

// Whether each column of one zip converts to that of another.
template <class From, class To, class = void>
inline constexpr bool converts_to = false;
template <template <class...> class List, class... From, class... To>
inline constexpr bool
    converts_to<List<From...>, List<To...>, std::enable_if_t<sizeof...(From) == sizeof...(To)>> =
        (std::is_convertible_v<From, To> && ...);

// Defined beside the iterators, which bring the sort code that this header must do without.
template <class Zipped>
struct ZipIteration;  // To iterate over a zip, include <zipstride/pair_iterator.hpp>.

}  // namespace detail

/// Views of equal length in one memory space. Item `i` is element `i` of each rank-1 column and
/// row `i` of each rank-2 column. Trivially copyable.
template <class... Views>
class Zip {
  static_assert(sizeof...(Views) > 0 && (detail::is_view<Views> && ...),
                "zipstride::zip: give one or more views: array.view(), host_view(vector) or "
                "device_view(vector)");
  static_assert(((Views::static_rank == 1 || Views::static_rank == 2) && ...),
                "zipstride::zip: every column must have a fixed rank of 1, or 2 for rows");
  using Columns = detail::ZipSlots<std::index_sequence_for<Views...>, Views...>;

 public:
  using space = typename decltype(detail::slot<0>(std::declval<Columns>()))::space;
  static constexpr int column_count = sizeof...(Views);
  static_assert((std::is_same_v<space, typename Views::space> && ...),
                "zipstride::zip: host and device views cannot be mixed");

  /// No items.
  constexpr Zip() = default;

  ZIPSTRIDE_DETAIL_REBINDS_BY_NAME(Zip);

  /// The same columns as `const`.
  template <class... Others, std::enable_if_t<detail::converts_to<Zip<Others...>, Zip>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr Zip(const Zip<Others...>& other)
      : Zip(other, std::make_integer_sequence<int, column_count>{}) {}

  /// @throws InvalidArgument if the lengths differ.
  ZIPSTRIDE_HOST_DEVICE constexpr explicit Zip(const Views&... columns) : columns_{{columns}...} {
    ZIPSTRIDE_DETAIL_CHECK(((columns.extent(0) == size()) && ...), InvalidArgument, "zip",
                           "the columns have lengths ", Array{columns.extent(0)...},
                           ", which must be equal");
  }

  /// The number of items.
  ZIPSTRIDE_HOST_DEVICE constexpr Index size() const { return detail::slot<0>(columns_).extent(0); }
  ZIPSTRIDE_HOST_DEVICE constexpr bool empty() const { return size() == 0; }

  template <int I>
  ZIPSTRIDE_HOST_DEVICE constexpr auto column() const {
    static_assert(I >= 0 && I < column_count, "zipstride::Zip: there is no such column");
    return detail::slot<I>(columns_);
  }

  /// Random access, if all columns have rank 1. Two columns yield `PairRef`s; any other number
  /// uses `thrust::zip_iterator`. These need `<zipstride/pair_iterator.hpp>`.
  ZIPSTRIDE_HOST_DEVICE auto begin() const { return detail::ZipIteration<Zip>::begin(*this); }
  ZIPSTRIDE_HOST_DEVICE auto end() const { return begin() + size(); }
  ZIPSTRIDE_HOST_DEVICE auto operator[](Index i) const { return begin()[i]; }

 private:
  template <class Other, int... I>
  ZIPSTRIDE_HOST_DEVICE constexpr Zip(const Other& other,
                                      std::integer_sequence<int, I...> /*columns*/)
      : columns_{{other.template column<I>()}...} {}

  Columns columns_{};
};

/// @throws InvalidArgument if the lengths differ.
template <class... Views>
ZIPSTRIDE_HOST_DEVICE constexpr Zip<Views...> zip(const Views&... columns) {
  return Zip<Views...>(columns...);
}

namespace detail {

template <class T>
inline constexpr bool is_zip = false;
template <class... Views>
inline constexpr bool is_zip<Zip<Views...>> = true;

}  // namespace detail
}  // namespace zipstride

#if defined(__cpp_lib_ranges)
template <class... Views>
inline constexpr bool std::ranges::enable_borrowed_range<zipstride::Zip<Views...>> = true;
#endif
