// sort_coo on CUDA beside its peers. Names are group/graph/edges/key bits/ids/payload/method.
//
//   large   The usual graphs, by every method.
//   hard    Inputs that probe for bad cases.
//   sweep   Every size and key width, by us and by packed CUB.
//   growth  Sizes in half powers of two, with and without the partition being forced.
//   other   One column of keys, strided ids, and a payload of one byte.
#include <bench/ours.hpp>
#include <cmath>
#include <string>

#include "cuda_meter.hpp"

#if defined(ZIPSTRIDE_WITH_CUSPARSE)
#include <cusparse.h>
#endif

namespace {

namespace zs = zipstride;
using bench::Edges;
using bench::Generator;
using bench::Kind;
using zs::Index;

template <class Id>
using Sort = void (*)(const Edges<Id>&);

template <class Id>
struct Method {
  const char* name;
  Sort<Id> sort;
  Sort<Id> reference = bench::packed_cub<Id>;  // Must give the same arrays, unless it is null.
};

template <class Id>
const Method<Id> nosync{"nosync", [](auto& e) { bench::sort_with(zs::Cuda{}.nosync(), e); }};

template <class Id>
const Method<Id> checked{"checked", [](auto& e) { bench::sort_with(zs::Cuda{}, e); }};

template <class Id>
const Method<Id> packed_cub{"packed_cub", bench::packed_cub<Id>, nullptr};

// The read of the ids that a checked call begins with.
template <class Id>
const Method<Id> check_alone{"check_alone",
                             [](auto& e) {
                               const auto keys = zs::zip(zs::device_view(e.row, e.size),
                                                         zs::device_view(e.col, e.size));
                               benchmark::DoNotOptimize(zs::is_sorted(zs::Cuda{}, keys));
                             },
                             nullptr};

// Under a limit of so many eighths of the data's size.
template <int Eighths>
void within(const Edges<int>& e) {
  const Index data = e.size * (e.weight == nullptr ? 8 : 12);
  bench::sort_with(zs::Cuda{}.nosync().scratch_limit(data * Eighths / 8), e);
}

const Method<int> eighth{"eighth", within<1>};
const Method<int> partition{"partition", within<12>};  // Too little for CUB's 64-bit buffers.

// The rows alone are the keys.
void sort_rows(const Edges<int>& e) {
  const auto keys = zs::device_view(e.row, e.size);
  if (e.weight == nullptr) return zs::sort(zs::Cuda{}.nosync(), keys);
  zs::sort_by_key(zs::Cuda{}.nosync(), keys, zs::device_view(e.weight, e.size));
}

// The rows' array, seen as half as many pairs.
void sort_pairs(const Edges<int>& e) {
  const auto pairs = zs::device_view(e.row, e.size / 2, 2);
  zs::sort_coo(zs::Cuda{}.nosync(),
               zs::coo(pairs.select(1, 0), pairs.select(1, 1), {e.vertices(), e.vertices()}));
}

void byte_payload(const Edges<int>& e) {
  zs::sort_coo(zs::Cuda{}.nosync(),
               zs::coo(zs::device_view(e.row, e.size), zs::device_view(e.col, e.size),
                       {e.vertices(), e.vertices()},
                       zs::device_view(reinterpret_cast<char*>(e.weight), e.size)));
}

#if defined(ZIPSTRIDE_WITH_CUSPARSE)
void cusparse_coosort(const Edges<int>& e) {
  const auto ok = [](cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
  };
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) ok(cusparseCreate(&handle));
  const auto vertices = static_cast<int>(e.vertices()), size = static_cast<int>(e.size);
  std::size_t bytes = 0;
  ok(cusparseXcoosort_bufferSizeExt(handle, vertices, vertices, size, e.row, e.col, &bytes));
  const auto storage = bench::pooled<char>(static_cast<Index>(bytes));
  // It permutes any 32-bit values, so the weights can stand in for a permutation.
  const auto unused = bench::pooled<int>(e.weight == nullptr ? size : 0);
  ok(cusparseXcoosortByRow(handle, vertices, vertices, size, e.row, e.col,
                           e.weight == nullptr ? unused.get() : reinterpret_cast<int*>(e.weight),
                           storage.get()));
}
#endif

