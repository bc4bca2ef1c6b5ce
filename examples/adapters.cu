// Pair iterators and views in Thrust calls on the GPU.
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <iostream>
#include <string>
#include <vector>
#include <zipstride/zipstride.hpp>

namespace zs = zipstride;

int main() try {
  if (int gpus = 0; cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) return 77;
  cudaStream_t stream = cudaStreamPerThread;
  const std::vector<int> edges{2, 0, 2, 1, 1, 3, 0, 2};  // Four rows, then four columns.
  thrust::device_vector<int> ids(edges.begin(), edges.end());
  int *row = ids.data().get(), *col = row + 4;

  // Raw pointers say nothing of where they point, so this call needs a policy.
  zs::PairIterator<int> first(row, col);
  thrust::sort(thrust::cuda::par.on(stream), first, first + 4);

  // Iterators of device views carry the CUDA tag, so these do not.
  auto edge_index = zs::device_view(ids, 2, 4);
  auto by_column = zs::zip(edge_index.select(0, 1), edge_index.select(0, 0));
  thrust::stable_sort(by_column.begin(), by_column.end());
  int total = thrust::reduce(edge_index.begin(), edge_index.end());

  zs::Cuda gpu = zs::make_executor(thrust::cuda::par.on(stream));
  const std::string text = zs::to_string(gpu, edge_index);
  std::cout << text << '\n';
  return total == 11 && text == "[[2 2 1 0]\n [0 1 2 3]]" ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
