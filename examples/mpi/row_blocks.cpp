// Each rank makes some edges of a ring, and ends with whole rows of its CSR.
#include <iostream>
#include <vector>
#include <zipstride/mpi.hpp>

namespace zs = zipstride;

bool build_ring(int rank, int ranks) {
  constexpr int vertices = 12;
  std::vector<int> rows, cols;
  for (int v = rank; v < vertices; v += ranks) {
    const int next = (v + 1) % vertices;
    rows.insert(rows.end(), {v, next, v});
    cols.insert(cols.end(), {next, v, next});
  }
  const std::vector<float> weights(rows.size(), 1);

  const zs::Host host;
  const auto slice = zs::coo(zs::host_view(rows), zs::host_view(cols), {vertices, vertices},
                             zs::host_view(weights));
  const auto merged = zs::mpi::coalesce(host, MPI_COMM_WORLD, slice, zs::Sum{});
  const auto block = zs::mpi::coo_to_csr(host, MPI_COMM_WORLD, merged.view());
  const zs::Index first_row = block.row_ranges[rank];

  std::cout << "rank " << rank << ": " << block.matrix.num_rows() << " rows from " << first_row
            << '\n';
  return block.matrix.size() == 2 * block.matrix.num_rows();
}

int main(int argc, char** argv) try {
  int thread_level = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool right = build_ring(rank, ranks);
  MPI_Finalize();
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
