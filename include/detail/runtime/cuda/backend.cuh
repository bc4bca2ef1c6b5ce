// The CUDA back end's primitives. HostBackend has the same ones, for code that both share.
#pragma once

#include <cuda_runtime.h>

#include <cub/util_namespace.cuh>

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "../../base/bits.hpp"
#include "../../base/config.hpp"
#include "../context.hpp"
#include "runtime.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "zipstride's kernels need sm_70 or later; pass nvcc -arch=native, or -arch=sm_70"
#endif

// A program may wrap CUB in a namespace of its own.
CUB_NAMESPACE_BEGIN
CUB_NAMESPACE_END

namespace zipstride::detail {

namespace cub = CUB_NS_QUALIFIER;

inline namespace ZIPSTRIDE_ABI {

inline constexpr int warp_threads = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;
inline constexpr int for_each_threads = 256;

// Kernels stride over their work, so any grid covers it.
constexpr unsigned grid_for(Index blocks) {
  return static_cast<unsigned>(min_of<Index>(blocks, 1 << 30));
}

template <class F>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(for_each_threads, 2)
    for_each_kernel(LateCount items, const __grid_constant__ F f) {
  const Index size = items.get();
  const Index step = Index{gridDim.x} * for_each_threads;
  for (Index i = Index{blockIdx.x} * for_each_threads + threadIdx.x; i < size; i += step) f(i);
}

struct CudaBackend {
  using space = DeviceSpace;
  static constexpr bool has_own_memory = true;
  static constexpr Index cached_items = 1 << 22;

  Context context;

  static ResourceRef default_resource() { return ScratchResource::ref(); }

  void check(cudaError_t status) const { check_cuda(status, context.call); }

  // Checks what `call`, which calls CUB, returns. CUB would take an error that the caller left
  // uncleared for its own, so that is cleared first.
  template <class Call>
  void cub(const Call& call) const {
    cudaGetLastError();
    check(call());
  }

  int multiprocessors() const {
    int count = 0;
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount,
                                 current_device(context.call)));
    return count;
  }

  // Launches on the caller's stream. An empty grid is no work.
  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), Index blocks, dim3 threads,
              const Arguments&... arguments) const {
    if (blocks == 0) return;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(grid_for(blocks));
    config.blockDim = threads;
    config.stream = context.stream;
    check(cudaLaunchKernelEx(&config, kernel, arguments...));
  }

  // Calls f(i) for every i in [0, size), in any order. Each call takes `weight` items.
  template <class F>
  void for_each(Index size, const F& f, Index weight = 1) const {
    launch(for_each_kernel<F>, ceil_div(size, (weight > 1 ? 1 : 4) * for_each_threads),
           for_each_threads, LateCount{nullptr, size}, f);
  }

  // How many blocks to launch for `size` items, of which a block takes `each` at a time. Where only
  // the device knows the number, the bound may be far too high, so the blocks stride.
  Index blocks_for(const LateCount& size, Index each) const {
    const Index blocks = ceil_div(size.most, each);
    return size.count == nullptr ? blocks : min_of(blocks, Index{16} * multiprocessors());
  }

  // The same as `for_each`, for a size that only the device may know.
  template <class F>
  void for_each_counted(const LateCount& size, const F& f, Index /*weight*/ = 1) const {
    launch(for_each_kernel<F>, blocks_for(size, for_each_threads), for_each_threads, size, f);
  }

  // These two are only queued.
  void fill_bytes(void* to, int byte, std::size_t bytes) const {
    if (bytes != 0) check(cudaMemsetAsync(to, byte, bytes, context.stream));
  }
  void copy_bytes(void* to, const void* from, std::size_t bytes) const {
    if (bytes != 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, context.stream));
  }

  void wait() const { check(cudaStreamSynchronize(context.stream)); }

  // Reads a few bytes from the device into host memory, once earlier work is complete.
  void read(void* to, const void* from, std::size_t bytes) const {
    read_after([this] { wait(); }, to, from, bytes);
  }

  // The same, with the caller's own way to wait. A copy to pageable memory would be one more wait.
  template <class Wait>
  void read_after(const Wait& wait, void* to, const void* from, std::size_t bytes) const {
    const PinnedBuffer pinned(bytes);
    copy_bytes(pinned.data(), from, bytes);
    wait();
    std::memcpy(to, pinned.data(), bytes);
  }
};

// Kernels and their launchers are templates on the back end, so that a file which calls only Host
// compiles none of them.
template <class Backend>
using IfCuda = std::enable_if_t<std::is_same_v<Backend, CudaBackend>, int>;

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
