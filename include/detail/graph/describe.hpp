// Turns a Coo or a Csr into the parts of a job on sets of edges.
#pragma once

#include <type_traits>

#include "../data/describe.hpp"
#include "../runtime/dispatch.hpp"
#include "set_jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class Graph, class = void>
inline constexpr bool is_csr = false;
template <class Graph>
inline constexpr bool is_csr<Graph, std::void_t<decltype(std::declval<Graph>().offsets())>> = true;

template <class Graph>
using IfGraph = std::enable_if_t<is_coo<Graph> || is_csr<Graph>, int>;

// A Csr does not know its number of `columns`.
template <class Graph>
Entries entries_of(const Graph& graph, [[maybe_unused]] Index columns,
                   Span<const Column> payloads = {}) {
  if constexpr (is_csr<Graph>) {
    const Ids offsets = ids_of(graph.offsets());
    return {rows_of(offsets), id_key_of(graph.indices(), columns, "column"), offsets, payloads,
            graph.size()};
  } else {
    const auto ids = id_keys_of(graph);
    return {ids[0], ids[1], {}, payloads, graph.size()};
  }
}

// The columns of a Csr are as many as the type of its indices can name.
template <class Graph>
EntriesOut entries_out(const Graph& out, Span<const Column> payloads) {
  Index columns = 0;
  if constexpr (is_csr<Graph>) {
    require_writable(out.offsets(), out.indices());
    columns = static_cast<Index>(min_of<Word>(ids_of(out.indices()).largest(), INT64_MAX - 1) + 1);
  } else {
    require_writable(out.row(), out.col());
  }
  return {entries_of(out, columns, payloads)};
}

template <class Exec, class A, class B, class Out, class... Count>
CountResult<Exec> run_merge(const Exec& exec, const char* call, const A& a, const B& b,
                            const Out& out, Span<const Column> payloads_b,
                            Span<const Reduction> reductions, bool unites, const Count&... count) {
  static_assert(is_csr<A> == is_csr<B> && is_csr<A> == is_csr<Out>,
                "zipstride: give three Coos, or three Csrs");
  require_space<Exec, A, B, Out>();
  require_output_for(a, out);
  const auto payloads = payload_columns(a);
  const auto payloads_out = payload_columns(out);
  const EntriesOut to = entries_out(out, span_of(payloads_out));
  const MergeJob job{entries_of(a, to.col.extent, span_of(payloads)),
                     entries_of(b, to.col.extent, payloads_b),
                     to,
                     unites,
                     reductions,
                     only_count<Exec>(count...)};
  return static_cast<CountResult<Exec>>(run_job(exec, call, job));
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
