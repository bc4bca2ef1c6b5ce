// The part of a graph library that knows nothing of zipstride: its tensor, its allocator and its
// matrix types. Like DGL's and PyTorch's, the tensor has its device and type as run-time values.
#pragma once

#include <dlpack/dlpack.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

#if defined(ZIPSTRIDE_WITH_CUDA)
#include <cuda_runtime_api.h>
#endif

namespace tinygraph {

// One per device. It counts what it has out, as a caching allocator would.
struct Allocator {
  DLDeviceType device;
  std::size_t bytes_in_use = 0;

  void* allocate(std::size_t bytes) {
    void* block = device == kDLCPU ? std::malloc(bytes) : nullptr;
#if defined(ZIPSTRIDE_WITH_CUDA)
    if (device == kDLCUDA) cudaMallocAsync(&block, bytes, nullptr);
#endif
    if (block == nullptr && bytes != 0) throw std::bad_alloc();
    bytes_in_use += bytes;
    return block;
  }

  void deallocate(void* block, std::size_t bytes) {
    bytes_in_use -= bytes;
    if (device == kDLCPU) std::free(block);
#if defined(ZIPSTRIDE_WITH_CUDA)
    if (device == kDLCUDA) cudaFreeAsync(block, nullptr);
#endif
  }

  void copy(void* to, const void* from, std::size_t bytes) const {
    if (device == kDLCPU) std::memcpy(to, from, bytes);
#if defined(ZIPSTRIDE_WITH_CUDA)
    if (device == kDLCUDA) cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
#endif
  }
};

// A vector whose copies share their memory.
struct Tensor {
  Allocator* allocator = nullptr;
  DLDataType dtype{};
  std::int64_t size = 0;
  std::shared_ptr<void> memory;

  static Tensor empty(Allocator& allocator, DLDataType dtype, std::int64_t size) {
    const std::size_t bytes = size * dtype.bits / 8;
    const auto release = [&allocator, bytes](void* block) { allocator.deallocate(block, bytes); };
    return {&allocator, dtype, size, {allocator.allocate(bytes), release}};
  }

  template <class T>
  static Tensor of(Allocator& allocator, const std::vector<T>& values) {
    const DLDataType dtype{std::is_integral_v<T> ? kDLInt : kDLFloat, 8 * sizeof(T), 1};
    Tensor tensor = empty(allocator, dtype, values.size());
    allocator.copy(tensor.memory.get(), values.data(), values.size() * sizeof(T));
    return tensor;
  }

  template <class T>
  bool holds(const std::vector<T>& expected) const {
    std::vector<T> values(size);
    allocator->copy(values.data(), memory.get(), size * sizeof(T));
    return values == expected;
  }

  Tensor like(std::int64_t count) const { return empty(*allocator, dtype, count); }

  DLTensor dl() const {
    return {memory.get(),
            {allocator->device, 0},
            1,
            dtype,
            const_cast<std::int64_t*>(&size),
            nullptr,
            0};
  }
};

// In both, `data` holds the edge ids.
struct COOMatrix {
  std::int64_t num_rows, num_cols;
  Tensor row, col, data;
};

struct CSRMatrix {
  std::int64_t num_rows, num_cols;
  Tensor indptr, indices, data;
};

}  // namespace tinygraph
