// sort_coo on CUDA beside its peers. Names are graph/edges/ids/payload/method.
#include <thrust/execution_policy.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>

#include <cub/device/device_radix_sort.cuh>
#include <memory>
#include <zipstride/sort_coo.hpp>

#if defined(ZIPSTRIDE_WITH_CUSPARSE)
#include <cusparse.h>
#endif

#include "cuda_meter.hpp"
#include "graphs.hpp"

namespace {

namespace zs = zipstride;
using bench::cuda_ok;
using zs::Index;

// Every method takes its scratch from the stream-ordered pool.
struct PoolAllocator {
  using value_type = char;
  static char* allocate(std::size_t bytes) {
    return static_cast<char*>(zs::detail::DeviceResource::allocate(nullptr, bytes, nullptr));
  }
  static void deallocate(char* block, std::size_t /*bytes*/) { cudaFreeAsync(block, nullptr); }
  void operator()(void* block) const { cudaFreeAsync(block, nullptr); }
};

template <class T>
auto pooled(Index count) {
  char* block = count == 0 ? nullptr : PoolAllocator::allocate(count * sizeof(T));
  return std::unique_ptr<T, PoolAllocator>(reinterpret_cast<T*>(block));
}

template <class Id>
struct Edges {
  Id* row;
  Id* col;
  float* weight;  // Null without a payload.
  int size;
  Index vertices;
};

template <class Exec, class Id>
void sort_with(const Exec& exec, const Edges<Id>& e) {
  const auto row = zs::device_view(e.row, e.size), col = zs::device_view(e.col, e.size);
  if (e.weight == nullptr) return zs::sort_coo(exec, zs::coo(row, col, {e.vertices, e.vertices}));
  zs::sort_coo(exec,
               zs::coo(row, col, {e.vertices, e.vertices}, zs::device_view(e.weight, e.size)));
}

template <class Id>
void nosync(const Edges<Id>& e) {
  sort_with(zs::Cuda{}.nosync(), e);
}

template <class Id>
void checked(const Edges<Id>& e) {
  sort_with(zs::Cuda{}, e);
}

// The read of the ids that a checked call begins with.
template <class Id>
void check_alone(const Edges<Id>& e) {
  const auto keys = zs::zip(zs::device_view(e.row, e.size), zs::device_view(e.col, e.size));
  benchmark::DoNotOptimize(zs::is_sorted(zs::Cuda{}, keys));
}

template <class Id>
void eighth(const Edges<Id>& e) {
  const std::size_t data = e.size * (2 * sizeof(Id) + (e.weight == nullptr ? 0 : sizeof(float)));
  sort_with(zs::Cuda{}.nosync().scratch_limit(data / 8), e);
}

template <class Id>
__global__ void pack(Edges<Id> e, int bits, std::uint64_t* keys) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < e.size) keys[i] = std::uint64_t(e.row[i]) << bits | e.col[i];
}

template <class Id>
__global__ void unpack(Edges<Id> e, int bits, const std::uint64_t* keys) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= e.size) return;
  const std::uint64_t key = keys[i];
  e.row[i] = static_cast<Id>(key >> bits);
  e.col[i] = static_cast<Id>(key & ((std::uint64_t{1} << bits) - 1));
}

// What an expert writes: one 64-bit key trimmed to the shape, and CUB on double buffers.
template <class Id>
void packed_cub(const Edges<Id>& e) {
  const int bits = zs::detail::bit_width(e.vertices - 1), blocks = (e.size + 255) / 256;
  const auto first = pooled<std::uint64_t>(e.size), second = pooled<std::uint64_t>(e.size);
  const auto spare = pooled<float>(e.weight == nullptr ? 0 : e.size);
  cub::DoubleBuffer<std::uint64_t> keys(first.get(), second.get());
  cub::DoubleBuffer<float> values(e.weight, spare.get());
  std::size_t bytes = 0;
  const auto sort = [&](void* storage) {
    cuda_ok(
        e.weight == nullptr
            ? cub::DeviceRadixSort::SortKeys(storage, bytes, keys, e.size, 0, 2 * bits)
            : cub::DeviceRadixSort::SortPairs(storage, bytes, keys, values, e.size, 0, 2 * bits));
  };
  sort(nullptr);
  const auto storage = pooled<char>(static_cast<Index>(bytes));
  pack<<<blocks, 256>>>(e, bits, keys.Current());
  sort(storage.get());
  unpack<<<blocks, 256>>>(e, bits, keys.Current());
  if (values.Current() != e.weight) {
    cuda_ok(cudaMemcpyAsync(e.weight, values.Current(), e.size * sizeof(float), cudaMemcpyDefault));
  }
}

