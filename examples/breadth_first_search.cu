// From a raw edge list to a CSR on the GPU, and a breadth-first search over it with Thrust.
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <cstdint>
#include <iostream>
#include <vector>
#include <zipstride/zipstride.hpp>

namespace zs = zipstride;

// The number of hops from vertex 0 to each vertex, or -1. Each round, a vertex that has not been
// reached looks for a neighbour on the frontier, so no two threads write one place.
template <class Graph>
thrust::device_vector<int> hops_from_first(const Graph& graph) {
  thrust::device_vector<int> hops(graph.num_rows(), -1), next = hops;
  hops[0] = 0;
  for (int round = 0; thrust::count(hops.begin(), hops.end(), round) > 0; ++round) {
    const auto known = zs::device_view(hops), found = zs::device_view(next);
    thrust::for_each_n(
        thrust::device, thrust::counting_iterator<int>(0), graph.num_rows(), [=] __device__(int v) {
          found[v] = known[v];
          for (auto e = graph.offsets()[v]; found[v] < 0 && e < graph.offsets()[v + 1]; ++e) {
            if (known[graph.indices()[e]] == round) found[v] = round + 1;
          }
        });
    hops.swap(next);
  }
  return hops;
}

int main() try {
  if (int gpus = 0; cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) return 77;

  // Payments between account numbers, with repeats and a self-loop.
  using Accounts = std::vector<std::int64_t>;
  const thrust::device_vector<std::int64_t> from = Accounts{-7, 40, 40, 9'000'000'001, 52, 52, 77};
  const thrust::device_vector<std::int64_t> to = Accounts{40, 52, 52, 52, 52, -7, 78};
  const thrust::device_vector<float> amount = std::vector<float>{5, 1, 2, 8, 3, 4, 6};
  thrust::device_vector<int> row(from.size()), col(from.size());
  thrust::device_vector<std::int64_t> account(2 * from.size());

  const zs::Cuda gpu;
  const zs::Index n =
      zs::renumber(gpu, zs::zip(zs::device_view(from), zs::device_view(to)),
                   zs::zip(zs::device_view(row), zs::device_view(col)), zs::device_view(account));
  const auto edges =
      zs::coo(zs::device_view(row), zs::device_view(col), {n, n}, zs::device_view(amount));
  const auto undirected = zs::symmetrized(gpu, edges, zs::Sum{}, zs::SelfLoops::remove);
  const auto graph = zs::to_csr(gpu, undirected.view());

  const thrust::device_vector<int> hops = hops_from_first(graph.view());
  std::vector<int> result;
  for (zs::Index v = 0; v < n; ++v) {
    result.push_back(hops[v]);
    std::cout << "account " << account[v] << ": " << result.back() << " hops\n";
  }
  return result == std::vector<int>{0, 1, 1, -1, -1, 2} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
