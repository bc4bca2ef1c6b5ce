// sort_coo on the host beside its peers. Names are graph/edges/payload/method. Every method takes
// fresh scratch in every call.
#include <benchmark/benchmark.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>

#include <algorithm>
#include <chrono>

#if defined(_OPENMP)
#include <thrust/system/omp/execution_policy.h>
#endif
#if defined(ZIPSTRIDE_WITH_HIGHWAY)
#include <hwy/contrib/sort/vqsort.h>
#endif

#include <bench/host.hpp>
#include <bench/ours.hpp>

namespace {

namespace zs = zipstride;
using zs::Index;

using bench::Kind;
using Edges = bench::Edges<int>;

void all_threads(const Edges& e) { sort_with(zs::Host{}, e); }
void one_thread(const Edges& e) { sort_with(zs::Host{1}, e); }
void eighth(const Edges& e) {
  sort_with(zs::Host{}.scratch_limit(e.size * (e.weight == nullptr ? 8 : 12) / 8), e);
}

void std_sort(const Edges& e) {
  comparison_sort(e, [](auto first, auto last) { std::sort(first, last); });
}

#if defined(_OPENMP)
void thrust_omp(const Edges& e) {
  const auto first = thrust::make_zip_iterator(e.row, e.col);
  if (e.weight == nullptr) return thrust::sort(thrust::omp::par, first, first + e.size);
  thrust::sort_by_key(thrust::omp::par, first, first + e.size, e.weight);
}
#endif

#if defined(ZIPSTRIDE_WITH_HIGHWAY)
// With a payload it sorts 128-bit pairs of key and value. Its scratch has huge pages, like ours.
void packed_vqsort(const Edges& e) {
  const auto pack = [&](Index i) { return std::uint64_t(e.row[i]) << 32 | unsigned(e.col[i]); };
  const auto unpack = [&](Index i, std::uint64_t key) {
    e.row[i] = static_cast<int>(key >> 32);
    e.col[i] = static_cast<int>(key);
  };
  if (e.weight == nullptr) {
    const zs::detail::Scratch space(zs::detail::HostBackend{}, e.size * sizeof(std::uint64_t));
    auto* const keys = static_cast<std::uint64_t*>(space.data());
    for (Index i = 0; i < e.size; ++i) keys[i] = pack(i);
    hwy::VQSort(keys, e.size, hwy::SortAscending());
    for (Index i = 0; i < e.size; ++i) unpack(i, keys[i]);
    return;
  }
  const zs::detail::Scratch space(zs::detail::HostBackend{}, e.size * sizeof(hwy::K64V64));
  auto* const pairs = static_cast<hwy::K64V64*>(space.data());
  for (Index i = 0; i < e.size; ++i) {
    pairs[i] = {0, pack(i)};
    std::memcpy(&pairs[i].value, &e.weight[i], sizeof(float));
  }
  hwy::VQSort(pairs, e.size, hwy::SortAscending());
  for (Index i = 0; i < e.size; ++i) {
    unpack(i, pairs[i].key);
    std::memcpy(&e.weight[i], &pairs[i].value, sizeof(float));
  }
}
#endif

using Method = void (*)(const Edges&);

// Small sorts are timed in a batch of different inputs, so that no branch predictor learns them.
void run(benchmark::State& state, Kind kind, Index size, bool payload, Method method) {
  const Index batch = std::max<Index>((1 << 20) / size, 1), total = batch * size;
  const bench::HostGraph<int> graph({kind, total});
  std::vector<int> row(total), col(total);
  std::vector<float> weight(total);
  for ([[maybe_unused]] auto iteration : state) {
    row = graph.row;
    col = graph.col;
    const auto start = std::chrono::steady_clock::now();
    for (Index first = 0; first < total; first += size) {
      method({&row[first], &col[first], payload ? &weight[first] : nullptr, size,
              graph.generator.id_bits});
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    state.SetIterationTime(time.count() / double(batch));
  }
  const auto keys = zs::zip(zs::host_view(row.data(), size), zs::host_view(col.data(), size));
  if (!zs::is_sorted(zs::Host{}, keys)) state.SkipWithError("the result is not sorted");
}

void add(Kind kind, Index size, const char* name, Method method, int repetitions) {
  for (const bool payload : {false, true}) {
    const std::string full =
        std::string(name_of(kind)) + "/" + std::to_string(size) + (payload ? "/float/" : "/none/");
    benchmark::RegisterBenchmark((full + name).c_str(), run, kind, size, payload, method)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond)
        ->Iterations(1)
        ->Repetitions(repetitions)
        ->ReportAggregatesOnly();
  }
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  constexpr Index large = 1 << 24;
  for (const Kind kind : {Kind::uniform, Kind::rmat}) {
    add(kind, large, "zipstride", all_threads, 15);
    add(kind, large, "one_thread", one_thread, 15);
    add(kind, large, "eighth", eighth, 5);
#if defined(ZIPSTRIDE_WITH_HIGHWAY)
    add(kind, large, "packed_vqsort", packed_vqsort, 15);
#endif
    add(kind, large, "gnu_parallel", bench::parallel_sort, 3);
#if defined(_OPENMP)
    add(kind, large, "thrust_omp", thrust_omp, 3);
#endif
    add(kind, large, "std_sort", std_sort, 3);
  }
  for (Kind kind : bench::hard_kinds) {
    add(kind, large, "zipstride", all_threads, 3);
    add(kind, large, "one_thread", one_thread, 3);
  }
  for (const Index size : {4, 8, 16, 32, 64, 256, 1024, 16384}) {
    add(Kind::uniform, size, "zipstride", all_threads, 3);
    add(Kind::uniform, size, "std_sort", std_sort, 3);
  }
  benchmark::RunSpecifiedBenchmarks();
}
