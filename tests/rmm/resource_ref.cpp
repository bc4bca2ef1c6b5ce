// RMM's references to resources, old and new, as `with` takes them.
#if __has_include(<rmm/resource_ref.hpp>)
#include <rmm/resource_ref.hpp>
#include <zipstride/sort.hpp>

#include "support/oracle.hpp"

namespace {

// Has the members of both generations, and notes the stream of each call, or null for none.
struct Recorder {
  std::vector<cudaStream_t>* streams;

  void* allocate(cuda::stream_ref stream, std::size_t bytes, std::size_t /*alignment*/) const {
    streams->push_back(stream.get());
    return zs::detail::DeviceResource::allocate(nullptr, bytes, stream.get());
  }
  void deallocate(cuda::stream_ref stream, void* block, std::size_t /*bytes*/,
                  std::size_t /*alignment*/) const noexcept {
    streams->push_back(stream.get());
    cudaFreeAsync(block, stream.get());
  }
  void* allocate_async(std::size_t bytes, std::size_t alignment, cuda::stream_ref stream) const {
    return allocate(stream, bytes, alignment);
  }
  void deallocate_async(void* block, std::size_t bytes, std::size_t alignment,
                        cuda::stream_ref stream) const noexcept {
    deallocate(stream, block, bytes, alignment);
  }
  void* allocate_sync(std::size_t bytes, std::size_t alignment) const {
    return allocate(cuda::stream_ref(cudaStream_t{}), bytes, alignment);
  }
  void deallocate_sync(void* block, std::size_t bytes, std::size_t alignment) const noexcept {
    deallocate(cuda::stream_ref(cudaStream_t{}), block, bytes, alignment);
  }
  void* allocate(std::size_t bytes, std::size_t alignment) const {
    return allocate_sync(bytes, alignment);
  }
  void deallocate(void* block, std::size_t bytes, std::size_t alignment) const noexcept {
    deallocate_sync(block, bytes, alignment);
  }

  bool operator==(const Recorder& other) const { return streams == other.streams; }
  bool operator!=(const Recorder& other) const { return streams != other.streams; }
  friend void get_property(const Recorder& /*resource*/,
                           cuda::mr::device_accessible /*tag*/) noexcept {}
};

using RmmOnCuda = CudaTest;

TEST_F(RmmOnCuda, EveryKindOfReferenceGetsTheStream) {
  std::vector<cudaStream_t> streams;
  Recorder recorder{&streams};
  rmm::device_async_resource_ref named(recorder);
  const rmm::device_async_resource_ref constant(recorder);
  const zs::Cuda gpu{cuda::stream_ref(exec().stream())};
  const auto input = random_bits<int>(10'000, 1);
  for (const zs::Cuda& with :
       {gpu.with(named), gpu.with(constant), gpu.with(rmm::device_async_resource_ref(recorder))}) {
    streams.clear();
    const auto keys = upload(input);
    zs::sort(with.nosync(), keys.view());
    EXPECT_TRUE(is_permuted(keys, input, stable_order(keys.size(), {by(input)})));
    EXPECT_EQ(streams, std::vector<cudaStream_t>(2, exec().stream()));
  }
}

}  // namespace
#endif
