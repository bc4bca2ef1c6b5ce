// The resources of other libraries, as `with` takes them.
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>

#include <algorithm>
#include <numeric>
#include <zipstride/memory.hpp>
#include <zipstride/ndarray.hpp>
#include <zipstride/sort.hpp>

#include "support/backend.hpp"

#if defined(ZIPSTRIDE_WITH_CUDA)
#include <thrust/device_allocator.h>
#include <thrust/system/cuda/memory_resource.h>

#include <cuda/stream_ref>
#endif

namespace {

template <class Exec>
void expect_sorts(const Exec& exec) {
  std::vector<int> ascending(10'000);
  std::iota(ascending.begin(), ascending.end(), 0);
  const TestBuffer<int, Exec> keys(std::vector<int>(ascending.rbegin(), ascending.rend()));
  zs::sort(exec, keys.view());
  EXPECT_EQ(keys.download(), ascending);
}

// Counts what a Thrust memory resource is asked for.
template <class Upstream>
struct Counted final : thrust::mr::memory_resource<typename Upstream::pointer> {
  using pointer = typename Upstream::pointer;
  pointer do_allocate(std::size_t bytes, std::size_t alignment) override {
    ++calls;
    return upstream.do_allocate(bytes, alignment);
  }
  void do_deallocate(pointer block, std::size_t bytes, std::size_t alignment) override {
    upstream.do_deallocate(block, bytes, alignment);
  }
  Upstream upstream;
  int calls = 0;
};

template <class Upstream, class Exec>
void expect_a_pool_is_reused(const Exec& exec) {
  Counted<Upstream> upstream;
  thrust::mr::new_delete_resource books;
  thrust::mr::disjoint_unsynchronized_pool_resource<Counted<Upstream>, decltype(books)> pool(
      &upstream, &books);
  expect_sorts(exec.with(pool));
  const int calls = upstream.calls;
  EXPECT_GT(calls, 0);
  expect_sorts(exec.with(pool));
  EXPECT_EQ(upstream.calls, calls);
}

TEST(ResourcesOnHost, AThrustPoolIsReused) {
  expect_a_pool_is_reused<thrust::mr::new_delete_resource>(zs::Host{});
}

#if defined(ZIPSTRIDE_WITH_CUDA)
using ResourcesOnCuda = CudaTest;

TEST_F(ResourcesOnCuda, AThrustPoolIsReused) {
  expect_a_pool_is_reused<thrust::cuda::memory_resource>(exec());
}

TEST_F(ResourcesOnCuda, AThrustAllocatorWithItsOwnPointerTypeWorks) {
  thrust::device_allocator<double> allocator;
  expect_sorts(exec().with(allocator));
}

std::uint64_t attribute_of(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
  std::uint64_t value = 0;
  cuda_ok(cudaMemPoolGetAttribute(pool, attribute, &value));
  return value;
}

TEST_F(ResourcesOnCuda, DefaultScratchComesFromABoundedPoolOfOurOwn) {
  cudaMemPool_t shared = nullptr;
  cuda_ok(cudaDeviceGetDefaultMemPool(&shared, zs::detail::current_device("test")));
  const std::uint64_t used = attribute_of(shared, cudaMemPoolAttrUsedMemHigh);
  const std::uint64_t threshold = attribute_of(shared, cudaMemPoolAttrReleaseThreshold);
  expect_sorts(exec());
  EXPECT_EQ(attribute_of(shared, cudaMemPoolAttrUsedMemHigh), used);
  EXPECT_EQ(attribute_of(shared, cudaMemPoolAttrReleaseThreshold), threshold);

  cudaMemPool_t own = zs::detail::ScratchPool::current(/*create=*/false).handle;
  std::size_t free = 0, total = 0;
  cuda_ok(cudaMemGetInfo(&free, &total));
  EXPECT_GE(attribute_of(own, cudaMemPoolAttrUsedMemHigh), 40'000U);
  EXPECT_EQ(attribute_of(own, cudaMemPoolAttrReleaseThreshold), total / 32);
  zs::release_scratch(exec());
  EXPECT_EQ(attribute_of(own, cudaMemPoolAttrReservedMemCurrent), 0U);
  expect_sorts(exec());
}

TEST_F(ResourcesOnCuda, AnAllocationThatFailsIsTriedAgainAfterTrimming) {
  int attempts = 0, block = 0;
  const auto failing = [&](int failures) {
    attempts = 0;
    return zs::detail::ScratchPool::allocate_or_trim([&](void** address) {
      *address = &block;
      return attempts++ < failures ? cudaErrorMemoryAllocation : cudaSuccess;
    });
  };
  EXPECT_EQ(failing(1), &block);
  EXPECT_THROW(failing(2), std::bad_alloc);
  EXPECT_EQ(attempts, 2);
}

// Both take the stream as a class, as RMM and CCCL do.
struct StreamOrdered {
  void* take(std::size_t bytes, cuda::stream_ref stream) {
    held += bytes;
    streams.push_back(stream.get());
    return zs::detail::DeviceResource::allocate(nullptr, bytes, stream.get());
  }
  void give(void* block, std::size_t bytes, cuda::stream_ref stream) {
    held -= bytes;
    streams.push_back(stream.get());
    cuda_ok(cudaFreeAsync(block, stream.get()));
  }
  std::size_t held = 0;
  std::vector<cudaStream_t> streams;
};

struct StreamLast : StreamOrdered {
  void* allocate(std::size_t bytes, cuda::stream_ref stream = cudaStreamLegacy) {
    return take(bytes, stream);
  }
  void deallocate(void* block, std::size_t bytes, cuda::stream_ref stream = cudaStreamLegacy) {
    give(block, bytes, stream);
  }
};

struct StreamFirst : StreamOrdered {
  void* allocate(cuda::stream_ref stream, std::size_t bytes, std::size_t /*alignment*/) {
    return take(bytes, stream);
  }
  void deallocate(cuda::stream_ref stream, void* block, std::size_t bytes,
                  std::size_t /*alignment*/) {
    give(block, bytes, stream);
  }
};

// Like the references of RMM 25.08, which also have a pair without a stream.
struct Async : StreamOrdered {
  void* allocate(std::size_t bytes) { return take(bytes, cudaStreamLegacy); }
  void deallocate(void* block, std::size_t bytes) { give(block, bytes, cudaStreamLegacy); }
  void* allocate_async(std::size_t bytes, std::size_t /*alignment*/, cuda::stream_ref stream) {
    return take(bytes, stream);
  }
  void deallocate_async(void* block, std::size_t bytes, std::size_t /*alignment*/,
                        cuda::stream_ref stream) {
    give(block, bytes, stream);
  }
};

// Its stream type cannot be made from a stream implicitly.
struct Explicit : StreamOrdered {
  struct Handle {
    explicit Handle(cudaStream_t raw = cudaStreamLegacy) : stream(raw) {}
    cudaStream_t stream;
  };
  void* allocate(std::size_t bytes, Handle handle = Handle()) { return take(bytes, handle.stream); }
  void deallocate(void* block, std::size_t bytes, Handle handle = Handle()) {
    give(block, bytes, handle.stream);
  }
};

struct Plain : StreamOrdered {
  void* allocate(std::size_t bytes, cudaStream_t stream) { return take(bytes, stream); }
  void deallocate(void* block, std::size_t bytes, cudaStream_t stream) {
    give(block, bytes, stream);
  }
};

TEST_F(ResourcesOnCuda, StreamOrderedResourcesGetTheStreamEveryTime) {
  const auto check = [](auto resource) {
    expect_sorts(zs::Cuda{cuda::stream_ref(exec().stream())}.with(resource));
    ASSERT_FALSE(resource.streams.empty());
    EXPECT_EQ(resource.streams,
              std::vector<cudaStream_t>(resource.streams.size(), exec().stream()));
    EXPECT_EQ(resource.held, 0U);
  };
  check(StreamLast{});
  check(StreamFirst{});
  check(Async{});
  check(Explicit{});
  check(Plain{});
}

TEST_F(ResourcesOnCuda, AnArrayIsFreedWithItsOwnDeviceCurrent) {
  struct Watcher {
    int freed_on = -1;
    static void* allocate(std::size_t bytes) { return Machine<zs::Cuda>::allocate(bytes); }
    void deallocate(void* block, std::size_t /*bytes*/) {
      cuda_ok(cudaGetDevice(&freed_on));
      Machine<zs::Cuda>::release(block);
    }
  } watcher;
  int devices = 0;
  cuda_ok(cudaGetDeviceCount(&devices));
  cuda_ok(cudaSetDevice(devices - 1));
  {
    const zs::DeviceArray<int, 1> watched(zs::Cuda{}.with(watcher), {10}), plain(zs::Cuda{}, {10});
    cuda_ok(cudaSetDevice(0));
  }
  EXPECT_EQ(watcher.freed_on, devices - 1);
  EXPECT_EQ(zs::detail::current_device("test"), 0);
}
#endif

}  // namespace
