// Looks edges up in a sorted graph.
#pragma once

#include "take.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Each call searches for a batch of queries in step, so that a CPU waits for their loads together.
template <int Batch>
struct FindEdges {
  Ids row, col;
  RowSpans spans;  // If it has offsets, they stand in for the rows.
  Ids u, v, positions;

  // Negative, zero or positive, as entry i comes before, is, or comes after the edge.
  ZIPSTRIDE_HOST_DEVICE int compare(Index i, Index from, Index to) const {
    if (!spans.offsets && row[i] != from) return row[i] < from ? -1 : 1;
    const Index here = col[i];
    return int{here > to} - int{here < to};
  }

  ZIPSTRIDE_HOST_DEVICE void operator()(Index batch) const {
    const Index first = batch * Batch, count = min_of<Index>(u.size - first, Batch);
    Index from[Batch], to[Batch], at[Batch], left[Batch], end[Batch], longest = 0;
    for (int q = 0; q < count; ++q) {
      from[q] = u[first + q], to[q] = v[first + q];
      const RowSpan span = spans.offsets ? spans(from[q]) : RowSpan{0, spans.entries};
      left[q] = span.size();
      at[q] = left[q] != 0 ? span.begin : 0, end[q] = left[q] != 0 ? span.end : 0;
      longest = max_of(longest, left[q]);
    }
    for (; longest > 1; longest -= longest / 2) {
      for (int q = 0; q < count; ++q) {
        const Index half = left[q] / 2;
        at[q] += half & -Index{compare(at[q] + half, from[q], to[q]) < 0};
        left[q] -= half;
      }
    }
    for (int q = 0; q < count; ++q) {
      int order = at[q] < end[q] ? compare(at[q], from[q], to[q]) : 1;
      if (order < 0 && ++at[q] < end[q]) order = compare(at[q], from[q], to[q]);
      positions.set(first + q, order == 0 ? at[q] : -1);
    }
  }
};

inline void check(const Context& context, const FindEdgesJob& job) {
  const Entries& graph = job.graph;
  const Index queries = job.u.size;
  if (graph.offsets) require_offsets(context.call, graph.offsets.size);
  if (job.positions.sign == 0)
    fail<InvalidArgument>(context.call, "the positions need a signed type, to hold -1");
  require_fits(context.call, "the positions", job.positions, graph.size - 1);
  Operands inputs = operands_of("an array of the graph", graph);
  inputs.insert(inputs.end(), {{"u", job.u.column(), queries}, {"v", job.v.column(), queries}});
  require_operands(context.call, inputs, {{"the positions", job.positions.column(), queries}});
}

inline Ids take_offsets(Arena& arena, const Entries& graph) {
  Ids offsets = take_ids(arena, graph.row.extent + 1, max_of(id_width(graph.size + 1), 4));
  offsets.size = graph.row.extent + 1;
  return offsets;
}

// Many queries in a Coo repay finding where each row starts. The host reads every entry for that.
template <class Backend>
Plan plan(const Backend& backend, const FindEdgesJob& job) {
  const Entries& graph = job.graph;
  if (graph.offsets || graph.row.extent / 2 >= job.u.size || graph.size / 256 >= job.u.size)
    return {};
  const std::size_t bytes = measure([&](Arena& arena) { take_offsets(arena, graph); });
  return {bytes <= backend.context.limit ? bytes : 0};
}

template <class Backend>
void inspect(const Backend& /*backend*/, const FindEdgesJob& job, Plan& /*plan*/,
             Findings<Backend>& findings) {
  const GraphCheck graph(findings, "the graph", job.graph, Demand::sorted);
  findings.read();
  graph.raise();
}

template <class Backend>
void run(const Backend& backend, const FindEdgesJob& job, const Plan& plan, Arena& arena) {
  const Entries& graph = job.graph;
  const Index queries = job.u.size;
  const Ids offsets = plan.bytes != 0 ? take_offsets(arena, graph) : graph.offsets;
  if (plan.bytes != 0)
    fill_offsets(backend, ids_of(graph.row), graph.size, offsets, graph.row.extent);
  constexpr int batch = std::is_same_v<Backend, HostBackend> ? 32 : 1;
  backend.for_each(
      ceil_div(queries, batch),
      FindEdges<batch>{
          ids_of(graph.row), ids_of(graph.col), {offsets, graph.size}, job.u, job.v, job.positions},
      Index{8} * batch);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
