// Runs the tests on every rank. A test that fails on any rank has failed.
#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdio>
#include <cstdlib>

#include "world.hpp"

#if defined(ZIPSTRIDE_WITH_CUDA)
#include <cuda_runtime_api.h>
#endif

int MPI_Sendrecv(const void* out, int count, MPI_Datatype type, int to, int tag, void* in,
                 int in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm communicator,
                 MPI_Status* status) {
  int width = 0;
  MPI_Type_size(type, &width);
  world.bytes_sent += std::size_t{1} * count * width;
#if defined(ZIPSTRIDE_WITH_CUDA)
  // Stands in for an MPI that takes device memory.
  if (world.claims_cuda && count + in_count > 0) {
    cudaPointerAttributes attributes{};
    cudaPointerGetAttributes(&attributes, count > 0 ? out : in);
    if (attributes.type == cudaMemoryTypeDevice) {
      world.on_device.insert(world.on_device.end(), {out, in});
      std::vector<char> sent(count * width), received(in_count * width);
      if (count > 0) cudaMemcpy(sent.data(), out, sent.size(), cudaMemcpyDefault);
      const int result = PMPI_Sendrecv(sent.data(), count, type, to, tag, received.data(), in_count,
                                       in_type, from, in_tag, communicator, status);
      if (in_count > 0) cudaMemcpy(in, received.data(), received.size(), cudaMemcpyDefault);
      cudaStreamSynchronize(nullptr);
      return result;
    }
  }
#endif
  return PMPI_Sendrecv(out, count, type, to, tag, in, in_count, in_type, from, in_tag, communicator,
                       status);
}

extern "C" int MPIX_Query_cuda_support() { return world.claims_cuda ? 1 : 0; }

int main(int argc, char** argv) {
  int thread_level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  GTEST_FLAG_SET(brief, world.rank != 0);
  GTEST_FLAG_SET(color, "no");
  ::testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();

  const ::testing::UnitTest& tests = *::testing::UnitTest::GetInstance();
  int failed = tests.failed_test_count();
  const int skipped = tests.skipped_test_count();
  std::fflush(stdout);
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (world.rank == 0) {
    std::printf("\n%d passed, %d failed, %d skipped\n",
                tests.test_to_run_count() - failed - skipped, failed, skipped);
  }
  MPI_Finalize();
  return skipped > 0 && std::getenv("ZIPSTRIDE_REQUIRE_GPU") != nullptr ? 1 : status;
}
