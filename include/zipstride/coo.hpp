/// @file
/// A graph or sparse matrix in coordinate form, as views of the caller's arrays.
#pragma once

#include "../detail/base/error.hpp"
#include "indices.hpp"
#include "view.hpp"
#include "zip.hpp"

namespace zipstride {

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

  /// @throws InvalidArgument if the lengths differ or an extent is negative.
  Coo(const Row& row, const Col& col, const Indices<2>& shape, const Payloads&... payloads)
      : columns_(row, col, payloads...), shape_(shape) {
    static_assert(Row::static_rank == 1 && std::is_integral_v<typename Row::value_type> &&
                      Col::static_rank == 1 && std::is_integral_v<typename Col::value_type>,
                  "zipstride::coo: the ids are rank-1 views of integers");
    if (shape[0] < 0 || shape[1] < 0) {
      detail::fail<InvalidArgument>("coo", "the shape ", shape, " has a negative extent");
    }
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
  Indices<2> shape_;
};

/// @throws InvalidArgument if the lengths differ or an extent is negative.
template <class Row, class Col, class... Payloads>
Coo<Row, Col, Payloads...> coo(const Row& row, const Col& col, const Indices<2>& shape,
                               const Payloads&... payloads) {
  return {row, col, shape, payloads...};
}

}  // namespace zipstride
