/// @file
/// Taking some of a graph's edges: those between some vertices, each row's best, or a sample.
///
/// Each call writes the first entries of the `Coo` `out`, with their payloads, and returns their
/// number. `options` may hold `EdgeIds{view}`, for their positions in the input. Under `nosync()`
/// it returns nothing, writes the number to a `DeviceView<Index, 0>` among the options, and needs
/// room in `out` for the largest possible result.
///
/// Every call throws `InvalidArgument` if `out` overlaps an input, is too short, or has too small a
/// shape or too narrow a type, if a `Csr`'s offsets do not ascend, or if the scratch limit is too
/// small; and `OutOfRange` if an id lies outside its shape. Nothing has then been written.
#pragma once

#include <cstdint>

#include "../detail/graph/describe.hpp"
#include "csr.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/graph/sample.hpp"
#include "../detail/graph/subgraph.hpp"
#include "../detail/graph/top_k.hpp"
#endif

namespace zipstride {

/// Asks `subgraph` to number the vertices from 0, in the order in which they are given.
struct Relabel {};

namespace detail {
inline namespace ZIPSTRIDE_ABI {

template <class Exec, class Output>
void add_option(EntriesOut& out, const EdgeIds<Output>& ids) {
  out.edge_ids = id_output<Exec>(ids.view);
}
template <class Exec, class Other>
void add_option(EntriesOut& /*out*/, const Other& /*option*/) {
  static_assert(is_count<Other> || std::is_same_v<Other, Relabel>,
                "zipstride: after the output come EdgeIds and the count, which is a rank-0 view of "
                "Index, and for subgraph Relabel");
}

// Completes `job` with its input and output, and runs it.
template <class Exec, class Job, class In, class Out, class... Options>
CountResult<Exec> run_take(const Exec& exec, const char* call, Job job, Entries Job::* input,
                           const In& in, Index columns, const Out& out, const Options&... options) {
  static_assert(!is_csr<Out>, "zipstride: the output of this call is a Coo");
  static_assert(std::is_same_v<Job, SubgraphJob> || !is_one_of<Relabel, Options...>,
                "zipstride: Relabel is for subgraph");
  require_space<Exec, In, Out>();
  require_output_for(in, out);
  const auto payloads = payload_columns(in);
  const auto payloads_out = payload_columns(out);
  job.*input = entries_of(in, columns, span_of(payloads));
  job.out = entries_out(out, span_of(payloads_out));
  job.count = count_output<Exec>(options...);
  (add_option<Exec>(job.out, options), ...);
  return static_cast<CountResult<Exec>>(run_query(exec, call, job));
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail

inline namespace ZIPSTRIDE_ABI {

/// Takes the edges of `graph`, a `Coo` or a square `Csr`, whose ends are both among `vertices`, in
/// their order. `vertices` holds ids, or a `bool` for every vertex. With `Relabel{}` among the
/// options, `vertices[i]` (or the i-th vertex of the mask) becomes `i`.
///
/// @par Scratch
///   A bit for each entry. A bit and, with `Relabel`, an id for each vertex of the graph, unless
///   its shape dwarfs the data. For a `Csr`, an id for each entry; but with at most 1/16 of its
///   vertices, only their rows are read, and scratch is a position for each entry of `out`.
/// @throws InvalidArgument if a vertex is given twice with `Relabel`, or a mask has another length.
template <class Exec, class Graph, class Vertices, class Out, class... Options,
          detail::IfNoOwner<Exec, Graph, Vertices, Out, Options...> = 0>
detail::CountResult<Exec> subgraph(const Exec& exec, const Graph& graph, const Vertices& vertices,
                                   const Out& out, const Options&... options) {
  detail::require_space<Exec, Vertices>();
  detail::SubgraphJob job;
  job.vertices = detail::mask_of(vertices);
  job.is_mask = AnyView<typename Exec::space>(vertices).type() == ElementType::of<bool>();
  job.relabels = detail::is_one_of<Relabel, Options...>;
  Index columns = 0;
  if constexpr (detail::is_csr<Graph>) columns = graph.num_rows();
  return detail::run_take(exec, "subgraph", job, &detail::SubgraphJob::graph, graph, columns, out,
                          options...);
}

/// Takes the `k` entries of each row with the highest `scores`, in their order. Among equal scores
/// the first are taken, and NaN is the lowest. `scores` has a number for each entry.
///
/// @par Scratch
///   A position for each row and each entry of `out`, and about 2 bytes for each entry.
/// @throws InvalidArgument if `k` is negative.
template <class Exec, class... In, class Scores, class Out, class... Options,
          detail::IfNoOwner<Exec, Scores, Out, Options...> = 0>
detail::CountResult<Exec> top_k(const Exec& exec, const Csr<In...>& matrix, const Scores& scores,
                                Index k, const Out& out, const Options&... options) {
  detail::require_space<Exec, Scores>();
  return detail::run_take(exec, "top_k", detail::TopKJob{{}, detail::key_of(scores), k, {}},
                          &detail::TopKJob::matrix, matrix, out.shape()[1], out, options...);
}

/// Draws min(`fanout`, degree) distinct entries of each of `rows`, uniformly. They are written in
/// the order of `rows`, and in no promised order within each. A row that is given twice is drawn
/// twice. The result depends on the arguments alone, on both back ends. The work follows the
/// sample: a checked call checks only the offsets and columns that it reads.
///
/// @par Scratch
///   A position for each of `rows`, and up to three ids for each entry of `out`.
/// @throws InvalidArgument if `fanout` is negative.
template <class Exec, class... In, class Rows, class Out, class... Options,
          detail::IfNoOwner<Exec, Rows, Out, Options...> = 0>
detail::CountResult<Exec> sample_neighbors(const Exec& exec, const Csr<In...>& matrix,
                                           const Rows& rows, Index fanout, std::uint64_t seed,
                                           const Out& out, const Options&... options) {
  detail::require_space<Exec, Rows>();
  return detail::run_take(
      exec, "sample_neighbors",
      detail::SampleJob{{}, detail::id_key_of(rows, matrix.num_rows(), "row"), fanout, seed, {}},
      &detail::SampleJob::matrix, matrix, out.shape()[1], out, options...);
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(subgraph)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(top_k)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(sample_neighbors)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
