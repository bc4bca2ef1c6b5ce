// The operations on sets of edges on the device, under nosync(), beside Thrust's and CUB's ways.
// Counts are per entry of the graphs, or per query or draw. `one_pass` is the bytes of reading
// every id once, and copying what is kept.
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>

#include <zipstride/copy.hpp>
#include <zipstride/ndarray.hpp>
#include <zipstride/reduce.hpp>

#if defined(ZIPSTRIDE_BENCH_CUB_SORT)  // It takes most of the time to compile this file.
#include <cub/device/device_segmented_sort.cuh>
#endif

#include "cuda_meter.hpp"
#include "edge_sets.hpp"

namespace {

namespace zs = zipstride;
using bench::EdgeSet;
using bench::Kind;
using benchmark::State;
using zs::Index;

const zs::CudaNosync gpu = zs::Cuda{}.nosync();
constexpr Index most = EdgeSet::most, vertices = EdgeSet::vertices;

template <class T>
zs::DeviceArray<T, 1> upload(const std::vector<T>& values) {
  zs::DeviceArray<T, 1> array(gpu, {Index(values.size())});
  zs::copy(zs::Cuda{}, values, array);
  return array;
}

struct DeviceSet {
  explicit DeviceSet(const EdgeSet& set)
      : row(upload(set.row)),
        col(upload(set.col)),
        offsets(upload(set.offsets)),
        weight(upload(set.weight)) {}
  explicit DeviceSet(Index size)
      : row(gpu, {size}), col(gpu, {size}), offsets(gpu, {0}), weight(gpu, {size}) {}

  Index size() const { return row.size(); }
  auto coo() { return zs::coo(row.view(), col.view(), {vertices, vertices}, weight.view()); }
  auto csr() { return zs::csr(offsets.view(), col.view(), weight.view()); }
  auto begin() { return thrust::make_zip_iterator(row.data(), col.data()); }
  auto end() { return begin() + size(); }

