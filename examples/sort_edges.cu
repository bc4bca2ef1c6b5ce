// Sorts a weighted edge list on the GPU, and builds its CSR.
#include <thrust/device_vector.h>

#include <iostream>
#include <zipstride/zipstride.hpp>

int main() try {
  if (int gpus = 0; cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) return 77;

  namespace zs = zipstride;
  thrust::device_vector<int> row{2, 0, 1, 0}, col{0, 2, 1, 1};
  thrust::device_vector<float> weight{0.5, 1.5, 2.5, 3.5};

  zs::Cuda gpu;  // Or zs::Cuda{stream}; or zs::Host{} with zs::host_view.
  auto edges = zs::coo(zs::device_view(row), zs::device_view(col), {3, 3}, zs::device_view(weight));
  zs::sort_coo(gpu, edges);  // In place and stable; the weights move with their edges.

  auto matrix = zs::to_csr(gpu, edges);
  std::cout << zs::to_string(gpu, matrix.view().offsets()) << '\n';  // [0 2 3 4]

  const bool right = zs::to_string(gpu, matrix.view().offsets()) == "[0 2 3 4]" &&
                     zs::to_string(gpu, edges.col()) == "[1 2 1 0]" && weight[0] == 3.5F;
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
