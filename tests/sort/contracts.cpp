// Checks, errors, scratch and streams.
#include <memory_resource>

#include "support/oracle.hpp"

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
                  "has 9 items, but the keys have 300");
  EXPECT_CONTAINS(refusal([&] { zs::argsort(exec, row, col.slice(0, 0, 9)); }), "has 9 items");
  const TestBuffer<std::uint8_t, TypeParam> narrow(300);
  EXPECT_CONTAINS(refusal([&] { zs::argsort(exec, row, narrow.view()); }), "cannot hold 299");
  EXPECT_CONTAINS(refusal([&] { zs::coo(row, col, {-1, 5}); }), "negative");
  EXPECT_CONTAINS(refusal([&] { zs::Host{-1}; }), "thread count");
  EXPECT_TRUE(edges.unchanged());
}

TYPED_TEST(SortContracts, ColumnsThatInterleaveWithoutTouchingDoNotOverlap) {
  const auto buffer = this->upload(std::vector<int>{30, -1, 10, 3, 20, -1, 1, -1, -1, 2});
  const auto keys = buffer.view().slice(0, 0, 5, 2);
  zs::sort_by_key(this->exec(), keys, buffer.view().slice(0, 3, 10, 3));
  EXPECT_EQ(buffer.download(), (std::vector<int>{10, -1, 20, 1, 30, -1, 2, -1, -1, 3}));
  EXPECT_THROW(zs::sort_by_key(this->exec(), keys, buffer.view().slice(0, 1, 8, 3)),
               zs::InvalidArgument);
}

TYPED_TEST(SortContracts, SortedInputNeedsNoScratchForItsItems) {
  const auto ids = generate<int>(50'000, 0, [](Index i, auto) { return i / 7; });
  const Edges<TypeParam> edges(ids, ids, 50'000);
  TestResource<TypeParam> resource;
  zs::sort_coo(this->exec().with(resource), edges.coo());
  EXPECT_LT(resource.peak, 2048U);
  EXPECT_TRUE(edges.unchanged());
}

TYPED_TEST(SortContracts, AnEighthOfTheDataIsEnoughFromAMillionEdges) {
  for (const Index size : {Index{1} << 20, Index{1} << 26, (Index{1} << 33) + 1}) {
    // scratch_bytes touches no data, so the columns need only be apart.
    const TestBuffer<int, TypeParam> pair(2);
    using Ids = zs::View<int, 1, typename TypeParam::space>;
    const auto edges = zs::coo(Ids(pair.data(), {size}, {2}), Ids(pair.data() + 1, {size}, {2}),
                               {size / 16, size / 16});
    const auto call = [&](const auto& exec) { zs::sort_coo(exec, edges); };
    std::vector<TypeParam> executors{this->exec()};
    if constexpr (std::is_same_v<TypeParam, zs::Host>)
      executors = {zs::Host{1}, zs::Host{8}, zs::Host{256}};
    for (const TypeParam& exec : executors) {
      EXPECT_LE(zs::scratch_bytes(exec, call), 1.1 * 8 * size);
      EXPECT_LE(zs::scratch_bytes(exec.scratch_limit(size), call), std::size_t(size));
    }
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

  // The executor keeps a copy of a temporary, and of a const handle.
  const std::pmr::polymorphic_allocator<std::byte> empty(std::pmr::null_memory_resource());
  const zs::Host pooled = zs::Host{}.with(std::pmr::polymorphic_allocator<int>(&pool));
  const Edges<zs::Host> third(1000, 50);
  EXPECT_THROW(zs::sort_coo(zs::Host{}.with(empty), third.coo()), std::bad_alloc);
  zs::sort_coo(pooled, third.coo());
  EXPECT_TRUE(third.sorted());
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
