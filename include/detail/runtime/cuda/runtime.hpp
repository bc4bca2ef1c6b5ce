// CUDA runtime calls: errors and the default memory resources. Needs no nvcc.
#pragma once

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <new>
#include <utility>

#include "../../base/error.hpp"
#include "../resource_ref.hpp"

namespace zipstride::detail {

inline void check_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // The exception reports it, so the caller's next launch check must not.
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  throw CudaError(status, concat("zipstride::", call, ": ", cudaGetErrorName(status), ": ",
                                 cudaGetErrorString(status)));
}

inline int current_device(const char* call) {
  int device = 0;
  check_cuda(cudaGetDevice(&device), call);
  return device;
}

// Makes a GPU the current one while it lives. Since CUDA 12, choosing a device creates its context,
// which takes hundreds of megabytes. So a thread that had none gets none back, and not GPU 0's.
class CurrentDevice {
 public:
  explicit CurrentDevice(int device) {
    void* context = nullptr;
    if (cudaGetDevice(&previous_) != cudaSuccess) previous_ = device;
    changes_ = previous_ != device;
    const auto get_context = changes_ ? from_driver<int(void**)>("cuCtxGetCurrent") : nullptr;
    had_none_ = get_context != nullptr && get_context(&context) == 0 && context == nullptr;
    status = cudaSetDevice(device);
  }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice() {
    if (const auto set_context = had_none_ ? from_driver<int(void*)>("cuCtxSetCurrent") : nullptr) {
      set_context(nullptr);
    } else if (changes_) {
      cudaSetDevice(previous_);
    }
  }

  cudaError_t status;

 private:
  // The runtime has loaded the driver, so nobody need link it.
  template <class Function>
  static Function* from_driver(const char* name) {
    void* const driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver == nullptr) return nullptr;
    void* const function = ::dlsym(driver, name);
    ::dlclose(driver);
    return reinterpret_cast<Function*>(function);
  }

  int previous_ = 0;
  bool changes_ = false, had_none_ = false;
};

// Some virtual GPUs have no stream-ordered allocation.
inline bool has_memory_pools() {
  int device = 0, supported = 1;
  if (cudaGetDevice(&device) == cudaSuccess)
    cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device);
  return supported != 0;
}

// While it lives, this thread may make the calls that a stream capture otherwise forbids to all.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// A device's pool for scratch. The device's own pool unmaps all that is free at every
// synchronisation, and changing that would be a global setting.
struct ScratchPool {
  // Between calls a pool keeps at most this fraction of its device's memory.
  static constexpr std::size_t kept_fraction = 32;

  cudaMemPool_t handle = nullptr;
  std::uint64_t kept_bytes = 0;

  // The current device's pool; without `create`, one with no handle if there is none yet. Pools
  // live as long as the process, since CUDA may be gone when static objects are destroyed.
  static ScratchPool current(bool create) {
    static std::mutex mutex;
    static auto& pools = *new std::map<int, ScratchPool>;
    const int device = current_device("allocate");
    const std::lock_guard<std::mutex> lock(mutex);
    ScratchPool& pool = pools[device];
    if (pool.handle == nullptr && create) pool = create_on(device);
    return pool;
  }

  // Gives back the memory whose work is known to have ended.
  static void trim() {
    const ScratchPool pool = current(/*create=*/false);
    const RelaxedCapture relaxed;
    if (pool.handle != nullptr) check_cuda(cudaMemPoolTrimTo(pool.handle, 0), "release_scratch");
  }

  // Calls allocate(&block), and if memory runs out, once more after trimming.
  template <class Allocate>
  static void* allocate_or_trim(const Allocate& allocate) {
    void* block = nullptr;
    cudaError_t status = allocate(&block);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      trim();
      status = allocate(&block);
    }
    check_cuda(status, "allocate");
    return block;
  }

 private:
  static ScratchPool create_on(int device) {
    const RelaxedCapture relaxed;
    std::size_t free = 0, total = 0;
    check_cuda(cudaMemGetInfo(&free, &total), "allocate");
    ScratchPool pool{nullptr, total / kept_fraction};
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    check_cuda(cudaMemPoolCreate(&pool.handle, &properties), "allocate");
    check_cuda(
        cudaMemPoolSetAttribute(pool.handle, cudaMemPoolAttrReleaseThreshold, &pool.kept_bytes),
        "allocate");
    return pool;
  }
};

// Arrays that the caller keeps come from the device's current pool, whose settings are the
// caller's.
struct DeviceResource {
  static void* allocate(void* /*object*/, std::size_t bytes, Stream stream) {
    return ScratchPool::allocate_or_trim([&](void** block) {
      return has_memory_pools() ? cudaMallocAsync(block, bytes, stream) : cudaMalloc(block, bytes);
    });
  }

  static void deallocate(void* /*object*/, void* block, std::size_t /*bytes*/, Stream stream) {
    // Runs in destructors; the stream's next call reports a fault.
    has_memory_pools() ? cudaFreeAsync(block, stream) : cudaFree(block);
  }

  static ResourceRef ref() { return {nullptr, allocate, deallocate}; }
};

struct ScratchResource {
  static void* allocate(void* /*object*/, std::size_t bytes, Stream stream) {
    if (!has_memory_pools()) return DeviceResource::allocate(nullptr, bytes, stream);
    cudaMemPool_t pool = ScratchPool::current(/*create=*/true).handle;
    return ScratchPool::allocate_or_trim(
        [&](void** block) { return cudaMallocFromPoolAsync(block, bytes, pool, stream); });
  }

  static ResourceRef ref() { return {nullptr, allocate, DeviceResource::deallocate}; }
};

// Page-locked host memory, on loan from the buffers that the library keeps. Allocating or freeing
// such memory makes the whole device wait, so none is ever freed.
class PinnedBuffer {
 public:
  explicit PinnedBuffer(std::size_t bytes) {
    {
      const std::lock_guard<std::mutex> lock(shelf().mutex);
      const auto fitting = shelf().buffers.lower_bound(bytes);
      if (fitting != shelf().buffers.end()) buffer_ = shelf().buffers.extract(fitting);
    }
    if (buffer_) return;
    constexpr std::size_t page = 4096;
    Buffers fresh{{std::max(bytes, page), nullptr}};
    buffer_ = fresh.extract(fresh.begin());
    const RelaxedCapture relaxed;
    check_cuda(cudaHostAlloc(&buffer_.mapped(), buffer_.key(), cudaHostAllocPortable), "allocate");
  }
  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;
  ~PinnedBuffer() {
    const std::lock_guard<std::mutex> lock(shelf().mutex);
    shelf().buffers.insert(std::move(buffer_));
  }

  void* data() const { return buffer_.mapped(); }

 private:
  using Buffers = std::multimap<std::size_t, void*>;  // By size.
  struct Shelf {
    std::mutex mutex;
    Buffers buffers;
  };

  static Shelf& shelf() {
    static auto& kept = *new Shelf;
    return kept;
  }

  Buffers::node_type buffer_;
};

}  // namespace zipstride::detail
