// The calls that sort or coalesce into other arrays, and leave their input alone.
#include <zipstride/edge_sets.hpp>

#include "edges.hpp"

namespace {

template <class Exec>
class Outputs : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Outputs);

std::vector<EdgeList> edges_in_every_order() {
  std::vector<EdgeList> lists = assorted_edges();
  lists.push_back(mesh_edges(6000));
  const EdgeList raw = random_edges(5000, 40, 30);
  const Longs order = raw.sorted_order();
  lists.push_back({gather(raw.rows, order), gather(raw.cols, order), 40, 30});
  return lists;
}

// Without a limit, and with one that makes the call take a slower way where it has one.
template <class Exec, class Call>
std::vector<Exec> plain_and_limited(const Exec& exec, const Call& call) {
  const Exec limited = exec.scratch_limit(zs::scratch_bytes(exec, call) / 2);
  const auto probe = [&] { zs::scratch_bytes(limited, call); };
  if (message_of<zs::InvalidArgument>(probe) != "nothing was thrown") return {exec};
  return {exec, limited};
}

TYPED_TEST(Outputs, SortCooWritesWiderIdsAndWidePayloads) {
  for (const EdgeList& list : edges_in_every_order()) {
    SCOPED_TRACE(list.size());
    const Index size = list.size();
    const Uploaded<TypeParam> in(list);
    const std::vector<float> features = random_floats(9 * size);
    const auto wide = this->upload(features);
    const TestBuffer<Index, TypeParam> row(size + 1), id(size + 1), permutation(size);
    const TestBuffer<int, TypeParam> col(size + 1);
    const TestBuffer<float, TypeParam> wide_out(9 * (size + 1));
    const auto out =
        zs::coo(row.view(), col.view(), in.shape, id.view(), wide_out.view(size + 1, 9));
    const auto call = [&](const TypeParam& exec) {
      zs::sort_coo(exec, in.with(in.id.view(), wide.view(size, 9)), out, zs::CooOrder::row_col,
                   permutation.view());
    };
    const Longs order = list.sorted_order();
    const Ints rows = gather(list.rows, order);
    for (const TypeParam& exec : plain_and_limited(this->exec(), call)) {
      call(exec);
      EXPECT_EQ(head(row.download(), size), Longs(rows.begin(), rows.end()));
      EXPECT_EQ(head(col.download(), size), gather(list.cols, order));
      EXPECT_EQ(head(id.download(), size), order);
      EXPECT_EQ(permutation.download(), order);
      EXPECT_EQ(head(wide_out.download(), 9 * size), gather(features, order, 9));
      EXPECT_TRUE(in.holds(list));
    }
  }
}

TYPED_TEST(Outputs, CoalesceAgreesWithAMap) {
  for (const EdgeList& list : edges_in_every_order()) {
    SCOPED_TRACE(list.size());
    const std::vector<float> weights = random_floats(list.size());
    const Coalesced expected(list, weights);
    const Uploaded<TypeParam> in(list), out(list);
    const auto weight = this->upload(weights), sums = this->upload(weights);
    const TestBuffer<Index, TypeParam> counts(list.size()), map(list.size());
    const Index kept =
        zs::coalesce(this->exec(), in.with(weight.view()), out.with(sums.view()), zs::Sum{},
                     zs::DuplicateCounts{counts.view()}, zs::EntryMap{map.view()});
    EXPECT_EQ(head(out.row.download(), kept), expected.list.rows);
    EXPECT_EQ(head(out.col.download(), kept), expected.list.cols);
    EXPECT_EQ(head(sums.download(), kept), expected.weights);
    EXPECT_EQ(head(counts.download(), kept), expected.counts);
    EXPECT_EQ(map.download(), expected.entry_map);
    EXPECT_TRUE(in.holds(list));
    EXPECT_EQ(weight.download(), weights);
  }
}

