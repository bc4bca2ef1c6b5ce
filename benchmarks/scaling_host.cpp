// How the host's work divides among threads. `speed_up` is timed against one thread, and means
// something only with that many cores. `model` is what the critical path allows on any machine: one
// thread's processor time, over that of the serial parts plus each parallel region's longest part.
// Every run shares the work alike, so each part's time is its median over the runs. For the
// model, run it under `taskset -c 0`, so that the parts do not slow each other down.
#include <dlfcn.h>

#include <bench/host.hpp>
#include <ctime>
#include <zipstride/coalesce.hpp>
#include <zipstride/csr.hpp>

#include "host_meter.hpp"

namespace {

namespace zs = zipstride;
using bench::Kind;
using zs::Index;

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) + double(now.tv_nsec) / 1e9;
}

// A run's serial stretches and parallel regions in turn, each as the times of its threads.
using Trace = std::vector<std::vector<double>>;
Trace trace;
double resumed = 0;  // When the current serial stretch began.

Trace trace_of(const bench::Call& call) {
  trace.clear();
  resumed = thread_seconds();
  call();
  trace.push_back({thread_seconds() - resumed});
  return trace;
}

double critical_path(const std::vector<Trace>& runs) {
  double path = 0;
  for (std::size_t step = 0; step < runs[0].size(); ++step) {
    double longest = 0;
    for (std::size_t thread = 0; thread < runs[0][step].size(); ++thread) {
      std::vector<double> times;
      times.reserve(runs.size());
      for (const Trace& run : runs) times.push_back(run.at(step).at(thread));
      longest = std::max(longest, bench::median(times));
    }
    path += longest;
  }
  return path;
}

constexpr Index size = 1 << 24, vertices = 1 << 20;

struct Arrays {
  std::vector<int> row, col, offsets, indices;
  std::vector<float> weight;

  template <class... Payloads>
  auto edges(const Payloads&... payloads) {
    return zs::coo(zs::host_view(row), zs::host_view(col), {vertices, vertices}, payloads...);
  }
};

using Method = void (*)(const zs::Host&, Arrays&);

// With `hubs` above 0, that many rows share the edges equally.
void run(benchmark::State& state, Kind kind, int hubs, Method method, int threads) {
  bench::HostGraph<int> graph({kind, size});
  for (int& row : graph.row) row = hubs > 0 ? row % hubs * 5003 : row;
  Arrays arrays{{}, {}, std::vector<int>(vertices + 1), std::vector<int>(size), {}};
  std::vector<Trace> runs[2];
  const auto with = [&](int count) {
    return [&, count] {
      runs[count > 1].push_back(trace_of([&] { method(zs::Host{count}, arrays); }));
    };
  };
  bench::compare(state, with(threads), with(1), [&] {
    arrays.row = graph.row;
    arrays.col = graph.col;
    arrays.weight.assign(size, 1);
  });
  state.counters["speed_up"] = 1 / state.counters["ratio"];
  if (runs[1][0].size() > 1)
    state.counters["model"] = critical_path(runs[0]) / critical_path(runs[1]);
}

}  // namespace

#if defined(_LIBGOMP_OMP_LOCK_DEFINED)
// GCC compiles each parallel region to a call of this. With another compiler there is no model.
extern "C" void GOMP_parallel(void (*part)(void*), void* data, unsigned threads, unsigned flags) {
  static const auto real =
      reinterpret_cast<decltype(&GOMP_parallel)>(dlsym(RTLD_NEXT, "GOMP_parallel"));
  trace.push_back({thread_seconds() - resumed});
  trace.emplace_back(threads);
  bench::Call timed = [=] {
    const double start = thread_seconds();
    part(data);
    trace.back().at(omp_get_thread_num()) = thread_seconds() - start;
  };
  real([](void* call) { (*static_cast<bench::Call*>(call))(); }, &timed, threads, flags);
  resumed = thread_seconds();
}
#endif

int main(int argc, char** argv) {
  const Method sort = [](const zs::Host& host, Arrays& a) { zs::sort_coo(host, a.edges()); };
  const Method coalesce = [](const zs::Host& host, Arrays& a) {
    zs::coalesce(host, a.edges(zs::host_view(a.weight)));
  };
  const Method csr = [](const zs::Host& host, Arrays& a) {
    zs::coo_to_csr(host, a.edges(), zs::csr(zs::host_view(a.offsets), zs::host_view(a.indices)));
  };
  const Method lanes = [](const zs::Host& host, Arrays& a) {
    zs::sort(host, zs::host_view(a.col, 128, size / 128), 1);
  };
  for (const int threads : {2, 4, 8, 16, 64}) {
    const auto add = [threads](const std::string& name, Kind kind, int hubs, Method method) {
      bench::add_comparison(name + "/" + std::to_string(threads), run, kind, hubs, method, threads);
    };
    add("sort/uniform", Kind::uniform, 0, sort);
    add("sort/rmat", Kind::rmat, 0, sort);
    add("sort/200_hubs", Kind::uniform, 200, sort);
    add("sort/128_lanes", Kind::uniform, 0, lanes);
    add("coo_to_csr/rmat", Kind::rmat, 0, csr);
    add("coo_to_csr/200_hubs", Kind::uniform, 200, csr);
    add("coalesce/rmat", Kind::rmat, 0, coalesce);
    add("coalesce/duplicates", Kind::duplicates, 0, coalesce);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
