// The n-d operations on the device, beside a plain copy and the Thrust or CUB way to do the same.
//
// Under the simulator, `sectors` is the traffic over the least possible, and `conflicts` the
// shared-memory wavefronts over the ideal. On a GPU, `bytes_per_second` counts the least traffic,
// so it compares directly with that of `copy/memcpy`.
#include <thrust/copy.h>

#include <cstdio>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <functional>
#include <random>
#include <string>
#include <vector>
#include <zipstride/copy.hpp>
#include <zipstride/gather.hpp>
#include <zipstride/reduce.hpp>
#include <zipstride/scan.hpp>
#include <zipstride/segmented_reduce.hpp>
#include <zipstride/segmented_sort.hpp>
#include <zipstride/sort_coo.hpp>
#include <zipstride/transform.hpp>

#include "cuda_meter.hpp"

namespace {

namespace zs = zipstride;
using bench::with_cub_scratch;
using zs::Index;
using Shape = zs::Indices<zs::dynamic_rank>;
using Floats = zs::DeviceView<float, zs::dynamic_rank>;

const zs::CudaNosync gpu = zs::Cuda{}.nosync();

// `call` gets random floats of `shape`, and room for as many. It must move `least` floats or more.
void add(
    const std::string& name, const Shape& shape, Index least,
    const std::function<void(Floats, float*)>& call, const std::function<void()>& reset = [] {}) {
  std::string full = name;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    full += (axis == 0 ? "/" : "x") + std::to_string(shape[axis]);
  }
  bench::configure(benchmark::RegisterBenchmark(full.c_str(), [=](benchmark::State& state) {
    const Index size = zs::product(shape);
    std::vector<float> values(size);
    std::minstd_rand random(1);
    for (float& value : values) value = float(random() % (1 << 24)) - (1 << 23);
    zs::DeviceArray<float, 1> in(gpu, {size}), out(gpu, {size});
    bench::measure(
        state, size, [&] { zs::copy(zs::Cuda{}, values, in), reset(); },
        [&] { call(Floats(in.data(), shape), out.data()); });
    if (!bench::simulated()) return state.SetBytesProcessed(state.iterations() * 4 * least);
#if defined(ZIPSTRIDE_BENCH_COUNTERS)
    ptxsim_counters counted;
    ptxsim_read(&counted);
    state.counters["sectors"] = state.counters["bytes"] * double(size) / double(4 * least);
    if (counted.shared_wavefronts_ideal == 0) return;
    state.counters["conflicts"] =
        double(counted.shared_wavefronts) / double(counted.shared_wavefronts_ideal);
#endif
  }));
}

// Segment 0 has `first` items, and each other one `length`.
zs::DeviceArray<int, 1> even_offsets(Index size, Index first, Index length) {
  zs::DeviceArray<int, 1> offsets(gpu, {(size - first) / length + 2});
  zs::iota(gpu, offsets.view(), int(first - length), int(length));
  zs::fill(gpu, offsets.view().select(0, 0), 0);
  return offsets;
}

// Turns the axes into a list of three, so that Thrust is compiled for one iterator.
zs::DeviceView<float, 3> as_cube(const Floats& in) {
  if (in.rank() == 3) return zs::DeviceView<float, 3>(in);
  return {in.data(), {1, in.extent(0), in.extent(1)}, {0, in.stride(0), in.stride(1)}};
}

void add_permute(const std::string& name, const Shape& shape, const Shape& axes) {
  const Index least = 2 * zs::product(shape);
  add(name + "/zipstride", shape, least, [=](Floats in, float* out) {
    zs::copy(gpu, in.permute(axes), Floats(out, in.permute(axes).extents()));
  });
  add(name + "/thrust", shape, least, [=](Floats in, float* out) {
    const auto cube = as_cube(in.permute(axes));
    thrust::copy(thrust::cuda::par_nosync, cube.begin(), cube.end(), out);
  });
}

