// Counts the triangles of an undirected graph, with a thread for each edge.
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/transform_reduce.h>

#include <iostream>
#include <vector>
#include <zipstride/zipstride.hpp>

namespace zs = zipstride;

// Each edge leads to the higher of its vertices, so each triangle is found once, at its lowest two.
template <class Graph>
struct TrianglesOnEdge {
  Graph graph;

  __host__ __device__ int operator()(zs::Pair<int> edge) const {
    const auto a = graph.neighbors(edge.first), b = graph.neighbors(edge.second);
    int shared = 0;
    for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end();) {
      const int x = *i, y = *j;
      shared += x == y ? 1 : 0;
      if (x <= y) ++i;
      if (y <= x) ++j;
    }
    return shared;
  }
};

int main() try {
  if (int gpus = 0; cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) return 77;

  // Four vertices that all know each other, and one more that knows two of them.
  thrust::device_vector<int> low = std::vector<int>{0, 0, 0, 1, 1, 2, 2, 3};
  thrust::device_vector<int> high = std::vector<int>{1, 2, 3, 2, 3, 3, 4, 4};
  const auto edges = zs::coo(zs::device_view(low), zs::device_view(high), {5, 5});
  const auto graph = zs::to_csr<int>(zs::Cuda{}, edges);

  const auto pairs = edges.columns();
  const int triangles = thrust::transform_reduce(
      pairs.begin(), pairs.end(), TrianglesOnEdge<decltype(graph.view())>{graph.view()}, 0,
      cuda::std::plus<int>{});
  std::cout << triangles << " triangles\n";
  return triangles == 5 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