  zs::DeviceArray<int, 1> row, col, offsets;
  zs::DeviceArray<float, 1> weight;
};

// `run` gets a place for its count, which is returned.
template <class Run>
Index measure(State& state, Index items, const Run& run) {
  auto count = upload(std::vector<Index>{0});
  bench::measure(state, items, [] {}, [&] { run(count.view().select(0, 0)); });
  return zs::reduce(zs::Cuda{}, count);
}

enum class Way { merge, merge_sum, difference, thrust_union, thrust_difference };

void combine(State& state, Kind kind, bool equal_sizes, Way way) {
  DeviceSet a(EdgeSet(kind, 0, equal_sizes ? most / 2 : most));
  DeviceSet b(equal_sizes ? EdgeSet(kind, most / 8 * 3, most / 2)
                          : EdgeSet(kind, most - most / 200, most / 100));
  const Index items = a.size() + b.size();
  DeviceSet out(items);
  bench::Pool pool;
  const auto policy = thrust::cuda::par(pool);
  const Index kept = measure(state, items, [&](auto count) {
    if (way == Way::merge) zs::merge(gpu, a.coo(), b.coo(), out.coo(), zs::First{}, count);
    if (way == Way::merge_sum) zs::merge(gpu, a.coo(), b.coo(), out.coo(), zs::Sum{}, count);
    if (way == Way::difference) zs::difference(gpu, a.coo(), b.coo(), out.coo(), count);
    if (way == Way::thrust_union) {
      thrust::set_union_by_key(policy, a.begin(), a.end(), b.begin(), b.end(), a.weight.data(),
                               b.weight.data(), out.begin(), out.weight.data());
    } else if (way == Way::thrust_difference) {
      thrust::set_difference_by_key(policy, a.begin(), a.end(), b.begin(), b.end(), a.weight.data(),
                                    b.weight.data(), out.begin(), out.weight.data());
    }
  });
  if (kept != 0) state.counters["copy_of_result"] = 24.0 * double(kept) / double(items);
}

void find_edges(State& state, Kind kind, bool peer) {
  const EdgeSet set(kind, 0, most);
  DeviceSet graph(set);
  auto u = upload(set.queries_of(set.row)), v = upload(set.queries_of(set.col));
  zs::DeviceArray<int, 1> found(gpu, {u.size()});
  measure(state, u.size(), [&](auto /*count*/) {
    if (!peer) return zs::find_edges(gpu, graph.coo(), u, v, found);
    const auto queries = thrust::make_zip_iterator(u.data(), v.data());
    thrust::lower_bound(thrust::device, graph.begin(), graph.end(), queries, queries + u.size(),
                        found.data());
  });
}

void subgraph(State& state, Kind kind, int percent, bool relabels) {
  DeviceSet graph(EdgeSet(kind, 0, most)), out(graph.size());
  const auto chosen = upload(EdgeSet::random_vertices(percent));
  const Index kept = measure(state, graph.size(), [&](auto count) {
    if (relabels) return zs::subgraph(gpu, graph.coo(), chosen, out.coo(), zs::Relabel{}, count);
    zs::subgraph(gpu, graph.coo(), chosen, out.coo(), count);
  });
  state.counters["one_pass"] = 8 + double(4 * chosen.size() + 16 * kept) / double(graph.size());
}

void top_10(State& state, Kind kind) {
  DeviceSet graph(EdgeSet(kind, 0, most)), out(10 * vertices);
  measure(state, graph.size(),
          [&](auto count) { zs::top_k(gpu, graph.csr(), graph.weight, 10, out.coo(), count); });
}

#if defined(ZIPSTRIDE_BENCH_CUB_SORT)
// It only sorts each row's scores and columns, and takes nothing.
void segmented_sort(State& state, Kind kind) {
  DeviceSet graph(EdgeSet(kind, 0, most)), out(graph.size());
  measure(state, graph.size(), [&](auto /*count*/) {
    bench::with_cub_scratch([&](void* space, std::size_t& bytes) {
      return cub::DeviceSegmentedSort::StableSortPairsDescending(
          space, bytes, graph.weight.data(), out.weight.data(), graph.col.data(), out.col.data(),
          graph.size(), vertices, graph.offsets.data(), graph.offsets.data() + 1);
    });
  });
}
#endif

// Ten neighbours each of 2^16 rows of at least `degree`.
void sample(State& state, int degree) {
  const EdgeSet set(Kind::rmat, 0, most);
  std::vector<int> rows;
  for (int row = 0; rows.size() < 1 << 16; row = (row + 1) % vertices) {
    const int length = set.offsets[row + 1] - set.offsets[row];
    if (length >= degree && length < 10 * degree) rows.push_back(row);
  }
  DeviceSet graph(set), out(10 << 16);
  const auto seeds = upload(rows);
  measure(state, out.size(), [&](auto count) {
    zs::sample_neighbors(gpu, graph.csr(), seeds, 10, 1, out.coo(), count);
  });
}

template <class... Arguments>
void add(const std::string& name, void (*run)(State&, Arguments...), Arguments... arguments) {
  bench::configure(benchmark::RegisterBenchmark(name.c_str(), run, arguments...));
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  bench::prepare_device();
  const std::pair<const char*, Way> ways[] = {{"merge", Way::merge},
                                              {"merge_sum", Way::merge_sum},
                                              {"thrust_union", Way::thrust_union},
                                              {"difference", Way::difference},
                                              {"thrust_difference", Way::thrust_difference}};
  for (const Kind kind : {Kind::uniform, Kind::rmat}) {
    const std::string graph = std::string(name_of(kind)) + "/";
    for (const bool equal : {false, true}) {
      for (const auto& [name, way] : ways)
        add(graph + (equal ? "equal_sizes/" : "small_batch/") + name, combine, kind, equal, way);
    }
    add(graph + "find_edges", find_edges, kind, false);
    add(graph + "find_edges/thrust", find_edges, kind, true);
    for (const int percent : {1, 10, 50}) {
      add(graph + "subgraph/" + std::to_string(percent), subgraph, kind, percent, false);
      add(graph + "subgraph/" + std::to_string(percent) + "/relabel", subgraph, kind, percent,
          true);
    }
    add(graph + "top_10", top_10, kind);
#if defined(ZIPSTRIDE_BENCH_CUB_SORT)
    add(graph + "top_10/cub_segmented_sort", segmented_sort, kind);
#endif
  }
  for (const int degree : {10, 100, 10'000})
    add("sample/" + std::to_string(degree), sample, degree);
  benchmark::RunSpecifiedBenchmarks();
}
