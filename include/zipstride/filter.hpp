/// @file
/// Removing edges in place. Those that stay keep their order and move to the front.
///
/// Each call returns the number that stay, and leaves the others unspecified. Under `nosync()` it
/// returns nothing, and writes the number to a trailing `DeviceView<Index, 0>`. Scratch is little
/// more than 1.25 bits per entry, and on `Host` a buffer for each thread that the limit can shrink.
/// Ids are not checked against the shape, so a filter can remove those that lie outside it. After
/// `InvalidArgument` (columns overlap, or the limit is too small) or `std::bad_alloc` the data is
/// unchanged.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "../detail/data/owners.hpp"
#include "../detail/graph/jobs.hpp"
#include "../detail/primitives/predicate.hpp"
#include "../detail/reducers/arguments.hpp"
#include "sort_coo.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/graph/filter.hpp"
#endif

namespace zipstride {
namespace detail {
inline namespace ZIPSTRIDE_ABI {

template <class Exec, class Edges, class... Count>
CountResult<Exec> run_filter(const Exec& exec, const char* call, FilterJob job, const Edges& edges,
                             const Count&... count) {
  require_writable_edges<Exec>(edges);
  auto ids = id_keys_of(edges);
  const auto payloads = payload_columns(edges);
  std::vector<Column> columns{ids[0].column, ids[1].column};
  columns.insert(columns.end(), payloads.begin(), payloads.end());
  job.ids = key_set(ids);
  job.columns = span_of(std::as_const(columns));
  job.count = only_count<Exec>(count...);
  return static_cast<CountResult<Exec>>(run_job(exec, call, job));
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail

inline namespace ZIPSTRIDE_ABI {

/// Removes the edges whose row equals their column.
template <class Exec, class... Views, class... Count, detail::IfExecutor<Exec> = 0>
detail::CountResult<Exec> remove_self_loops(const Exec& exec, const Coo<Views...>& edges,
                                            const Count&... count) {
  return detail::run_filter(exec, "remove_self_loops", {}, edges, count...);
}

/// Removes the edges for which `mask`, a view of bools or integers, is not 0.
/// @throws InvalidArgument if `mask` has another length.
template <class Exec, class... Views, class Mask, class... Count, detail::IfExecutor<Exec> = 0,
          detail::IfArray<Mask> = 0>
detail::CountResult<Exec> remove_edges(const Exec& exec, const Coo<Views...>& edges,
                                       const Mask& mask, const Count&... count) {
  detail::require_space<Exec, Mask>();
  detail::FilterJob job;
  job.mask = detail::ids_of(detail::mask_of(mask));
  return detail::run_filter(exec, "remove_edges", job, edges, count...);
}

/// Removes the edges for which `predicate(row, col, payloads...)` holds. A payload of rank 2 is
/// passed as a view of its row. The predicate is called once per edge, in any order, from any
/// thread. If it throws, so does the call, and the data is unchanged. For `Cuda` it is device code,
/// so the file needs nvcc.
template <class Exec, class... Views, class Predicate, class... Count, detail::IfExecutor<Exec> = 0>
detail::CountResult<Exec> remove_edges_if(const Exec& exec, const Coo<Views...>& edges,
                                          Predicate predicate, const Count&... count) {
  using Test = detail::FailsPredicate<Zip<Views...>, Predicate>;
  const Test test{edges.columns(), std::move(predicate)};
  detail::FilterJob job;
  job.test = &test;
  job.select_kept = detail::select_with<typename Exec::space, Test>;
  return detail::run_filter(exec, "remove_edges_if", job, edges, count...);
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(remove_self_loops)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(remove_edges)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(remove_edges_if)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
