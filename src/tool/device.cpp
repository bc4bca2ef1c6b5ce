#include "device.hpp"

#include <zipstride/ndarray.hpp>
#include <zipstride/sort.hpp>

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

#if defined(ZIPSTRIDE_WITH_CUDA)
// The program may hold no code for a card that is older, or newer, than its build.
cudaError_t try_a_kernel() try {
  const int keys[] = {1, 0};
  DeviceArray<int, 1> array(Cuda{}, {2});
  detail::check_cuda(cudaMemcpy(array.data(), keys, sizeof keys, cudaMemcpyDefault), "sort");
  sort(Cuda{}, array);
  return cudaSuccess;
} catch (const CudaError& error) {
  return static_cast<cudaError_t>(error.code());
}
#endif

Gpu select_gpu([[maybe_unused]] int ordinal) {
#if defined(ZIPSTRIDE_WITH_CUDA)
  int count = 0;
  cudaDeviceProp properties{};
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count == 0) status = cudaErrorNoDevice;
  if (status == cudaSuccess) status = cudaSetDevice(ordinal % count);
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&properties, ordinal % count);
  if (status == cudaSuccess) status = try_a_kernel();
  std::size_t free = 0, total = 0;
  if (status == cudaSuccess) status = cudaMemGetInfo(&free, &total);
  return {properties.name, status == cudaSuccess ? nullptr : cudaGetErrorString(status), free};
#else
  return {"", "this zipstride was built without CUDA"};
#endif
}

}  // namespace

Device::Device(const Options& options, int ordinal)
    : threads_(options.reading.threads), scratch_limit_(options.memory_limit.value_or(SIZE_MAX)) {
  const int threads = detail::thread_count(threads_);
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

}  // namespace zipstride::tool
