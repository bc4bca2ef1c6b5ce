/// @file
/// Compressed sparse rows or columns, and conversions to and from edge lists.
///
/// `Host` and `Cuda` check ids and offsets. After `InvalidArgument`, `OutOfRange` or
/// `std::bad_alloc` nothing has been written. Every call throws `InvalidArgument` if lengths do not
/// fit, an output overlaps another array or has too narrow a type, or the scratch limit is too
/// small.
#pragma once

#include <utility>

#include "../detail/data/owners.hpp"
#include "../detail/graph/jobs.hpp"
#include "../detail/reducers/arguments.hpp"
#include "segmented_sort.hpp"
#include "sort_coo.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/graph/compress.hpp"
#include "../detail/graph/expand.hpp"
#include "../detail/graph/sorted.hpp"
#endif

namespace zipstride {

/// Views of a matrix whose row `r` has the entries from `offsets[r]` up to `offsets[r + 1]`. Each
/// entry has a column in `indices`, and payloads as in `Coo`. The same type holds a CSC matrix,
/// with rows and columns exchanged.
template <class Offsets, class Ids, class... Payloads>
class Csr {
  static_assert(
      detail::are_views<Offsets, Ids, Payloads...>,
      "zipstride::csr: give views: array.view(), host_view(vector) or device_view(vector)");

 public:
  using space = typename Offsets::space;
  static constexpr int payload_count = sizeof...(Payloads);

  /// @throws InvalidArgument if there are no offsets, or the other lengths differ.
  Csr(const Offsets& offsets, const Ids& indices, const Payloads&... payloads)
      : offsets_(offsets), entries_(indices, payloads...) {
    static_assert(std::is_same_v<space, typename Ids::space>,
                  "zipstride::csr: host and device views cannot be mixed");
    if (offsets.size() == 0) {
      detail::fail<InvalidArgument>("csr", "there are no offsets, but n rows need n + 1");
    }
  }

  ZIPSTRIDE_HOST_DEVICE Offsets offsets() const { return offsets_; }
  ZIPSTRIDE_HOST_DEVICE Ids indices() const { return entries_.template column<0>(); }
  template <int I>
  ZIPSTRIDE_HOST_DEVICE auto payload() const {
    return entries_.template column<I + 1>();
  }

  ZIPSTRIDE_HOST_DEVICE Index num_rows() const { return offsets_.size() - 1; }

  /// The number of entries.
  ZIPSTRIDE_HOST_DEVICE Index size() const { return entries_.size(); }

  /// The first entry from `row` to `col`, or -1. The row's indices must ascend.
  ZIPSTRIDE_HOST_DEVICE Index find(Index row, Index col) const {
    if (row < 0 || row >= num_rows()) return -1;
    const auto begin = static_cast<Index>(offsets_[row]),
               end = static_cast<Index>(offsets_[row + 1]);
    const Ids columns = indices();
    const Index at = begin + detail::partition_point(end - begin, [&](Index i) {
                       return static_cast<Index>(columns[begin + i]) < col;
                     });
    return at < end && static_cast<Index>(columns[at]) == col ? at : -1;
  }