template <class Id>
void run(benchmark::State& state, const Generator& generator, bool payload, Method<Id> method) {
  bench::DeviceGraph<Id> graph(generator, payload);
  bench::measure(
      state, generator.edges, [&] { graph.generate(); }, [&] { method.sort(graph.edges()); });
  if (method.reference == nullptr) return;
  bench::DeviceGraph<Id> expected(generator, payload);
  method.reference(expected.edges());
  if (graph.first_difference(expected) != generator.edges) {
    state.SkipWithError("the result differs from CUB's");
  }
}

template <class Id>
void add(const char* group, const Generator& generator, std::initializer_list<Method<Id>> methods,
         std::initializer_list<bool> payloads = {false, true}) {
  const std::string graph =
      std::string(group) + "/" + name_of(generator.kind) + "/" + std::to_string(generator.edges) +
      "/" + std::to_string(2 * generator.id_bits) + "/int" + std::to_string(8 * sizeof(Id));
  for (const bool payload : payloads) {
    for (const Method<Id>& method : methods) {
      const std::string name = graph + (payload ? "/float/" : "/none/") + method.name;
      bench::configure(
          benchmark::RegisterBenchmark(name.c_str(), run<Id>, generator, payload, method));
    }
  }
}

template <class Id>
Method<Id> unverified(Method<Id> method) {
  method.reference = nullptr;
  return method;
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  bench::prepare_device();
  const Index large = bench::simulated() ? 1 << 24 : 1 << 26, medium = large / 4;
  for (const Kind kind : {Kind::uniform, Kind::rmat}) {
    const Generator graph(kind, large);
    add<int>("large", graph, {nosync<int>, checked<int>, check_alone<int>, packed_cub<int>});
    add<Index>("large", graph,
               {nosync<Index>, checked<Index>, check_alone<Index>, packed_cub<Index>});
  }
  add<int>("large", {Kind::rmat, large}, {eighth, {"thrust_zip", bench::thrust_zip, nullptr}});
#if defined(ZIPSTRIDE_WITH_CUSPARSE)
  if (!bench::simulated()) {
    add<int>("large", {Kind::rmat, large}, {{"cusparse", cusparse_coosort, nullptr}});
  }
#endif

  for (const Kind kind : bench::hard_kinds) {
    add<int>("hard", {kind, medium}, {nosync<int>, checked<int>, packed_cub<int>});
  }

  add<int>(
      "other", {Kind::uniform, medium, 31},
      {{"one_column", sort_rows, bench::plain_cub}, {"one_column_cub", bench::plain_cub, nullptr}});
  add<int>("other", {Kind::uniform, medium}, {{"half_as_pairs", sort_pairs, nullptr}}, {false});
  add<int>("other", {Kind::uniform, medium}, {{"byte_payload", byte_payload, nullptr}}, {true});

  for (int halves = 2 * 16; halves <= 2 * 30; ++halves) {
    const auto edges = static_cast<Index>(std::exp2(halves / 2.0));
    const Generator graph(Kind::uniform, edges, 20);
    add<int>("growth", graph, {unverified(nosync<int>), packed_cub<int>});
    if (edges < 1 << 20) add<int>("growth", graph, {partition});
  }

  for (const int log_size : {11, 12, 13, 14, 16, 18, 19, 20, 21, 22, 24}) {
    for (const int id_bits : {8, 12, 16, 17, 20, 21, 24, 30}) {
      for (const Kind kind :
           {Kind::uniform, Kind::rmat, Kind::hubs, Kind::duplicates, Kind::batched}) {
        add<int>("sweep", {kind, Index{1} << log_size, id_bits},
                 {unverified(nosync<int>), packed_cub<int>});
      }
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
