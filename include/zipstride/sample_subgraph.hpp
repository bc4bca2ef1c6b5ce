/// @file
/// Mini-batches: the neighbourhood of some vertices, sampled over several hops.
#pragma once

#include <cstdint>
#include <vector>

#include "../detail/graph/batch.hpp"
#include "csr.hpp"
#include "graph_facts.hpp"
#include "ndarray.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/graph/hops.hpp"
#endif

namespace zipstride {

/// Whether a row may give an entry more than once.
enum class Replacement { without, with };

/// A sampled subgraph. It owns its arrays, and can be moved, not copied.
template <class Space>
class Batch {
 public:
  using Ids = View<const Index, 1, Space>;

  Batch() = default;

  /// For `sample_subgraph`. `memory` holds three columns of `room` edges, and then the vertices.
  Batch(NdArray<Index, 1, Space> memory, Index room, detail::BatchCounts counts)
      : memory_(std::move(memory)), room_(room), counts_(std::move(counts)) {}

  /// The seeds, and then the other vertices by their first appearance in `col()`.
  Ids vertices() const& { return part(3, counts_.vertices); }
  /// For each edge: the vertex that drew it, as a position in `vertices()`.
  Ids row() const& { return part(0, counts_.edges); }
  /// For each edge: the vertex that it leads to, likewise.
  Ids col() const& { return part(1, counts_.edges); }
  /// For each edge: its position in the graph.
  Ids edges() const& { return part(2, counts_.edges); }
  void vertices() const&& = delete;  // These views would dangle.
  void row() const&& = delete;
  void col() const&& = delete;
  void edges() const&& = delete;

  /// The number of seeds, and then of the vertices that each hop added.
  const std::vector<Index>& vertices_per_hop() const { return counts_.vertices_per_hop; }
  const std::vector<Index>& edges_per_hop() const { return counts_.edges_per_hop; }

 private:
  Ids part(Index number, Index size) const {
    return {memory_.data() + number * room_, {size}, {1}};
  }

  NdArray<Index, 1, Space> memory_;
  Index room_ = 0;
  detail::BatchCounts counts_;
};

inline namespace ZIPSTRIDE_ABI {

/// Samples the neighbourhood of `seeds`, which are distinct vertices of a square `matrix`.
///
/// Hop `h` draws min(`fanouts[h]`, degree) distinct entries, uniformly, from the row of each vertex
/// that the hop before added, in their order. A row's draws keep its stored order. A fanout of -1
/// takes all. With replacement, a row that has entries gets exactly its fanout. The result depends
/// on the arguments alone, on both back ends and with any number of threads.
///
/// Time and memory follow the batch, and only the offsets and columns that it reads are checked.
/// The arrays have room for the largest batch that the fanouts allow, and `Cuda` waits once. A
/// fanout of -1 or above 1024 sets no useful bound, so the call starts again if its guess was too
/// low. There is no `nosync()` form, since the counts go to the host.
///
/// @par Scratch
///   16 bytes for each edge that there is room for, and 12 to 24 for each vertex.
/// @throws InvalidArgument if a seed is repeated, a fanout is below -1, or offsets do not ascend.
/// @throws OutOfRange if a seed, or a column that is drawn, is no row of the matrix.
template <class Exec, class... Views, class Seeds, detail::IfExecutor<Exec> = 0>
[[nodiscard]] Batch<typename Exec::space> sample_subgraph(
    const Exec& exec, const Csr<Views...>& matrix, const Seeds& seeds,
    const std::vector<Index>& fanouts, std::uint64_t seed,
    Replacement replacement = Replacement::without) {
  detail::require_checked<Exec>();
  NdArray<Index, 1, typename Exec::space> memory;
  Index room = 0;
  const auto make_room = [&](detail::SampleSubgraphJob& job, Index vertices, Index edges) {
    Exec queuing = exec;  // The sample's own wait serves for the allocation too.
    detail::ExecutorAccess::context(queuing).waits = false;
    memory = {};
    memory = {queuing, {3 * edges + vertices}};
    room = edges;
    const auto part = [&](Index number, Index size) {
      return detail::ids_of(memory.view().slice(0, number * edges, number * edges + size));
    };
    job.row = part(0, edges), job.col = part(1, edges), job.edges = part(2, edges);
    job.vertices = part(3, vertices);
  };
  detail::BatchCounts counts =
      detail::sample_batch(exec, matrix, detail::viewed(seeds), fanouts, seed,
                           replacement == Replacement::with, make_room);
  return {std::move(memory), room, std::move(counts)};
}

/// The same for a matrix that owns its arrays.
template <class Exec, class Matrix, class Seeds, detail::IfOwner<Exec, Matrix> = 0>
[[nodiscard]] Batch<typename Exec::space> sample_subgraph(
    const Exec& exec, const Matrix& matrix, const Seeds& seeds, const std::vector<Index>& fanouts,
    std::uint64_t seed, Replacement replacement = Replacement::without) {
  return zipstride::sample_subgraph(exec, matrix.view(), seeds, fanouts, seed, replacement);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
