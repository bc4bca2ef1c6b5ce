// A file that is built for the per-thread default stream, beside a library that is not.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM

#include <zipstride/ndarray.hpp>
#include <zipstride/sort.hpp>

#include "support/backend.hpp"

#if defined(ZIPSTRIDE_WITH_CUDA)
namespace {

using PerThreadOnCuda = CudaTest;

// The legacy stream cannot be captured, and work on it would break this capture.
TEST_F(PerThreadOnCuda, TheDefaultExecutorUsesTheCallersDefaultStream) {
  EXPECT_EQ(zs::Cuda{nullptr}.stream(), cudaStreamPerThread);
  EXPECT_EQ(zs::Cuda{cudaStreamLegacy}.stream(), cudaStreamLegacy);
  const auto keys = upload(std::vector<int>{6, 2, 4});
  cudaGraph_t graph = nullptr;
  std::size_t nodes = 0;
  cuda_ok(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
  zs::sort(zs::Cuda{}.nosync(), keys.view());
  cuda_ok(cudaStreamEndCapture(nullptr, &graph));
  cuda_ok(cudaGraphGetNodes(graph, nullptr, &nodes));
  cuda_ok(cudaGraphDestroy(graph));
  EXPECT_GT(nodes, 0U);
  EXPECT_EQ(keys.download(), (std::vector<int>{6, 2, 4}));
}

}  // namespace
#endif