// CUB takes each lane as a segment of the view with that axis last.
void add_sums(const std::string& name, const Shape& shape, const Shape& axes) {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const Index size = zs::product(shape), length = shape[axes[axis]], lanes = size / length;
    const std::string full = name + "/axis" + std::to_string(axis);
    add(full + "/zipstride", shape, size + lanes, [=](Floats in, float* out) {
      const Floats from = in.permute(axes);
      zs::reduce(gpu, from, axis, Floats(out, from.select(axis, 0).extents()));
    });
    if (bench::simulated() && length < 32) continue;  // A block for each lane takes minutes.
    add(full + "/cub", shape, size + lanes, [=](Floats in, float* out) {
      Shape order = axes;
      std::rotate(order.begin() + axis, order.begin() + axis + 1, order.end());
      const auto offsets = even_offsets(size, length, length);
      with_cub_scratch([&](void* space, std::size_t& bytes) {
        return cub::DeviceSegmentedReduce::Sum(space, bytes, as_cube(in.permute(order)).begin(),
                                               out, int(lanes), offsets.data(), offsets.data() + 1);
      });
    });
  }
}

// One segment holds half of the items.
void add_skewed_sums(Index size, Index length) {
  const Index segments = size / 2 / length + 1;
  const std::string name = "skewed_sum/" + std::to_string(length);
  add(name + "/zipstride", {size}, size + 2 * segments, [=](Floats in, float* out) {
    const auto offsets = even_offsets(size, size / 2, length);
    zs::segmented_reduce(gpu, in, offsets.view(), zs::device_view(out, segments));
  });
  add(name + "/cub", {size}, size + 2 * segments, [=](Floats in, float* out) {
    const auto offsets = even_offsets(size, size / 2, length);
    const Floats row = in.reshape(Shape{1, size});
    with_cub_scratch([&](void* space, std::size_t& bytes) {
      return cub::DeviceSegmentedReduce::Sum(space, bytes, as_cube(row).begin(), out, int(segments),
                                             offsets.data(), offsets.data() + 1);
    });
  });
}

void add_sorts(Index rows, Index length) {
  const Index size = rows * length;
  add("sort/zipstride", {rows, length}, 2 * size, [](Floats in, float*) { zs::sort(gpu, in, 1); });
  add("sort/zipstride_segmented", {rows, length}, 2 * size, [=](Floats in, float*) {
    const auto offsets = even_offsets(size, length, length);
    zs::segmented_sort(gpu, zs::device_view(in.data(), size), offsets.view(), zs::Order::ascending,
                       zs::MaxLength{length});
  });
#if defined(ZIPSTRIDE_BENCH_CUB_SORT)  // It takes most of the time to compile this file.
  add("sort/cub", {rows, length}, 2 * size, [=](Floats in, float* out) {
    const auto offsets = even_offsets(size, length, length);
    with_cub_scratch([&](void* space, std::size_t& bytes) {
      return cub::DeviceSegmentedSort::StableSortKeys(space, bytes, in.data(), out, size, rows,
                                                      offsets.data(), offsets.data() + 1);
    });
  });
#endif
}

struct Twice {
  __device__ float operator()(float x) const { return 2 * x; }
};

void add_transform(const std::string& name, const Shape& shape, const Shape& axes) {
  add("transform/" + name, shape, 2 * zs::product(shape), [=](Floats in, float* out) {
    zs::transform(gpu, Floats(out, in.permute(axes).extents()), Twice{}, in.permute(axes));
  });
}

using DeviceIds = std::shared_ptr<zs::DeviceArray<int, 1>>;

// A reset that sets `ids` to random ones below `extent`.
std::function<void()> upload_to(const DeviceIds& ids, Index size, Index extent, bool sorted = false,
                                bool hub = false) {
  return [=] {
    std::vector<int> values(size);
    for (Index i = 0; i < size; ++i)
      values[i] = hub && i % 2 == 0 ? 7 : int(bench::random_at(i) % extent);
    if (sorted) std::sort(values.begin(), values.end());
    *ids = zs::DeviceArray<int, 1>(gpu, {size});
    zs::copy(zs::Cuda{}, values, *ids);
  };
}

