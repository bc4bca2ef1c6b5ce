// Measures `aggregate` beside the kernels that people write for it, and `sample_subgraph`.
//
// Usage: bench_learning_cuda [LOG2_EDGES [REGEX]]
#include "tour.cuh"

namespace bench {

const zs::Cuda gpu;

// A thread for each edge and feature.
__global__ void gather_and_add(Index edges, int width, const int* row, const int* col,
                               const float* weight, const float* x, float* out) {
  const unsigned i = blockIdx.x * 256 + threadIdx.x, edge = i / width, f = i % width;
  if (edge < edges)
    atomicAdd(out + Index{row[edge]} * width + f, weight[edge] * x[Index{col[edge]} * width + f]);
}

// Lanes take neighbouring features, and walk the row together.
__global__ void warp_per_row(Index rows, int width, const int* offsets, const int* col,
                             const float* weight, const float* x, float* out) {
  const Index row = (blockIdx.x * Index{256} + threadIdx.x) / 32;
  if (row >= rows) return;
  for (int f = threadIdx.x % 32; f < width; f += 32) {
    float sum = 0;
    for (int i = offsets[row]; i < offsets[row + 1]; ++i)
      sum += weight[i] * x[Index{col[i]} * width + f];
    out[row * width + f] = sum;
  }
}

void visit(Kind kind, Index size, const std::regex& wanted) {
  const int bits = std::max(zs::detail::bit_width(size / 16 - 1), 10);
  const Index vertices = Index{1} << bits;
  TourGraph<int> graph(size, vertices, 1);
  auto offsets = array_of<int>(vertices + 1);
  const auto nothing = [] {};
  bool is_made = false;
  const auto make_graph = [&] {
    if (std::exchange(is_made, true)) return;
    graph.generate({kind, size, bits});
    zs::sort_coo(gpu, graph.coo());
    zs::offsets_from_sorted(gpu, graph.rows(), offsets);
  };

  for (const int width : {16, 64, 256}) {
    Tour tour(zs::detail::concat(name_of(kind), "/", width, "/"), size, wanted);
    zs::DeviceArray<float, 2> x(gpu, {vertices, width}), out(gpu, {vertices, width});
    tour.before_first = [&] { make_graph(), zs::iota(gpu, x); };
    tour.peer("atomic", nothing, [&] {
      cuda_ok(cudaMemsetAsync(out.data(), 0, out.size() * sizeof(float)));
      gather_and_add<<<static_cast<unsigned>(size * width / 256 + 1), 256>>>(
          size, width, graph.row.data(), graph.col.data(), graph.payload(0), x.data(), out.data());
    });
    tour.peer("warp_per_row", nothing, [&] {
      warp_per_row<<<static_cast<unsigned>(vertices / 8), 256>>>(vertices, width, offsets.data(),
                                                                 graph.col.data(), graph.payload(0),
                                                                 x.data(), out.data());
    });
    for (const char* peer : {"atomic", "warp_per_row"})
      tour.call("aggregate_nosync", peer, nothing,
                [&] { zs::aggregate(gpu.nosync(), graph.csr(offsets), x, out); });
    tour.call("aggregate", "warp_per_row", nothing,
              [&] { zs::aggregate(gpu, graph.csr(offsets), x, out); });
  }

  // The items of this line are the drawn edges, and its peer copies the three ids of each.
  const std::string name = zs::detail::concat(name_of(kind), "/");
  if (!std::regex_search(name + "sample_subgraph", wanted)) return;
  make_graph();
  auto seeds = array_of<int>(1024);
  zs::iota(gpu, seeds, 0, static_cast<int>(vertices / 1024));
  const auto sample = [&] {
    return zs::sample_subgraph(gpu, graph.csr(offsets), seeds, {15, 10, 5}, 1);
  };
  const auto batch = sample();
  const Index drawn = batch.edges().size();
  auto from = array_of<Index>(3 * drawn), to = array_of<Index>(3 * drawn);
  Tour tour(name, drawn, wanted);
  tour.peer(
      zs::detail::concat("copy of ", drawn, " edges"), [&] { zs::iota(gpu, from); },
      [&] { copy_items(to.data(), from.data(), from.size()); });
  tour.call("sample_subgraph", zs::detail::concat("copy of ", drawn, " edges"), nothing,
            [&] { sample(); });
}

}  // namespace bench

int main(int argc, char** argv) try {
  const zipstride::Index size = zipstride::Index{1} << (argc > 1 ? std::stoi(argv[1]) : 20);
  const std::regex wanted(argc > 2 ? argv[2] : "");
  bench::prepare_device();
  bench::Tour::print_header();
  for (const auto kind : {bench::Kind::uniform, bench::Kind::rmat})
    bench::visit(kind, size, wanted);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
