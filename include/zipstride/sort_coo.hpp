/// @file
/// Sorting edge lists.
#pragma once

#include <array>
#include <utility>

#include "../detail/data/owners.hpp"
#include "../detail/sort/host/few_edges.hpp"
#include "coo.hpp"
#include "sort.hpp"

namespace zipstride {

/// What `sort_coo` orders by. With `row`, the entries of a row keep their input order.
enum class CooOrder { row_col, col_row, row };

namespace detail {

// Limits and bounds are the engine's, so a call with either is left to it.
template <class... Views>
bool sort_few_edges(const Context& context, const Coo<Views...>& edges, CooOrder order) {
  if (context.dry_run != nullptr || context.limit != no_limit) return false;
  return apply_columns(edges.columns(), [&](const auto& row, const auto& col, const auto&... rest) {
    const Indices<2> shape = edges.shape();
    return order == CooOrder::col_row
               ? FewEdges::sort({shape[1], shape[0]}, true, col, row, rest...)
               : FewEdges::sort(shape, order == CooOrder::row_col, row, col, rest...);
  });
}

inline namespace ZIPSTRIDE_ABI {

template <class Exec, class... Views>
void sort_edges(const Exec& exec, const Coo<Views...>& edges, CooOrder order,
                const Ids& permutation) {
  require_space<Exec, Coo<Views...>>();
  require_writable_columns(edges.columns());
  if constexpr (std::is_same_v<Exec, Host>) {
    if (!permutation && sort_few_edges(ExecutorAccess::context(exec), edges, order)) return;
  }
  std::array<Key, 2> keys = id_keys_of(edges);
  if (order == CooOrder::col_row) std::swap(keys[0], keys[1]);
  const auto columns = columns_of(edges.columns());
  SortJob job;
  job.keys = {span_of(keys), order == CooOrder::row ? 1 : 2, edges.size()};
  job.payloads = {columns.data() + 2, edges.payload_count};
  job.permutation = permutation;
  run_job(exec, "sort_coo", job);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail

inline namespace ZIPSTRIDE_ABI {

/// Sorts edges in place. Payloads move with their edges, and ties keep their input order.
///
/// @pre Under `nosync()`, every id lies within the shape.
/// @par Scratch
///   From 2^20 edges up, at most 1.1 times the size of the data; with `scratch_limit`, down to 1/8.
/// @par Synchronisation
///   Complete on return. Under `nosync()` it is only queued: keep the arrays alive until it ends.
/// @throws OutOfRange if an id lies outside the shape; the data is unchanged.
/// @throws InvalidArgument if columns overlap or the scratch limit is too small; likewise.
/// @throws std::bad_alloc if scratch is unavailable; likewise.
/// @throws CudaError if a CUDA call fails; the contents are then unspecified.
template <class Exec, class... Views, detail::IfExecutor<Exec> = 0>
void sort_coo(const Exec& exec, const Coo<Views...>& edges, CooOrder order = CooOrder::row_col) {
  detail::sort_edges(exec, edges, order, {});
}

/// Also writes to `permutation[i]` the old position of the edge that is now at `i`.
/// @throws InvalidArgument if `permutation` has another length, or too narrow a type.
template <class Exec, class... Views, class T, class Space, detail::IfExecutor<Exec> = 0>
void sort_coo(const Exec& exec, const Coo<Views...>& edges, CooOrder order,
              const View<T, 1, Space>& permutation) {
  detail::sort_edges(exec, edges, order, detail::id_output<Exec>(permutation));
}

/// Sorts by (row, column), and writes the permutation.
template <class Exec, class... Views, class T, class Space, detail::IfExecutor<Exec> = 0>
void sort_coo(const Exec& exec, const Coo<Views...>& edges, const View<T, 1, Space>& permutation) {
  zipstride::sort_coo(exec, edges, CooOrder::row_col, permutation);
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(sort_coo)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
