// Runs a sort on a device copy of the edges, from a file that nvcc does not compile.
#pragma once

#include <cuda_runtime_api.h>

#include <zipstride/executor.hpp>
#include <zipstride/view.hpp>

#include "edges.hpp"

// Returns an exit status: 77 without a GPU.
template <class Sort>
int sort_on_device(const Sort& sort) {
  if (int gpus = 0; cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) return 77;
  const zipstride::Cuda gpu{cudaStreamPerThread};
  // The second takes the library's own kernels, where the first takes CUB's.
  for (const zipstride::Cuda& exec : {gpu, gpu.scratch_limit(250'000)}) {
    Edges edges;
    const std::size_t bytes = edges.ids.size() * sizeof(int);
    void* ids = nullptr;
    cudaMalloc(&ids, bytes);
    cudaMemcpyAsync(ids, edges.ids.data(), bytes, cudaMemcpyDefault, gpu.stream());
    sort(exec, zipstride::device_view(static_cast<int*>(ids), 2, Edges::size));
    cudaMemcpy(edges.ids.data(), ids, bytes, cudaMemcpyDefault);
    cudaFree(ids);
    if (!edges.are_sorted()) return 1;
  }
  return 0;
}
