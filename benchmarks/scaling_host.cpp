// How the host's work divides among threads. `speed_up` is timed against one thread, and means
// something only with that many cores. `model` is what the critical path allows on any machine: one
// thread's processor time, over that of the serial parts plus each parallel region's longest part.
#include <dlfcn.h>

#include <bench/host.hpp>
#include <ctime>
#include <mutex>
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

// What the regions so far add to the calling thread's time, to make it the critical path.
double correction = 0;
bool sees_regions = false;  // Only with GCC's OpenMP.

struct Region {
  void (*part)(void*);
  void* data;
  double longest = 0;
  std::mutex merging = {};
};

double critical_path(const bench::Call& call) {
  correction = -thread_seconds();
  call();
  return correction + thread_seconds();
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
  std::vector<double> paths[2];
  const auto with = [&](int count) {
    return [&, count] {
      paths[count > 1].push_back(critical_path([&] { method(zs::Host{count}, arrays); }));
    };
  };
  bench::compare(state, with(threads), with(1), [&] {
    arrays.row = graph.row;
    arrays.col = graph.col;
    arrays.weight.assign(size, 1);
  });
  state.counters["speed_up"] = 1 / state.counters["ratio"];
  if (sees_regions) state.counters["model"] = bench::median(paths[0]) / bench::median(paths[1]);
}

}  // namespace

// GCC compiles each parallel region to a call of this.
extern "C" void GOMP_parallel(void (*part)(void*), void* data, unsigned threads, unsigned flags) {
  static const auto real =
      reinterpret_cast<decltype(&GOMP_parallel)>(dlsym(RTLD_NEXT, "GOMP_parallel"));
  const auto timed = [](void* erased) {
    Region& region = *static_cast<Region*>(erased);
    const double start = thread_seconds();
    region.part(region.data);
    const double taken = thread_seconds() - start;
    const std::lock_guard<std::mutex> lock(region.merging);
    region.longest = std::max(region.longest, taken);
  };
  sees_regions = true;
  Region region{part, data};
  const double start = thread_seconds();
  real(timed, &region, threads, flags);
  correction += region.longest - (thread_seconds() - start);
}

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
