// Measures device work: with events on a GPU, or with the simulator's counters under it.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <bench/cuda.hpp>
#include <cstdio>
#include <cstdlib>

#if __has_include(<ptxsim.h>)
#include <ptxsim.h>
#define ZIPSTRIDE_BENCH_COUNTERS
#endif

namespace bench {

// Reports what `run` costs per item. Sector bytes include the runtime's own copies and fills.
// The simulator estimates the machine's instructions, and models a time, only under --sass.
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
  state.counters["instructions"] = per_item(after.machine_instructions);
  state.counters["modelled_ns"] = per_item(after.modelled_ns);
  state.counters["busiest_sm"] = double(after.busiest_sm_machine_instructions);
  state.counters["wavefronts"] = per_item(after.shared_wavefronts);
  state.counters["launches"] = double(after.launches);
  state.counters["scratch"] = per_item(after.peak_device_bytes - before.peak_device_bytes);
#endif
}

// Runs `reset` and then `run` on the default stream, and times only `run`.
template <class Reset, class Run>
double seconds_of(const Reset& reset, const Run& run) {
  cudaEvent_t start = nullptr, stop = nullptr;
  cuda_ok(cudaEventCreate(&start));
  cuda_ok(cudaEventCreate(&stop));
  reset();
  cuda_ok(cudaEventRecord(start));
  run();
  cuda_ok(cudaEventRecord(stop));
  cuda_ok(cudaEventSynchronize(stop));
  float milliseconds = 0;
  cuda_ok(cudaEventElapsedTime(&milliseconds, start, stop));
  cuda_ok(cudaEventDestroy(start));
  cuda_ok(cudaEventDestroy(stop));
  return milliseconds / 1000;
}

template <class Reset, class Run>
void measure(benchmark::State& state, zipstride::Index items, const Reset& reset, const Run& run) {
  if (simulated()) {
    for ([[maybe_unused]] auto iteration : state) {
      reset();
      count(state, items, run);
    }
    return;
  }
  seconds_of(reset, run);  // Loads the kernels and grows the memory pool.
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(seconds_of(reset, run));
}

// What a call costs. On a GPU only the time is known, and is the median of nine.
struct Cost {
  double microseconds = 0;  // Under the simulator, the model's.
  double dram_bytes = 0, instructions = 0, launches = 0, waits = 0;
};

template <class Reset, class Run>
Cost cost_of(const Reset& reset, const Run& run) {
#if defined(ZIPSTRIDE_BENCH_COUNTERS)
  if (simulated()) {
    reset();
    cuda_ok(cudaDeviceSynchronize());
    ptxsim_reset();
    run();
    cuda_ok(cudaDeviceSynchronize());
    ptxsim_counters c;
    ptxsim_read(&c);
    return {double(c.modelled_ns) / 1e3, double(c.dram_bytes), double(c.machine_instructions),
            double(c.launches), double(c.host_syncs - 1)};
  }
#endif
  std::array<double, 9> times{};
  for (double& time : times) time = 1e6 * seconds_of(reset, run);
  std::sort(times.begin(), times.end());
  return {times[4]};
}

// Calls f(space, bytes) twice, as CUB's algorithms ask.
template <class F>
void with_cub_scratch(const F& f) {
  std::size_t bytes = 0;
  cuda_ok(f(nullptr, bytes));
  cuda_ok(f(pooled<char>(static_cast<zipstride::Index>(bytes) + 1).get(), bytes));
}

inline void configure(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(1);
  if (!simulated()) benchmark->Repetitions(9)->ReportAggregatesOnly();
}

// Names the device in the report. Ends the program if there is none.
inline void prepare_device() try {
  cudaDeviceProp device{};
  cuda_ok(cudaGetDeviceProperties(&device, 0));
  benchmark::AddCustomContext("device", device.name);
  Pool::keep_memory();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  std::exit(1);
}

}  // namespace bench
