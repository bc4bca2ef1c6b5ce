// What every graph operation promises about memory, failure and streams.
#include <algorithm>
#include <zipstride/coalesce.hpp>
#include <zipstride/csr.hpp>
#include <zipstride/filter.hpp>
#include <zipstride/graph_facts.hpp>
#include <zipstride/memory.hpp>
#include <zipstride/renumber.hpp>

#include "edges.hpp"

namespace {

enum class Call {
  coalesce,
  coalesce_with_map,
  coo_to_csr,
  coo_to_csr_in_input_order,
  symmetrize,
  transpose,
  sort_csr,
  csr_to_coo,
  remove_self_loops,
  degrees,
  renumber,
  end
};

std::vector<Call> all_calls() {
  std::vector<Call> calls(static_cast<std::size_t>(Call::end));
  for (std::size_t i = 0; i < calls.size(); ++i) calls[i] = static_cast<Call>(i);
  return calls;
}

// All the arrays that any call reads or writes. The shape is square.
template <class Memory>
struct Workbench {
  explicit Workbench(const EdgeList& list)
      : edges(list),
        offsets(list.offsets()),
        offsets_out(Longs(list.num_rows + 1)),
        row_out(Ints(2 * list.size())),
        col_out(Ints(2 * list.size())),
        id_out(Longs(2 * list.size())),
        count(Longs{edges.row.size()}) {}

  template <class Exec>
  void run(const Exec& exec, Call call) const {
    const Index size = edges.row.size();
    const auto coo = edges.coo();
    const auto both_ways = zs::coo(row_out.view(), col_out.view(), edges.shape, id_out.view());
    const auto coo_out = both_ways.first(size);
    const auto csr = zs::csr(offsets.view(), edges.col.view(), edges.id.view());
    const auto csr_out = zs::csr(offsets_out.view(), coo_out.col(), coo_out.template payload<0>());
    const auto ids = zs::zip(coo.row(), coo.col());
    const auto kept = scalar(count);
    switch (call) {
      case Call::coalesce:
        return void(zs::coalesce(exec, coo, zs::Sum{}, kept));
      case Call::coalesce_with_map:
        return void(zs::coalesce(exec, coo, zs::Mean{}, kept, zs::EntryMap{coo_out.row()}));
      case Call::coo_to_csr:
        return zs::coo_to_csr(exec, coo, csr_out, zs::EdgeIds{coo_out.row()});
      case Call::coo_to_csr_in_input_order:
        return zs::coo_to_csr(exec, coo, csr_out, zs::CsrOrder::input);
      case Call::symmetrize:
        return void(zs::symmetrize(exec, coo, both_ways, zs::Sum{}, zs::SelfLoops::remove, kept));
      case Call::transpose:
        return zs::transpose(exec, csr, csr_out);
      case Call::sort_csr:
        return zs::sort_csr(exec, csr);
      case Call::csr_to_coo:
        return zs::csr_to_coo(exec, csr, coo_out);
      case Call::remove_self_loops:
        return void(zs::remove_self_loops(exec, coo, kept));
      case Call::degrees:
        return zs::degrees(exec, coo.row(), offsets_out.view());
      default:
        return void(zs::renumber(exec, ids, ids, row_out.view(), kept));
    }
  }

  // Everything that `call` specifies. Entries beyond a count are left out.
  std::vector<Longs> state(Call call) const {
    const Index kept = count.download()[0];
    const auto part = [&](const auto& buffer, bool cut) {
      const auto values = buffer.download();
      return Longs(values.begin(), cut ? values.begin() + kept : values.end());
    };
    const bool in = call <= Call::coalesce_with_map || call == Call::remove_self_loops;
    const bool out = call == Call::symmetrize;
    return {part(edges.row, in), part(edges.col, in), part(edges.id, in), part(offsets_out, false),
            part(row_out, out),  part(col_out, out),  part(id_out, out),  Longs{kept}};
  }

