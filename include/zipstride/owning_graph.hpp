/// @file
/// Graphs that own their arrays, and conversions that allocate their result.
///
/// The arrays are `NdArray`s from the executor's resource, and are not scratch: `scratch_bytes` and
/// `scratch_limit` do not count them. The inputs are unchanged, and errors are those of the calls
/// in `<zipstride/csr.hpp>` and `<zipstride/coalesce.hpp>`.
#pragma once

#include <tuple>
#include <utility>

#include "coalesce.hpp"
#include "csr.hpp"
#include "graph_facts.hpp"
#include "ndarray.hpp"

namespace zipstride {

/// Owns the `NdArray`s of an edge list. It can be moved, not copied.
template <class Row, class Col, class... Payloads>
class OwningCoo {
 public:
  /// Takes over the arrays.
  /// @throws InvalidArgument if the lengths differ or an extent is negative.
  OwningCoo(Row row, Col col, const Indices<2>& shape, Payloads... payloads)
      : arrays_(std::move(row), std::move(col), std::move(payloads)...), shape_(shape) {
    size_ = all_of(*this).size();
  }

  /// The entries as a `Coo`, for any graph operation.
  auto view() & { return all_of(*this).first(size()); }
  auto view() const& { return all_of(*this).first(size()); }
  void view() const&& = delete;  // The view would dangle.

  Indices<2> shape() const { return shape_; }
  Index size() const { return detail::min_of(size_, std::get<0>(arrays_).size()); }

  /// Keeps the first `count` entries, as `coalesce` and the filters return. Frees no memory.
  /// @throws InvalidArgument if `count` is negative or above `size()`.
  void truncate(Index count) { size_ = view().first(count).size(); }

  /// Gives up the row, the column and the payloads, each with `size()` entries.
  [[nodiscard]] std::tuple<Row, Col, Payloads...> release() && {
    std::apply([count = size()](auto&... arrays) { (arrays.truncate(count), ...); }, arrays_);
    return std::move(arrays_);
  }

 private:
  template <class Self>
  static auto all_of(Self& self) {
    const auto as_coo = [&](auto& row, auto& col, auto&... payloads) {
      return zipstride::coo(row.view(), col.view(), self.shape_, payloads.view()...);
    };
    return std::apply(as_coo, self.arrays_);
  }

  std::tuple<Row, Col, Payloads...> arrays_;
  Indices<2> shape_;
  Index size_ = 0;
};

/// Owns the `NdArray`s of a CSR or CSC matrix. It can be moved, not copied.
template <class Offsets, class Ids, class... Payloads>
class OwningCsr {
 public:
  /// Takes over the arrays.
  /// @throws InvalidArgument if there are no offsets, or the other lengths differ.
  OwningCsr(Offsets offsets, Ids indices, Payloads... payloads)
      : arrays_(std::move(offsets), std::move(indices), std::move(payloads)...) {
    size_ = all_of(*this).size();
  }

  /// The matrix as a `Csr`, for any graph operation.
  auto view() & { return all_of(*this).first(size()); }
  auto view() const& { return all_of(*this).first(size()); }
  void view() const&& = delete;  // The view would dangle.

  Index num_rows() const { return std::get<0>(arrays_).size() - 1; }
  Index size() const { return detail::min_of(size_, std::get<1>(arrays_).size()); }

  /// Keeps the first `count` entries, as `Csr::first` does. Frees no memory.
  /// @throws InvalidArgument if `count` is negative or above `size()`.
  void truncate(Index count) { size_ = view().first(count).size(); }

  /// Gives up the offsets, the indices and the payloads. All but the first have `size()` entries.
  [[nodiscard]] std::tuple<Offsets, Ids, Payloads...> release() && {
    std::apply(
        [count = size()](auto& /*offsets*/, auto&... arrays) { (arrays.truncate(count), ...); },
        arrays_);
    return std::move(arrays_);
  }

 private:
  template <class Self>
  static auto all_of(Self& self) {
    return std::apply([](auto&... arrays) { return zipstride::csr(arrays.view()...); },
                      self.arrays_);
  }

