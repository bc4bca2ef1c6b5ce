// Thrust's sorts on pair iterators. This file has no nvcc, so a CUDA call that reached Thrust's own
// sort would not compile. On the host, the engine shows by its place for NaN and its one block.
#include <thrust/execution_policy.h>
#include <thrust/memory.h>
#include <thrust/pair.h>
#include <thrust/sort.h>

#if defined(_OPENMP)
#include <thrust/system/omp/execution_policy.h>
#endif

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>
#include <zipstride/pair_iterator.hpp>
#include <zipstride/thrust.hpp>

#include "support/backend.hpp"

namespace {

using Ints = std::vector<int>;
using Floats = std::vector<float>;

template <class Exec>
struct Allocator {
  using value_type = char;
  TestResource<Exec>* resource;
  char* allocate(std::size_t n) { return static_cast<char*>(resource->allocate(n)); }
  void deallocate(char* block, std::size_t n) { resource->deallocate(block, n); }
};

template <class Exec>
class Routing : public BackendTest<Exec> {
 protected:
  template <class... Allocators>
  static auto policy(Allocators&... allocator) {
    if constexpr (std::is_same_v<Exec, zs::Host>) {
      return with(thrust::host, allocator...);
    } else {
#if defined(ZIPSTRIDE_WITH_CUDA)
      return with(thrust::cuda::par, allocator...).on(Machine<Exec>::stream());
#endif
    }
  }

 private:
  template <class Policy, class... Allocators>
  static auto with(const Policy& base, Allocators&... allocator) {
    if constexpr (sizeof...(allocator) == 0) {
      return base;
    } else {
      return base(allocator...);
    }
  }
};
ZIPSTRIDE_BACKEND_SUITE(Routing);

// No comparison sort puts the NaN last in both directions.
TYPED_TEST(Routing, EveryFormRunsTheEngine) {
  const auto tags_after = [&](const auto& sort) {
    const auto keys = this->upload(Floats{2, NAN, 1, 3});
    const auto tags = this->upload(Ints{0, 1, 2, 3}), values = this->upload(Ints{0, 1, 2, 3});
    const zs::PairIterator<float, int> first(keys.data(), tags.data());
    sort(this->policy(), first, first + 4, values.data());
    Ints result = tags.download();
    result.push_back(values.download()[0]);
    return result;
  };
#define AFTER(function, ...)                                                    \
  tags_after([](auto on, auto first, auto last, [[maybe_unused]] int* values) { \
    thrust::function(on, first, __VA_ARGS__);                                   \
  })
  using Key = zs::Pair<float, int>;
  EXPECT_EQ(AFTER(sort, last), (Ints{2, 0, 3, 1, 0}));
  EXPECT_EQ(AFTER(sort, last, std::greater<>{}), (Ints{3, 0, 2, 1, 0}));
  EXPECT_EQ(AFTER(stable_sort, last), (Ints{2, 0, 3, 1, 0}));
  EXPECT_EQ(AFTER(stable_sort, last, cuda::std::greater<Key>{}), (Ints{3, 0, 2, 1, 0}));
  EXPECT_EQ(AFTER(sort_by_key, last, values), (Ints{2, 0, 3, 1, 2}));
  EXPECT_EQ(AFTER(sort_by_key, last, values, cuda::std::less<>{}), (Ints{2, 0, 3, 1, 2}));
  EXPECT_EQ(AFTER(stable_sort_by_key, last, values), (Ints{2, 0, 3, 1, 2}));
  EXPECT_EQ(AFTER(stable_sort_by_key, last, values, std::greater<Key>{}), (Ints{3, 0, 2, 1, 3}));
#undef AFTER
}

TYPED_TEST(Routing, StridedKeysAndZippedValuesMatchAStableSort) {
  std::mt19937 random(5);
  for (const int n : {0, 1, 2, 3001}) {
    SCOPED_TRACE(n);
    Ints table(5 * n), order(n), expected;
    for (int& x : table) x = int(random() % 9) - 4;
    const int skipped = n / 3;
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin() + skipped, order.end(), [&](int i, int j) {
      return std::pair(table[5 * i + 1], table[5 * i]) > std::pair(table[5 * j + 1], table[5 * j]);
    });
    for (const int i : order) expected.insert(expected.end(), &table[5 * i], &table[5 * i] + 5);

    const auto buffer = this->upload(table);
    const auto column = [&](int i) { return buffer.view(n, 5).select(1, i); };
    const auto keys = zs::zip(column(1), column(0));
    const auto values = zs::zip(column(2), column(3), column(4));
    // No policy: the iterators name their system. The upload is complete, so any stream will do.
    thrust::sort_by_key(keys.begin() + skipped, keys.end(), values.begin() + skipped,
                        std::greater<>{});
    EXPECT_EQ(buffer.download(), expected);
  }
}

TYPED_TEST(Routing, ZipsOfAnyNumberOfColumnsRunTheEngine) {
  const auto ids = this->upload(Ints{1, 1, 1, 0, 1, 1, 1, 1}),
             tags = this->upload(Ints{0, 1, 2, 3});
  const auto scores = this->upload(Floats{NAN, 5, 4, 9});
  const auto keys =
      zs::zip(ids.view(2, 4).select(0, 0), ids.view(2, 4).select(0, 1), scores.view());
  thrust::sort_by_key(keys.begin(), keys.end(), tags.view().begin());
  EXPECT_EQ(tags.download(), (Ints{3, 2, 1, 0}));
  thrust::stable_sort(keys.begin(), keys.end(), std::greater<>{});
  EXPECT_EQ(scores.download()[0], 5);
  const auto alone = zs::zip(scores.view());
  thrust::sort(alone.begin(), alone.end());
  EXPECT_EQ(scores.download()[2], 9);
}

