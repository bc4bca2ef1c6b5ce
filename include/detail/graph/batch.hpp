// Finds room for a sampled batch, whose size only the sample itself can tell.
#pragma once

#include "describe.hpp"

namespace zipstride::detail {

struct BatchCounts {
  std::vector<Index> vertices_per_hop, edges_per_hop;
  Index vertices = 0, edges = 0;
};

// The most edges that the fanouts allow. One that is -1, or so large that few rows will reach it,
// counts as twice the mean degree.
inline Index likely_edges(const SampleSubgraphJob& job) {
  constexpr Index widest_bound = 1024, beyond_memory = Index{1} << 56;
  const Index vertices = job.matrix.row.extent;
  Index edges = 0, drawers = job.seeds.column.size;
  for (const Index fanout : job.fanouts) {
    if (fanout < -1) fail<InvalidArgument>("sample_subgraph", "a fanout is ", fanout, ", below -1");
    const bool bounds = fanout >= 0 && (job.replace || fanout <= widest_bound);
    const Index each = bounds ? fanout : 2 * (job.matrix.size / max_of<Index>(vertices, 1) + 1);
    const Index drawn = min_of(saturated_product(drawers, each), beyond_memory);
    edges = min_of(edges + drawn, beyond_memory);
    drawers = min_of(drawn, vertices);
  }
  return job.replace ? edges : min_of(edges, job.matrix.size);
}

inline namespace ZIPSTRIDE_ABI {

// `make_room(job, vertices, edges)` gives the job outputs of these sizes.
template <class Exec, class Matrix, class Seeds, class MakeRoom>
BatchCounts sample_batch(const Exec& exec, const Matrix& matrix, const Seeds& seeds,
                         const std::vector<Index>& fanouts, std::uint64_t seed, bool replace,
                         const MakeRoom& make_room) {
  require_space<Exec, Matrix, Seeds>();
  const Index extent = matrix.num_rows(), hops = static_cast<Index>(fanouts.size());
  BatchReport report{std::vector<Index>(BatchReport::size_for(hops))};
  SampleSubgraphJob job{entries_of(matrix, extent),
                        id_key_of(seeds, extent, "vertex id"),
                        span_of(fanouts),
                        seed,
                        replace,
                        &report};
  Index room = likely_edges(job);
  do {
    make_room(job, job.seeds.column.size + min_of(room, extent), room);
    room = run_job(exec, "sample_subgraph", job);
  } while (room != 0);

  BatchCounts counts;
  for (Index h = 0; h <= hops; ++h) {
    const Hop hop = report.hop(h);
    counts.vertices += counts.vertices_per_hop.emplace_back(hop.drawers);
    if (h < hops) counts.edges += counts.edges_per_hop.emplace_back(hop.edges);
  }
  return counts;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
