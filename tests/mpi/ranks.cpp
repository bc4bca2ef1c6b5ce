// Every rank makes the whole edge list, passes its slice, and checks its part of the result against
// the same stretch of the answer. No check returns early, since the other ranks would wait.
#include <algorithm>
#include <cmath>
#include <tuple>
#include <zipstride/memory.hpp>
#include <zipstride/mpi.hpp>

#include "../../src/mpi/group.hpp"
#include "../../src/mpi/router.hpp"
#include "graph/edges.hpp"
#include "world.hpp"

namespace {

enum class Spread { even, all_on_last, growing };

Index slice_begin(Index size, int rank, Spread spread) {
  if (rank == world.size) return size;
  if (spread == Spread::even) return size * rank / world.size;
  return spread == Spread::growing ? size * rank * (rank - 1) / world.size / world.size : 0;
}

template <class T>
std::vector<T> stretch(const std::vector<T>& all, Index first, Index count, Index width = 1) {
  const auto at = [&](Index i) { return all.begin() + std::min<Index>(i * width, all.size()); };
  return {at(first), at(first + count)};
}

// This rank's slice, with each edge's position in the whole list as its payload.
template <class Exec>
struct Slice {
  explicit Slice(const EdgeList& list, Spread spread = Spread::even)
      : first(slice_begin(list.size(), world.rank, spread)),
        size(slice_begin(list.size(), world.rank + 1, spread) - first),
        row(of(list.rows)),
        col(of(list.cols)),
        id(of(count_up(list.size()))),
        shape{list.num_rows, list.num_cols} {}

  template <class T>
  std::vector<T> of(const std::vector<T>& all, Index width = 1) const {
    return stretch(all, first, size, width);
  }
  auto coo() const { return zs::coo(row.view(), col.view(), shape, id.view()); }
  bool holds(const EdgeList& list) const {
    return row.download() == of(list.rows) && col.download() == of(list.cols) &&
           id.download() == of(count_up(list.size()));
  }

  Index first, size;
  TestBuffer<int, Exec> row, col;
  TestBuffer<Index, Exec> id;
  zs::Indices<2> shape;
};

// Where this rank's part starts. The parts must add up to `total`.
Index start_of(Index size, Index total) {
  Longs sizes(world.size);
  MPI_Allgather(&size, 1, MPI_INT64_T, sizes.data(), 1, MPI_INT64_T, MPI_COMM_WORLD);
  EXPECT_EQ(std::accumulate(sizes.begin(), sizes.end(), Index{0}), total);
  return std::accumulate(sizes.begin(), sizes.begin() + world.rank, Index{0});
}

Longs order_of(const EdgeList& list, zs::CooOrder order = zs::CooOrder::row_col) {
  const int* const major = (order == zs::CooOrder::col_row ? list.cols : list.rows).data();
  const int* const minor = (order == zs::CooOrder::row_col ? list.cols : list.rows).data();
  Longs positions = count_up(list.size());
  std::stable_sort(positions.data(), positions.data() + list.size(), [=](Index a, Index b) {
    return major[a] != major[b] ? major[a] < major[b] : minor[a] < minor[b];
  });
  return positions;
}

template <class Edges>
void expect_sorted(const Edges& part, const EdgeList& list, const Longs& order) {
  const Longs own = stretch(order, start_of(part.size(), list.size()), part.size());
  EXPECT_TRUE(download(part.template payload<0>()) == own);
  EXPECT_TRUE(download(part.row()) == gather(list.rows, own));
  EXPECT_TRUE(download(part.col()) == gather(list.cols, own));
  EXPECT_LE(10 * world.size * (part.size() - 1), 11 * list.size());
}

// The last has a hub, and enough edges for several rounds of the exchange.
std::vector<EdgeList> graphs() {
  return {random_edges(0, 4, 4), random_edges(2, 9, 9), random_edges(13, 3, 2),
          random_edges(700, 1, 1), random_edges(10'000, 70'000, 300)};
}

Spread next_spread() {
  static int turn = 0;
  return static_cast<Spread>(turn++ % 3);
}

template <class Exec>
class Ranks : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Ranks);

