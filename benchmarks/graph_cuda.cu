// From a weighted edge list to a coalesced CSR on the device, beside the two ways to write it with
// Thrust: sorting a zip iterator, and sorting hand-packed keys.
#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <zipstride/coalesce.hpp>
#include <zipstride/csr.hpp>

#include "cuda_meter.hpp"

namespace {

namespace zs = zipstride;
using zs::Index;

using bench::Kind;
using bench::Pool;

template <class T>
T* raw(thrust::device_vector<T>& vector) {
  return thrust::raw_pointer_cast(vector.data());
}

// The input, and room for the methods that do not work in place.
struct Arrays {
  Index size, vertices;
  int *row, *col;
  float* weight;
  int *offsets, *row_out, *col_out;
  float* weight_out;

  auto edges() const {
    return zs::coo(zs::device_view(row, size), zs::device_view(col, size), {vertices, vertices},
                   zs::device_view(weight, size));
  }
};

using Method = void (*)(const Arrays&);

template <bool eighth>
zs::Cuda executor(const Arrays& a) {
  return eighth ? zs::Cuda{}.scratch_limit(12 * a.size / 8) : zs::Cuda{};
}

template <bool eighth>
void coalesce(const Arrays& a) {
  const Index kept = zs::coalesce(executor<eighth>(a), a.edges());
  zs::offsets_from_sorted(executor<eighth>(a).nosync(), zs::device_view(a.row, kept),
                          zs::device_view(a.offsets, a.vertices + 1));
}

template <bool eighth>
void coo_to_csr(const Arrays& a) {
  zs::coo_to_csr(
      executor<eighth>(a), a.edges(),
      zs::csr(zs::device_view(a.offsets, a.vertices + 1), zs::device_view(a.col_out, a.size),
              zs::device_view(a.weight_out, a.size)));
}

void find_offsets(const Arrays& a, Index kept) {
  const thrust::counting_iterator<int> rows(0);
  thrust::lower_bound(thrust::device, a.row_out, a.row_out + kept, rows, rows + a.vertices + 1,
                      a.offsets);
}

void thrust_zip(const Arrays& a) {
  Pool pool;
  const auto keys = thrust::make_zip_iterator(a.row, a.col);
  thrust::stable_sort_by_key(thrust::cuda::par(pool), keys, keys + a.size, a.weight);
  const auto ends =
      thrust::reduce_by_key(thrust::cuda::par(pool), keys, keys + a.size, a.weight,
                            thrust::make_zip_iterator(a.row_out, a.col_out), a.weight_out);
  find_offsets(a, ends.second - a.weight_out);
}

void thrust_packed(const Arrays& a) {
  using Key = std::uint64_t;
  Pool pool;
  Key* const keys = reinterpret_cast<Key*>(pool.allocate(2 * a.size * sizeof(Key)));
  Key* const distinct = keys + a.size;
  const thrust::counting_iterator<Index> each(0);
  thrust::for_each_n(thrust::device, each, a.size,
                     [=] __device__(Index i) { keys[i] = Key(a.row[i]) << 32 | Key(a.col[i]); });
  thrust::stable_sort_by_key(thrust::cuda::par(pool), keys, keys + a.size, a.weight);
  const Index kept = thrust::reduce_by_key(thrust::cuda::par(pool), keys, keys + a.size, a.weight,
                                           distinct, a.weight_out)
                         .first -
                     distinct;
  thrust::for_each_n(thrust::device, each, kept, [=] __device__(Index i) {
    a.row_out[i] = static_cast<int>(distinct[i] >> 32);
    a.col_out[i] = static_cast<int>(distinct[i]);
  });
  pool.deallocate(reinterpret_cast<char*>(keys), 0);
  find_offsets(a, kept);
}

void run(benchmark::State& state, Kind kind, Index size, Method method) {
  const bench::DeviceGraph<int> graph({kind, size});
  const Index vertices = graph.generator.vertices();
  thrust::device_vector<int> ids(4 * size), offsets(vertices + 1);
  thrust::device_vector<float> weights(2 * size);
  const Arrays arrays{size,
                      vertices,
                      raw(ids),
                      raw(ids) + size,
                      raw(weights),
                      raw(offsets),
                      raw(ids) + 2 * size,
                      raw(ids) + 3 * size,
                      raw(weights) + size};
  const auto reset = [&] {
    bench::cuda_ok(cudaMemcpy(arrays.row, graph.row.get(), size * sizeof(int), cudaMemcpyDefault));
    bench::cuda_ok(cudaMemcpy(arrays.col, graph.col.get(), size * sizeof(int), cudaMemcpyDefault));
  };
  bench::measure(state, size, reset, [&] { method(arrays); });
  state.counters["entries"] = static_cast<int>(offsets.back());
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  bench::prepare_device();
  const Index size = bench::simulated() ? 1 << 22 : 1 << 26;
  const std::pair<const char*, Method> methods[] = {{"coalesced_csr/zipstride", coalesce<false>},
                                                    {"coalesced_csr/eighth", coalesce<true>},
                                                    {"coalesced_csr/thrust_zip", thrust_zip},
                                                    {"coalesced_csr/thrust_packed", thrust_packed},
                                                    {"coo_to_csr", coo_to_csr<false>},
                                                    {"coo_to_csr/eighth", coo_to_csr<true>}};
  for (const Kind kind : {Kind::uniform, Kind::rmat, Kind::equal}) {
    for (const auto& [name, method] : methods) {
      const std::string full = std::string(name_of(kind)) + "/" + std::to_string(size) + "/" + name;
      bench::configure(benchmark::RegisterBenchmark(full.c_str(), run, kind, size, method));
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
