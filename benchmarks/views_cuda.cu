// What views cost in Thrust, CUB and kernels, beside pointers and 32-bit index arithmetic.
//
// Usage: bench_views_cuda [REGEX]
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cub/device/device_scan.cuh>

#include "tour.cuh"

namespace bench {

const zs::Cuda gpu;
constexpr int height = 2000, width = 2100, pitch = 2160, size = height * width;
const auto nothing = [] {};

// Element i of lines that are `pitch` apart, or of planes of such lines too.
template <bool HasPlanes>
struct Indexed {
  const int* data;
  unsigned line_length, line_step, plane_lines = 0, plane_step = 0;

  __device__ int operator()(unsigned i) const {
    const unsigned line = i / line_length, at = i % line_length;
    if constexpr (HasPlanes)
      return data[line / plane_lines * plane_step + line % plane_lines * line_step + at];
    return data[line * line_step + at];
  }
  auto begin() const {
    return thrust::make_transform_iterator(thrust::counting_iterator<unsigned>(0), *this);
  }
};

struct Negate {
  __device__ int operator()(int x) const { return -x; }
};

void pair_up(Tour& tour, const std::string& name, const Tour::Step& ours, const Tour::Step& peer,
             const Tour::Step& reset = nothing) {
  tour.peer("by_hand", reset, peer);
  tour.call(name, "by_hand", reset, ours);
}

void algorithms(Tour& tour, int* in, int* out) {
  const auto whole = zs::device_view(in, height, width);
  const auto slice = zs::device_view(in, height, pitch).slice(1, 0, width);
  const auto swapped = zs::device_view(in, 40, 50, width).permute({1, 0, 2});
  const Indexed<false> lines{in, width, pitch};
  const Indexed<true> planes{in, width, 50 * width, 40, width};
  const auto reduce = [](auto first) {
    return [=] { benchmark::DoNotOptimize(thrust::reduce(thrust::device, first, first + size)); };
  };
  const auto negate = [=](auto first) {
    return [=] { thrust::transform(thrust::device, first, first + size, out, Negate{}); };
  };
  const auto scan = [=](auto first) {
    return [=] {
      with_cub_scratch([&](void* space, std::size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(space, bytes, first, out, size);
      });
    };
  };
  pair_up(tour, "reduce_contiguous", reduce(whole.begin()), reduce(in));
  pair_up(tour, "reduce_slice", reduce(slice.begin()), reduce(lines.begin()));
  pair_up(tour, "reduce_three_axes", reduce(swapped.begin()), reduce(planes.begin()));
  pair_up(tour, "reduce_dynamic_rank", reduce(zs::DeviceView<int, zs::dynamic_rank>(slice).begin()),
          reduce(lines.begin()));
  pair_up(tour, "transform_slice", negate(slice.begin()), negate(lines.begin()));
  pair_up(tour, "scan_contiguous", scan(whole.begin()), scan(in));
  pair_up(tour, "scan_slice", scan(slice.begin()), scan(lines.begin()));
  pair_up(
      tour, "begin_in_kernel",
      [=] { for_each(size, [=] __device__(Index i) { out[i] = slice.begin()[i]; }); },
      [=] {
        for_each(size, [=] __device__(Index i) { out[i] = lines(static_cast<unsigned>(i)); });
      });

  const auto table = zs::device_view(out, 3, size / 4);
  const auto triples = zs::zip(table.select(0, 0), table.select(0, 1), table.select(0, 2));
  pair_up(
      tour, "sort_three_columns", [=] { thrust::sort(triples.begin(), triples.end()); },
      [=] { zs::sort(gpu, triples); }, [=] { copy_items(out, in, size); });
}

template <class Image>
__global__ void blur(Image image, int rows, int cols, int* out) {
  const int i = blockIdx.y + 1, j = blockIdx.x * 256 + threadIdx.x + 1;
  if (i + 1 >= rows || j + 1 >= cols) return;
  int sum = 0;
  for (int di = -1; di <= 1; ++di) {
    for (int dj = -1; dj <= 1; ++dj) sum += image(i + di, j + dj);
  }
  out[i * cols + j] = sum;
}

struct RawImage {
  const int* data;
  int step;
  __device__ int operator()(int i, int j) const { return data[i * step + j]; }
};

struct RawGraph {
  const int *offsets, *indices;
  struct Row {
    const int *first, *last;
    __device__ const int* begin() const { return first; }
    __device__ const int* end() const { return last; }
  };
  __device__ Row neighbors(int u) const { return {indices + offsets[u], indices + offsets[u + 1]}; }
};

template <class Graph>
__global__ void count_triangles(Graph graph, int vertices, int* out) {
  const int u = blockIdx.x * 256 + threadIdx.x;
  if (u >= vertices) return;
  int shared = 0;
  const auto a = graph.neighbors(u);
  for (const int v : a) {
    const auto b = graph.neighbors(v);
    for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end();) {
      const int x = *i, y = *j;
      shared += x == y ? 1 : 0;
      if (x <= y) ++i;
      if (y <= x) ++j;
    }
  }
  out[u] = shared;
}

void kernels(Tour& tour, int* in, int* out) {
  const auto stencil = [=](auto image) {
    return [=] { blur<<<dim3(width / 256 + 1, height), 256>>>(image, height, width, out); };
  };
  pair_up(tour, "stencil_packed", stencil(zs::packed(zs::device_view(in, height, pitch))),
          stencil(RawImage{in, pitch}));

  constexpr int vertices = 1 << 16;
  TourGraph<int> edges(16 * vertices, vertices, 0);
  edges.generate({Kind::uniform, edges.size, 16});
  const auto graph =
      zs::to_csr<int>(gpu, zs::coo(edges.rows(), edges.cols(), {vertices, vertices}));
  const auto triangles = [=](auto matrix) {
    return [=] { count_triangles<<<vertices / 256, 256>>>(matrix, vertices, out); };
  };
  pair_up(tour, "triangles_neighbors", triangles(graph.view()),
          triangles(RawGraph{graph.view().offsets().data(), graph.view().indices().data()}));
}

void fill_randomly(int* values, Index count) {
  for_each(count, [=] __device__(Index i) { values[i] = static_cast<int>(random_at(i) >> 55); });
}

}  // namespace bench

int main(int argc, char** argv) try {
  bench::prepare_device();
  bench::Tour::print_header();
  bench::Tour tour("", bench::size, std::regex(argc > 1 ? argv[1] : ""));
  auto in = bench::array_of<int>(bench::height * bench::pitch),
       out = bench::array_of<int>(bench::size);
  bench::fill_randomly(in.data(), in.size());
  bench::algorithms(tour, in.data(), out.data());
  bench::kernels(tour, in.data(), out.data());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