  std::tuple<Offsets, Ids, Payloads...> arrays_;
  Index size_ = 0;
};

namespace detail {
inline namespace ZIPSTRIDE_ABI {

// An array for `size` items like those of `view`.
template <class Exec, class Like>
auto array_like(const Exec& exec, const Like& view, Index size) {
  auto extents = view.extents();
  extents[0] = size;
  return NdArray<typename Like::value_type, Like::static_rank, typename Exec::space>(exec, extents);
}

template <class Exec, class Edges>
auto coo_like(const Exec& exec, const Edges& edges, Index size) {
  return apply_columns(edges.columns(), [&](const auto& row, const auto& col, const auto&... rest) {
    return OwningCoo(array_like(exec, row, size), array_like(exec, col, size), edges.shape(),
                     array_like(exec, rest, size)...);
  });
}

template <class Offset, class Exec, class Edges, class Minor>
auto csr_like(const Exec& exec, const Edges& edges, Index extent, const Minor& minor, Index size) {
  // The largest extent has no successor, and is too large to allocate either way.
  const Index offsets = max_of(extent, static_cast<Index>(static_cast<Word>(extent) + 1));
  const auto allocate = [&](const auto&... payloads) {
    return OwningCsr(NdArray<Offset, 1, typename Exec::space>(exec, {offsets}),
                     array_like(exec, minor, size), array_like(exec, payloads, size)...);
  };
  return std::apply(allocate, payloads_of(edges));
}

// Calls `write`, and keeps as many entries as it returns, if it returns a count.
template <class Owner, class Write>
void keep_written(Owner& result, const Write& write) {
  if constexpr (std::is_void_v<decltype(write())>) {
    write();
  } else {
    result.truncate(write());
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail

inline namespace ZIPSTRIDE_ABI {

/// `coo_to_csr` into a new `OwningCsr`, with the same options.
template <class Offset = Index, class Exec, class... Views, class... Options,
          detail::IfExecutor<Exec> = 0>
[[nodiscard]] auto to_csr(const Exec& exec, const Coo<Views...>& edges, const Options&... options) {
  auto result = detail::csr_like<Offset>(exec, edges, edges.shape()[0], edges.col(), edges.size());
  detail::keep_written(
      result, [&] { return zipstride::coo_to_csr(exec, edges, result.view(), options...); });
  return result;
}

/// `coo_to_csc` into a new `OwningCsr`, with the same options.
template <class Offset = Index, class Exec, class... Views, class... Options,
          detail::IfExecutor<Exec> = 0>
[[nodiscard]] auto to_csc(const Exec& exec, const Coo<Views...>& edges, const Options&... options) {
  auto result = detail::csr_like<Offset>(exec, edges, edges.shape()[1], edges.row(), edges.size());
  detail::keep_written(
      result, [&] { return zipstride::coo_to_csc(exec, edges, result.view(), options...); });
  return result;
}

/// `csr_to_coo` into a new `OwningCoo`, whose rows have the type of the indices.
template <class Exec, class... Views, detail::IfExecutor<Exec> = 0>
[[nodiscard]] auto to_coo(const Exec& exec, const Csr<Views...>& matrix, Index num_cols) {
  const auto as_coo = [&](const auto&... payloads) {
    return zipstride::coo(matrix.indices(), matrix.indices(), {matrix.num_rows(), num_cols},
                          payloads...);
  };
  auto result =
      detail::coo_like(exec, std::apply(as_coo, detail::payloads_of(matrix)), matrix.size());
  zipstride::csr_to_coo(exec, matrix, result.view());
  return result;
}

/// A coalesced copy of `edges`, as an `OwningCoo`. It has no `nosync()` form.
template <class Exec, class... Views, class Reducer = Sum, detail::IfExecutor<Exec> = 0>
[[nodiscard]] auto coalesced(const Exec& exec, const Coo<Views...>& edges,
                             const Reducer& reducer = {}) {
  detail::require_checked<Exec>();
  auto result = detail::coo_like(exec, edges, edges.size());
  result.truncate(zipstride::coalesce(exec, edges, result.view(), reducer));
  return result;
}

/// `symmetrize` into a new `OwningCoo`. It has no `nosync()` form.
template <class Exec, class... Views, class Reducer, detail::IfExecutor<Exec> = 0>
[[nodiscard]] auto symmetrized(const Exec& exec, const Coo<Views...>& edges, const Reducer& reducer,
                               SelfLoops loops) {
  detail::require_checked<Exec>();
  auto result = detail::coo_like(exec, edges, 2 * edges.size());
  result.truncate(zipstride::symmetrize(exec, edges, result.view(), reducer, loops));
  return result;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
