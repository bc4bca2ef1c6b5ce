// The CUDA runtime calls behind owning arrays, printing and the scratch pool. They are jobs, so
// that a file built without nvcc reaches them through the precompiled library.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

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
  void (*free_on)(int device, Scratch& block) = nullptr;
};

struct ArrayMemoryJob {
  using Result = ArrayMemory;
  bool pinned;
};

// Unlike a thread's id, this is never used again.
inline std::uint64_t thread_number() {
  static std::atomic<std::uint64_t> count{0};
  thread_local const std::uint64_t number = ++count;
  return number;
}

// An owning array's block. It is freed with its own device current, because that is what gives a
// default stream, and many resources, their meaning.
class ArrayBlock {
 public:
  template <class Backend>
  ArrayBlock(const Backend& backend, std::size_t bytes, const ArrayMemory& memory)
      : block_(backend, bytes), memory_(memory) {}

  ~ArrayBlock() {
    // On another thread, the per-thread stream is another stream. The legacy one waits for both.
    if (block_.stream == per_thread_stream() && thread_number() != maker_)
      block_.stream = legacy_stream();
    if (memory_.free_on != nullptr) memory_.free_on(memory_.device, block_);
  }

  Arena arena() const { return block_.arena(); }

 private:
  Scratch block_;
  ArrayMemory memory_;
  std::uint64_t maker_ = thread_number();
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
  const auto free_on = [](int device, Scratch& block) {
    const CurrentDevice current(device);
    block.release();
  };
  return {DeviceResource::ref(), current_device(backend.context.call), free_on};
}

inline void run(const CudaBackend& backend, const ReleaseScratchJob& /*job*/, const Plan& /*plan*/,
                Arena& /*arena*/) {
  if (backend.context.waits) backend.wait();
  ScratchPool::trim();
}

}  // namespace ZIPSTRIDE_ABI
#endif

}  // namespace zipstride::detail
