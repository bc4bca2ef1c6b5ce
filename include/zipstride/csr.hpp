/// @file
/// Compressed sparse rows or columns, and conversions to and from edge lists.
///
/// `Host` and `Cuda` check ids and offsets. After `InvalidArgument`, `OutOfRange` or
/// `std::bad_alloc` nothing has been written. Every call throws `InvalidArgument` if lengths do not
/// fit, an output overlaps another array or has too narrow a type, or the scratch limit is too
/// small.
#pragma once

#include <tuple>
#include <utility>

#include "../detail/data/owners.hpp"
#include "../detail/graph/jobs.hpp"
#include "../detail/reducers/arguments.hpp"
#include "coalesce.hpp"
#include "csr_view.hpp"
#include "segmented_sort.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/graph/compress_distinct.hpp"
#include "../detail/graph/expand.hpp"
#include "../detail/graph/sorted.hpp"
#endif

namespace zipstride {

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

template <class T>
inline constexpr bool is_layout_option = std::is_same_v<T, CsrOrder>;
template <class Output>
inline constexpr bool is_layout_option<EdgeIds<Output>> = true;

// Among the options of a conversion, whatever is nothing else is the reducer.
template <class T>
inline constexpr bool is_reducer_option = !is_layout_option<T> && !is_merging_output<T>;

template <class First, class... Rest>
const auto& reducer_among(const First& first, [[maybe_unused]] const Rest&... rest) {
  if constexpr (is_reducer_option<First>) {
    return first;
  } else {
    return reducer_among(rest...);
  }
}

inline namespace ZIPSTRIDE_ABI {

template <class Exec, class In, class Out, class... Options>
auto compress(const Exec& exec, const char* call, Span<Key> keys, const Ids& source, const In& in,
              const Out& out, const Options&... options) {
  constexpr int reducers = (0 + ... + int{is_reducer_option<Options>});
  static_assert(reducers <= 1, "zipstride: give one reducer, or a tuple with one for each payload");
  static_assert(reducers == 0 || !(is_layout_option<Options> || ...),
                "zipstride: merging duplicates sorts and joins entries, so a reducer does not go "
                "with CsrOrder or EdgeIds");
  static_assert(reducers == 1 || !(is_merging_output<Options> || ...),
                "zipstride: DuplicateCounts, EntryMap and the count need a reducer");
  require_space<Exec, In, Out>();
  require_writable(out.offsets(), out.indices());
  require_output_for(in, out);
  const Out front = reducers == 0 ? out : front_of(call, out, in.size());
  const auto payloads = payload_columns(in);
  const auto payloads_out = payload_columns(front);
  CompressJob job{{keys, keys.count, in.size()},
                  source,
                  span_of(payloads),
                  ids_of(out.offsets()),
                  ids_of(front.indices()),
                  span_of(payloads_out)};
  if constexpr (reducers == 0) {
    (add_option<Exec>(job, options), ...);
    run_job(exec, call, job);
  } else {
    return detail::run_merging(exec, call, CompressDistinctJob{job, {}}, out,
                               reducer_among(options...), options...);
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail

inline namespace ZIPSTRIDE_ABI {

/// Writes `edges` to `out` in CSR form, and leaves `edges` unchanged. Ids, offsets and indices may
/// differ in type. `options` go by their types, in any order.
///
/// Without a reducer, duplicates stay, and the options are a `CsrOrder` and `EdgeIds{view}`.
///
/// With a reducer, duplicates are merged as `coalesce` merges them, and the other options are its
/// outputs. `out` has room for all of `edges`. The call returns the number of entries, for
/// `Csr::first`; under `nosync()` it writes that to a `DeviceView<Index, 0>`, if one is given.
///
/// @par Scratch
///   One id per entry, and what sorting the entries takes; with `scratch_limit`, from 2^20 edges
///   up, down to 1/8 of the size of `edges`. Input that is found to be in order takes none.
/// @throws OutOfRange if an id lies outside the shape.
template <class Exec, class... In, class... Out, class... Options, detail::IfExecutor<Exec> = 0>
auto coo_to_csr(const Exec& exec, const Coo<In...>& edges, const Csr<Out...>& out,
                const Options&... options) {
  auto keys = detail::id_keys_of(edges);
  return detail::compress(exec, "coo_to_csr", detail::span_of(keys), {}, edges, out, options...);
}

/// The same in CSC form: `out` has an offset for each column, and its indices are rows.
template <class Exec, class... In, class... Out, class... Options, detail::IfExecutor<Exec> = 0>
auto coo_to_csc(const Exec& exec, const Coo<In...>& edges, const Csr<Out...>& out,
                const Options&... options) {
  auto keys = detail::id_keys_of(edges);
  std::swap(keys[0], keys[1]);
  return detail::compress(exec, "coo_to_csc", detail::span_of(keys), {}, edges, out, options...);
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
  const auto payloads = detail::payload_columns(in);
  const auto payloads_out = detail::payload_columns(out);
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
  const auto turned = [&](const auto&... payloads) {
    return zipstride::coo(edges.col(), edges.row(), {edges.shape()[1], edges.shape()[0]},
                          payloads...);
  };
  if constexpr (detail::is_any<Row>) {
    return turned(edges.payloads());
  } else {
    return std::apply(turned, detail::payloads_of(edges));
  }
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(coo_to_csr)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(coo_to_csc)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(csr_to_coo)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(sort_csr)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(offsets_from_sorted)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