void thrust_zip(const Edges<int>& e) {
  PoolAllocator allocator;
  const auto policy = thrust::cuda::par_nosync(allocator);
  const auto first = thrust::make_zip_iterator(e.row, e.col);
  if (e.weight == nullptr) return thrust::sort(policy, first, first + e.size);
  thrust::sort_by_key(policy, first, first + e.size, e.weight);
}

#if defined(ZIPSTRIDE_WITH_CUSPARSE)
__global__ void gather(const float* from, const int* order, int size, float* to) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) to[i] = from[order[i]];
}

__global__ void number(int* order, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) order[i] = i;
}

void cusparse_coosort(const Edges<int>& e) {
  const auto ok = [](cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
  };
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) ok(cusparseCreate(&handle));
  const int vertices = static_cast<int>(e.vertices), blocks = (e.size + 255) / 256;
  std::size_t bytes = 0;
  ok(cusparseXcoosort_bufferSizeExt(handle, vertices, vertices, e.size, e.row, e.col, &bytes));
  const auto storage = pooled<char>(static_cast<Index>(bytes));
  const auto order = pooled<int>(e.size);
  number<<<blocks, 256>>>(order.get(), e.size);
  ok(cusparseXcoosortByRow(handle, vertices, vertices, e.size, e.row, e.col, order.get(),
                           storage.get()));
  if (e.weight == nullptr) return;
  const auto sorted = pooled<float>(e.size);
  gather<<<blocks, 256>>>(e.weight, order.get(), e.size, sorted.get());
  cuda_ok(cudaMemcpyAsync(e.weight, sorted.get(), e.size * sizeof(float), cudaMemcpyDefault));
}
#endif

template <class Id>
using Method = void (*)(const Edges<Id>&);

template <class Id>
void run(benchmark::State& state, const std::string& kind, Index size, bool payload,
         Method<Id> method) {
  const bench::Graph<Id>& graph = bench::graph_of<Id>(kind, size);
  const auto row = pooled<Id>(size), col = pooled<Id>(size);
  const auto input = pooled<Id>(2 * size);
  const auto weight = pooled<float>(payload ? size : 0);
  const auto copy = [&](Id* to, const Id* from) {
    cuda_ok(cudaMemcpy(to, from, size * sizeof(Id), cudaMemcpyDefault));
  };
  copy(input.get(), graph.row.data());
  copy(input.get() + size, graph.col.data());
  const Edges<Id> edges{row.get(), col.get(), weight.get(), static_cast<int>(size), graph.vertices};
  const auto reset = [&] {
    copy(row.get(), input.get());
    copy(col.get(), input.get() + size);
  };
  bench::measure(state, size, reset, [&] { method(edges); });
  if (method != check_alone<Id> &&
      !zs::is_sorted(zs::Cuda{},
                     zs::zip(zs::device_view(row.get(), size), zs::device_view(col.get(), size)))) {
    state.SkipWithError("the result is not sorted");
  }
}

template <class Id>
void add(const std::string& kind, Index size) {
  std::vector<std::pair<std::string, Method<Id>>> methods = {{"nosync", nosync<Id>},
                                                             {"checked", checked<Id>},
                                                             {"check_alone", check_alone<Id>},
                                                             {"packed_cub", packed_cub<Id>}};
  if ((kind == "uniform" || kind == "rmat") && size >= 1 << 20) {
    methods.emplace_back("eighth", eighth<Id>);
    if constexpr (std::is_same_v<Id, int>) {
      methods.emplace_back("thrust_zip", thrust_zip);
#if defined(ZIPSTRIDE_WITH_CUSPARSE)
      if (!bench::simulated()) methods.emplace_back("cusparse", cusparse_coosort);
#endif
    }
  }
  for (const bool payload : {false, true}) {
    for (const auto& method : methods) {
      const std::string name = kind + "/" + std::to_string(size) + "/int" +
                               std::to_string(8 * sizeof(Id)) + (payload ? "/float/" : "/none/");
      bench::configure(benchmark::RegisterBenchmark((name + method.first).c_str(), run<Id>, kind,
                                                    size, payload, method.second));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  bench::prepare_device();
  const Index large = bench::simulated() ? 1 << 22 : 1 << 26;
  for (const char* kind : {"uniform", "rmat"}) {
    for (const Index size : {Index{1} << 20, large, 4 * large}) {
      add<int>(kind, size);
      if (size <= large) add<Index>(kind, size);
    }
  }
  for (const Index size : {1000, 10'000, 100'000}) add<int>("uniform", size);
  for (const std::string& kind : bench::hard_kinds) add<int>(kind, large);
  benchmark::RunSpecifiedBenchmarks();
}
