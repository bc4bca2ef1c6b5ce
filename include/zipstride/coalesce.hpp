/// @file
/// Merging duplicate edges, and making a graph symmetric.
///
/// A `reducer` is one of those in `<zipstride/reducers.hpp>`, an associative function object
/// `T(T, T)`, a `std::tuple` of these with one for each payload, or one or a `std::vector` of
/// `AnyReducer`s. Rows of features are reduced value by value. The order of combining depends only
/// on position within a run of duplicates, so the built-in reducers give the same bits on `Host`
/// and `Cuda`.
///
/// Each call returns the number of entries that remain, and leaves the others unspecified. Under
/// `nosync()` it returns nothing, and writes the number to a trailing `DeviceView<Index, 0>`.
/// After `InvalidArgument`, `OutOfRange` or `std::bad_alloc` the data is unchanged.
#pragma once

#include "../detail/data/owners.hpp"
#include "../detail/graph/jobs.hpp"
#include "../detail/reducers/arguments.hpp"
#include "reducers.hpp"
#include "sort_coo.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/graph/symmetrize.hpp"
#endif

namespace zipstride {

/// Asks `coalesce` how many entries were merged into each one that remains.
/// The view has one integer for each input entry.
template <class Output>
struct DuplicateCounts {
  Output view;
};
template <class Output>
DuplicateCounts(Output) -> DuplicateCounts<Output>;

/// Asks `coalesce` for the new position of each input entry.
template <class Output>
struct EntryMap {
  Output view;
};
template <class Output>
EntryMap(Output) -> EntryMap<Output>;

namespace detail {

template <class T>
inline constexpr bool is_merging_output = is_count<T>;
template <class Output>
inline constexpr bool is_merging_output<DuplicateCounts<Output>> = true;
template <class Output>
inline constexpr bool is_merging_output<EntryMap<Output>> = true;

template <class Exec, class Output>
void add_output(Merging& merging, const DuplicateCounts<Output>& counts) {
  merging.counts = id_output<Exec>(counts.view);
}

template <class Exec, class Output>
void add_output(Merging& merging, const EntryMap<Output>& map) {
  merging.entry_map = id_output<Exec>(map.view);
}

template <class Exec, class Other>
void add_output(Merging& /*merging*/, const Other& /*other*/) {}

inline namespace ZIPSTRIDE_ABI {

// Completes `job` with the reductions of the payloads of `graph` and with `options`, and runs it.
template <class Exec, class Job, class Graph, class Reducer, class... Options>
CountResult<Exec> run_merging(const Exec& exec, const char* call, Job job, const Graph& graph,
                              const Reducer& reducer, const Options&... options) {
  static_assert(!is_merging_output<Reducer>,
                "zipstride: give a reducer before the count and the other outputs");
  const auto reductions = reductions_for(call, graph, reducer);
  job.merging.reductions = span_of(reductions);
  (add_output<Exec>(job.merging, options), ...);
  // A CSR's last offset is its count, so it needs no other.
  constexpr bool has_count =
      (is_count<Options> || ...) || !std::is_same_v<Job, CompressDistinctJob>;
  if constexpr (has_count) job.count = count_output<Exec>(options...);
  return static_cast<CountResult<Exec>>(run_job(exec, call, job));
}

template <class Exec, class Graph, class Reducer, class... Outputs>
CountResult<Exec> run_coalesce(const Exec& exec, const char* call, const SortJob& sort,
                               const Graph& graph, const Reducer& reducer,
                               const Outputs&... outputs) {
  static_assert((is_merging_output<Outputs> && ...),
                "zipstride::coalesce: after the reducer come DuplicateCounts, EntryMap and the "
                "count, which is a rank-0 view of Index");
  return detail::run_merging(exec, call, CoalesceJob{sort, {}}, graph, reducer, outputs...);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail

inline namespace ZIPSTRIDE_ABI {

/// Sorts edges by (row, column) in place, and merges each run of duplicates into one entry.
/// Self-loops and explicit zeros stay. `outputs` are any of `DuplicateCounts{view}`,
/// `EntryMap{view}` and the count, in any order.
///
/// @par Scratch
///   As for `sort_coo`, with `scratch_limit` too. An `EntryMap` adds one position per entry.
/// @throws OutOfRange if an id lies outside the shape.
/// @throws InvalidArgument if arrays overlap, an output has the wrong length or too narrow a type,
///   or the scratch limit is too small.
template <class Exec, class... Views, class Reducer = Sum, class... Outputs,
          detail::IfExecutor<Exec> = 0,
          std::enable_if_t<!detail::is_coo<Reducer> && !detail::is_owner<Reducer>, int> = 0>
detail::CountResult<Exec> coalesce(const Exec& exec, const Coo<Views...>& edges,
                                   const Reducer& reducer = {}, const Outputs&... outputs) {
  detail::require_writable_edges<Exec>(edges);
  detail::EdgeSort sort(edges, CooOrder::row_col);
  return detail::run_coalesce(exec, "coalesce", sort.job(), edges, reducer, outputs...);
}

/// The same into the front of `out`, which has room for all entries of `in`. It leaves `in` alone,
/// and copies nothing first. The ids of `out` may have other types.
///
/// @throws InvalidArgument also if `out` overlaps `in`, is too short, or has too small a shape or
///   too narrow a type.
template <class Exec, class... In, class... Out, class Reducer = Sum, class... Outputs,
          detail::IfExecutor<Exec> = 0>
detail::CountResult<Exec> coalesce(const Exec& exec, const Coo<In...>& in, const Coo<Out...>& out,
                                   const Reducer& reducer = {}, const Outputs&... outputs) {
  detail::EdgeSort sort(in, CooOrder::row_col);
  detail::EdgeSort output = detail::sorted_output<Exec>("coalesce", in, out, CooOrder::row_col);
  return detail::run_coalesce(exec, "coalesce", sort.job("coalesce", output), out, reducer,
                              outputs...);
}

/// Writes the edges of `in` and their mirror images to `out`, coalesced. Both directions of an edge
/// get the same bits, whatever the reducer. `out` has the same square shape and twice the length.
/// `in` may be `out.first(in.size())`, and the call then works in place. `outputs` are as for
/// `coalesce` on the doubled list, in which each entry is followed by its mirror image; they do not
/// go with `SelfLoops::remove`.
///
/// @par Scratch
///   As for `coalesce` on `out`.
/// @throws OutOfRange if an id lies outside the shape.
/// @throws InvalidArgument if shapes or lengths do not fit, arrays overlap, or the scratch limit is
///   too small.
template <class Exec, class... In, class... Out, class Reducer, class... Outputs,
          detail::IfExecutor<Exec> = 0>
detail::CountResult<Exec> symmetrize(const Exec& exec, const Coo<In...>& in, const Coo<Out...>& out,
                                     const Reducer& reducer, SelfLoops loops,
                                     const Outputs&... outputs) {
  static_assert(
      (detail::is_merging_output<Outputs> && ...),
      "zipstride::symmetrize: after the self-loops come DuplicateCounts, EntryMap and the count");
  detail::require_space<Exec, Coo<In...>>();
  detail::require_writable_edges<Exec>(out);
  detail::require_output_for(in, out);
  detail::EdgeSort from(in, CooOrder::row_col);
  detail::EdgeSort to(out, CooOrder::row_col);
  const detail::SortJob given = from.job(), doubled = to.job();
  return detail::run_merging(
      exec, "symmetrize",
      detail::SymmetrizeJob{given.keys, given.payloads, doubled.keys, doubled.payloads, {}, loops},
      out, reducer, outputs...);
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(coalesce)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(symmetrize)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
