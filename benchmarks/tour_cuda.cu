// Each main call on the device, with default settings, over what a user would write instead.
//
//   bench_tour_cuda [LOG2_EDGES [REGEX]]
//
// Calls have names such as rmat/int32/1/coalesce: the graph, the ids, the number of float payloads
// and the call. On a GPU it gives median times; under the simulator, the model's, and counts.
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>

#include "tour_peers.cuh"

namespace bench {

const zs::Cuda gpu;
const Tour::Step nothing = [] {};

template <class Id>
struct Stage {
  Generator generator;
  Index size, vertices;
  TourGraph<Id> raw, work, out, sorted, batch;
  zs::DeviceArray<Id, 1> offsets, offsets_out, numbers;
  bool is_prepared = false;

  Stage(const Generator& source, int payloads)
      : generator(source),
        size(source.edges),
        vertices(source.vertices()),
        raw(size, vertices, payloads),
        work(size, vertices, payloads),
        out(2 * size, vertices, payloads),
        sorted(size, vertices, payloads),
        batch(size / 64, vertices, payloads),
        offsets(array_of<Id>(vertices + 1)),
        offsets_out(array_of<Id>(vertices + 1)),
        numbers(array_of<Id>(2 * size + vertices)) {}

  auto first_numbers(Index count) { return zs::device_view(numbers.data(), count); }
  auto per_vertex() { return zs::device_view(out.floats.data(), vertices); }
  auto matrix() { return sorted.csr(offsets); }
  zs::Cuda in_an_eighth() const {
    return gpu.scratch_limit(size * (2 * sizeof(Id) + 4 * raw.payloads) / 8);
  }

