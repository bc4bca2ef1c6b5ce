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

template <class Backend>
void execute(const Backend& backend, const FindEdgesJob& job) {
  const Context& context = backend.context;
  const Entries& graph = job.graph;
  const Index queries = job.u.size, rows = graph.row.extent;
  if (graph.offsets) require_offsets(context.call, graph.offsets.size);
  if (job.positions.sign == 0)
    fail<InvalidArgument>(context.call, "the positions need a signed type, to hold -1");
  require_fits(context.call, "the positions", job.positions, graph.size - 1);
  Operands inputs = operands_of("an array of the graph", graph);
  inputs.insert(inputs.end(), {{"u", job.u.column(), queries}, {"v", job.v.column(), queries}});
  require_operands(context.call, inputs, {{"the positions", job.positions.column(), queries}});
  check_sorted(backend, "the graph", graph, false);

  // Many queries repay finding where each row starts. The host reads every entry for that.
  const int width = max_of(id_width(graph.size + 1), 4);
  bool indexes = !graph.offsets && rows / 2 < queries && graph.size / 256 < queries;
  Ids offsets = graph.offsets;
  const auto carve = [&](Arena& arena) {
    if (!indexes) return;
    offsets = take_ids(arena, rows + 1, width);
    offsets.size = rows + 1;
  };
  Arena sizing;
  carve(sizing);
  if (sizing.request() > context.limit) {
    indexes = false;
    offsets = graph.offsets;
  }
  const CarvedScratch scratch(backend, carve);
  if (!scratch) return;
  if (indexes) fill_offsets(backend, ids_of(graph.row), graph.size, offsets, rows);
  constexpr int batch = std::is_same_v<Backend, HostBackend> ? 32 : 1;
  backend.for_each(
      ceil_div(queries, batch),
      FindEdges<batch>{
          ids_of(graph.row), ids_of(graph.col), {offsets, graph.size}, job.u, job.v, job.positions},
      Index{8} * batch);
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
