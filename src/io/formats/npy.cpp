// Edges as a 2 x E or E x 2 NumPy array.
#include "formats.hpp"
#include "npy_array.hpp"

namespace zipstride::detail::files {

void read_npy(const SourcePtr& source, Collector& collector) {
  const ReadRequest& request = collector.request;
  NpyArray array(with_random_access(source, request.spool), request.threads);
  const std::vector<Index>& shape = array.shape;
  if (shape.size() != 2 || (shape[0] != 2 && shape[1] != 2)) {
    refuse("the array's shape is ", excerpt(array.shape_text), ", but edges need (2, E) or (E, 2)");
  }
  io::Graph& graph = collector.reading.graph;
  graph.format = io::Format::npy;
  graph.npy_row_per_edge = shape[0] != 2;
  const Index edges = shape[graph.npy_row_per_edge ? 0 : 1];
  array.require_elements(edges > INT64_MAX / 2 ? -1 : 2 * edges);

  const Index begin = request.team.share_begin(edges, request.team.rank),
              end = request.team.share_begin(edges, request.team.rank + 1);
  for (Index first = begin, count = 0; first < end; first += count) {
    count = std::min(request.window_bytes / 16 + 1, end - first);
    const Index slot = collector.grow(
        count, 0, static_cast<double>(first + count - begin) / static_cast<double>(end - begin));
    if (graph.npy_row_per_edge != array.fortran_order) {
      array.read_ids(2 * first, 2 * count, &graph.rows[slot], &graph.cols[slot]);
    } else {
      array.read_ids(first, count, &graph.rows[slot]);
      array.read_ids(edges + first, count, &graph.cols[slot]);
    }
    collector.measure(slot);
  }
  collector.fit_shape();
}

void write_npy(const Batches& batches, OutputFile& out) {
  // In Fortran order, E x 2 has the same bytes as 2 x E. With two edges it would be read as that.
  const Index edges = batches.entries;
  const bool by_edge = batches.outline.npy_row_per_edge && edges != 2;
  out.write_once(
      npy_header("i8", by_edge ? concat("(", edges, ", 2)") : concat("(2, ", edges, ")"), by_edge));
  batches.each([&](const io::Graph& batch) { out.write(bytes_of(batch.rows)); });
  batches.each([&](const io::Graph& batch) { out.write(bytes_of(batch.cols)); });
}

}  // namespace zipstride::detail::files
