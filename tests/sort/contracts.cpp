// Checks, errors, scratch and streams.
#include <memory_resource>

#include "oracle.hpp"

namespace {

using zs::Index;

// A weighted edge list on a back end, with its input kept for comparison.
template <class Exec>
struct Edges {
  Index vertices;
  std::vector<int> rows, cols;
  Positions ids;
  TestBuffer<int, Exec> row, col;
  TestBuffer<Index, Exec> id;

  Edges(const std::vector<int>& r, const std::vector<int>& c, Index v)
      : vertices(v), rows(r), cols(c), ids(numbers(Index(r.size()))), row(r), col(c), id(ids) {}
  Edges(Index size, Index v)
      : Edges(random_below<int>(size, v, 1), random_below<int>(size, v, 2), v) {}

  auto coo() const { return zs::coo(row.view(), col.view(), {vertices, vertices}, id.view()); }
  auto sorter() const {
    return [this](const auto& exec) { zs::sort_coo(exec, coo()); };
  }
  bool are(const Positions& order) const {
    return is_permuted(row, rows, order) && is_permuted(col, cols, order) && id.download() == order;
  }
  bool unchanged() const { return are(ids); }
  bool sorted() const { return are(stable_order(row.size(), {by(rows), by(cols)})); }
};

template <class Exec>
class SortContracts : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(SortContracts);

TYPED_TEST(SortContracts, NamesTheFirstIdOutsideTheShape) {
  for (const int bad : {-1, 500, INT32_MIN}) {
    auto rows = random_below<int>(70'000, 500, 1), cols = random_below<int>(70'000, 500, 2);
    cols[30'001] = bad;
    rows[30'002] = rows[69'999] = 501;
    const Edges<TypeParam> edges(rows, cols, 500);
    for (const auto order : {zs::CooOrder::row_col, zs::CooOrder::col_row, zs::CooOrder::row}) {
      EXPECT_CONTAINS(
          message_of<zs::OutOfRange>([&] { zs::sort_coo(this->exec(), edges.coo(), order); }),
          "entry 30001 has column " + std::to_string(bad) + ", but the shape has 500 columns");
    }
    EXPECT_TRUE(edges.unchanged());
  }
}

TYPED_TEST(SortContracts, ChecksSortedInputSingleEntriesAndEmptyShapes) {
  const auto message = [&](const std::vector<int>& ids, Index vertices) {
    const Edges<TypeParam> edges(ids, ids, vertices);
    return message_of<zs::OutOfRange>([&] { zs::sort_coo(this->exec(), edges.coo()); });
  };
  EXPECT_CONTAINS(message({0, 1, 2}, 2), "entry 2 has row 2");
  EXPECT_CONTAINS(message({7}, 7), "entry 0 has row 7");
  EXPECT_CONTAINS(message({0}, 0), "entry 0 has row 0");
}

TYPED_TEST(SortContracts, RefusesArgumentsThatDoNotFit) {
  const Edges<TypeParam> edges(300, 50);
  const auto row = edges.row.view(), col = edges.col.view();
  const auto exec = this->exec();
  const auto refusal = [](const auto& call) { return message_of<zs::InvalidArgument>(call); };
  EXPECT_CONTAINS(refusal([&] { zs::sort(exec, zs::zip(row, row)); }), "columns 0 and 1 overlap");
  EXPECT_CONTAINS(refusal([&] { zs::sort_by_key(exec, row.slice(0, 0, 9), row.slice(0, 8, 17)); }),
                  "overlap");
  EXPECT_CONTAINS(refusal([&] { zs::sort(exec, row.slice(0, 0, 1).broadcast({5})); }), "broadcast");
  EXPECT_CONTAINS(refusal([&] { zs::argsort(exec, row, row); }), "overlap");
  const auto few = zs::coo(row.slice(0, 0, 9), col.slice(0, 0, 9), {50, 50}, row.slice(0, 8, 17));
  EXPECT_CONTAINS(refusal([&] { zs::sort_coo(exec, few); }), "columns 0 and 2 overlap");
  EXPECT_CONTAINS(refusal([&] { zs::sort_by_key(exec, row, col.slice(0, 0, 9)); }),
                  "300 keys, but 9 values");
  EXPECT_CONTAINS(refusal([&] { zs::argsort(exec, row, col.slice(0, 0, 9)); }), "has 9 items");
  const TestBuffer<std::uint8_t, TypeParam> narrow(300);
  EXPECT_CONTAINS(refusal([&] { zs::argsort(exec, row, narrow.view()); }), "cannot number 300");
  EXPECT_CONTAINS(refusal([&] { zs::coo(row, col, {-1, 5}); }), "negative");
  EXPECT_CONTAINS(refusal([&] { zs::Host{-1}; }), "thread count");
  EXPECT_TRUE(edges.unchanged());
}

TYPED_TEST(SortContracts, LosesNothingWhenAnyAllocationFails) {
  const Edges<TypeParam> edges(20'000, 500);
  int failures = 0;
  for (;; ++failures) {
    TestResource<TypeParam> resource{failures};
    try {
      zs::sort_coo(this->exec().with(resource), edges.coo());
      break;
    } catch (const std::bad_alloc&) {
      EXPECT_TRUE(edges.unchanged());
      EXPECT_EQ(resource.held, 0U);
    }
  }
  EXPECT_GT(failures, 0);
  EXPECT_TRUE(edges.sorted());
}

TYPED_TEST(SortContracts, RunsInAMisalignedBufferOfScratchBytes) {
  for (const Index size : {3, 5000, 70'000}) {
    const Edges<TypeParam> edges(size, 1 << 20);
    const std::size_t bytes = zs::scratch_bytes(this->exec(), edges.sorter());
    EXPECT_TRUE(edges.unchanged());

    const auto buffer = this->upload(std::vector<char>(bytes + 6, 'x'));
    zs::BufferResource resource(buffer.data() + 3, bytes);
    zs::sort_coo(this->exec().with(resource), edges.coo());
    EXPECT_TRUE(edges.sorted());
    const std::vector<char> after = buffer.download();
    EXPECT_EQ(std::string(after.data(), 3) + std::string(&after[bytes + 3], 3), "xxxxxx");
  }
}

TYPED_TEST(SortContracts, SortedInputNeedsNoScratchForItsItems) {
  const auto ids = generate<int>(50'000, 0, [](Index i, auto) { return i / 7; });
  const Edges<TypeParam> edges(ids, ids, 50'000);
  TestResource<TypeParam> resource;
  zs::sort_coo(this->exec().with(resource), edges.coo());
  EXPECT_LT(resource.peak, 2048U);
  EXPECT_TRUE(edges.unchanged());
}

TYPED_TEST(SortContracts, ATooSmallLimitNamesTheLeastThatWorks) {
  const Edges<TypeParam> edges(40'000, 3000);
  const std::string message = message_of<zs::InvalidArgument>(
      [&] { zs::sort_coo(this->exec().scratch_limit(100), edges.coo()); });
  ASSERT_NE(message.find("at least "), std::string::npos) << message;
  const std::size_t least = std::stoul(message.substr(message.find("at least ") + 9));
  EXPECT_THROW(zs::sort_coo(this->exec().scratch_limit(least - 1), edges.coo()),
               zs::InvalidArgument);
  EXPECT_TRUE(edges.unchanged());

  TestResource<TypeParam> resource;
  zs::sort_coo(this->exec().with(resource).scratch_limit(least), edges.coo());
  EXPECT_LE(resource.peak, least);
  EXPECT_TRUE(edges.sorted());
}

TYPED_TEST(SortContracts, AnEighthOfTheDataIsEnoughFromAMillionEdges) {
  for (const Index size : {Index{1} << 20, Index{1} << 26, (Index{1} << 33) + 1}) {
    // scratch_bytes touches no data, so the columns need only be apart.
    const TestBuffer<int, TypeParam> pair(2);
    using Ids = zs::View<int, 1, typename TypeParam::space>;
    const auto edges = zs::coo(Ids(pair.data(), {size}, {2}), Ids(pair.data() + 1, {size}, {2}),
                               {size / 16, size / 16});
    const auto call = [&](const auto& exec) { zs::sort_coo(exec, edges); };
    EXPECT_LE(zs::scratch_bytes(this->exec(), call), 1.1 * 8 * size);
    EXPECT_LE(zs::scratch_bytes(this->exec().scratch_limit(size), call), std::size_t(size));
  }
}

TEST(SortOnHost, GivesTheSameBitsForEveryThreadCount) {
  for (const int threads : {1, 2, 7}) {
    const auto rows =
        generate<int>(300'000, 1, [](Index i, auto bits) { return i % 3 ? 9 : bits % 999; });
    const Edges<zs::Host> edges(rows, random_below<int>(300'000, 999, 2), 999);
    zs::sort_coo(zs::Host{threads}, edges.coo());
    EXPECT_TRUE(edges.sorted()) << threads;
  }
}

TEST(SortOnHost, TakesScratchFromPmrResourcesAndAllocators) {
  const Edges<zs::Host> edges(1000, 50), again(1000, 50);
  EXPECT_THROW(zs::sort_coo(zs::Host{}.with(*std::pmr::null_memory_resource()), edges.coo()),
               std::bad_alloc);
  std::pmr::monotonic_buffer_resource pool;
  zs::sort_coo(zs::Host{}.with(pool), edges.coo());
  EXPECT_TRUE(edges.sorted());
  std::allocator<double> allocator;
  zs::sort_coo(zs::Host{}.with(allocator), again.coo());
  EXPECT_TRUE(again.sorted());
}

#if defined(ZIPSTRIDE_WITH_CUDA)

using SortOnCuda = CudaTest;

TEST_F(SortOnCuda, RunsOnTheCallersStream) {
  const TestBuffer<int, zs::Cuda> keys(3);
  const auto source = upload(std::vector<int>{6, 2, 4});
  cuda_ok(cudaMemcpyAsync(keys.data(), source.data(), 12, cudaMemcpyDefault, exec().stream()));
  zs::sort(exec().nosync(), keys.view());
  EXPECT_EQ(keys.download(), (std::vector<int>{2, 4, 6}));
}

TEST_F(SortOnCuda, ACheckedCallIsCompleteOnReturn) {
  int* keys = nullptr;
  cuda_ok(cudaMallocHost(reinterpret_cast<void**>(&keys), 3 * sizeof(int)));
  std::copy_n(std::vector<int>{6, 2, 4}.begin(), 3, keys);
  zs::sort(exec(), zs::device_view(keys, 3));
  EXPECT_EQ(std::vector<int>(keys, keys + 3), (std::vector<int>{2, 4, 6}));
  cuda_ok(cudaFreeHost(keys));
}

TEST_F(SortOnCuda, NosyncIsCapturedAndReplayedOnNewData) {
  for (const Plan plan : {Plan::fastest, Plan::frugal, Plan::pieces}) {
    const Edges<zs::Cuda> edges(20'000, 3000);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    cuda_ok(cudaStreamBeginCapture(exec().stream(), cudaStreamCaptureModeGlobal));
    run_with(plan, exec().nosync(), edges.sorter());
    cuda_ok(cudaStreamEndCapture(exec().stream(), &graph));
    cuda_ok(cudaGraphInstantiate(&runnable, graph, 0));
    EXPECT_TRUE(edges.unchanged());

    cuda_ok(cudaGraphLaunch(runnable, exec().stream()));
    EXPECT_TRUE(edges.sorted());
    const std::vector<int> rows(20'000, 5);
    Machine<zs::Cuda>::copy(edges.row.data(), rows.data(), 4 * rows.size());
    Machine<zs::Cuda>::copy(edges.col.data(), edges.cols.data(), 4 * rows.size());
    Machine<zs::Cuda>::copy(edges.id.data(), edges.ids.data(), 8 * rows.size());
    cuda_ok(cudaGraphLaunch(runnable, exec().stream()));
    EXPECT_TRUE(edges.id.download() == stable_order(20'000, {by(edges.cols)}));
    cuda_ok(cudaGraphExecDestroy(runnable));
    cuda_ok(cudaGraphDestroy(graph));
  }
}

// The simulator and compute-sanitizer catch a stray access; the payload shows that none was lost.
TEST_F(SortOnCuda, ABrokenPromiseStaysInsideTheArrays) {
  for (const Plan plan : {Plan::fastest, Plan::frugal, Plan::pieces}) {
    const Edges<zs::Cuda> edges(random_bits<int>(20'000, 1), random_bits<int>(20'000, 2), 700);
    run_with(plan, exec().nosync(), edges.sorter());
    Positions ids = edges.id.download();
    std::sort(ids.begin(), ids.end());
    EXPECT_TRUE(ids == edges.ids);
  }
}

// The two shapes of a stream-ordered resource.
struct StreamLast : TestResource<zs::Cuda> {
  cudaStream_t seen = nullptr;
  void* allocate(std::size_t bytes, cudaStream_t stream) {
    seen = stream;
    return TestResource::allocate(bytes);
  }
  void deallocate(void* block, std::size_t bytes, cudaStream_t /*stream*/) {
    TestResource::deallocate(block, bytes);
  }
};
struct StreamFirst {
  StreamLast inner;
  void* allocate(cudaStream_t stream, std::size_t bytes, std::size_t /*alignment*/) {
    return inner.allocate(bytes, stream);
  }
  void deallocate(cudaStream_t stream, void* block, std::size_t bytes, std::size_t /*alignment*/) {
    inner.deallocate(block, bytes, stream);
  }
};

TEST_F(SortOnCuda, HandsItsStreamToAStreamOrderedResource) {
  const Edges<zs::Cuda> edges(5000, 50), again(5000, 50);
  StreamLast last;
  StreamFirst first;
  zs::sort_coo(exec().with(last), edges.coo());
  zs::sort_coo(exec().nosync().with(first), again.coo());
  EXPECT_EQ(last.seen, exec().stream());
  EXPECT_EQ(first.inner.seen, exec().stream());
  EXPECT_TRUE(edges.sorted() && again.sorted());
}

TEST_F(SortOnCuda, AFailedCudaCallThrows) {
  // A checked call waits for its stream, which is an error during capture.
  const Edges<zs::Cuda> edges(10, 5);
  cudaStream_t stream = nullptr;
  cuda_ok(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  cuda_ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  EXPECT_THROW(zs::sort_coo(zs::Cuda{stream}, edges.coo()), zs::CudaError);
  cudaGraph_t graph = nullptr;
  EXPECT_NE(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  cudaGetLastError();
  cuda_ok(cudaStreamDestroy(stream));
}

#endif

}  // namespace