  Uploaded<Memory> edges;
  TestBuffer<Index, Memory> offsets, offsets_out;
  TestBuffer<int, Memory> row_out, col_out;
  TestBuffer<Index, Memory> id_out, count;
};

// The other files check this result against a map.
std::vector<Longs> plain_result(const EdgeList& list, Call call) {
  const Workbench<zs::Host> bench(list);
  bench.run(zs::Host{1}, call);
  return bench.state(call);
}

template <class Exec>
class GraphContracts : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(GraphContracts);

TYPED_TEST(GraphContracts, AFailedAllocationChangesNothing) {
  const EdgeList list = random_edges(2000, 90, 90);
  for (const Call call : all_calls()) {
    SCOPED_TRACE(static_cast<int>(call));
    const Workbench<TypeParam> bench(list);
    const auto before = bench.state(call);
    for (int fail_at = 0;; ++fail_at) {
      TestResource<TypeParam> resource{fail_at};
      try {
        bench.run(this->exec().with(resource), call);
        EXPECT_EQ(resource.calls, fail_at);
        break;
      } catch (const std::bad_alloc&) {
        ASSERT_TRUE(bench.state(call) == before);
        ASSERT_EQ(resource.held, 0U);
      }
    }
    EXPECT_TRUE(bench.state(call) == plain_result(list, call));
  }
}

TYPED_TEST(GraphContracts, ABufferOfScratchBytesIsEnough) {
  // In the second list the ids use few of the shape's bits, which changes the sort's plan.
  EdgeList narrow = random_edges(3000, 200, 200);
  narrow.num_rows = narrow.num_cols = 70'000;
  for (const EdgeList& list : {random_edges(3000, 200, 200), narrow}) {
    for (const Call call : all_calls()) {
      SCOPED_TRACE(static_cast<int>(call));
      const Workbench<TypeParam> bench(list);
      const auto before = bench.state(call);
      const auto bytes = zs::scratch_bytes(this->exec(), [&](auto exec) { bench.run(exec, call); });
      EXPECT_TRUE(bench.state(call) == before);
      const TestBuffer<char, TypeParam> buffer(bytes + 3);
      zs::BufferResource resource(buffer.data() + 3, bytes);
      bench.run(this->exec().with(resource), call);
      EXPECT_TRUE(bench.state(call) == plain_result(list, call));
    }
  }
}

TYPED_TEST(GraphContracts, TooSmallALimitNamesTheLeastThatWorks) {
  const EdgeList list = random_edges(12'000, 500, 500);
  for (const Call call : all_calls()) {
    SCOPED_TRACE(static_cast<int>(call));
    const Workbench<TypeParam> bench(list);
    const auto before = bench.state(call);
    TestResource<TypeParam> resource;
    const auto refusal = [&](std::size_t limit) {
      return message_of<zs::InvalidArgument>(
          [&] { bench.run(this->exec().with(resource).scratch_limit(limit), call); });
    };
    const std::string text = refusal(0);
    const std::size_t at = text.find("at least ");
    if (at == std::string::npos) {
      EXPECT_EQ(resource.peak, 0U) << text;
    } else {
      const std::size_t least = std::stoul(text.substr(at + 9));
      EXPECT_CONTAINS(refusal(least - 1), text.substr(at));
      EXPECT_TRUE(bench.state(call) == before);
      EXPECT_EQ(refusal(least), "nothing was thrown");
      EXPECT_LE(resource.peak, least);
    }
    EXPECT_TRUE(bench.state(call) == plain_result(list, call));
  }
}

// Ids alone are the hardest case: the limit is one byte per edge.
TYPED_TEST(GraphContracts, AnEighthOfTheDataIsEnough) {
  constexpr Index size = 1 << 20;
  const EdgeList list = random_edges(size, 1 << 16, 1 << 16);
  Longs keys(size);
  for (Index i = 0; i < size; ++i) keys[i] = Index{list.rows[i]} << 16 | list.cols[i];
  zs::sort(zs::Host{}, zs::host_view(keys));
  const auto cols_of = [](const Longs& packed) {
    Ints cols;
    for (const Index key : packed) cols.push_back(static_cast<int>(key & 0xffff));
    return cols;
  };

  const Uploaded<TypeParam> edges(list);
  TestResource<TypeParam> resource;
  const auto frugal = this->exec().with(resource).scratch_limit(size);
  const TestBuffer<Index, TypeParam> offsets(list.num_rows + 1);
  const TestBuffer<int, TypeParam> indices(size);
  zs::coo_to_csr(frugal, edges.with(), zs::csr(offsets.view(), indices.view()));
  EXPECT_TRUE(offsets.download() == list.offsets());
  EXPECT_TRUE(indices.download() == cols_of(keys));

  const Index kept = zs::coalesce(frugal, edges.with());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  EXPECT_TRUE(head(edges.col.download(), kept) == cols_of(keys));
  EXPECT_LE(resource.peak, std::size_t{size});
}

#if defined(ZIPSTRIDE_WITH_CUDA)

using GraphsOnCuda = CudaTest;

// The calls that can work in pieces also get a limit that makes them do so.
std::vector<zs::CudaNosync> plain_and_frugal(const zs::Cuda& gpu, Call call) {
  if (call > Call::coo_to_csr) return {gpu.nosync()};
  return {gpu.nosync(), gpu.nosync().scratch_limit(90'000)};
}

TEST_F(GraphsOnCuda, NosyncIsCaptured) {
  for (const Index size : {0, 9000}) {
    const EdgeList list = random_edges(size, 200, 200);
    for (const Call call : all_calls()) {
      SCOPED_TRACE(static_cast<int>(call));
      for (const zs::CudaNosync& async : plain_and_frugal(exec(), call)) {
        const Workbench<zs::Cuda> bench(list);
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t runnable = nullptr;
        cuda_ok(cudaStreamBeginCapture(async.stream(), cudaStreamCaptureModeGlobal));
        bench.run(async, call);
        cuda_ok(cudaStreamEndCapture(async.stream(), &graph));
        cuda_ok(cudaGraphInstantiate(&runnable, graph, 0));
        cuda_ok(cudaGraphLaunch(runnable, async.stream()));
        EXPECT_TRUE(bench.state(call) == plain_result(list, call));
        cuda_ok(cudaGraphExecDestroy(runnable));
        cuda_ok(cudaGraphDestroy(graph));
      }
    }
  }
}

// The simulator and compute-sanitizer catch a stray access.
TEST_F(GraphsOnCuda, ABrokenPromiseStaysInsideTheArrays) {
  const EdgeList list = random_edges(9000, 200, 200);
  std::mt19937 random(7);
  Ints noise(list.size());
  for (int& value : noise) value = static_cast<int>(random());
  for (const Call call : all_calls()) {
    SCOPED_TRACE(static_cast<int>(call));
    for (const zs::CudaNosync& async : plain_and_frugal(exec(), call)) {
      const Workbench<zs::Cuda> bench(list);
      Machine<zs::Cuda>::copy(bench.edges.row.data(), noise.data(), 4 * noise.size());
      Machine<zs::Cuda>::copy(bench.edges.col.data(), noise.data() + 1, 4 * (noise.size() - 1));
      Machine<zs::Cuda>::copy(bench.offsets.data(), noise.data(), 8 * bench.offsets.size());
      bench.run(async, call);
      EXPECT_LE(bench.count.download()[0], 2 * list.size());
    }
  }
}

#endif

}  // namespace
