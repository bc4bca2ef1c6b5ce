// The CUDA runtime calls behind owning arrays, printing and the scratch pool. They are jobs, so
// that a file built without nvcc reaches them through the precompiled library.
#pragma once

#include <cstddef>

#include "context.hpp"
#include "dispatch.hpp"

namespace zipstride::detail {

// Copies between any two kinds of memory on the stream. With no bytes it only ends the call.
struct TransferJob {
  using Result = void;
  void* to;
  const void* from;
  std::size_t bytes;
};

struct ReleaseScratchJob {
  using Result = void;
};

// Where owning arrays come from.
struct DefaultResourceJob {
  using Result = ResourceRef;
  bool pinned;
};

#if defined(__CUDACC__)
inline namespace ZIPSTRIDE_ABI {

struct PinnedResource {
  static void* allocate(void* /*object*/, std::size_t bytes, Stream /*stream*/) {
    void* block = nullptr;
    check_cuda(cudaMallocHost(&block, bytes), "allocate");
    return block;
  }

  static void deallocate(void* /*object*/, void* block, std::size_t /*bytes*/, Stream /*stream*/) {
    cudaFreeHost(block);  // Runs in destructors; the next CUDA call reports a fault.
  }
};

inline void execute(const CudaBackend& backend, const TransferJob& job) {
  if (job.bytes != 0) {
    backend.check(
        cudaMemcpyAsync(job.to, job.from, job.bytes, cudaMemcpyDefault, backend.context.stream));
  }
  backend.finish();
}

inline ResourceRef execute(const CudaBackend& /*backend*/, const DefaultResourceJob& job) {
  if (job.pinned) return {nullptr, PinnedResource::allocate, PinnedResource::deallocate};
  return DeviceResource::ref();
}

inline void execute(const CudaBackend& backend, const ReleaseScratchJob& /*job*/) {
  if (backend.context.dry_run != nullptr) return;
  backend.finish();
  ScratchPool::trim();
}

}  // namespace ZIPSTRIDE_ABI
#endif

}  // namespace zipstride::detail