TYPED_TEST(Outputs, AReducerMakesACsrOrCscWithoutDuplicates) {
  for (const EdgeList& list : edges_in_every_order()) {
    for (const bool by_column : {false, true}) {
      SCOPED_TRACE(testing::Message() << list.size() << (by_column ? " by column" : ""));
      const std::vector<float> weights = random_floats(list.size());
      const Coalesced expected(by_column ? list.transposed() : list, weights);
      const Uploaded<TypeParam> in(list);
      const auto weight = this->upload(weights), sums = this->upload(weights);
      const TestBuffer<Index, TypeParam> offsets(expected.list.num_rows + 1), counts(list.size()),
          map(list.size());
      const TestBuffer<int, TypeParam> indices(list.size());
      const auto matrix = zs::csr(offsets.view(), indices.view(), sums.view());
      const zs::EntryMap entry_map{map.view()};
      const auto call = [&](const TypeParam& exec) {
        if (by_column)
          return zs::coo_to_csc(exec, in.with(weight.view()), matrix, entry_map, zs::Sum{});
        return zs::coo_to_csr(exec, in.with(weight.view()), matrix, zs::Sum{},
                              zs::DuplicateCounts{counts.view()});
      };
      for (const TypeParam& exec : plain_and_limited(this->exec(), call)) {
        const auto distinct = matrix.first(call(exec));
        EXPECT_EQ(offsets.download(), expected.list.offsets());
        EXPECT_EQ(download(distinct.indices()), expected.list.cols);
        EXPECT_EQ(download(distinct.template payload<0>()), expected.weights);
        if (by_column) {
          EXPECT_EQ(map.download(), expected.entry_map);
        } else {
          EXPECT_EQ(head(counts.download(), distinct.size()), expected.counts);
        }
        EXPECT_TRUE(in.holds(list));
      }
    }
  }
}

TYPED_TEST(Outputs, AnOutputThatCannotTakeTheResultIsRefusedUntouched) {
  const EdgeList list = random_edges(500, 300, 300), other = random_edges(500, 300, 300, 2);
  const Uploaded<TypeParam> in(list), out(other);
  const TestBuffer<std::int8_t, TypeParam> narrow(500);
  const auto expect_refusal = [&](const auto& to, const char* part) {
    EXPECT_CONTAINS(
        message_of<zs::InvalidArgument>([&] { zs::sort_coo(this->exec(), in.coo(), to); }), part);
    EXPECT_CONTAINS(
        message_of<zs::InvalidArgument>([&] { zs::coalesce(this->exec(), in.coo(), to); }), part);
  };
  expect_refusal(out.coo().first(499), "room for 499");
  expect_refusal(out.with(in.id.view()), "overlap");
  expect_refusal(zs::coo(out.row.view(), out.col.view(), {300, 299}, out.id.view()), "299 columns");
  expect_refusal(zs::coo(narrow.view(), out.col.view(), {300, 300}, out.id.view()),
                 "the output's ids");
  const auto too_small = zs::coo(in.row.view(), in.col.view(), {100, 300}, in.id.view());
  EXPECT_THROW(zs::coalesce(this->exec(), too_small, out.coo()), zs::OutOfRange);
  EXPECT_TRUE(in.holds(list) && out.holds(other));
}

#if defined(ZIPSTRIDE_WITH_CUDA)
using OutputsOnCuda = CudaTest;

TEST_F(OutputsOnCuda, ABuildAndItsQueriesAreOneGraph) {
  constexpr Index size = 9000, vertices = 150;
  const Uploaded<zs::Cuda> edges(random_edges(size, vertices, vertices));
  const EdgeList queries = random_edges(2000, vertices, vertices, 9);
  const Uploaded<zs::Cuda> asked(queries);
  const std::vector<float> weights = random_floats(size);
  const auto weight = upload(weights), sums = upload(weights);
  const TestBuffer<int, zs::Cuda> offsets(vertices + 1), indices(size);
  const auto matrix = zs::csr(offsets.view(), indices.view(), sums.view());

  const zs::CudaNosync async = exec().nosync();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cuda_ok(cudaStreamBeginCapture(async.stream(), cudaStreamCaptureModeGlobal));
  zs::coo_to_csr(async, edges.with(weight.view()), matrix, zs::Sum{});
  zs::find_edges(async, matrix, asked.row.view(), asked.col.view(), asked.id.view());
  cuda_ok(cudaStreamEndCapture(async.stream(), &graph));
  cuda_ok(cudaGraphInstantiate(&runnable, graph, 0));

  for (const Index columns : {vertices, Index{7}, Index{60}}) {
    const EdgeList list = random_edges(size, vertices, columns, 3);
    Machine<zs::Cuda>::copy(edges.row.data(), list.rows.data(), size * sizeof(int));
    Machine<zs::Cuda>::copy(edges.col.data(), list.cols.data(), size * sizeof(int));
    cuda_ok(cudaGraphLaunch(runnable, async.stream()));
    const Coalesced expected(list, weights);
    const auto runs = expected.list.runs();
    Longs positions;
    for (Index i = 0; i < queries.size(); ++i) {
      const auto found = runs.find({queries.rows[i], queries.cols[i]});
      positions.push_back(found == runs.end() ? -1 : found->second[0]);
    }
    EXPECT_EQ(asked.id.download(), positions);
    EXPECT_EQ(head(sums.download(), offsets.download().back()), expected.weights);
  }
  cuda_ok(cudaGraphExecDestroy(runnable));
  cuda_ok(cudaGraphDestroy(graph));
}
#endif

}  // namespace
