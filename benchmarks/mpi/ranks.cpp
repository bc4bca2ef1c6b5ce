// Sorts with one thread on every rank, beside one rank and beside the plain sort on one thread.
// Usage: scripts/mpirun-local 2 bench_mpi [LOG2_EDGES]
#include <chrono>
#include <cstdio>
#include <thread>
#include <zipstride/mpi.hpp>

#include <bench/host.hpp>

namespace {

namespace zs = zipstride;
using zs::Index;

double bytes_sent = 0;  // Counted through MPI's profiling interface.

void note_sent(int count, MPI_Datatype type) {
  int width = 0;
  MPI_Type_size(type, &width);
  bytes_sent += 1.0 * count * width;
}

struct CountingResource {
  std::size_t held = 0, peak = 0;
  void* allocate(std::size_t bytes) {
    peak = std::max(peak, held += bytes);
    return zs::detail::HostResource::allocate(nullptr, bytes, nullptr);
  }
  void deallocate(void* block, std::size_t bytes) {
    held -= bytes;
    zs::detail::HostResource::deallocate(nullptr, block, bytes, nullptr);
  }
};

double over_ranks(double value, MPI_Op operation) {
  PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

// Ranks with nothing to do sleep, so that they take nothing from the one that works.
void meet() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

// Lowers `best` to the time that the slowest rank takes.
template <class Run>
void time(double& best, bool takes_part, const Run& run) {
  meet();
  const double start = MPI_Wtime();
  if (takes_part) run();
  const double seconds = MPI_Wtime() - start;
  meet();
  best = std::min(best, over_ranks(seconds, MPI_MAX));
}

void measure(bench::Kind kind, Index size, int rank, int ranks) {
  const bench::HostGraph<int> graph({kind, size});
  const Index vertices = graph.generator.vertices();
  const auto edges_of = [&](auto& from, Index begin, Index end) {
    return zs::coo(zs::host_view(from.row).slice(0, begin, end),
                   zs::host_view(from.col).slice(0, begin, end), {vertices, vertices});
  };
  const auto slice = edges_of(graph, size * rank / ranks, size * (rank + 1) / ranks);
  const zs::Host host{1};
  CountingResource resource;
  Index share = 0;
  double all = 1e9, one = 1e9, plain = 1e9, sent = 0;
  for (int repeat = 0; repeat < 5; ++repeat) {
    bytes_sent = 0;
    time(all, true,
         [&] { share = zs::mpi::sort_coo(host.with(resource), MPI_COMM_WORLD, slice).size(); });
    sent = over_ranks(bytes_sent, MPI_SUM);
    time(one, rank == 0,
         [&] { (void)zs::mpi::sort_coo(host, MPI_COMM_SELF, edges_of(graph, 0, size)); });
    bench::HostGraph<int> copy = rank == 0 ? graph : bench::HostGraph<int>({kind, 1});
    time(plain, rank == 0, [&] { zs::sort_coo(host, edges_of(copy, 0, size)); });
  }
  constexpr double edge_bytes = 2 * sizeof(int);
  const double held = edge_bytes * slice.size() + static_cast<double>(resource.peak);
  const double memory = over_ranks(held / edge_bytes / std::max(slice.size(), share), MPI_MAX);
  const double balance = over_ranks(1.0 * share * ranks / size, MPI_MAX);
  if (rank != 0) return;
  std::printf("%-8s %8.0f %8.0f (%.2fx) %8.0f (%.2fx) %10.3f %13.3f %7.2f\n", name_of(kind),
              1e3 * all, 1e3 * one, one / all, 1e3 * plain, plain / all, sent / size, balance,
              memory);
}

}  // namespace

int MPI_Sendrecv(const void* out, int count, MPI_Datatype type, int to, int tag, void* in,
                 int in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm communicator,
                 MPI_Status* status) {
  note_sent(count, type);
  return PMPI_Sendrecv(out, count, type, to, tag, in, in_count, in_type, from, in_tag, communicator,
                       status);
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm communicator) {
  note_sent(count, type);
  return PMPI_Allreduce(in, out, count, type, operation, communicator);
}

int MPI_Alltoall(const void* out, int count, MPI_Datatype type, void* in, int in_count,
                 MPI_Datatype in_type, MPI_Comm communicator) {
  int ranks = 0;
  MPI_Comm_size(communicator, &ranks);
  note_sent(count * (ranks - 1), type);
  return PMPI_Alltoall(out, count, type, in, in_count, in_type, communicator);
}

int main(int argc, char** argv) try {
  int thread_level = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Index size = Index{1} << (argc > 1 ? std::stoi(argv[1]) : 25);
  if (rank == 0) {
    std::printf("%lld edges on %d ranks; times in ms\n", static_cast<long long>(size), ranks);
    std::puts(
        "graph         all         one rank   sort_coo alone bytes/edge largest share  memory");
  }
  for (const bench::Kind kind : {bench::Kind::uniform, bench::Kind::rmat})
    measure(kind, size, rank, ranks);
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