 private:
  Offsets offsets_;
  Zip<Ids, Payloads...> entries_;
};

/// @throws InvalidArgument if there are no offsets, or the other lengths differ.
template <class Offsets, class Ids, class... Payloads>
Csr<Offsets, Ids, Payloads...> csr(const Offsets& offsets, const Ids& indices,
                                   const Payloads&... payloads) {
  return {offsets, indices, payloads...};
}

/// The order of the entries within a row of a CSR, or within a column of a CSC.
enum class CsrOrder {
  sorted,  ///< Ascending, with duplicates in input order.
  input,   ///< As in the input.
};

/// Asks for the input position of each output entry. The view has one integer for each entry.
template <class Output>
struct EdgeIds {
  Output view;
};
template <class Output>
EdgeIds(Output) -> EdgeIds<Output>;

namespace detail {

template <class Exec>
void add_option(CompressJob& job, CsrOrder order) {
  if (order == CsrOrder::input) job.keys.ordering_count = 1;
}

template <class Exec, class Output>
void add_option(CompressJob& job, const EdgeIds<Output>& ids) {
  job.edge_ids = id_output<Exec>(ids.view);
}

inline namespace ZIPSTRIDE_ABI {

template <class Exec, class In, class Out, class... Options>
void compress(const Exec& exec, const char* call, Span<Key> keys, const Ids& source, const In& in,
              const Out& out, const Options&... options) {
  require_space<Exec, In, Out>();
  require_writable(out.offsets(), out.indices());
  require_output_for(in, out);
  const auto payloads = payload_columns(in), payloads_out = payload_columns(out);
  CompressJob job{{keys, keys.count, in.size()},
                  source,
                  span_of(payloads),
                  ids_of(out.offsets()),
                  ids_of(out.indices()),
                  span_of(payloads_out),
                  {}};
  (add_option<Exec>(job, options), ...);
  run_job(exec, call, job);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail

inline namespace ZIPSTRIDE_ABI {

/// Writes `edges` to `out` in CSR form. `edges` is unchanged, and duplicates stay. `options` are a
/// `CsrOrder` and `EdgeIds{view}`, each optional. Ids, offsets and indices may differ in type.
///
/// @par Scratch
///   One id per entry, and what sorting the entries takes; with `scratch_limit`, from 2^20 edges
///   up, down to 1/8 of the size of `edges`. Input that is found to be in order takes none.
/// @throws OutOfRange if an id lies outside the shape.
template <class Exec, class... In, class... Out, class... Options, detail::IfExecutor<Exec> = 0>
void coo_to_csr(const Exec& exec, const Coo<In...>& edges, const Csr<Out...>& out,
                const Options&... options) {
  auto keys = detail::id_keys_of(edges);
  detail::compress(exec, "coo_to_csr", detail::span_of(keys), {}, edges, out, options...);
}

/// The same in CSC form: `out` has an offset for each column, and its indices are rows.
template <class Exec, class... In, class... Out, class... Options, detail::IfExecutor<Exec> = 0>
void coo_to_csc(const Exec& exec, const Coo<In...>& edges, const Csr<Out...>& out,
                const Options&... options) {
  auto keys = detail::id_keys_of(edges);
  std::swap(keys[0], keys[1]);
  detail::compress(exec, "coo_to_csc", detail::span_of(keys), {}, edges, out, options...);
}

/// Writes the entries of `in` to `out`, in the same order. The columns and payloads of `out` may be
/// the very views that `in` has, and are then not copied.
///
/// @throws OutOfRange if an index lies outside the shape of `out`.
/// @throws InvalidArgument if the offsets do not ascend from 0 to the number of entries.
template <class Exec, class... In, class... Out, detail::IfExecutor<Exec> = 0>
void csr_to_coo(const Exec& exec, const Csr<In...>& in, const Coo<Out...>& out) {
  constexpr const char* call = "csr_to_coo";
  detail::require_space<Exec, Csr<In...>, Coo<Out...>>();
  detail::require_writable(out.row(), out.col());
  detail::require_output_for(in, out);
  detail::Key indices = detail::id_key_of(in.indices(), out.shape()[1], "column");
  const auto payloads = detail::payload_columns(in), payloads_out = detail::payload_columns(out);
  detail::run_job(exec, call,
                  detail::ExpandJob{detail::ids_of(in.offsets()),
                                    {{&indices, 1}, 1, in.size()},
                                    detail::span_of(payloads),
                                    detail::id_keys_of(out)[0],
                                    detail::ids_of(out.col()),
                                    detail::span_of(payloads_out)});
}

/// Sorts the entries of each row by column, in place and stably.
///
/// @par Scratch
///   One id per entry, and what sorting the entries takes.
/// @throws InvalidArgument if the offsets do not ascend from 0 to the number of entries.
template <class Exec, class... Views, detail::IfExecutor<Exec> = 0>
void sort_csr(const Exec& exec, const Csr<Views...>& matrix) {
  detail::require_writable_payloads(matrix);
  const auto payloads = detail::payload_columns(matrix);
  detail::nd::run_sort_segments(exec, "sort_csr", matrix.indices(), detail::span_of(payloads),
                                matrix.offsets(), Order::ascending, {});
}

/// Writes the CSR offsets for `rows`, which ascend. There is one more offset than the matrix has
/// rows.
///
/// @throws OutOfRange if a row lies outside the matrix.
/// @throws InvalidArgument if `rows` is not sorted.
template <class Exec, class Rows, class Offsets, detail::IfNoOwner<Exec, Rows, Offsets> = 0>
void offsets_from_sorted(const Exec& exec, const Rows& rows, const Offsets& offsets) {
  detail::require_space<Exec, Rows, Offsets>();
  detail::require_writable(offsets);
  detail::Key key = detail::id_key_of(rows, offsets.size() - 1, "row");
  detail::run_job(exec, "offsets_from_sorted",
                  detail::OffsetsJob{{{&key, 1}, 1, rows.size()}, detail::ids_of(offsets)});
}

/// Writes the transpose of `in` to `out`, whose offsets give the number of columns of `in`. The
/// indices of `out` ascend within each row, and duplicates keep their order. This also converts
/// between CSR and CSC. `edge_ids` is an optional `EdgeIds{view}`.
///
/// @par Scratch
///   As for `coo_to_csr`.
/// @throws OutOfRange if an index lies outside the matrix.
/// @throws InvalidArgument if the offsets do not ascend from 0 to the number of entries.
template <class Exec, class... In, class... Out, class... Output, detail::IfExecutor<Exec> = 0>
void transpose(const Exec& exec, const Csr<In...>& in, const Csr<Out...>& out,
               const EdgeIds<Output>&... edge_ids) {
  detail::Key key = detail::id_key_of(in.indices(), out.num_rows(), "column");
  detail::compress(exec, "transpose", {&key, 1}, detail::ids_of(in.offsets()), in, out,
                   edge_ids...);
}

/// Sorts `edges` in place by (column, row), and returns them as the sorted transpose: the same
/// arrays, with the roles of rows and columns exchanged. Otherwise like `sort_coo`.
template <class Exec, class Row, class Col, class... Payloads, detail::IfExecutor<Exec> = 0>
[[nodiscard]] Coo<Col, Row, Payloads...> transpose(const Exec& exec,
                                                   const Coo<Row, Col, Payloads...>& edges) {
  zipstride::sort_coo(exec, edges, CooOrder::col_row);
  return detail::apply_columns(
      edges.columns(), [&](const Row& row, const Col& col, const Payloads&... payloads) {
        return zipstride::coo(col, row, {edges.shape()[1], edges.shape()[0]}, payloads...);
      });
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(coo_to_csr)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(coo_to_csc)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(csr_to_coo)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(sort_csr)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(offsets_from_sorted)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
