// From a weighted edge list to a coalesced CSR on the host, beside Eigen, and the other graph
// operations. Every time includes the allocation of what the method returns.
#include <benchmark/benchmark.h>

#include <chrono>
#include <zipstride/filter.hpp>
#include <zipstride/owning_graph.hpp>
#include <zipstride/renumber.hpp>

#if defined(ZIPSTRIDE_WITH_EIGEN)
#include <Eigen/SparseCore>
#endif

#include <bench/host.hpp>

namespace {

namespace zs = zipstride;
using zs::Index;

using Ids = zs::HostView<int, 1>;
using Edges = zs::Coo<Ids, Ids, zs::HostView<float, 1>>;
using Method = void (*)(const zs::Host&, const Edges&);

// The columns and weights of coalesced edges are those of the CSR already.
void add_offsets(const zs::Host& host, const Edges& coalesced) {
  zs::HostArray<int, 1> offsets(host, {coalesced.shape()[0] + 1});
  zs::offsets_from_sorted(host, coalesced.row(), offsets.view());
}

void in_place(const zs::Host& host, const Edges& edges) {
  add_offsets(host, edges.first(zs::coalesce(host, edges)));
}

void input_kept(const zs::Host& host, const Edges& edges) {
  auto merged = zs::coalesced(host, edges);
  add_offsets(host, merged.view());
}

void to_csr(const zs::Host& host, const Edges& edges) { (void)zs::to_csr(host, edges); }

void symmetrized(const zs::Host& host, const Edges& edges) {
  (void)zs::symmetrized(host, edges, zs::Max{}, zs::SelfLoops::keep);
}

void remove_self_loops(const zs::Host& host, const Edges& edges) {
  zs::remove_self_loops(host, edges);
}

void degrees(const zs::Host& host, const Edges& edges) {
  zs::HostArray<int, 1> out(host, {edges.shape()[0]});
  zs::degrees(host, edges.row(), out.view());
}

void renumber(const zs::Host& host, const Edges& edges) {
  zs::HostArray<int, 1> original(host, {edges.shape()[0]});
  const auto ids = zs::zip(edges.row(), edges.col());
  zs::renumber(host, ids, ids, original.view());
}

template <class Run>
void time(benchmark::State& state, const Run& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  state.SetIterationTime(
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

void run(benchmark::State& state, bench::Kind kind, Index size, Method method, bool eighth) {
  const bench::HostGraph<int> graph({kind, size});
  const Index vertices = graph.generator.vertices();
  const zs::Host host = eighth ? zs::Host{}.scratch_limit(12 * size / 8) : zs::Host{};
  std::vector<int> row(size), col(size);
  std::vector<float> weight(size);
  const Edges edges(zs::host_view(row), zs::host_view(col), {vertices, vertices},
                    zs::host_view(weight));
  for ([[maybe_unused]] auto iteration : state) {
    row = graph.row;
    col = graph.col;
    weight.assign(size, 1);
    time(state, [&] { method(host, edges); });
  }
  const std::size_t scratch =
      zs::scratch_bytes(host, [&](const zs::Host& exec) { method(exec, edges); });
  state.counters["scratch"] = static_cast<double>(scratch) / static_cast<double>(size);
}

#if defined(ZIPSTRIDE_WITH_EIGEN)
void eigen(benchmark::State& state, bench::Kind kind, Index size) {
  const bench::HostGraph<int> graph({kind, size});
  const Index vertices = graph.generator.vertices();
  std::vector<Eigen::Triplet<float>> triplets;
  triplets.reserve(size);
  for (Index i = 0; i < size; ++i) triplets.emplace_back(graph.row[i], graph.col[i], 1.0F);
  for ([[maybe_unused]] auto iteration : state) {
    time(state, [&] {
      Eigen::SparseMatrix<float, Eigen::RowMajor> matrix(vertices, vertices);
      matrix.setFromTriplets(triplets.begin(), triplets.end());
      benchmark::DoNotOptimize(matrix.valuePtr());
    });
  }
}
#endif

template <class... Arguments>
void add(const std::string& name, bench::Kind kind, Index size,
         void (*function)(benchmark::State&, bench::Kind, Index, Arguments...),
         Arguments... arguments) {
  const std::string full = std::string(name_of(kind)) + "/" + std::to_string(size) + "/" + name;
  benchmark::RegisterBenchmark(full.c_str(), function, kind, size, arguments...)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond)
      ->Iterations(size > 1 << 24 ? 2 : 5);
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  constexpr Index size = 1 << 24;
  for (const bench::Kind kind : {bench::Kind::uniform, bench::Kind::rmat}) {
    add("coalesced_csr/in_place", kind, size, run, in_place, false);
    add("coalesced_csr/input_kept", kind, size, run, input_kept, false);
    add("coalesced_csr/eighth", kind, size, run, in_place, true);
#if defined(ZIPSTRIDE_WITH_EIGEN)
    add("coalesced_csr/eigen", kind, size, eigen);
#endif
    add("to_csr", kind, size, run, to_csr, false);
    add("to_csr/eighth", kind, size, run, to_csr, true);
    add("symmetrized", kind, size, run, symmetrized, false);
    add("remove_self_loops", kind, size, run, remove_self_loops, false);
    add("degrees", kind, size, run, degrees, false);
    add("renumber", kind, size, run, renumber, false);
  }
  add("coalesced_csr/in_place", bench::Kind::duplicates, size, run, in_place, false);
  add("coalesced_csr/in_place", bench::Kind::equal, 100'000'000, run, in_place, false);
  add("coalesced_csr/in_place", bench::Kind::uniform, 10 * size, run, in_place, false);
  benchmark::RunSpecifiedBenchmarks();
}
