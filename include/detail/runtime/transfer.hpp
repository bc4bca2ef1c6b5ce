// The CUDA runtime calls behind owning arrays, printing and the scratch pool. They are jobs, so
// that a file built without nvcc reaches them through the precompiled library.
#pragma once

#include <cstddef>
#include <optional>

#include "context.hpp"
#include "dispatch.hpp"
#include "scratch.hpp"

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

// What an owning array needs of CUDA.
struct ArrayMemory {
  ResourceRef default_resource;
  int device = 0;
  int (*make_current)(int device) = nullptr;  // Returns the device that was current.
};

struct ArrayMemoryJob {
  using Result = ArrayMemory;
  bool pinned;
};

// An owning array's block. It is freed with its own device current, because that is what gives a
// default stream, and many resources, their meaning.
class ArrayBlock {
 public:
  template <class Backend>
  ArrayBlock(const Backend& backend, std::size_t bytes, const ArrayMemory& memory)
      : block_(std::in_place, backend, bytes),
        device_(memory.device),
        make_current_(memory.make_current) {}

  ~ArrayBlock() {
    if (make_current_ == nullptr) return;
    const int current = make_current_(device_);
    block_.reset();
    make_current_(current);
  }

  Arena arena() const { return block_->arena(); }  // NOLINT(bugprone-unchecked-optional-access)

 private:
  std::optional<Scratch> block_;
  int device_;
  int (*make_current_)(int device);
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

inline void run(const CudaBackend& backend, const TransferJob& job, const Plan& /*plan*/,
                Arena& /*arena*/) {
  backend.copy_bytes(job.to, job.from, job.bytes);
}

inline ArrayMemory run(const CudaBackend& backend, const ArrayMemoryJob& job, const Plan& /*plan*/,
                       Arena& /*arena*/) {
  if (job.pinned) return {{nullptr, PinnedResource::allocate, PinnedResource::deallocate}};
  // It runs in destructors; the next CUDA call reports a fault.
  const auto make_current = [](int device) {
    int current = device;
    cudaGetDevice(&current);
    if (current != device) cudaSetDevice(device);
    return current;
  };
  return {DeviceResource::ref(), current_device(backend.context.call), make_current};
}

inline void run(const CudaBackend& backend, const ReleaseScratchJob& /*job*/, const Plan& /*plan*/,
                Arena& /*arena*/) {
  if (backend.context.waits) backend.wait();
  ScratchPool::trim();
}

}  // namespace ZIPSTRIDE_ABI
#endif

}  // namespace zipstride::detail