TYPED_TEST(Ranks, SortIsStableAndBalanced) {
  for (const auto order : {zs::CooOrder::row_col, zs::CooOrder::col_row, zs::CooOrder::row}) {
    for (const EdgeList& list : graphs()) {
      SCOPED_TRACE(list.size());
      const Slice<TypeParam> slice(list, next_spread());
      auto part = zs::mpi::sort_coo(this->exec(), MPI_COMM_WORLD, slice.coo(), order);
      expect_sorted(part.view(), list, order_of(list, order));
      EXPECT_TRUE(slice.holds(list));
    }
  }
}

TYPED_TEST(Ranks, SendsAnEdgeOnceAndHoldsAtMostThreeShares) {
  const EdgeList list = random_edges(Index{world.size} << 16, 1 << 20, 1 << 20);
  const Slice<TypeParam> slice(list);
  constexpr std::size_t entry_bytes = 16;
  TestResource<TypeParam> resource;
  world.bytes_sent = 0;
  auto part = zs::mpi::sort_coo(this->exec().with(resource), MPI_COMM_WORLD, slice.coo());
  const Longs order = order_of(list);
  expect_sorted(part.view(), list, order);
  EXPECT_LE(slice.size * entry_bytes + resource.peak,
            3 * entry_bytes * std::max(slice.size, part.size()));

  const Longs own = stretch(order, start_of(part.size(), list.size()), part.size());
  const Index stayed = std::count_if(own.begin(), own.end(), [&](Index position) {
    return position >= slice.first && position < slice.first + slice.size;
  });
  EXPECT_EQ(world.bytes_sent, (slice.size - stayed) * entry_bytes);
}

// Ids alone are the hardest case.
TEST(RanksOnHost, CoalesceAndCsrHoldAtMostThreeShares) {
  constexpr Index size = 1 << 19, vertices = 1 << 16;
  std::mt19937 random(world.rank);
  Ints ids(2 * size);
  for (int& id : ids) id = static_cast<int>(random() % vertices);
  const auto edges = zs::coo(zs::host_view(ids.data(), size),
                             zs::host_view(ids.data() + size, size), {vertices, vertices});
  TestResource<zs::Host> resource;
  (void)zs::mpi::coalesce(zs::Host{2}.with(resource), MPI_COMM_WORLD, edges);
  (void)zs::mpi::coo_to_csr(zs::Host{2}.with(resource), MPI_COMM_WORLD, edges);
  EXPECT_LE(8 * size + resource.peak, 3 * 8 * size);
}

// Exactly the edges that the first sample takes are in the low rows.
TEST(RanksOnHost, SortIsBalancedWhenTheSampleMisleads) {
  EdgeList list = random_edges(Index{world.size} << 15, 1000, 1000);
  for (int& row : list.rows) row += 1000;
  list.num_rows = 2000;
  const Index stride = zs::detail::ranks::first_stride(list.size(), world.size);
  for (int rank = 0; rank < world.size; ++rank) {
    const zs::detail::ranks::Slice other{{}, {}, 1 << 15, Index{rank} << 15};
    for (Index s = 0; s < other.size / stride; ++s) {
      list.rows[other.first + other.sampled(s, stride)] -= 1000;
    }
  }
  auto part = zs::mpi::sort_coo(zs::Host{3}, MPI_COMM_WORLD, Slice<zs::Host>(list).coo());
  expect_sorted(part.view(), list, order_of(list));
}

