// Measures device work: with events on a GPU, or with the simulator's counters under it.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <detail/cuda/runtime.hpp>
#include <zipstride/types.hpp>

#if __has_include(<ptxsim.h>)
#include <ptxsim.h>
#define ZIPSTRIDE_BENCH_COUNTERS
#endif

namespace bench {

inline void cuda_ok(cudaError_t status) { zipstride::detail::check_cuda(status, "benchmark"); }

inline bool simulated() {
#if defined(ZIPSTRIDE_BENCH_COUNTERS)
  return ptxsim_active() != 0;
#else
  return false;
#endif
}

// Reports what `run` costs per item. Sector bytes include the runtime's own copies and fills.
template <class Run>
void count([[maybe_unused]] benchmark::State& state, [[maybe_unused]] zipstride::Index items,
           [[maybe_unused]] const Run& run) {
#if defined(ZIPSTRIDE_BENCH_COUNTERS)
  ptxsim_counters before, after;
  cuda_ok(cudaDeviceSynchronize());
  ptxsim_reset();
  ptxsim_read(&before);
  run();
  cuda_ok(cudaDeviceSynchronize());
  ptxsim_read(&after);
  const auto per_item = [&](std::uint64_t total) { return double(total) / double(items); };
  state.counters["bytes"] =
      per_item(32 * (after.global_sectors_read + after.global_sectors_written) +
               2 * after.memcpy_d2d_bytes + after.memset_bytes);
  state.counters["instructions"] = per_item(after.warp_instructions);
  state.counters["wavefronts"] = per_item(after.shared_wavefronts);
  state.counters["launches"] = double(after.launches);
  state.counters["scratch"] = per_item(after.peak_device_bytes - before.peak_device_bytes);
#endif
}

// Runs `reset` and then `run` on the default stream, and measures only `run`.
template <class Reset, class Run>
void measure(benchmark::State& state, zipstride::Index items, const Reset& reset, const Run& run) {
  if (simulated()) {
    for ([[maybe_unused]] auto iteration : state) {
      reset();
      count(state, items, run);
    }
    return;
  }
  cudaEvent_t start = nullptr, stop = nullptr;
  cuda_ok(cudaEventCreate(&start));
  cuda_ok(cudaEventCreate(&stop));
  reset();
  run();  // Loads the kernels and grows the memory pool.
  for ([[maybe_unused]] auto iteration : state) {
    reset();
    cuda_ok(cudaEventRecord(start));
    run();
    cuda_ok(cudaEventRecord(stop));
    cuda_ok(cudaEventSynchronize(stop));
    float milliseconds = 0;
    cuda_ok(cudaEventElapsedTime(&milliseconds, start, stop));
    state.SetIterationTime(milliseconds / 1000);
  }
  cuda_ok(cudaEventDestroy(start));
  cuda_ok(cudaEventDestroy(stop));
}

inline void configure(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(simulated() ? 1 : 5);
}

// Names the device in the report, and keeps freed scratch in the pool for every method alike.
// Ends the program if there is no device.
inline void prepare_device() try {
  cudaDeviceProp device{};
  cuda_ok(cudaGetDeviceProperties(&device, 0));
  benchmark::AddCustomContext("device", device.name);
  cudaMemPool_t pool = nullptr;
  std::uint64_t keep = UINT64_MAX;
  cuda_ok(cudaDeviceGetDefaultMemPool(&pool, 0));
  cuda_ok(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  std::exit(1);
}

}  // namespace bench
