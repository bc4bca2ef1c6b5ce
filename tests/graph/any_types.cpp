// Types that are known only at run time go to the same calls, and bad ones throw.
#include <zipstride/zipstride.hpp>

#include "edges.hpp"

namespace {

template <class Exec>
class AnyTypes : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(AnyTypes);

TYPED_TEST(AnyTypes, ManyPayloadsMoveInOneSort) {
  using Any = zs::AnyView<typename TypeParam::space>;
  const EdgeList list = random_edges(this->enough, 300, 200);
  const Uploaded<TypeParam> edges(list);
  std::vector<TestBuffer<float, TypeParam>> buffers;
  std::vector<Any> properties{edges.id.view()};
  for (unsigned seed = 0; seed < 12; ++seed)
    properties.emplace_back(buffers.emplace_back(random_floats(list.size(), seed)).view());
  zs::sort_coo(this->exec(),
               zs::coo(Any{edges.row.view()}, Any{edges.col.view()}, edges.shape, properties));
  const Longs order = list.sorted_order();
  EXPECT_EQ(edges.col.download(), gather(list.cols, order));
  EXPECT_EQ(edges.id.download(), order);
  for (unsigned seed = 0; seed < 12; ++seed)
    EXPECT_EQ(buffers[seed].download(), gather(random_floats(list.size(), seed), order));
}

TYPED_TEST(AnyTypes, EachPayloadHasItsReducer) {
  using Any = zs::AnyView<typename TypeParam::space>;
  const EdgeList list = random_edges(3000, 30, 20);
  const std::vector<float> weights = random_floats(list.size());
  const Coalesced expected(list, weights);
  const Uploaded<TypeParam> edges(list);
  const auto weight = this->upload(weights);
  const auto graph = edges.with(std::vector<Any>{weight.view(), edges.id.view()});
  const Index kept =
      zs::coalesce(this->exec(), graph, std::vector<zs::AnyReducer>{zs::Sum{}, zs::Max{}});
  Longs lasts;
  for (const auto& [edge, run] : list.runs()) lasts.push_back(run.back());
  EXPECT_EQ(head(weight.download(), kept), expected.weights);
  EXPECT_EQ(head(edges.id.download(), kept), lasts);
  EXPECT_TRUE(zs::is_coalesced(this->exec(), graph.first(kept)));
}

TYPED_TEST(AnyTypes, ReductionsConvertAsTypedOnesDo) {
  using Any = zs::AnyView<typename TypeParam::space>;
  const auto values = this->upload(std::vector<std::int8_t>{100, 100, -7});
  const auto offsets = this->upload(Ints{0, 2, 2, 3}), targets = this->upload(Ints{2, 0, 2});
  const auto sums = this->upload(Longs{9, 9, 9});
  const auto means = this->upload(std::vector<double>{9, 9, 9});
  zs::segmented_reduce(this->exec(), Any{values.view()}, Any{offsets.view()}, Any{sums.view()},
                       zs::AnyReducer{zs::Sum{}});
  zs::scatter(this->exec(), Any{values.view()}, Any{targets.view()}, Any{means.view()}, zs::Mean{},
              zs::IfEmpty{-1});
  EXPECT_EQ(sums.download(), (Longs{200, 0, -7}));
  EXPECT_EQ(means.download(), (std::vector<double>{100, -1, 46.5}));
}

TYPED_TEST(AnyTypes, WhatATypedCallWouldNotCompileThrowsBeforeAnyWrite) {
  using Any = zs::AnyView<typename TypeParam::space>;
  using Space = typename TypeParam::space;
  const EdgeList list = random_edges(100, 30, 20);
  const Uploaded<TypeParam> edges(list), out(list);
  const auto weight = this->upload(random_floats(100));
  const auto pairs = this->upload(std::vector<std::array<int, 2>>(100));
  const Any row = edges.row.view(), col = edges.col.view(), id = edges.id.view(),
            real = weight.view();
  const Any read_only = zs::View<const Index, 1, Space>(edges.id.view());
  const TypeParam exec = this->exec();
  const auto graph = [&](const auto&... payloads) {
    return zs::coo(row, col, edges.shape, payloads...);
  };
#define EXPECT_REFUSED(call, part) \
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] { call; }), part)
  EXPECT_REFUSED(zs::sort_coo(exec, zs::coo(row, real, edges.shape)), "float32");
  EXPECT_REFUSED(zs::sort_coo(exec, graph(read_only)), "only for reading");
  EXPECT_REFUSED(zs::sort_coo(exec, graph(id.first(99))), "100 and 99");
  EXPECT_REFUSED(zs::sort_coo(exec, graph(id), out.with(real)), "float32");
  EXPECT_REFUSED(zs::sort_coo(exec, graph(id), out.with()), "1 columns");
  EXPECT_REFUSED(zs::sort_coo(exec, graph(id), real), "integers");
  EXPECT_REFUSED(zs::sort(exec, Any{pairs.view()}), "opaque64");
  EXPECT_REFUSED(zs::sort(exec, std::vector<Any>{}), "empty");
  EXPECT_REFUSED(zs::sort_by_key(exec, row, std::vector<Any>{col, id.first(5)}), "5");
  EXPECT_REFUSED(zs::coalesce(exec, graph(id, pairs.view())), "needs integers or floats");
  EXPECT_REFUSED(zs::coalesce(exec, graph(id), std::vector<zs::AnyReducer>(2, zs::Sum{})),
                 "2 reducers");
  EXPECT_REFUSED(zs::coalesce(exec, graph(id), zs::AnyReducer{zs::ArgMax{}}), "ArgMax");
  EXPECT_REFUSED(zs::scatter(exec, real, row, id, zs::Sum{}), "reals cannot");
  EXPECT_REFUSED(zs::scatter(exec, id, row, col, zs::Max{}), "must hold every value");
  EXPECT_REFUSED(zs::degrees(exec, row, real), "integers");
  EXPECT_REFUSED(Any(edges.row.data(), {zs::ElementType::Kind::real, 3}, {1}, {3}),
                 "no element type");
#undef EXPECT_REFUSED
  EXPECT_TRUE(edges.holds(list) && out.holds(list));
}

}  // namespace