TYPED_TEST(Ranks, TransposeTakesMixedIdsAndFeatureRows) {
  const EdgeList list = random_edges(900, 100, 30);
  const Slice<TypeParam> slice(list, Spread::growing);
  constexpr Index far = Index{1} << 57;
  std::vector<std::int8_t> rows(list.rows.begin(), list.rows.end());
  Longs cols(list.cols.begin(), list.cols.end());
  for (Index& col : cols) col *= far;
  const Longs values = count_up(6 * list.size());
  const auto row = this->upload(slice.of(rows));
  const auto col = this->upload(slice.of(cols)), features = this->upload(slice.of(values, 6));
  const auto every_other = features.view(slice.size, 6).slice(1, 0, 6, 2);

  auto part = zs::mpi::transpose(this->exec(), MPI_COMM_WORLD,
                                 zs::coo(row.view(), col.view(), {100, 30 * far}, every_other));
  EXPECT_EQ(part.shape(), (zs::Indices<2>{30 * far, 100}));
  const Longs own = stretch(order_of(list.transposed()), start_of(part.size(), 900), part.size());
  EXPECT_EQ(download(part.view().row()), gather(cols, own));
  EXPECT_EQ(download(part.view().col()), gather(rows, own));
  Longs expected;
  for (const Index i : own) expected.insert(expected.end(), {6 * i, 6 * i + 2, 6 * i + 4});
  EXPECT_EQ(download(part.view().template payload<0>().flat()), expected);
}

TYPED_TEST(Ranks, CoalesceGivesTheBitsOfOneProcess) {
  for (EdgeList list : graphs()) {
    SCOPED_TRACE(list.size());
    std::vector<float> weights(list.size());
    for (Index i = 0; i < list.size(); ++i) weights[i] = std::tan(static_cast<float>(i));
    const Slice<TypeParam> slice(list, next_spread());
    const auto weight = this->upload(slice.of(weights));
    auto part = zs::mpi::coalesce(
        this->exec(), MPI_COMM_WORLD,
        zs::coo(slice.row.view(), slice.col.view(), slice.shape, slice.id.view(), weight.view()),
        std::tuple{zs::Last{}, zs::Mean{}});

    Longs last;
    for (const auto& [edge, run] : list.runs()) last.push_back(run.back());
    const Index first = start_of(part.size(), static_cast<Index>(last.size()));
    const Longs own = stretch(last, first, part.size());
    EXPECT_TRUE(download(part.view().template payload<0>()) == own);
    EXPECT_TRUE(download(part.view().row()) == gather(list.rows, own));
    EXPECT_TRUE(download(part.view().col()) == gather(list.cols, own));
    zs::coalesce(zs::Host{1},
                 zs::coo(zs::host_view(list.rows), zs::host_view(list.cols), slice.shape,
                         zs::host_view(weights)),
                 zs::Mean{});
    EXPECT_TRUE(download(part.view().template payload<1>()) ==
                stretch(weights, first, part.size()));
  }
}

TYPED_TEST(Ranks, CsrKeepsRowsWhole) {
  for (const EdgeList& list : graphs()) {
    SCOPED_TRACE(list.size());
    const Longs order = order_of(list), offsets = list.offsets();
    Longs given(world.size + 1);
    for (int r = 0; r <= world.size; ++r) given[r] = slice_begin(list.num_rows, r, Spread::growing);
    for (const Longs& wanted : {Longs{}, given}) {
      const Slice<TypeParam> slice(list, next_spread());
      auto [matrix, ranges] =
          zs::mpi::coo_to_csr(this->exec(), MPI_COMM_WORLD, slice.coo(), wanted);
      EXPECT_TRUE(wanted.empty() || ranges == wanted);
      const Index row = start_of(matrix.num_rows(), list.num_rows);
      EXPECT_EQ(stretch(ranges, world.rank, 2), (Longs{row, row + matrix.num_rows()}));

      const Index first = start_of(matrix.size(), list.size());
      Longs shifted = download(matrix.view().offsets());
      for (Index& offset : shifted) offset += first;
      EXPECT_TRUE(shifted == stretch(offsets, row, matrix.num_rows() + 1));
      const Longs own = stretch(order, first, matrix.size());
      EXPECT_TRUE(download(matrix.view().indices()) == gather(list.cols, own));
      EXPECT_TRUE(download(matrix.view().template payload<0>()) == own);

      Longs degrees(offsets.size());
      std::adjacent_difference(offsets.begin(), offsets.end(), degrees.begin());
      const Index hub = *std::max_element(degrees.begin(), degrees.end());
      EXPECT_TRUE(!wanted.empty() || matrix.size() <= list.size() / world.size + 1 + hub);
    }
  }
}