// A checked call, which can see that the indices are sorted.
void add_scatter(const std::string& name, bool sorted, bool hub) {
  constexpr Index rows = 1 << 20, targets = 1 << 16, width = 64;
  const auto indices = std::make_shared<DeviceIds::element_type>();
  add(
      "scatter/" + name, {rows, width}, rows * (width + 1) + 2 * targets * width,
      [=](Floats in, float* out) {
        zs::scatter(zs::Cuda{}, in, *indices, Floats(out, Shape{targets, width}), zs::Sum{});
      },
      upload_to(indices, rows, targets, sorted, hub));
}

void add_features(bool column_major) {
  constexpr Index edges = 1 << 18, width = 64;
  const auto ids = std::make_shared<DeviceIds::element_type>();
  add(
      column_major ? "sort_coo/column_major" : "sort_coo/row_major", {edges, width},
      2 * edges * width,
      [=](Floats in, float*) {
        const auto pairs = zs::device_view(ids->data(), 2, edges);
        const zs::DeviceView<float, 2> features(
            in.data(), {edges, width}, {column_major ? 1 : width, column_major ? edges : 1});
        zs::sort_coo(gpu,
                     zs::coo(pairs.select(0, 0), pairs.select(0, 1), {1 << 14, 1 << 14}, features));
      },
      upload_to(ids, 2 * edges, 1 << 14));
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  bench::prepare_device();
  const Index k = bench::simulated() ? 2 : 4, size = k * k << 22;
  const Shape square{2048 * k, 2048 * k}, odd{2000 * k + 1, 2000 * k + 3};
  const Shape tall{size / 4, 3}, wide{3, size / 4}, cube{128 * k, 256, 128 * k},
      flat{512 * k, 3, 512 * k};

  add("copy/memcpy", {size}, 2 * size, [](Floats in, float* out) {
    bench::cuda_ok(cudaMemcpyAsync(out, in.data(), 4 * in.size(), cudaMemcpyDefault));
  });
  add("copy/zipstride", square, 2 * size,
      [](Floats in, float* out) { zs::copy(gpu, in.reverse(0), Floats(out, in.extents())); });
  for (const Shape& shape : {square, odd, tall, wide, Shape{size / 2, 2}, Shape{2, size / 2}}) {
    add_permute("transpose", shape, {1, 0});
    add_sums("sum", shape, {0, 1});
  }
  add("transpose/in_place", square, 2 * size,
      [](Floats in, float*) { zs::transpose(gpu, in, in); });
  for (const Shape& shape : {cube, flat, Shape{100 * k, 101, 103 * k}}) {
    add_permute("permute_201", shape, {2, 0, 1});
    add_permute("permute_210", shape, {2, 1, 0});
    add_permute("permute_021", shape, {0, 2, 1});
    add_sums("sum_210", shape, {2, 1, 0});
  }
  add_permute("permute_021", {size / 16, 3, 3}, {0, 2, 1});
  for (const Index length : {64, 1024}) add_skewed_sums(size, length);

  for (const Shape& shape : {Shape{size}, square, tall}) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      add("scan/axis" + std::to_string(axis) + "/zipstride", shape, 2 * zs::product(shape),
          [=](Floats in, float* out) { zs::inclusive_scan(gpu, in, axis, Floats(out, shape)); });
    }
  }
  add("scan/axis0/cub", {size}, 2 * size, [](Floats in, float* out) {
    with_cub_scratch([&](void* space, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveSum(space, bytes, in.data(), out, int(in.size()));
    });
  });
  for (const Index length : {3, 64, 100, 300, 1000, 4000, 6000, 10'000, 100'000, 1'000'000})
    add_sorts(3'000'000 / length, length);
  add_transform("plain", square, {0, 1});
  for (const Shape& shape : {square, odd, tall, wide}) add_transform("10", shape, {1, 0});
  for (const Shape& shape : {cube, flat, Shape{100 * k, 101, 103 * k}})
    add_transform("210", shape, {2, 1, 0});
  add_scatter("random", false, false);
  add_scatter("sorted", true, false);
  add_scatter("hub", false, true);
  for (const bool column_major : {false, true}) add_features(column_major);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // Frees their arrays while CUDA still runs.
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
