// Times a call by turns with a peer. `ratio` is the median of its time over the peer's.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace bench {

using Call = std::function<void()>;

inline double seconds(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

// `reset` runs before each call, and is not timed.
inline void compare(
    benchmark::State& state, const Call& ours, const Call& peer, const Call& reset = [] {}) {
  std::vector<double> ratios, peers;
  for ([[maybe_unused]] auto iteration : state) {
    reset();
    peers.push_back(seconds(peer));
    reset();
    const double time = seconds(ours);
    state.SetIterationTime(time);
    ratios.push_back(time / peers.back());
  }
  state.counters["ratio"] = median(ratios);
  state.counters["peer_ms"] = 1000 * median(peers);
}

// Registers run(state, arguments...), which calls `compare`.
template <class Run, class... Arguments>
void add_comparison(const std::string& name, const Run& run, const Arguments&... arguments) {
  benchmark::RegisterBenchmark(name.c_str(), run, arguments...)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond)
      ->Iterations(9);
}

}  // namespace bench