TYPED_TEST(Ranks, ABadIdThrowsEverywhere) {
  EdgeList list = random_edges(Index{100} * world.size, 9, 9);
  list.cols[list.size() - 2] = 9;
  const Slice<TypeParam> slice(list);
  const std::string text = message_of<zs::OutOfRange>(
      [&] { (void)zs::mpi::transpose(this->exec(), MPI_COMM_WORLD, slice.coo()); });
  EXPECT_CONTAINS(text, "entry 98 has column 9");
  EXPECT_CONTAINS(text, "on rank " + std::to_string(world.size - 1));
  EXPECT_TRUE(slice.holds(list));
}

TYPED_TEST(Ranks, AFailedAllocationThrowsEverywhere) {
  const EdgeList list = random_edges(60, 9, 9);
  const Slice<TypeParam> slice(list);
  for (const bool to_csr : {false, true}) {
    int fail_at = 0;
    for (bool failed = true; failed; ++fail_at) {
      TestResource<TypeParam> resource{world.rank == world.size / 2 ? fail_at : -1};
      const auto exec = this->exec().with(resource);
      failed = message_of<std::bad_alloc>([&] {
                 to_csr ? void(zs::mpi::coo_to_csr(exec, MPI_COMM_WORLD, slice.coo()))
                        : void(zs::mpi::coalesce(exec, MPI_COMM_WORLD, slice.coo()));
               }) != "nothing was thrown";
      start_of(failed ? 1 : 0, failed ? world.size : 0);
      EXPECT_TRUE(resource.fail_at < 0 || failed == (resource.calls > fail_at));
      EXPECT_EQ(resource.held, 0U);
    }
    EXPECT_GT(fail_at, 8);
    EXPECT_TRUE(slice.holds(list));
  }
}

TYPED_TEST(Ranks, KeepsWithinAScratchLimit) {
  const EdgeList list = random_edges(Index{6000} * world.size, 500, 500);
  const Slice<TypeParam> slice(list);
  constexpr std::size_t limit = 200'000;
  TestResource<TypeParam> resource;
  auto part = zs::mpi::sort_coo(this->exec().with(resource).scratch_limit(limit), MPI_COMM_WORLD,
                                slice.coo());
  expect_sorted(part.view(), list, order_of(list));
  EXPECT_LE(resource.peak, resource.held + limit);
  const auto tight = this->exec().scratch_limit(world.rank == 0 ? 5000 : limit);
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>(
                      [&] { (void)zs::mpi::sort_coo(tight, MPI_COMM_WORLD, slice.coo()); }),
                  "limit is 5000 bytes");
}

TEST(RanksOnHost, RefusesBadArgumentsEverywhere) {
  const zs::Host host;
  const Slice<zs::Host> slice(random_edges(Index{300} * world.size, 9, 9));
  const auto edges = slice.coo();
  const auto refusal = [](const auto& call) { return message_of<zs::InvalidArgument>(call); };
  const auto sort = [&](const auto& graph, zs::CooOrder order = zs::CooOrder::row_col) {
    return refusal([&] { (void)zs::mpi::sort_coo(host, MPI_COMM_WORLD, graph, order); });
  };
  EXPECT_CONTAINS(refusal([&] { (void)zs::mpi::coo_to_csr(host, MPI_COMM_WORLD, edges, {0, 8}); }),
                  "ascend from 0 to 9");
  EXPECT_CONTAINS(
      refusal([&] { (void)zs::mpi::coo_to_csr<std::uint8_t>(host, MPI_COMM_WORLD, edges); }),
      "8-bit type of the offsets");
  EXPECT_CONTAINS(refusal([&] { (void)zs::mpi::sort_coo(host, MPI_COMM_NULL, edges); }), "null");
  EXPECT_CONTAINS(refusal([&] {
                    zs::scratch_bytes(host, [&](const zs::Host& exec) {
                      (void)zs::mpi::sort_coo(exec, MPI_COMM_WORLD, edges);
                    });
                  }),
                  "scratch_bytes");
  if (world.size == 1) return;

  const bool odd = world.rank == 1;
  EXPECT_CONTAINS(sort(edges, odd ? zs::CooOrder::col_row : zs::CooOrder::row_col), "options");
  EXPECT_CONTAINS(sort(zs::coo(edges.row(), edges.col(), {9, odd ? 10 : 9})), "shape");
  EXPECT_CONTAINS(odd ? sort(zs::coo(edges.row(), edges.col(), {9, 9})) : sort(edges), "types");
}

