// Devices and drivers unlike the one at hand. The linker sends some calls here first.
#include <thread>
#include <zipstride/ndarray.hpp>
#include <zipstride/sort.hpp>

#include "support/backend.hpp"

namespace {

struct Pretence {
  bool lacks_pools = false;
  bool lacks_context = false;  // And GPU 1 is the current one, as far as the runtime says.
  std::vector<int> chosen_devices;
  int contexts_dropped = 0;
  cudaStream_t freed_on = nullptr;
} pretence;

int get_no_context(void** context) {
  *context = nullptr;
  return 0;
}
int drop_context(void* /*context*/) {
  ++pretence.contexts_dropped;
  return 0;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" {
decltype(cudaDeviceGetAttribute) __real_cudaDeviceGetAttribute;
decltype(cudaFreeAsync) __real_cudaFreeAsync;
decltype(cudaGetDevice) __real_cudaGetDevice;
decltype(cudaSetDevice) __real_cudaSetDevice;
cudaError_t __real_cudaMallocFromPoolAsync(void**, std::size_t, cudaMemPool_t, cudaStream_t);
cudaError_t __real_cudaMallocAsync(void**, std::size_t, cudaStream_t);
decltype(dlopen) __real_dlopen;
decltype(dlsym) __real_dlsym;

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
  const cudaError_t status = __real_cudaDeviceGetAttribute(value, which, device);
  if (which == cudaDevAttrMemoryPoolsSupported && pretence.lacks_pools) *value = 0;
  return status;
}
cudaError_t __wrap_cudaMallocAsync(void** block, std::size_t bytes, cudaStream_t stream) {
  return pretence.lacks_pools ? cudaErrorNotSupported
                              : __real_cudaMallocAsync(block, bytes, stream);
}
cudaError_t __wrap_cudaMallocFromPoolAsync(void** block, std::size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream) {
  return pretence.lacks_pools ? cudaErrorNotSupported
                              : __real_cudaMallocFromPoolAsync(block, bytes, pool, stream);
}
cudaError_t __wrap_cudaFreeAsync(void* block, cudaStream_t stream) {
  return __real_cudaFreeAsync(block, pretence.freed_on = stream);
}
cudaError_t __wrap_cudaGetDevice(int* device) {
  const cudaError_t status = __real_cudaGetDevice(device);
  if (pretence.lacks_context && pretence.chosen_devices.empty()) *device = 1;
  return status;
}
cudaError_t __wrap_cudaSetDevice(int device) {
  pretence.chosen_devices.push_back(device);
  return __real_cudaSetDevice(device);
}
void* __wrap_dlopen(const char* name, int flags) {
  return __real_dlopen(pretence.lacks_context ? nullptr : name, flags);
}
void* __wrap_dlsym(void* library, const char* name) {
  if (!pretence.lacks_context) return __real_dlsym(library, name);
  return name == std::string("cuCtxGetCurrent") ? reinterpret_cast<void*>(get_no_context)
                                                : reinterpret_cast<void*>(drop_context);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

class PlatformsOnCuda : public CudaTest {
  void TearDown() override { pretence = {}; }
};

TEST_F(PlatformsOnCuda, ADeviceWithoutPoolsGetsPlainAllocations) {
  pretence.lacks_pools = true;
  const zs::DeviceArray<int, 1> array(exec(), {10});
  const auto keys = upload(std::vector<int>{3, 1, 2});
  zs::sort(exec(), keys.view());
  EXPECT_EQ(keys.download(), (std::vector<int>{1, 2, 3}));
  EXPECT_EQ(pretence.freed_on, nullptr);
}

TEST_F(PlatformsOnCuda, AnotherThreadFreesAfterThePerThreadStream) {
  const zs::Cuda own(cudaStreamPerThread);
  zs::DeviceArray<int, 1> first(own, {10}), second(own, {10});
  first = {};
  EXPECT_EQ(pretence.freed_on, cudaStreamPerThread);
  std::thread([&] { second = {}; }).join();
  EXPECT_EQ(pretence.freed_on, cudaStreamLegacy);
}

TEST_F(PlatformsOnCuda, FreeingMakesNoContextOnADeviceThatWasNotInUse) {
  zs::DeviceArray<int, 1> array(exec(), {10});
  pretence = {};
  pretence.lacks_context = true;
  array = {};
  EXPECT_EQ(pretence.chosen_devices, std::vector<int>{0});
  EXPECT_EQ(pretence.contexts_dropped, 1);
}

}  // namespace
