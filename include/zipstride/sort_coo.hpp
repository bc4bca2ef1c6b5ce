/// @file
/// Sorting edge lists.
#pragma once

#include <array>
#include <utility>

#include "../detail/data/owners.hpp"
#include "coo.hpp"
#include "sort.hpp"

namespace zipstride {

/// What `sort_coo` orders by. With `row`, the entries of a row keep their input order.
enum class CooOrder { row_col, col_row, row };

namespace detail {

// The sort of some edges, as a job with the arrays that it points to.
template <class Edges>
class EdgeSort {
 public:
  EdgeSort(const Edges& edges, CooOrder order)
      : order_(order), keys_(in_order(edges)), payloads_(payload_columns(edges)) {}

  SortJob job() {
    return {{span_of(keys_), order_ == CooOrder::row ? 1 : 2, keys_[0].column.size},
            span_of(std::as_const(payloads_))};
  }

  // The same with outputs, for which `out` has been made.
  template <class Out>
  SortJob job(const char* call, EdgeSort<Out>& out) {
    for (int k = 0; k < 2; ++k) {
      const Key &from = keys_[k], &to = out.keys_[k];
      if (to.extent < from.extent) {
        fail<InvalidArgument>(call, "the output's shape has ", to.extent, " ", to.name,
                              "s, but the input's has ", from.extent);
      }
      require_fits(call, "the output's ids", ids_of(to), largest_id(from));
      keys_out_[k] = to.column;
    }
    SortJob sort = job();
    sort.keys_out = span_of(std::as_const(keys_out_));
    sort.payloads_out = span_of(std::as_const(out.payloads_));
    return sort;
  }

 private:
  template <class>
  friend class EdgeSort;

  std::array<Key, 2> in_order(const Edges& edges) const {
    std::array<Key, 2> keys = id_keys_of(edges);
    if (order_ == CooOrder::col_row) std::swap(keys[0], keys[1]);
    return keys;
  }

  CooOrder order_;
  std::array<Key, 2> keys_;
  decltype(payload_columns(std::declval<const Edges&>())) payloads_;
  std::array<Column, 2> keys_out_;
};

template <class Exec, class Edges>
void require_writable_edges(const Edges& edges) {
  require_space<Exec, Edges>();
  require_writable(edges.row(), edges.col());
  require_writable_payloads(edges);
}

// The part of `out` that a sorted copy of `in` fills.
template <class Exec, class In, class Out>
EdgeSort<Out> sorted_output(const char* call, const In& in, const Out& out, CooOrder order) {
  require_space<Exec, In>();
  require_writable_edges<Exec>(out);
  require_output_for(in, out);
  return {front_of(call, out, in.size()), order};
}

inline namespace ZIPSTRIDE_ABI {

template <class Exec, class Edges>
void sort_edges(const Exec& exec, const Edges& edges, CooOrder order, const Ids& permutation) {
  require_writable_edges<Exec>(edges);
  EdgeSort sort(edges, order);
  SortJob job = sort.job();
  job.permutation = permutation;
  run_job(exec, "sort_coo", job);
}

template <class Exec, class In, class Out>
void sort_edges(const Exec& exec, const In& in, const Out& out, CooOrder order,
                const Ids& permutation) {
  EdgeSort sort(in, order);
  EdgeSort output = sorted_output<Exec>("sort_coo", in, out, order);
  SortJob job = sort.job("sort_coo", output);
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
template <class Exec, class... Views, class Permutation, detail::IfExecutor<Exec> = 0,
          detail::IfArray<Permutation> = 0>
void sort_coo(const Exec& exec, const Coo<Views...>& edges, CooOrder order,
              const Permutation& permutation) {
  detail::sort_edges(exec, edges, order, detail::id_output<Exec>(permutation));
}

/// Sorts by (row, column), and writes the permutation.
template <class Exec, class... Views, class Permutation, detail::IfExecutor<Exec> = 0,
          detail::IfArray<Permutation> = 0>
void sort_coo(const Exec& exec, const Coo<Views...>& edges, const Permutation& permutation) {
  zipstride::sort_coo(exec, edges, CooOrder::row_col, permutation);
}

/// Writes the sorted edges of `in` to the front of `out`, and leaves `in` alone. Nothing is copied
/// first: the sort's first pass reads `in`. The ids of `out` may have other types.
///
/// @throws InvalidArgument also if `out` overlaps `in`, is too short, or has too small a shape or
///   too narrow a type.
template <class Exec, class... In, class... Out, detail::IfExecutor<Exec> = 0>
void sort_coo(const Exec& exec, const Coo<In...>& in, const Coo<Out...>& out,
              CooOrder order = CooOrder::row_col) {
  detail::sort_edges(exec, in, out, order, {});
}

/// Also writes to `permutation[i]` the position in `in` of the edge at `i`.
template <class Exec, class... In, class... Out, class Permutation, detail::IfExecutor<Exec> = 0,
          detail::IfArray<Permutation> = 0>
void sort_coo(const Exec& exec, const Coo<In...>& in, const Coo<Out...>& out, CooOrder order,
              const Permutation& permutation) {
  detail::sort_edges(exec, in, out, order, detail::id_output<Exec>(permutation));
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(sort_coo)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
