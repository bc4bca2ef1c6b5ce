// What a host program may do around the library: threads, streams, devices and profilers.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <random>
#include <zipstride/coalesce.hpp>
#include <zipstride/filter.hpp>
#include <zipstride/reduce.hpp>
#include <zipstride/scan.hpp>

#include "support/backend.hpp"

#if defined(ZIPSTRIDE_WITH_CUDA)
#include <nvtx3/nvToolsExt.h>
#endif

namespace {

using Ints = std::vector<int>;

// Sorts random edges with `exec`, and says whether std::sort agrees.
template <class Exec>
bool sorts(const Exec& exec, unsigned seed, int size) {
  std::mt19937 random(seed);
  std::vector<std::pair<int, int>> pairs(size);
  for (auto& [row, col] : pairs) row = int(random() % 1000), col = int(random() % 1000);
  const auto flattened = [&] {
    Ints ids;
    for (const auto& [row, col] : pairs) ids.insert(ids.end(), {row, col});
    return ids;
  };
  Ints ids = flattened();
  const TestBuffer<int, Exec> buffer(2 * zs::Index{size});
  const auto copy = [&](void* to, const void* from) {
#if defined(ZIPSTRIDE_WITH_CUDA)
    if constexpr (std::is_same_v<Exec, zs::Cuda>) {
      cuda_ok(
          cudaMemcpyAsync(to, from, ids.size() * sizeof(int), cudaMemcpyDefault, exec.stream()));
      return cuda_ok(cudaStreamSynchronize(exec.stream()));
    }
#endif
    std::memcpy(to, from, ids.size() * sizeof(int));
  };
  copy(buffer.data(), ids.data());
  const auto edges = buffer.view(size, 2);
  zs::sort_coo(exec, zs::coo(edges.select(1, 0), edges.select(1, 1), {1000, 1000}));
  copy(ids.data(), buffer.data());
  std::sort(pairs.begin(), pairs.end());
  return ids == flattened();
}

template <class Work>
void expect_true_in_four_threads(const Work& work) {
  std::future<bool> results[4];
  for (unsigned i = 0; i < 4; ++i) results[i] = std::async(std::launch::async, work, i);
  for (auto& result : results) EXPECT_TRUE(result.get());
}

TEST(GuestOnHost, ThreadsShareOneExecutor) {
  const zs::Host host{2};
  expect_true_in_four_threads([&](unsigned i) { return sorts(host, i, 100'000); });
}

TEST(GuestOnHost, AForkedChildCanUseThreadsToo) {
  ASSERT_TRUE(sorts(zs::Host{2}, 1, 100'000));
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(60);
    ::_exit(sorts(zs::Host{2}, 2, 100'000) ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(::waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(sorts(zs::Host{2}, 3, 100'000));
}

TEST(GuestOnHost, AnExceptionFromAnyThreadReachesTheCaller) {
  constexpr int size = 200'000;
  Ints rows(size), cols(size), values(size), out(size);
  for (int i = 0; i < size; ++i) rows[i] = i / 2, values[i] = i;
  const Ints before = values;
  const auto edges =
      zs::coo(zs::host_view(rows), zs::host_view(cols), {size, 1}, zs::host_view(values));
  const auto most = [](int a, int b) {
    return b == size - 1 ? throw std::domain_error("last") : std::max(a, b);
  };
  const zs::Host host{3};
  EXPECT_THROW(
      zs::remove_edges_if(host, edges, [&](int, int, int value) { return most(0, value) > 5; }),
      std::domain_error);
  EXPECT_TRUE(values == before);
  EXPECT_THROW((void)zs::reduce(host, zs::host_view(values), most), std::domain_error);
  EXPECT_THROW(zs::inclusive_scan(host, zs::host_view(values), 0, zs::host_view(out), most),
               std::domain_error);
  EXPECT_THROW(zs::coalesce(host, edges, most), std::domain_error);
  EXPECT_TRUE(std::is_sorted(rows.begin(), rows.end()) && rows.back() == size / 2 - 1);
}

#if defined(ZIPSTRIDE_WITH_CUDA)
using GuestOnCuda = CudaTest;

// Covers the one-tile sort, CUB's, and the partition, which a limit selects.
bool sorts_on_a_new_stream(unsigned seed) {
  cudaStream_t stream = nullptr;
  cuda_ok(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const zs::Cuda gpu{stream};
  const bool right = sorts(gpu, seed, 1000) && sorts(gpu, seed, 20'000) &&
                     sorts(gpu.scratch_limit(250'000), seed, 20'000);
  cuda_ok(cudaStreamDestroy(stream));
  return right;
}

TEST_F(GuestOnCuda, ThreadsSortOnTheirOwnStreams) {
  expect_true_in_four_threads(sorts_on_a_new_stream);
}

TEST_F(GuestOnCuda, EveryDeviceWorksOnceItIsCurrent) {
  int devices = 0;
  cuda_ok(cudaGetDeviceCount(&devices));
  for (int device = devices - 1; device >= 0; --device) {
    cuda_ok(cudaSetDevice(device));
    EXPECT_TRUE(sorts_on_a_new_stream(device));
    int current = -1;
    cuda_ok(cudaGetDevice(&current));
    EXPECT_EQ(current, device);
  }
}

// A profiler that writes "name(" and ")" for each range in our domain.
thread_local std::string ranges;
int our_domain, other_domain;

template <class F>
void attach(NvtxFunctionTable table, int id, F* function) {
  *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
}

int attach_profiler(NvtxGetExportTableFunc_t exports) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(exports(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
  attach(
      table, NVTX_CBID_CORE2_DomainCreateA, +[](const char* name) {
        return std::string(name) == "zipstride" ? &our_domain : &other_domain;
      });
  attach(
      table, NVTX_CBID_CORE2_DomainRangePushEx,
      +[](const int* domain, const nvtxEventAttributes_t* event) {
        if (domain == &our_domain) ranges += std::string(event->message.ascii) + "(";
        return 0;
      });
  attach(
      table, NVTX_CBID_CORE2_DomainRangePop, +[](const int* domain) {
        if (domain == &our_domain) ranges += ")";
        return 0;
      });
  return 1;
}

TEST_F(GuestOnCuda, EachCallIsOneProfilerRange) {
  const auto row = upload(Ints{1, 0, 1}), col = upload(Ints{0, 1, 0});
  const auto edges = zs::coo(row.view(), col.view(), {2, 2});
  ranges.clear();
  zs::sort_coo(exec().nosync(), edges);
  zs::coalesce(exec(), edges);
  EXPECT_THROW(zs::sort_coo(exec(), zs::coo(row.view(), col.view(), {1, 1})), zs::OutOfRange);
  EXPECT_EQ(ranges, "sort_coo()coalesce()sort_coo()");
}

// NVTX calls this pointer on first use, unless a real profiler has named its library.
[[maybe_unused]] const auto profiler = InitializeInjectionNvtx2_fnptr = attach_profiler;
#endif

}  // namespace
