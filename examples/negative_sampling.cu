// Draws distinct pairs of vertices that are not edges, on the GPU, to train a link predictor.
#include <thrust/device_vector.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/unique.h>

#include <iostream>
#include <zipstride/csr.hpp>
#include <zipstride/pair_iterator.hpp>

namespace zs = zipstride;

int main() try {
  if (int gpus = 0; cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) return 77;

  // A ring of four vertices leaves eight pairs that are neither edges nor loops.
  thrust::device_vector<int> offsets{0, 1, 2, 3, 4}, indices{1, 2, 3, 0}, u(256), v(256);
  const auto graph = zs::csr(zs::device_view(offsets), zs::device_view(indices));
  const int vertices = static_cast<int>(graph.num_rows());

  const auto first = zs::zip(zs::device_view(u), zs::device_view(v)).begin();
  thrust::tabulate(first, first + 256, [vertices] __device__(int i) -> zs::Pair<int> {
    thrust::default_random_engine random;
    random.discard(2ULL * i);
    thrust::uniform_int_distribution<int> vertex(0, vertices - 1);
    return {vertex(random), vertex(random)};
  });
  auto last = thrust::remove_if(first, first + 256, [graph] __device__(zs::Pair<int> pair) {
    return pair.first == pair.second || graph.find(pair.first, pair.second) >= 0;
  });
  thrust::sort(first, last);  // Runs the radix engine.
  last = thrust::unique(first, last);

  std::cout << last - first << " negative edges\n";
  return last - first == 8 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
