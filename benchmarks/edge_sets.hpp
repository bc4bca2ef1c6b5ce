// The inputs of the benchmarks of operations on sets of edges, made on the host.
#pragma once

#include <bench/host.hpp>
#include <zipstride/coalesce.hpp>
#include <zipstride/edge_sets.hpp>
#include <zipstride/subgraph.hpp>

namespace bench {

// A coalesced graph with random weights, from some of the edges of a generator for 2^24.
struct EdgeSet {
  static constexpr Index most = 1 << 24, vertices = 1 << 20, queries = 1 << 22;

  std::vector<int> row, col, offsets;
  std::vector<float> weight;

  EdgeSet(Kind kind, Index first, Index count) : row(count), col(count), offsets(vertices + 1) {
    const zipstride::Host host;
    const Generator generator(kind, most);
    zipstride::detail::HostBackend{}.for_each(count, [&](Index i) {
      const Edge edge = generator(first + i);
      row[i] = static_cast<int>(edge.row);
      col[i] = static_cast<int>(edge.col);
    });
    const Index kept = zipstride::coalesce(
        host,
        zipstride::coo(zipstride::host_view(row), zipstride::host_view(col), {vertices, vertices}));
    row.resize(kept);
    col.resize(kept);
    zipstride::offsets_from_sorted(host, row, offsets);
    for (Index i = 0; i < kept; ++i) weight.push_back(float(random_at(~i) >> 40) / (1 << 24));
  }

  Index size() const { return static_cast<Index>(row.size()); }

  // The ids in `ids` of every other query, and random ones for the rest.
  std::vector<int> queries_of(const std::vector<int>& ids) const {
    std::vector<int> result(queries);
    for (Index i = 0; i < queries; ++i) {
      const Index other = &ids == &row ? 0 : queries;
      result[i] =
          i % 2 == 0 ? ids[random_at(i) % size()] : int(random_at(4 * most + other + i) % vertices);
    }
    return result;
  }

  static std::vector<int> random_vertices(int percent) {
    std::vector<int> ids;
    for (int id = 0; id < vertices; ++id) {
      if (int(random_at(8 * most + id) % 100) < percent) ids.push_back(id);
    }
    return ids;
  }
};

}  // namespace bench
