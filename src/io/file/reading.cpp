#include "reading.hpp"

#include <algorithm>

namespace zipstride::detail::files {

io::Values make_values(ValueKind kind) {
  const io::Values all[] = {{},
                            io::Column<std::int64_t>(),
                            io::Column<std::uint64_t>(),
                            io::Column<double>(),
                            io::Column<std::complex<double>>()};
  return all[static_cast<int>(kind)];
}

void clear_entries(io::Graph& graph) {
  visit_columns(graph, [](auto& column) { column = std::decay_t<decltype(column)>(); });
  graph.text = io::Column<char>();
}

void settle_names(const Reading& reading, io::Graph& piece) {
  for (Index& id : piece.rows) id = reading.final_ids[0][id];
  for (Index& id : piece.cols) id = reading.final_ids[1][id];
}

void Collector::restart(ValueKind kind) {
  clear_entries(reading.graph);
  reading.graph.values = make_values(kind);
  reading.entries = 0;
  reading.largest[0] = reading.largest[1] = -1;
  if (sink_ != nullptr) sink_->restart();
}

Index Collector::grow(Index entries, Index text_bytes, double share) {
  io::Graph& graph = reading.graph;
  const auto load = [&] {
    return sink_ == nullptr ? 0
                            : sink_->load(reading, length_of(graph.rows) + entries,
                                          length_of(graph.text) + text_bytes);
  };
  if (!graph.rows.empty() && load() > 1) sink_->take(reading);
  reading.entries += entries;
  const Index first = length_of(graph.rows), size = first + entries;

  // The rest of the input is taken to be like what has been read, so that nothing moves again.
  const double rest = share > 0 ? static_cast<double>(reading.entries) * (1 / share - 1) : 0;
  const double growth =
      std::min(std::max(1.05 * (1 + rest / static_cast<double>(size + 1)), share < 0.999 ? 1.5 : 1),
               std::max(1.05 / std::max(load(), 1e-9), 1.0));
  const auto resize = [&](auto& column, Index length) {
    if (static_cast<std::size_t>(length) > column.capacity())
      column.reserve(static_cast<std::size_t>(static_cast<double>(length) * growth));
    column.resize(length);
  };
  if (text_bytes > 0 && graph.text.empty()) {
    graph.text.assign(1, '\n');  // Entries with no further columns point here.
    graph.text_offsets.assign(first, 0);
  }
  resize(graph.text, length_of(graph.text) + text_bytes);
  visit_columns(graph, [&](auto& column) { resize(column, size); });
  if (request.progress) request.progress(std::min(share, 1.0));
  return first;
}

void Collector::measure(Index first) {
  const io::Graph& graph = reading.graph;
  const Index size = length_of(graph.rows);
  Index row = reading.largest[0], col = reading.largest[1];
#pragma omp parallel for reduction(max : row, col) \
    num_threads(thread_count(request.threads)) if (size - first > 32768)
  for (Index i = first; i < size; ++i) {
    row = std::max(row, graph.rows[i]);
    col = std::max(col, graph.cols[i]);
  }
  reading.largest[0] = row;
  reading.largest[1] = col;
}

void Collector::fit_shape() {
  const auto extent = [&](Index largest) {
    return std::min<Index>(request.team.max(largest), INT64_MAX - 1) + 1;
  };
  io::Graph& graph = reading.graph;
  graph.num_rows = extent(reading.largest[0]);
  graph.num_cols = extent(reading.largest[1]);
  if (!request.bipartite)
    graph.num_rows = graph.num_cols = std::max(graph.num_rows, graph.num_cols);
}

}  // namespace zipstride::detail::files
