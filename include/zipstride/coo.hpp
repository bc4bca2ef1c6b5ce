/// @file
/// A graph or sparse matrix in coordinate form, as views of the caller's arrays.
#pragma once

#include "../detail/base/error.hpp"
#include "any_view.hpp"
#include "indices.hpp"
#include "view.hpp"
#include "zip.hpp"

namespace zipstride {

namespace detail {

template <int Rank>
void require_extents(const char* call, const Indices<Rank>& shape) {
  for (const Index extent : shape) {
    if (extent < 0) fail<InvalidArgument>(call, "the shape ", shape, " has a negative extent");
  }
}

}  // namespace detail

/// Two id columns, a shape, and any number of payloads, all views of equal length in one space.
/// Ids are integers from 0 to the shape's extent - 1. A payload is a rank-1 view of any trivially
/// copyable type, or a rank-2 view with one row per edge.
template <class Row, class Col, class... Payloads>
class Coo {
  static_assert(
      detail::are_views<Row, Col, Payloads...>,
      "zipstride::coo: give views: array.view(), host_view(vector) or device_view(vector)");

 public:
  using space = typename Row::space;
  static constexpr int payload_count = sizeof...(Payloads);

  /// No entries, in a shape of 0 x 0.
  Coo() = default;
  ZIPSTRIDE_DETAIL_REBINDS_BY_NAME(Coo);

  /// The same arrays as `const`.
  template <
      class... Others,
      std::enable_if_t<std::is_convertible_v<Zip<Others...>, Zip<Row, Col, Payloads...>>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE Coo(const Coo<Others...>& other)
      : columns_(other.columns()), shape_(other.shape()) {}

  /// @throws InvalidArgument if the lengths differ or an extent is negative.
  Coo(const Row& row, const Col& col, const Indices<2>& shape, const Payloads&... payloads)
      : columns_(row, col, payloads...), shape_(shape) {
    static_assert(Row::static_rank == 1 && std::is_integral_v<typename Row::value_type> &&
                      Col::static_rank == 1 && std::is_integral_v<typename Col::value_type>,
                  "zipstride::coo: the ids are rank-1 views of integers");
    detail::require_extents("coo", shape);
  }

  ZIPSTRIDE_HOST_DEVICE Row row() const { return columns_.template column<0>(); }
  ZIPSTRIDE_HOST_DEVICE Col col() const { return columns_.template column<1>(); }
  template <int I>
  ZIPSTRIDE_HOST_DEVICE auto payload() const {
    return columns_.template column<I + 2>();
  }

  /// The row, the column and the payloads.
  ZIPSTRIDE_HOST_DEVICE Zip<Row, Col, Payloads...> columns() const { return columns_; }

  /// The numbers of rows and of columns.
  ZIPSTRIDE_HOST_DEVICE Indices<2> shape() const { return shape_; }

  /// The number of entries.
  ZIPSTRIDE_HOST_DEVICE Index size() const { return columns_.size(); }

  /// The first `count` entries, such as those that `coalesce` leaves.
  /// @throws InvalidArgument if `count` is negative or above `size()`.
  Coo first(Index count) const {
    if (count < 0 || count > size()) {
      detail::fail<InvalidArgument>("Coo::first", count, " is not from 0 to ", size());
    }
    return first(count, std::make_integer_sequence<int, payload_count>{});
  }

 private:
  template <int... I>
  Coo first(Index count, std::integer_sequence<int, I...> /*payloads*/) const {
    return {row().slice(0, 0, count), col().slice(0, 0, count), shape_,
            payload<I>().slice(0, 0, count)...};
  }

  Zip<Row, Col, Payloads...> columns_;
  Indices<2> shape_{};
};

/// A `Coo` whose types, and whose number of payloads, are known only at run time.
template <class Space>
class Coo<AnyView<Space>, AnyView<Space>, detail::AnyViews<Space>> {
 public:
  using space = Space;

  Coo() = default;
  ZIPSTRIDE_DETAIL_REBINDS_BY_NAME(Coo);

  /// Each of `payloads` is a view, or a `std::vector` of `AnyView`s.
  /// @throws InvalidArgument if the lengths differ or an extent is negative.
  template <class... Payloads>
  Coo(const AnyView<Space>& row, const AnyView<Space>& col, const Indices<2>& shape,
      const Payloads&... payloads)
      : row_(row),
        col_(col),
        shape_(shape),
        payloads_(detail::any_views<Space>("coo", row.extent(0), payloads...)) {
    if (col.extent(0) != size()) detail::any_views<Space>("coo", size(), col);
    detail::require_extents("coo", shape);
  }

  const AnyView<Space>& row() const { return row_; }
  const AnyView<Space>& col() const { return col_; }
  const std::vector<AnyView<Space>>& payloads() const { return payloads_; }
  Indices<2> shape() const { return shape_; }
  Index size() const { return row_.extent(0); }

  /// @throws InvalidArgument if `count` is negative or above `size()`.
  Coo first(Index count) const {
    return {row_.first(count), col_.first(count), shape_, detail::first_of_each(payloads_, count)};
  }

 private:
  AnyView<Space> row_, col_;
  Indices<2> shape_{};
  std::vector<AnyView<Space>> payloads_;
};

namespace detail {

template <class Space>
using AnyCoo = Coo<AnyView<Space>, AnyView<Space>, AnyViews<Space>>;

template <class Space>
inline constexpr bool is_any<AnyCoo<Space>> = true;

template <class T>
inline constexpr bool is_coo = false;
template <class... Views>
inline constexpr bool is_coo<Coo<Views...>> = true;

}  // namespace detail

/// If any of the arrays is an `AnyView`, or a `std::vector` of them, the result has run-time types.
/// @throws InvalidArgument if the lengths differ or an extent is negative.
template <class Row, class Col, class... Payloads>
auto coo(const Row& row, const Col& col, const Indices<2>& shape, const Payloads&... payloads) {
  if constexpr (detail::is_any<Row> || detail::is_any<Col> || (detail::is_any<Payloads> || ...)) {
    return detail::AnyCoo<typename Row::space>(row, col, shape, payloads...);
  } else {
    return Coo<Row, Col, Payloads...>(row, col, shape, payloads...);
  }
}

}  // namespace zipstride
