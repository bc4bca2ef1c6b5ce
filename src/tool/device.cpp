#include "device.hpp"

#include <algorithm>
#include <cstring>

#include "console.hpp"

#if defined(ZIPSTRIDE_WITH_CUDA)
#include "../../include/detail/runtime/cuda/runtime.hpp"
#endif

namespace zipstride::tool {
namespace {

struct Gpu {
  std::string name;
  const char* absent_because = nullptr;
  std::size_t free_bytes = 0;
};

Gpu select_gpu([[maybe_unused]] int ordinal) {
#if defined(ZIPSTRIDE_WITH_CUDA)
  int count = 0;
  cudaDeviceProp properties{};
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count == 0) status = cudaErrorNoDevice;
  if (status == cudaSuccess) status = cudaSetDevice(ordinal % count);
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&properties, ordinal % count);
  std::size_t free = 0, total = 0;
  if (status == cudaSuccess) status = cudaMemGetInfo(&free, &total);
  return {properties.name, status == cudaSuccess ? nullptr : cudaGetErrorString(status), free};
#else
  return {"", "this zipstride was built without CUDA"};
#endif
}

}  // namespace

Device::Device(const Options& options, int ordinal) {
  context_.call = "sort";
  context_.threads = options.reading.threads;
  context_.limit = options.memory_limit.value_or(detail::no_limit);
  const int threads = detail::thread_count(context_.threads);
  name_ = concat("host (CPU, ", threads, threads == 1 ? " thread)" : " threads)");
  // The CUDA driver itself holds hundreds of megabytes of host memory.
  const bool tight =
      options.backend == Backend::automatic && options.max_memory.value_or(INT64_MAX) < 1 << 30;
  if (options.backend == Backend::host || tight) return;

  const Gpu gpu = select_gpu(ordinal);
  is_cuda_ = gpu.absent_because == nullptr;
  if (is_cuda_) {
    name_ = concat("cuda (", gpu.name, ")");
    free_bytes_ = static_cast<Index>(gpu.free_bytes);
  } else if (options.backend == Backend::cuda) {
    stop("--backend cuda needs a GPU, but there is none to use (", gpu.absent_because,
         "); --backend host sorts without one");
  }
}

detail::Column Staging::allocate(Index width, Index count) {
  detail::Context context;
#if defined(ZIPSTRIDE_WITH_CUDA)
  if (device_.is_cuda()) context.resource = detail::DeviceResource::ref();
#endif
  const std::size_t bytes = std::max<Index>(count * width, 1);
  return detail::dense_column(blocks_.emplace_back(detail::HostBackend{context}, bytes).data(),
                              width);
}

detail::Column Staging::put(void* data, Index width, Index count) {
  if (device_.context().dry_run != nullptr) return detail::take_column(imagined_, count, width);
  if (!device_.is_cuda()) return detail::dense_column(data, width);
  const detail::Column column = allocate(width, count);
  copy(column.data, data, count * width);
  return column;
}

void Staging::copy(void* to, const void* from, std::size_t bytes) const {
  if (to == from || bytes == 0) return;
#if defined(ZIPSTRIDE_WITH_CUDA)
  if (device_.is_cuda())
    return detail::check_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "sort");
#endif
  std::memcpy(to, from, bytes);
}

}  // namespace zipstride::tool
