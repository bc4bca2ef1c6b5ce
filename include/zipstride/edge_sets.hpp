/// @file
/// Looking edges up in a sorted graph, and the union and difference of two graphs.
///
/// `merge` and `difference` take three `Coo`s of one shape, or three `Csr`s with as many rows. `a`
/// and `b` are coalesced, and all the id types may differ. The call writes the first entries of
/// `out`, coalesced, and returns their number. Under `nosync()` it returns nothing, writes the
/// number to a trailing `DeviceView<Index, 0>`, and needs room in `out` for the largest possible
/// result. After `InvalidArgument`, `OutOfRange` or `std::bad_alloc` nothing has been written.
#pragma once

#include "../detail/graph/describe.hpp"
#include "csr.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/graph/find_edges.hpp"
#include "../detail/graph/merge.hpp"
#endif

namespace zipstride {
inline namespace ZIPSTRIDE_ABI {

/// Sets `positions[i]` to the first entry of `graph` from `u[i]` to `v[i]`, or to -1 if there is
/// none. `graph` is a sorted `Coo`, or a `Csr` with sorted rows. A query may lie outside its shape.
/// A checked call reads the whole graph. Under `unchecked()` or `nosync()` it reads only what the
/// searches need, and ignores any entries of a `Csr` after its last offset.
///
/// @par Scratch
///   For many queries in a `Coo`, an offset for each row, if the limit allows.
/// @throws InvalidArgument if the graph is not sorted, lengths differ, or `positions` overlaps an
///   input, is unsigned or has too narrow a type.
/// @throws OutOfRange if an id of the graph lies outside its shape.
template <class Exec, class Graph, class U, class V, class Positions,
          detail::IfNoOwner<Exec, Graph, U, V, Positions> = 0>
void find_edges(const Exec& exec, const Graph& graph, const U& u, const V& v,
                const Positions& positions) {
  detail::require_space<Exec, Graph, U, V>();
  detail::run_query(exec, "find_edges",
                    detail::FindEdgesJob{detail::entries_of(graph, INT64_MAX), detail::ids_of(u),
                                         detail::ids_of(v), detail::id_output<Exec>(positions)});
}

/// Writes the union of `a` and `b` to `out`. Where both have an edge, its payloads are
/// `reducer(a's, b's)`, with the reducers and the bits of `coalesce`.
///
/// @par Scratch
///   Two positions for each entry of the smaller graph, and 2 bits for each entry; for `Csr`s, an
///   id for each entry too.
/// @throws InvalidArgument if `a` or `b` is not coalesced, the shapes differ, `out` overlaps an
///   input, is too short or has too narrow a type, or the scratch limit is too small.
/// @throws OutOfRange if an id lies outside the shape.
template <class Exec, class A, class B, class Out, class Reducer = Sum, class... Count,
          detail::IfNoOwner<Exec, A, B, Out> = 0, detail::IfGraph<A> = 0>
detail::CountResult<Exec> merge(const Exec& exec, const A& a, const B& b, const Out& out,
                                const Reducer& reducer = {}, const Count&... count) {
  static_assert(!detail::is_count<Reducer>, "zipstride::merge: give a reducer before the count");
  detail::require_output_for(b, out);
  const auto reductions = detail::reductions_for("merge", out, reducer);
  const auto payloads = detail::payload_columns(b);
  return detail::run_merge(exec, "merge", a, b, out, detail::span_of(payloads),
                           detail::span_of(reductions), true, count...);
}

/// Writes the entries of `a` that `b` lacks to `out`. The payloads of `b` are ignored. Otherwise
/// like `merge`.
template <class Exec, class A, class B, class Out, class... Count,
          detail::IfNoOwner<Exec, A, B, Out> = 0, detail::IfGraph<A> = 0>
detail::CountResult<Exec> difference(const Exec& exec, const A& a, const B& b, const Out& out,
                                     const Count&... count) {
  return detail::run_merge(exec, "difference", a, b, out, {}, {}, false, count...);
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(find_edges)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(merge)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(difference)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
