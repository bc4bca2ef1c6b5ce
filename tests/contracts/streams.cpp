// What every operation promises on CUDA: capture, and no harm from a broken promise or an old
// error.
#include "calls.hpp"

#if defined(ZIPSTRIDE_WITH_CUDA)
namespace {

using ContractsOnCuda = CudaTest;

// Without a limit, and with one that makes the call work in batches or pieces where it can.
std::vector<zs::CudaNosync> plain_and_frugal(const zs::Cuda& gpu, const Call<zs::CudaNosync>& call,
                                             const Workbench<zs::Cuda>& bench) {
  const auto need = [&](const zs::CudaNosync& exec) {
    return zs::scratch_bytes(exec, [&](auto probe) { call.run(probe, bench); });
  };
  const zs::CudaNosync frugal = gpu.nosync().scratch_limit(need(gpu.nosync()) / 2);
  if (message_of<zs::InvalidArgument>([&] { need(frugal); }) != "nothing was thrown") {
    return {gpu.nosync()};
  }
  return {gpu.nosync(), frugal};
}

// The graph is captured on other data than it runs on, and runs twice.
TEST_F(ContractsOnCuda, NosyncIsCapturedAndReplayedOnNewData) {
  for (const Index size : {0, 9000}) {
    const EdgeList list = random_edges(size, 200, 200);
    for_each_call<zs::CudaNosync>(list, [&](auto call, const auto& fresh, auto expected) {
      for (const zs::CudaNosync& async : plain_and_frugal(exec(), call, fresh)) {
        const Workbench<zs::Cuda> bench(random_edges(size, 200, 200, 2));
        const auto before = bench.state();
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t runnable = nullptr;
        cuda_ok(cudaStreamBeginCapture(async.stream(), cudaStreamCaptureModeGlobal));
        call.run(async, bench);
        cuda_ok(cudaStreamEndCapture(async.stream(), &graph));
        cuda_ok(cudaGraphInstantiate(&runnable, graph, 0));
        EXPECT_TRUE(bench.state() == before);
        cuda_ok(cudaGraphLaunch(runnable, async.stream()));
        bench.assign(fresh);
        cuda_ok(cudaGraphLaunch(runnable, async.stream()));
        EXPECT_TRUE(call.result(bench) == expected);
        cuda_ok(cudaGraphExecDestroy(runnable));
        cuda_ok(cudaGraphDestroy(graph));
      }
    });
  }
}

// The simulator and compute-sanitizer catch a stray access. The payloads are only ever moved or
// merged, so without a count none may be lost.
TEST_F(ContractsOnCuda, ABrokenPromiseStaysInsideTheArrays) {
  const EdgeList list = random_edges(9000, 200, 200);
  std::mt19937 random(7);
  Ints noise(list.size() + 1);
  for (int& value : noise) value = static_cast<int>(random());
  for_each_call<zs::CudaNosync>(list, [&](auto call, const auto& fresh, auto /*expected*/) {
    for (const zs::CudaNosync& async : plain_and_frugal(exec(), call, fresh)) {
      const Workbench<zs::Cuda> bench(list);
      const auto copy = Machine<zs::Cuda>::copy;
      copy(bench.edges.row.data(), noise.data(), 4 * list.size());
      copy(bench.edges.col.data(), noise.data() + 1, 4 * list.size());
      copy(bench.col_out.data(), noise.data(), 4 * list.size());
      for (Index which = 0; which < 2; ++which) {
        copy(bench.set(which).row().data(), noise.data() + which, 4 * list.size());
      }
      copy(bench.offsets.data(), noise.data(), 8 * bench.offsets.size());
      copy(bench.runs.data(), noise.data(), 8 * bench.runs.size());
      call.run(async, bench);
      if (call.counted != Counted::nowhere) {
        const Index kept = bench.count.download()[0];
        EXPECT_TRUE(kept >= 0 && kept <= 2 * list.size()) << kept;
      }
      if (call.counted == Counted::in_place) continue;
      Longs ids = bench.edges.id.download();
      std::sort(ids.begin(), ids.end());
      EXPECT_TRUE(ids == count_up(list.size()));
    }
  });
}

TEST_F(ContractsOnCuda, AnErrorThatTheCallerLeftUnclearedFailsNoCall) {
  for_each_call<zs::Cuda>(random_edges(5000, 200, 200),
                          [&](auto call, const auto& bench, auto expected) {
                            ASSERT_NE(cudaSetDevice(-1), cudaSuccess);
                            ASSERT_NE(cudaPeekAtLastError(), cudaSuccess);
                            call.run(exec(), bench);
                            cudaGetLastError();
                            EXPECT_TRUE(call.result(bench) == expected);
                          });
}

}  // namespace
#endif
