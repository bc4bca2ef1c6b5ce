// CUDA runtime calls: errors and the default memory resource. Needs no nvcc.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <new>

#include "../fail.hpp"
#include "../resource_ref.hpp"

namespace zipstride::detail {

inline void check_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // The exception reports it, so the caller's next launch check must not.
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  throw CudaError(status,
                  message(call, cudaGetErrorName(status), ": ", cudaGetErrorString(status)));
}

// The stream-ordered allocator.
struct DeviceResource {
  static void* allocate(void* /*object*/, std::size_t bytes, Stream stream) {
    void* block = nullptr;
    check_cuda(cudaMallocAsync(&block, bytes, stream), "allocate");
    return block;
  }

  static void deallocate(void* /*object*/, void* block, std::size_t /*bytes*/, Stream stream) {
    cudaFreeAsync(block, stream);  // Runs in destructors; the stream's next call reports a fault.
  }

  static ResourceRef ref() { return {nullptr, allocate, deallocate}; }
};

}  // namespace zipstride::detail
