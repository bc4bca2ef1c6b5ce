#include "commands.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>
#include <zipstride/memory.hpp>

#include "../bench/host.hpp"
#include "../bench/ours.hpp"
#include "device.hpp"

#if defined(ZIPSTRIDE_WITH_CUDA)
#include "../bench/cuda.hpp"
#endif

namespace zipstride::tool {
namespace {

using bench::Edges;
using bench::Generator;
using bench::Kind;

struct Case {
  Generator graph;
  bool payload;
  bool wide_ids = false;
};

// Room for two copies of a graph with a payload, and for our scratch beside a peer's.
constexpr Index bytes_per_edge = 64;

// R-MAT graphs of every size, in half powers of two where the sort changes its method, and then the
// other kinds at one size. With 2^20 vertices or more, keys are too wide for one 32-bit word.
std::vector<Case> cases_up_to(Index most_edges, bool quick) {
  const auto graph = [](Kind kind, Index edges) {
    return Generator(kind, edges, std::max(Generator(kind, edges).id_bits, 20));
  };
  std::vector<Case> cases;
  for (int halves = 2 * 12; halves <= 2 * 30; ++halves) {
    const auto edges = static_cast<Index>(std::exp2(halves / 2.0));
    const int step = quick ? 8 : halves > 2 * 18 && halves < 2 * 23 ? 1 : 2;
    if (halves % step != 0 || edges > most_edges) continue;
    for (const bool payload : {false, true}) cases.push_back({graph(Kind::rmat, edges), payload});
  }
  const Index edges =
      std::max<Index>(cases.back().graph.edges / 4, std::min<Index>(most_edges, 1 << 20));
  cases.push_back({graph(Kind::hubs, edges), true, true});
  if (quick) return cases;
  for (const Kind kind : {Kind::uniform, Kind::duplicates, Kind::batched}) {
    cases.push_back({graph(kind, edges), true});
  }
  cases.push_back({{Kind::rmat, edges, 16}, true});
  cases.push_back({{Kind::rmat, edges, 30}, true});
  return cases;
}

// Each machine has a graph type, the peers' names and sorts, and a stable sort to compare with.
struct HostMachine {
  template <class Id>
  using Graph = bench::HostGraph<Id>;

  Host exec;
  std::vector<const char*> peers{bench::parallel_sort_name};

  explicit HostMachine(int threads) : exec(threads) {
#if defined(_OPENMP)
    if (threads != 0) omp_set_num_threads(threads);  // The peer has no argument for it.
#endif
  }

  static bool simulated() { return false; }
  static void wait() {}
  static void release() {}

  // A comparison sort of more would take minutes.
  static Index most_edges(bool quick) {
    const Index memory = Index{::sysconf(_SC_PHYS_PAGES)} * ::sysconf(_SC_PAGESIZE);
    return std::min<Index>(memory / 2 / bytes_per_edge, quick ? 1 << 20 : 1 << 23);
  }

  template <class Id>
  static std::vector<void (*)(const Edges<Id>&)> sorts() {
    return {bench::parallel_sort<Id>};
  }

  template <class Id>
  static void stable_sort(const Edges<Id>& edges) {
    if (edges.weight == nullptr) return bench::parallel_sort(edges);
    bench::with_entries(edges,
                        [](auto first, auto last) { bench::parallel::stable_sort(first, last); });
  }
};

#if defined(ZIPSTRIDE_WITH_CUDA)
struct CudaMachine {
  template <class Id>
  using Graph = bench::DeviceGraph<Id>;

  Cuda exec;
  std::vector<const char*> peers{"packed CUB", "thrust::sort"};

  CudaMachine() { bench::Pool::keep_memory(); }

  static bool simulated() { return bench::simulated(); }
  static void wait() { bench::cuda_ok(cudaStreamSynchronize(nullptr)); }

  // The next case needs blocks of other sizes.
  void release() const {
    release_scratch(exec);
    bench::cuda_ok(cudaMemPoolTrimTo(bench::Pool::handle(), 0));
  }

  static Index most_edges(bool quick) {
    std::size_t free = 0, total = 0;
    bench::cuda_ok(cudaMemGetInfo(&free, &total));
    const Index most = simulated() ? 1 << 20 : quick ? 1 << 24 : 1 << 30;
    return std::min(static_cast<Index>(free) / bytes_per_edge, most);
  }

  template <class Id>
  static std::vector<void (*)(const Edges<Id>&)> sorts() {
    if constexpr (std::is_same_v<Id, int>) {
      return {bench::packed_cub<Id>, bench::thrust_zip};
    } else {
      return {bench::packed_cub<Id>};
    }
  }

