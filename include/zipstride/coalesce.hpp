/// @file
/// Merging duplicate edges, and making a graph symmetric.
///
/// A `reducer` is one of those in `<zipstride/reducers.hpp>`, an associative function object
/// `T(T, T)`, or a `std::tuple` of these with one for each payload. Rows of features are reduced
/// value by value. The order of combining depends only on position within a run of duplicates, so
/// the built-in reducers give the same bits on `Host` and `Cuda`.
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
#include "../detail/graph/coalesce.hpp"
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

/// What `symmetrize` does with a self-loop, which is its own mirror image.
enum class SelfLoops {
  keep,    ///< Counts it once.
  mirror,  ///< Counts it twice, as in A + A^T, so `Sum` doubles it.
  remove,  ///< Leaves it out.
};

namespace detail {

template <class Exec, class Output>
void add_output(CoalesceJob& job, const DuplicateCounts<Output>& counts) {
  job.counts = id_output<Exec>(counts.view);
}

template <class Exec, class Output>
void add_output(CoalesceJob& job, const EntryMap<Output>& map) {
  job.entry_map = id_output<Exec>(map.view);
}

template <class Exec, class Other>
void add_output(CoalesceJob& /*job*/, const Other& /*count*/) {
  static_assert(is_count<Other>,
                "zipstride::coalesce: after the reducer come DuplicateCounts, EntryMap and the "
                "count, which is a rank-0 view of Index");
}

inline namespace ZIPSTRIDE_ABI {

// Completes `job` with the payloads of `graph`, and runs it.
template <class Exec, class Graph, class Reducer, class... Outputs>
Index run_coalesce(const Exec& exec, const char* call, CoalesceJob job, const Graph& graph,
                   const Reducer& reducer, const Outputs&... outputs) {
  require_space<Exec, Graph>();
  require_writable_payloads(graph);
  const auto payloads = payload_columns(graph);
  const auto reductions = reductions_for(graph, reducer);
  job.payloads = span_of(payloads);
  job.reductions = span_of(reductions);
  job.count = count_output<Exec>(outputs...);
  (add_output<Exec>(job, outputs), ...);
  return run_job(exec, call, job);
}

// Coalesces a copy of `in`, with its mirror images if `job.mirrored`, in `out`.
template <class Exec, class In, class Out, class Reducer, class... Count>
Index coalesce_copy(const Exec& exec, const char* call, CoalesceJob job, const In& in,
                    const Out& out, const Reducer& reducer, const Count&... count) {
  require_space<Exec, In>();
  require_writable(out.row(), out.col());
  require_output_for(in, out);
  auto source = id_keys_of(in), keys = id_keys_of(out);
  const auto source_payloads = payload_columns(in);
  job.keys = key_set(keys, out.size(), Order::ascending);
  job.source = key_set(source, in.size(), Order::ascending);
  job.source_payloads = span_of(source_payloads);
  return detail::run_coalesce(exec, call, job, out, reducer, count...);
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
          detail::IfExecutor<Exec> = 0>
detail::CountResult<Exec> coalesce(const Exec& exec, const Coo<Views...>& edges,
                                   const Reducer& reducer = {}, const Outputs&... outputs) {
  static_assert(!detail::is_count<Reducer>, "zipstride::coalesce: give a reducer before the count");
  detail::require_writable(edges.row(), edges.col());
  auto keys = detail::id_keys_of(edges);
  detail::CoalesceJob job;
  job.keys = detail::key_set(keys, edges.size(), Order::ascending);
  return static_cast<detail::CountResult<Exec>>(
      detail::run_coalesce(exec, "coalesce", job, edges, reducer, outputs...));
}

/// Writes the edges of `in` and their mirror images to `out`, coalesced. Both directions of an edge
/// get the same bits, whatever the reducer. `out` has the same square shape and twice the length.
/// `in` may be `out.first(in.size())`, and the call then works in place.
///
/// @par Scratch
///   As for `coalesce` on `out`.
/// @throws OutOfRange if an id lies outside the shape.
/// @throws InvalidArgument if shapes or lengths do not fit, arrays overlap, or the scratch limit is
///   too small.
template <class Exec, class... In, class... Out, class Reducer, class... Count,
          detail::IfExecutor<Exec> = 0>
detail::CountResult<Exec> symmetrize(const Exec& exec, const Coo<In...>& in, const Coo<Out...>& out,
                                     const Reducer& reducer, SelfLoops loops,
                                     const Count&... count) {
  using Loops = detail::CoalesceJob::Loops;
  detail::only_count<Exec>(count...);
  detail::CoalesceJob job;
  job.mirrored = true;
  if (loops == SelfLoops::keep) job.loops = Loops::halved;
  if (loops == SelfLoops::remove) job.loops = Loops::dropped;
  return static_cast<detail::CountResult<Exec>>(
      detail::coalesce_copy(exec, "symmetrize", job, in, out, reducer, count...));
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(coalesce)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(symmetrize)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