TYPED_TEST(Routing, PlainKeysCarryPairs) {
  const auto keys = this->upload(Floats{NAN, 2, 1});
  const auto rows = this->upload(Ints{1, 2, 3}), cols = this->upload(Ints{7, 8, 9});
  thrust::sort_by_key(this->policy(), keys.data(), keys.data() + 3,
                      zs::PairIterator<int>(rows.data(), cols.data()));
  EXPECT_EQ(cols.download(), (Ints{9, 8, 7}));
}

Ints countdown(int size) {
  Ints values(size);
  std::iota(values.rbegin(), values.rend(), 0);
  return values;
}

TYPED_TEST(Routing, ScratchComesFromThePolicysAllocator) {
  const Ints input = countdown(20'000);
  const auto rows = this->upload(input), cols = this->upload(input);
  const zs::PairIterator<int> first(rows.data(), cols.data());
  TestResource<TypeParam> resource;
  Allocator<TypeParam> allocator{&resource};

  resource.fail_at = 0;
  EXPECT_THROW(thrust::sort(this->policy(allocator), first, first + rows.size()), std::bad_alloc);
  EXPECT_EQ(rows.download(), input);

  thrust::sort(this->policy(allocator), first, first + rows.size());
  EXPECT_EQ(cols.download(), Ints(input.rbegin(), input.rend()));
  EXPECT_GT(resource.peak, 0U);
  EXPECT_EQ(resource.held, 0U);
}

struct CustomPolicy : thrust::host_execution_policy<CustomPolicy> {
  TestResource<zs::Host> resource;
};

template <class T>
auto get_temporary_buffer(CustomPolicy& policy, std::ptrdiff_t n) {
  T* const block = static_cast<T*>(policy.resource.allocate(n * sizeof(T)));
  return thrust::make_pair(thrust::pointer<T, CustomPolicy>(block), n);
}

template <class Pointer>
void return_temporary_buffer(CustomPolicy& policy, Pointer block, std::ptrdiff_t n) {
  policy.resource.deallocate(block.get(), n * sizeof(*block.get()));
}

TEST(RoutingOnHost, HonoursAPolicysOwnTemporaryBuffers) {
  Ints rows = countdown(20'000), cols = rows;
  const zs::PairIterator<int> first(rows.data(), cols.data());
  CustomPolicy policy;
  thrust::sort(policy, first, first + 20'000);
  EXPECT_TRUE(std::is_sorted(cols.begin(), cols.end()));
  EXPECT_GT(policy.resource.peak, 0U);
  EXPECT_EQ(policy.resource.held, 0U);
}

TEST(RoutingOnHost, OtherComparatorsAndTypesFallThrough) {
  Ints rows{257, 2, 3}, cols{9, 7, 8};
  const zs::PairIterator<int> first(rows.data(), cols.data());
  thrust::sort(first, first + 3, [](const auto& x, const auto& y) { return x.second < y.second; });
  EXPECT_EQ(rows, (Ints{2, 3, 257}));
  thrust::sort(first, first + 3, std::less<zs::Pair<unsigned char>>{});
  EXPECT_EQ(rows, (Ints{257, 2, 3}));

  std::vector<std::string> names{"c", "a", "b"};
  thrust::sort_by_key(first, first + 3, names.begin());
  EXPECT_EQ(names, (std::vector<std::string>{"a", "b", "c"}));
}

TEST(MakeExecutor, ThreadsFollowThePolicy) {
  EXPECT_EQ(zs::make_executor(thrust::seq).threads(), 1);
  EXPECT_EQ(zs::make_executor(thrust::cpp::par).threads(), 1);
#if defined(_OPENMP)
  EXPECT_EQ(zs::make_executor(thrust::omp::par).threads(), 0);
#endif
}

#if defined(ZIPSTRIDE_WITH_CUDA)
using RoutingOnCuda = CudaTest;

TEST_F(RoutingOnCuda, ExecutorsKeepTheStreamAndNosync) {
  Allocator<zs::Cuda> allocator{};
  const zs::Cuda gpu = zs::make_executor(thrust::cuda::par.on(exec().stream()));
  const zs::CudaNosync async =
      zs::make_executor(thrust::cuda::par_nosync(allocator).on(exec().stream()));
  static_assert(
      std::is_same_v<decltype(zs::make_executor(thrust::cuda::par_nosync)), zs::CudaNosync>);
  EXPECT_EQ(gpu.stream(), exec().stream());
  EXPECT_EQ(async.stream(), exec().stream());
}

// A capture fails on any wait or `cudaMalloc`, and records nothing from another stream.
TEST_F(RoutingOnCuda, ANosyncSortCanBeCaptured) {
  const Ints input = countdown(5000);
  const auto rows = upload(input), cols = upload(input);
  const zs::PairIterator<int> first(rows.data(), cols.data());
  cudaStream_t stream = exec().stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t launchable = nullptr;
  cuda_ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  thrust::sort(thrust::cuda::par_nosync.on(stream), first, first + rows.size());
  cuda_ok(cudaStreamEndCapture(stream, &graph));
  cuda_ok(cudaDeviceSynchronize());
  EXPECT_EQ(cols.download(), input);

  cuda_ok(cudaGraphInstantiate(&launchable, graph, 0));
  cuda_ok(cudaGraphLaunch(launchable, stream));
  EXPECT_EQ(cols.download(), Ints(input.rbegin(), input.rend()));
  cuda_ok(cudaGraphExecDestroy(launchable));
  cuda_ok(cudaGraphDestroy(graph));
}
#endif

}  // namespace