  template <class Id>
  static void stable_sort(const Edges<Id>& edges) {
    bench::packed_cub(edges);
  }
};
#endif

struct Result {
  std::vector<double> milliseconds;  // Ours, then each peer's that ran.
  Index first_difference;
};

// The median of 3 to 15 runs on a fresh graph, after one that loads code and maps memory. `check`
// follows every run.
template <class Machine, class Graph, class Sort, class Check>
double time_sort(Graph& graph, const Sort& sort, const Check& check) {
  const auto once = [&] {
    graph.generate();
    Machine::wait();
    const auto start = std::chrono::steady_clock::now();
    sort(graph.edges());
    Machine::wait();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    check();
    return time.count();
  };
  const double first = once();
  if (Machine::simulated()) return first;
  constexpr double patience = 200;
  std::vector<double> times;
  for (double spent = 0; times.size() < 3 || (times.size() < 15 && spent < patience);) {
    spent += times.emplace_back(once());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

template <class Id, class Machine>
Result measure(const Machine& machine, const Case& input) {
  typename Machine::template Graph<Id> graph(input.graph, input.payload),
      expected(input.graph, input.payload);
  Machine::stable_sort(expected.edges());
  Result result{{}, input.graph.edges};
  result.milliseconds.push_back(time_sort<Machine>(
      graph, [&](const Edges<Id>& edges) { bench::sort_with(machine.exec, edges); },
      [&] {
        result.first_difference =
            std::min(result.first_difference, graph.first_difference(expected));
      }));
  for (const auto sort : Machine::template sorts<Id>()) {
    result.milliseconds.push_back(time_sort<Machine>(graph, sort, [] {}));
  }
  return result;
}

// Prints each row as it comes, so that a run which is cut short still tells something.
class Report {
 public:
  Report(bool json, const std::string& device, const std::vector<const char*>& peers,
         bool simulated)
      : json_(json), peers_(peers) {
    if (json) {
      std::printf("{\"device\": \"%s\", \"simulated\": %s, \"results\": [", device.c_str(),
                  simulated ? "true" : "false");
      return;
    }
    std::printf("sort_coo on %s, with default settings.\n", device.c_str());
    std::puts(simulated
                  ? "This GPU is simulated: the results are checked, but the times mean nothing."
                  : "Median milliseconds. A ratio above 1 means that zipstride is faster.");
    std::printf("\n%-10s %10s %8s %5s %7s %10s", "graph", "edges", "vertices", "ids", "payload",
                "zipstride");
    for (const char* peer : peers) std::printf("  %20s", peer);
    std::puts("  result");
  }

  void add(const Case& input, const Result& result) {
    const char* const kind = name_of(input.graph.kind);
    const char* const ids = input.wide_ids ? "int64" : "int32";
    const char* const payload = input.payload ? "float" : "none";
    const bool same = result.first_difference == input.graph.edges;
    const std::vector<double>& times = result.milliseconds;
    if (json_) {
      std::printf(
          "%s\n  {\"graph\": \"%s\", \"edges\": %jd, \"vertices\": %jd, \"ids\": \"%s\", "
          "\"payload\": \"%s\", \"same\": %s, \"milliseconds\": {\"zipstride\": %.4f",
          rows_ == 0 ? "" : ",", kind, std::intmax_t{input.graph.edges},
          std::intmax_t{input.graph.vertices()}, ids, payload, same ? "true" : "false", times[0]);
      for (std::size_t i = 1; i < times.size(); ++i)
        std::printf(", \"%s\": %.4f", peers_[i - 1], times[i]);
      std::printf("}}");
    } else {
      std::printf("%-10s %10jd %8s %5s %7s %10.3f", kind, std::intmax_t{input.graph.edges},
                  concat("2^", input.graph.id_bits).c_str(), ids, payload, times[0]);
      for (std::size_t i = 1; i <= peers_.size(); ++i) {
        i < times.size() ? std::printf("  %12.3f %6.2fx", times[i], times[i] / times[0])
                         : std::printf("  %20s", "-");
      }
      std::puts(same ? "  same" : concat("  DIFFERS at edge ", result.first_difference).c_str());
    }
    std::fflush(stdout);
    ++rows_;
    differences_ += !same;
  }

  int finish(Console& console) const {
    if (json_) std::puts("\n]}");
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) stop("cannot write the results");
    console.say(differences_ == 0
                    ? concat("all ", rows_, " results equal the peer's, in every key and payload")
                    : concat(differences_, " of ", rows_, " results differ from the peer's"));
    return differences_ == 0 ? 0 : 1;
  }

 private:
  bool json_;
  std::vector<const char*> peers_;
  int rows_ = 0;
  int differences_ = 0;
};

template <class Machine>
int run_on(const Machine& machine, const Device& device, const Options& options, Console& console) {
  const Index most_edges = Machine::most_edges(options.quick);
  if (most_edges < 1 << 12) stop("too little memory is free for even the smallest graph");
  Report report(options.json, device.name(), machine.peers, Machine::simulated());
  for (const Case& input : cases_up_to(most_edges, options.quick)) {
    report.add(input,
               input.wide_ids ? measure<Index>(machine, input) : measure<int>(machine, input));
    machine.release();
  }
  return report.finish(console);
}

}  // namespace

int run_bench(const Options& options, Console& console) {
  const Device device(options);
#if defined(ZIPSTRIDE_WITH_CUDA)
  if (device.is_cuda()) return run_on(CudaMachine(), device, options, console);
#endif
  return run_on(HostMachine(options.reading.threads), device, options, console);
}

}  // namespace zipstride::tool
