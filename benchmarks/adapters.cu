// What Thrust costs on our iterators, beside the same call on raw pointers or on its own zip
// iterator. Under the simulator it reports counts per item; on a GPU, times.
#include <thrust/device_vector.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <random>
#include <string>
#include <vector>
#include <zipstride/pair_iterator.hpp>

#include "cuda_meter.hpp"

namespace zs = zipstride;

namespace {

struct Halve {
  __host__ __device__ float operator()(float x) const { return x / 2; }
};

using Cube = zs::DeviceView<float, 3>;

template <class Call>
void add_call(const std::string& name, const Call& call) {
  bench::configure(benchmark::RegisterBenchmark(name.c_str(), [call](benchmark::State& state) {
    const zs::Index size = zs::Index{1} << (bench::simulated() ? 22 : 26);
    thrust::device_vector<float> in(size), out(size);
    const Cube from = zs::device_view(in, -1, 64, 64), to = zs::device_view(out, -1, 64, 64);
    bench::measure(state, size, [] {}, [&] { call(from, to); });
  }));
}

// `call` takes an input iterator, a size and an output iterator.
template <class Call>
void add_views(const std::string& name, const Call& call) {
  add_call(name + "/pointer",
           [call](Cube in, Cube out) { call(in.data(), in.size(), out.data()); });
  add_call(name + "/contiguous_view",
           [call](Cube in, Cube out) { call(in.begin(), in.size(), out.begin()); });
  add_call(name + "/permuted_view", [call](Cube in, Cube out) {
    call(in.permute({0, 2, 1}).begin(), in.size(), out.begin());
  });
}

// Sorts 2^20 edges with 12-bit ids through the iterator that `zipped(row, col)` makes.
template <class Zipped>
void add_sort(const char* name, const Zipped& zipped) {
  bench::configure(benchmark::RegisterBenchmark(name, [zipped](benchmark::State& state) {
    constexpr int edges = 1 << 20;
    std::mt19937 random(1);
    std::vector<int> input(2 * edges);
    for (int& id : input) id = static_cast<int>(random() % (1 << 12));
    thrust::device_vector<int> ids(input.size());
    const auto first = zipped(ids.data().get(), ids.data().get() + edges);
    bench::measure(
        state, edges, [&] { thrust::copy(input.begin(), input.end(), ids.begin()); },
        [&] { thrust::sort(thrust::device, first, first + edges); });
  }));
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  bench::prepare_device();
  add_views("reduce", [](auto in, zs::Index size, auto /*out*/) {
    benchmark::DoNotOptimize(thrust::reduce(thrust::device, in, in + size));
  });
  add_views("transform", [](auto in, zs::Index size, auto out) {
    thrust::transform(thrust::device, in, in + size, out, Halve{});
  });
  add_sort("sort/PairIterator", [](int* row, int* col) { return zs::PairIterator<int>(row, col); });
  add_sort("sort/zip_iterator", [](int* row, int* col) {
    return thrust::make_zip_iterator(thrust::make_tuple(row, col));
  });
  benchmark::RunSpecifiedBenchmarks();
}
