// Seeded edge lists for the benchmarks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>
#include <zipstride/types.hpp>

namespace bench {

using zipstride::Index;

template <class Id>
struct Graph {
  Index vertices = 0;
  std::vector<Id> row, col;

  Index size() const { return static_cast<Index>(row.size()); }
};

// The i-th output of SplitMix64, so that edges can be drawn in parallel.
inline std::uint64_t random_at(std::uint64_t i) {
  std::uint64_t x = (i + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

struct Edge {
  Index row, col;
};

// Graph500's quadrant weights: 0.57, 0.19, 0.19 and 0.05.
inline Edge rmat_edge(Index i, Index vertices) {
  Edge edge{0, 0};
  std::uint64_t bits = 0;
  for (int level = 0; (Index{1} << level) < vertices; ++level, bits >>= 16) {
    if (level % 4 == 0) bits = random_at(16 * i + level / 4);
    const auto percent = (bits & 0xffff) * 100 >> 16;
    edge.row = 2 * edge.row + (percent >= 76);
    edge.col = 2 * edge.col + ((percent >= 57) ^ (percent >= 76) ^ (percent >= 95));
  }
  return edge;
}

// The kinds other than "uniform" and "rmat", which probe for bad cases.
inline const std::vector<std::string> hard_kinds = {"sorted",    "reversed",    "equal",
                                                    "one_row",   "one_per_row", "clustered",
                                                    "by_column", "banded",      "duplicates"};

// 16 edges per vertex, except for "one_per_row". "rmat" needs a power of two.
template <class Id>
Graph<Id> make_graph(const std::string& kind, Index edges) {
  const bool per_row = kind == "one_per_row";
  const Index vertices = per_row ? edges : std::max<Index>(edges / 16, 1);
  std::vector<Index> shuffled(vertices);
  std::iota(shuffled.begin(), shuffled.end(), 0);
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937_64(1));

  const auto any = [=](Index i) { return static_cast<Index>(random_at(i) % vertices); };
  Graph<Id> graph{vertices, std::vector<Id>(edges), std::vector<Id>(edges)};
  const auto fill = [&](const auto& edge_at) {
#if defined(_OPENMP)
#pragma omp parallel for
#endif
    for (Index i = 0; i < edges; ++i) {
      const Edge edge = edge_at(i);
      graph.row[i] = static_cast<Id>(edge.row);
      graph.col[i] = static_cast<Id>(edge.col);
    }
  };
  const auto in_order = [=](Index i) {
    return Edge{std::min(i / 16, vertices - 1), (i % 16 * vertices + any(i)) / 16};
  };
  // Sixteen clusters, each of 1/1024 of the ids.
  const auto clustered = [&](Index i) {
    return (shuffled[any(2 * i) % 16 % vertices] + any(2 * i + 1) / 1024) % vertices;
  };

  if (kind == "rmat") {
    fill([&](Index i) {
      const Edge edge = rmat_edge(i, vertices);
      return Edge{shuffled[edge.row], shuffled[edge.col]};
    });
  } else if (kind == "sorted") {
    fill(in_order);
  } else if (kind == "reversed") {
    fill([&](Index i) { return in_order(edges - 1 - i); });
  } else if (kind == "by_column") {
    fill([&](Index i) { return Edge{in_order(i).col, in_order(i).row}; });
  } else if (kind == "equal") {
    fill([&](Index) { return Edge{vertices / 3, vertices / 2}; });
  } else if (kind == "one_row") {
    fill([&](Index i) { return Edge{vertices / 3, any(i)}; });
  } else if (per_row) {
    fill([&](Index i) { return Edge{shuffled[i], any(i)}; });
  } else if (kind == "clustered") {
    fill([&](Index i) { return Edge{clustered(2 * i), clustered(2 * i + 1)}; });
  } else if (kind == "banded") {
    fill([&](Index i) { return Edge{any(2 * i), (any(2 * i) + any(2 * i + 1) % 32) % vertices}; });
  } else if (kind == "duplicates") {  // Each distinct edge about 256 times.
    fill([&](Index i) { return Edge{any(edges + any(i) / 16), any(2 * edges + any(i) / 16)}; });
  } else {
    fill([&](Index i) { return Edge{any(2 * i), any(2 * i + 1)}; });
  }
  return graph;
}

// Keeps the last graph, since neighbouring benchmarks share one.
template <class Id>
const Graph<Id>& graph_of(const std::string& kind, Index edges) {
  static Graph<Id> graph;
  static std::string made;
  if (made != kind || graph.size() != edges) graph = make_graph<Id>(made = kind, edges);
  return graph;
}

}  // namespace bench