#if defined(ZIPSTRIDE_WITH_CUDA)

using RanksOnCuda = CudaTest;

TEST_F(RanksOnCuda, MixWithRanksOnTheHost) {
  const EdgeList list = graphs().back();
  const auto check = [&](const auto& exec) {
    const Slice<std::decay_t<decltype(exec)>> slice(list);
    auto part = zs::mpi::sort_coo(exec, MPI_COMM_WORLD, slice.coo());
    expect_sorted(part.view(), list, order_of(list));
  };
  world.rank % 2 == 0 ? check(exec()) : check(zs::Host{});
}

TEST_F(RanksOnCuda, GivesAnAwareMpiPlainDeviceBuffersUnlessToldToStage) {
  // Stands for a pool, none of whose memory may reach MPI.
  struct Pool {
    TestBuffer<char, zs::Cuda> memory{1 << 24};
    zs::BufferResource resource{memory.data(), 1 << 24};
  } pool;
  const auto in_pool = [&](const void* at) {
    return at >= pool.memory.data() && at < pool.memory.data() + pool.memory.size();
  };
  const EdgeList list = graphs().back();
  const Slice<zs::Cuda> slice(list);
  for (const auto& [claim, staged] : {std::pair{true, "never"}, {true, "1"}, {false, "0"}}) {
    world.claims_cuda = claim;
    world.on_device.clear();
    ::setenv("ZIPSTRIDE_MPI_STAGED", staged, 1);
    auto part = zs::mpi::sort_coo(exec().with(pool.resource), MPI_COMM_WORLD, slice.coo());
    expect_sorted(part.view(), list, order_of(list));
    EXPECT_EQ(!world.on_device.empty(), claim && *staged == 'n' && world.size > 1);
    EXPECT_TRUE(std::none_of(world.on_device.begin(), world.on_device.end(), in_pool));
  }
}

#endif

// These take 8 GB, so they run only on request:
//
//   scripts/mpirun-local 2 test_mpi --gtest_also_run_disabled_tests --gtest_filter='Large*'
constexpr Index large = (Index{1} << 31) + 6;

TEST(LargeOnHost, DISABLED_OneRankSendsAnotherMoreEdgesThan31BitsCount) {
  const std::uint8_t one = 1;
  const auto ids = zs::host_view(&one, 1).broadcast({world.rank == 0 ? large : 0});
  Longs ranges(world.size + 1);
  ranges.back() = 3;
  auto block = zs::mpi::coo_to_csr(zs::Host{}, MPI_COMM_WORLD, zs::coo(ids, ids, {3, 3}), ranges);
  const auto matrix = block.matrix.view();
  if (world.rank + 1 < world.size) return;
  EXPECT_EQ(download(matrix.offsets()), (Longs{0, 0, large, large}));
  EXPECT_EQ(std::count(matrix.indices().data(), matrix.indices().data() + large, one), large);
}

TEST(LargeOnHost, DISABLED_AMessageHasMoreBytesThan31BitsCount) {
  zs::detail::ranks::Group group(MPI_COMM_WORLD, "test");
  std::vector<std::string> letters(world.size);
  if (world.rank == 0) letters.back().assign(large, 'a').back() = 'z';
  letters = group.exchange(std::move(letters));
  if (world.rank + 1 < world.size) return;
  EXPECT_EQ(letters[0].find_first_not_of('a'), large - 1);
  EXPECT_EQ(letters[0].substr(large - 2), "az");
}

}  // namespace