  // Makes the coalesced graph and a batch for it, once.
  void prepare() {
    if (std::exchange(is_prepared, true)) return;
    sorted.size = zs::coalesce(gpu, raw.coo(), sorted.coo());
    copy_items(sorted.floats.data(), raw.floats.data(), size);
    zs::offsets_from_sorted(gpu, sorted.rows(), offsets);
    batch.generate(generator, size);
    batch.size = zs::coalesce(gpu, batch.coo());
  }
};

template <class Id>
void building(Tour& tour, Stage<Id>& s) {
  const auto fresh = [&] { s.work.assign(s.raw); };
  const auto prepare = [&] { s.prepare(); };
  PackedCub<Id> cub(s.work, s.out);
  tour.peer("cub_sort", fresh, [&] { cub.sort(); });
  tour.peer("cub_coalesce", fresh, [&] { cub.coalesce(); });
  tour.peer("cub_coalesced_csr", fresh, [&] { cub.coalesced_csr(s.offsets_out.data()); });
  tour.peer("cub_select", fresh, [&] { cub.remove_self_loops(); });

  const auto transpose = [&](const zs::Cuda& exec) {
    zs::transpose(exec, s.matrix(), s.out.csr(s.offsets_out).first(s.sorted.size));
  };
  tour.call("sort_nosync", "cub_sort", fresh, [&] { zs::sort_coo(gpu.nosync(), s.work.coo()); });
  tour.call("sort", "cub_sort", fresh, [&] { zs::sort_coo(gpu, s.work.coo()); });
  tour.call("coo_to_csr", "cub_sort", nothing,
            [&] { zs::coo_to_csr(gpu, s.raw.coo(), s.work.csr(s.offsets_out)); });
  tour.call("transpose", "cub_sort", prepare, [&] { transpose(gpu); });
  tour.call("coalesce", "cub_coalesce", fresh, [&] { zs::coalesce(gpu, s.work.coo()); });
  tour.call("symmetrize", "cub_coalesce", nothing,
            [&] { zs::symmetrize(gpu, s.raw.coo(), s.out.coo(), zs::Sum{}, zs::SelfLoops::keep); });
  tour.call("coalesced_csr", "cub_coalesced_csr", nothing,
            [&] { zs::coo_to_csr(gpu, s.raw.coo(), s.work.csr(s.offsets_out), zs::Sum{}); });
  tour.call("remove_self_loops", "cub_select", fresh,
            [&] { zs::remove_self_loops(gpu, s.work.coo()); });
  tour.call("renumber", "copy", nothing, [&] {
    zs::renumber(gpu, zs::zip(s.raw.rows(), s.raw.cols()), zs::zip(s.work.rows(), s.work.cols()),
                 s.numbers);
  });
  if (s.size < 1 << 20) return;  // An eighth is promised from here on.
  tour.call("eighth/sort", "cub_sort", fresh,
            [&] { zs::sort_coo(s.in_an_eighth(), s.work.coo()); });
  tour.call("eighth/coalesce", "cub_coalesce", fresh,
            [&] { zs::coalesce(s.in_an_eighth(), s.work.coo()); });
  tour.call("eighth/transpose", "cub_sort", prepare, [&] { transpose(s.in_an_eighth()); });
}

template <class Id>
void using_a_graph(Tour& tour, Stage<Id>& s) {
  const auto prepare = [&] { s.prepare(); };
  const auto merge = [&] { zs::merge(gpu, s.sorted.coo(), s.batch.coo(), s.out.coo()); };
  tour.call("merge", "copy", prepare, merge);

  TourGraph<Id> queries(s.size / 4, s.vertices, 0);
  const auto ask = [&] {
    s.prepare(), queries.generate({Kind::uniform, queries.size, s.generator.id_bits});
  };
  const auto find = [&] {
    zs::find_edges(gpu, s.matrix(), queries.rows(), queries.cols(), s.first_numbers(queries.size));
  };
  tour.call("find_edges", "copy", ask, find);

  const auto half = s.first_numbers(s.vertices / 2);
  tour.call(
      "subgraph", "copy", [&] { zs::iota(gpu, half, 0, 2); },
      [&] { zs::subgraph(gpu, s.raw.coo(), half, s.out.coo(), zs::Relabel{}); });
  tour.call("top_k", "copy", prepare,
            [&] { zs::top_k(gpu, s.matrix(), s.sorted.weights(), 10, s.out.coo()); });
  const auto seeds = s.raw.rows().slice(0, 0, s.size / 128);
  tour.call("sample_neighbors", "copy", prepare,
            [&] { zs::sample_neighbors(gpu, s.matrix(), seeds, 10, 1, s.out.coo()); });

  if constexpr (sizeof(Id) == 4) {
    if (s.raw.payloads != 1) return;
    const auto pairs = [](TourGraph<Id>& graph) {
      return thrust::make_zip_iterator(graph.row.data(), graph.col.data());
    };
    Pool pool;
    tour.peer("thrust_union", prepare, [&] {
      thrust::set_union_by_key(thrust::cuda::par(pool), pairs(s.sorted),
                               pairs(s.sorted) + s.sorted.size, pairs(s.batch),
                               pairs(s.batch) + s.batch.size, s.sorted.payload(0),
                               s.batch.payload(0), pairs(s.out), s.out.payload(0));
    });
    tour.peer("thrust_lower_bound", ask, [&] {
      thrust::lower_bound(thrust::device, pairs(s.sorted), pairs(s.sorted) + s.sorted.size,
                          pairs(queries), pairs(queries) + queries.size, s.numbers.data());
    });
    tour.call("merge", "thrust_union", prepare, merge);
    tour.call("find_edges", "thrust_lower_bound", ask, find);
  }
}

template <class Id>
void add_atomically(Stage<Id>& s) {
  for_each(s.size, [sums = s.out.floats.data(), rows = s.raw.row.data(),
                    values = s.raw.floats.data()] __device__(Index i) {
    atomicAdd(sums + rows[i], values[i]);
  });
}

template <class Id>
void reducing(Tour& tour, Stage<Id>& s) {
  const auto prepare = [&] { s.prepare(); };
  tour.peer("atomic_adds", nothing, [&] { add_atomically(s); });
  tour.call("scatter", "atomic_adds", nothing,
            [&] { zs::scatter(gpu, s.raw.weights(), s.raw.rows(), s.per_vertex(), zs::Sum{}); });
  tour.call("degrees", "atomic_adds", nothing,
            [&] { zs::degrees(gpu, s.raw.rows(), s.first_numbers(s.vertices)); });
  tour.call("segmented_reduce", "copy", prepare,
            [&] { zs::segmented_reduce(gpu, s.sorted.weights(), s.offsets, s.per_vertex()); });
  tour.call(
      "segmented_sort", "copy", [&] { s.prepare(), s.work.assign(s.sorted); },
      [&] { zs::segmented_sort(gpu, s.work.weights(), s.offsets); });
  s.work.size = s.size;
}

// Inputs that a simpler kernel would take far longer on.
void awkward(Tour& tour, Stage<int>& s) {
  const auto half = s.first_numbers(s.vertices / 2);
  const int apart = static_cast<int>(INT32_MAX / s.vertices);
  const auto spread = [&] {
    zs::iota(gpu, half, 0, 2 * apart);
    s.work.assign(s.raw);
    for_each(s.size, [=, rows = s.work.row.data(), cols = s.work.col.data()] __device__(Index i) {
      rows[i] *= apart, cols[i] *= apart;
    });
  };
  tour.call("subgraph_of_sparse_ids", "copy", spread, [&] {
    const auto graph =
        zs::coo(s.work.rows(), s.work.cols(), {INT32_MAX, INT32_MAX}, s.work.payload_views());
    zs::subgraph(gpu, graph, half, s.out.coo(), zs::Relabel{});
  });

  auto ties = array_of<double>(s.size);
  tour.call(
      "top_k_of_ties", "copy", [&] { s.prepare(), zs::fill(gpu, ties, 0.5); },
      [&] { zs::top_k(gpu, s.matrix(), ties.view().slice(0, 0, s.sorted.size), 10, s.out.coo()); });

  for (const int degree : {129, 256}) {
    const Index rows = s.size / 256;
    const auto bounds = zs::device_view(s.offsets_out.data(), rows + 1);
    const auto matrix = zs::csr(bounds, s.raw.cols().slice(0, 0, rows * degree));
    tour.call(
        "sample_100_of_" + std::to_string(degree), "copy",
        [&] { zs::iota(gpu, bounds, 0, degree), zs::iota(gpu, s.first_numbers(rows)); },
        [&] {
          zs::sample_neighbors(gpu, matrix, s.first_numbers(rows), 100, 1,
                               zs::coo(s.out.rows(), s.out.cols(), {s.vertices, s.vertices}));
        });
  }
}

template <class Id>
void visit(Kind kind, int payloads, Index size, const std::regex& wanted) {
  Tour tour(zs::detail::concat(name_of(kind), "/int", 8 * sizeof(Id), "/", payloads, "/"), size,
            wanted);
  Stage<Id> stage({kind, size, std::max(zs::detail::bit_width(size / 16 - 1), 10)}, payloads);
  tour.before_first = [&] { stage.raw.generate(stage.generator); };
  tour.peer("copy", nothing, [&] { stage.work.assign(stage.raw); });
  building(tour, stage);
  using_a_graph(tour, stage);
  if (payloads != 1) return;
  reducing(tour, stage);
  if constexpr (sizeof(Id) == 4) {
    if (kind == Kind::rmat) awkward(tour, stage);
  }
}

// On a square matrix of four floats for each edge.
void dense(Index size, const std::regex& wanted) {
  Tour tour("dense/", 4 * size, wanted);
  auto x = array_of<float>(4 * size), y = array_of<float>(4 * size);
  const Index rows = Index{2} << (zs::detail::bit_width(size) - 1) / 2;
  const auto in = zs::device_view(x.data(), rows, x.size() / rows),
             out = zs::device_view(y.data(), rows, x.size() / rows);
  const auto fill = [&] { zs::iota(gpu, x); };
  tour.peer("copy", fill, [&] { copy_items(y.data(), x.data(), x.size()); });
  for (const int axis : {0, 1})
    tour.call("scan_axis" + std::to_string(axis), "copy", fill,
              [&] { zs::inclusive_scan(gpu, in, axis, out); });
}

}  // namespace bench

int main(int argc, char** argv) try {
  using bench::Kind;
  const zipstride::Index size = zipstride::Index{1} << (argc > 1 ? std::stoi(argv[1]) : 24);
  const std::regex wanted(argc > 2 ? argv[2] : "");
  bench::prepare_device();
  bench::Tour::print_header();
  for (const int payloads : {1, 0, 3}) bench::visit<int>(Kind::rmat, payloads, size, wanted);
  bench::visit<zipstride::Index>(Kind::rmat, 1, size, wanted);
  for (const Kind kind :
       {Kind::uniform, Kind::hubs, Kind::duplicates, Kind::equal, Kind::one_row, Kind::clustered})
    bench::visit<int>(kind, 1, size, wanted);
  bench::dense(size, wanted);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
