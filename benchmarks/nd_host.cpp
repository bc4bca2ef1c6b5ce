// The n-d operations on the host. Each is timed by turns with a peer, and `ratio` is the median of
// its time over the peer's. The peers that copy or read the array use every thread.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <random>
#include <string>
#include <vector>
#include <zipstride/copy.hpp>
#include <zipstride/gather.hpp>
#include <zipstride/reduce.hpp>
#include <zipstride/scan.hpp>
#include <zipstride/segmented_reduce.hpp>
#include <zipstride/segmented_sort.hpp>

#include "host_meter.hpp"

namespace {

namespace zs = zipstride;
using zs::Index;
using Shape = zs::Indices<zs::dynamic_rank>;
using bench::Call;

constexpr Index most = Index{8192} * 8192;
const zs::Host host;

// Room for the largest input or output.
float* array(int which) {
  static zs::HostArray<float, 2> both = [] {
    zs::HostArray<float, 2> made(host, {2, most});
    std::minstd_rand random(1);
    for (float& value : made) value = float(random() % (1 << 24)) / (1 << 24);
    return made;
  }();
  return &both(which, 0);
}

template <class T = float>
zs::HostView<T, zs::dynamic_rank> view(int which, const Shape& shape) {
  return {reinterpret_cast<T*>(array(which)), shape};
}

template <class F>
void in_shares(Index size, const F& f) {
  zs::detail::HostBackend{}.for_ranges(size, f);
}

void plain_copy(Index bytes) {
  in_shares(bytes, [](Index first, Index last) {
    std::memcpy(view<char>(1, {}).data() + first, view<char>(0, {}).data() + first, last - first);
  });
}

void plain_read(Index bytes) {
  in_shares(bytes / 4, [](Index first, Index last) {
    const unsigned* const words = view<unsigned>(0, {}).data();
    unsigned all[16] = {};
    for (Index i = first; i + 16 <= last; i += 16) {
      for (int k = 0; k < 16; ++k) all[k] ^= words[i + k];
    }
    benchmark::DoNotOptimize(std::accumulate(all, all + 16, 0U));
  });
}

void add(
    const std::string& name, const Shape& shape, const Call& ours, const Call& peer,
    const Call& reset = [] {}) {
  std::string full = name;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    full += (axis == 0 ? "/" : "x") + std::to_string(shape[axis]);
  }
  bench::add_comparison(full, [=](benchmark::State& state) {
    array(0);
    bench::compare(state, ours, peer, reset);
  });
}

template <class T = float>
void add_permute(const std::string& name, const Shape& shape, const Shape& axes) {
  const auto ours = [=] {
    const auto from = view<T>(0, shape).permute(axes);
    zs::copy(host, from, view<T>(1, from.extents()));
  };
  add(name, shape, ours, [=] { plain_copy(zs::product(shape) * sizeof(T)); });
}

template <class T = float, class Out = T, class Reducer>
void add_reduce(const std::string& name, const Shape& shape, Reducer reducer) {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const Shape kept = zs::detail::without_axis(shape, axis);
    add(
        name + "/axis" + std::to_string(axis), shape,
        [=] { zs::reduce(host, view<T>(0, shape), axis, view<Out>(1, kept), reducer); },
        [=] { plain_read(zs::product(shape) * sizeof(T)); });
  }
}

// The peer sorts each row with std::sort, on every thread.
void add_sort(Index rows, Index length) {
  const auto peer = [=] {
    float* const keys = array(1);
    in_shares(rows * length, [=](Index first, Index last) {
      for (Index row = (first + length - 1) / length; row * length < last; ++row) {
        std::sort(keys + row * length, keys + (row + 1) * length);
      }
    });
  };
  const auto reset = [=] { plain_copy(4 * rows * length); };
  add("sort", {rows, length}, [=] { zs::sort(host, view(1, {rows, length}), 1); }, peer, reset);
}

// Segments of `length` items; with `skewed`, one of them holds half of all.
void add_segments(Index length, bool skewed) {
  std::vector<int> offsets{0};
  for (Index end = skewed ? most / 2 : length; end <= most; end += length)
    offsets.push_back(int(end));
  const Index segments = Index(offsets.size()) - 1;
  add(
      skewed ? "segmented_sum/skewed" : "segmented_sum/even", {segments, length},
      [=] {
        zs::segmented_reduce(host, view(0, {most}), zs::host_view(offsets), view(1, {segments}));
      },
      [] { plain_read(4 * most); });
}

// The peer is a plain loop, which cannot be shared among threads.
void add_scatter(const std::string& name, bool sorted, bool hub) {
  constexpr Index rows = 1 << 20, targets = 1 << 16, width = 64;
  std::vector<int> indices(rows);
  std::minstd_rand random(1);
  for (int& index : indices) index = hub && random() % 2 == 0 ? 7 : int(random() % targets);
  if (sorted) std::sort(indices.begin(), indices.end());
  const auto peer = [=] {
    const float* const in = array(0);
    float* const out = array(1);
    for (Index i = 0; i < rows; ++i) {
      for (Index k = 0; k < width; ++k) out[indices[i] * width + k] += in[i * width + k];
    }
  };
  add(
      "scatter/" + name, {rows, width},
      [=] {
        zs::scatter(host, view(0, {rows, width}), indices, view(1, {targets, width}), zs::Sum{});
      },
      peer);
}

}  // namespace

int main(int argc, char** argv) try {
  const Shape square{8192, 8192}, tall{1 << 24, 3}, wide{3, 1 << 24}, cube{512, 256, 512};
  for (const Shape& shape :
       {square, Shape{8000, 8001}, tall, wide, Shape{1 << 25, 2}, Shape{2, 1 << 25}}) {
    add_permute("transpose", shape, {1, 0});
  }
  add_permute<std::uint8_t>("transpose_bytes", {16384, 16384}, {1, 0});
  add_permute<double>("transpose_doubles", {8192, 4096}, {1, 0});
  add_permute("permute_201", cube, {2, 0, 1});
  add_permute("permute_210", cube, {2, 1, 0});
  add(
      "transpose_in_place", square, [=] { zs::transpose(host, view(1, square), view(1, square)); },
      [] { plain_copy(4 * most); });

  for (const Shape& shape : {Shape{most}, square, tall, wide, cube})
    add_reduce("sum", shape, zs::Sum{});
  add_reduce("max", square, zs::Max{});
  add_reduce<float, Index>("argmax", square, zs::ArgMax{});
  add_reduce<int>("sum_ints", square, zs::Sum{});
  add_reduce<float, double>("sum_into_doubles", square, zs::Sum{});
  add_reduce<std::uint8_t, int>("sum_bytes", {16384, 16384}, zs::Sum{});
  for (const bool skewed : {false, true}) add_segments(16, skewed);
  add_segments(1024, true);

  for (const Shape& shape : {Shape{most}, square, tall}) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      add(
          "scan/axis" + std::to_string(axis), shape,
          [=] { zs::inclusive_scan(host, view(0, shape), axis, view(1, shape)); },
          [=] { plain_copy(4 * zs::product(shape)); });
    }
  }
  for (const Index length : {3, 16, 64, 100, 1000, 30'000, 1'000'000})
    add_sort(3'000'000 / length, length);

  add_scatter("random", false, false);
  add_scatter("sorted", true, false);
  add_scatter("hub", false, true);

  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
