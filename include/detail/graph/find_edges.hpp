// Looks edges up in a sorted graph.
#pragma once

#include "take.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct FindEdge {
  Ids row, col;
  RowSpans spans;  // If it has offsets, they stand in for the rows.
  Ids u, v, positions;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index query) const {
    const Index from = u[query], to = v[query];
    const RowSpan span = spans.offsets ? spans(from) : RowSpan{0, spans.entries};
    const auto row_at = [&](Index i) { return spans.offsets ? from : row[i]; };
    const Index at = span.begin + partition_point(span.size(), [&](Index i) {
                       const Index here = row_at(span.begin + i);
                       return here != from ? here < from : col[span.begin + i] < to;
                     });
    positions.set(query, at < span.end && row_at(at) == from && col[at] == to ? at : -1);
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
  backend.for_each(
      queries,
      FindEdge{
          ids_of(graph.row), ids_of(graph.col), {offsets, graph.size}, job.u, job.v, job.positions},
      8);
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
