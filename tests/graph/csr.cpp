#include <algorithm>
#include <zipstride/owning_graph.hpp>

#include "edges.hpp"

namespace {

template <class Exec>
class Csr : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Csr);

Longs order_by_row(const EdgeList& list) {
  return EdgeList{list.rows, Ints(list.size()), list.num_rows, 1}.sorted_order();
}

// Room for a CSR with int32 indices, int64 offsets and one payload.
template <class Exec>
struct Room {
  explicit Room(const EdgeList& list)
      : offsets(list.num_rows + 1), indices(list.size()), id(list.size()) {}

  auto csr() const { return zs::csr(offsets.view(), indices.view(), id.view()); }

  void expect(const EdgeList& list, const Longs& order) const {
    EXPECT_EQ(offsets.download(), list.offsets());
    EXPECT_EQ(indices.download(), gather(list.cols, order));
    EXPECT_EQ(id.download(), order);
  }

  TestBuffer<Index, Exec> offsets;
  TestBuffer<int, Exec> indices;
  TestBuffer<Index, Exec> id;
};

TYPED_TEST(Csr, EveryConversionAgreesWithAMap) {
  const auto exec = this->exec();
  for (const EdgeList& list : assorted_edges()) {
    SCOPED_TRACE(list.size());
    const EdgeList flipped = list.transposed();
    const Longs order = list.sorted_order();
    const Uploaded<TypeParam> edges(list);
    const Room<TypeParam> by_row(list), by_col(flipped), transposed(flipped);

    zs::coo_to_csr(exec, edges.coo(), by_row.csr(), zs::CsrOrder::input);
    by_row.expect(list, order_by_row(list));
    zs::coo_to_csc(exec, edges.coo(), by_col.csr());
    by_col.expect(flipped, flipped.sorted_order());
    EXPECT_TRUE(edges.holds(list));

    zs::transpose(exec, by_row.csr(), transposed.csr());
    transposed.expect(flipped, flipped.sorted_order());
    zs::sort_csr(exec, by_row.csr());
    by_row.expect(list, order);

    zs::csr_to_coo(exec, by_row.csr(), edges.coo());
    EXPECT_EQ(edges.row.download(), gather(list.rows, order));
    EXPECT_EQ(edges.col.download(), gather(list.cols, order));
    EXPECT_EQ(edges.id.download(), order);

    const Room<TypeParam> from_sorted(list);
    zs::offsets_from_sorted(exec, edges.row.view(), from_sorted.offsets.view());
    EXPECT_EQ(from_sorted.offsets.download(), list.offsets());
    zs::coo_to_csr(exec, edges.coo(), from_sorted.csr());
    from_sorted.expect(list, order);

    const auto turned = zs::transpose(exec, edges.coo());
    EXPECT_EQ(turned.shape(), zs::Indices<2>(list.num_cols, list.num_rows));
    EXPECT_EQ(download(turned.row()), gather(list.cols, flipped.sorted_order()));
    EXPECT_EQ(edges.id.download(), flipped.sorted_order());
  }
}

TYPED_TEST(Csr, TakesMixedTypesFeatureRowsAndEdgeIds) {
  const EdgeList list = random_edges(900, 300, 100);
  const Longs order = list.sorted_order();
  const auto row = this->upload(Longs(list.rows.begin(), list.rows.end()));
  const auto col = this->upload(list.cols);
  const Longs labels = count_up(2700);
  const auto in = this->upload(labels);
  const TestBuffer<Index, TypeParam> out(2700);
  const TestBuffer<std::uint16_t, TypeParam> offsets(301);
  const TestBuffer<std::int8_t, TypeParam> indices(900);
  const TestBuffer<int, TypeParam> edge_ids(900);
  zs::coo_to_csr(this->exec(), zs::coo(row.view(), col.view(), {300, 100}, in.view(900, 3)),
                 zs::csr(offsets.view(), indices.view(), out.view(900, 3)),
                 zs::EdgeIds{edge_ids.view()});
  const auto widened = [](const auto& values) { return Longs(values.begin(), values.end()); };
  EXPECT_EQ(widened(offsets.download()), list.offsets());
  EXPECT_EQ(widened(indices.download()), widened(gather(list.cols, order)));
  EXPECT_EQ(widened(edge_ids.download()), order);
  EXPECT_EQ(out.download(), gather(labels, order, 3));
}

TYPED_TEST(Csr, EmptyShapesGiveZeroOffsets) {
  for (const Index extent : {0, 3}) {
    const Uploaded<TypeParam> edges({{}, {}, extent, extent});
    const auto matrix = zs::to_csr(this->exec(), edges.coo());
    EXPECT_EQ(download(matrix.view().offsets()), Longs(extent + 1));
  }
}

TYPED_TEST(Csr, RefusesOffsetsThatAreTooNarrow) {
  using Space = typename TypeParam::space;
  const auto zero = this->upload(Ints{0}), offsets = this->upload(Ints{7, 7});
  const Index size = (Index{1} << 31) + 6;
  const zs::View<int, 1, Space> ids(zero.data(), {size}, {0});
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] {
                    zs::coo_to_csr(this->exec(), zs::coo(ids, ids, {1, 1}),
                                   zs::csr(offsets.view(), ids));
                  }),
                  "the offsets cannot hold 2147483654");
}

TYPED_TEST(Csr, RefusesBadInputBeforeWriting) {
  const auto exec = this->exec();
  const EdgeList list{{2, 0, 1}, {0, 3, 1}, 3, 3};
  const Uploaded<TypeParam> edges(list);
  const auto offsets = this->upload(Longs{0, 2, 1, 3}), id = this->upload(Longs{9, 9, 9});
  const auto indices = this->upload(Ints{2, 1, 0});
  const auto matrix = zs::csr(offsets.view(), indices.view(), id.view());
  const auto invalid = [](const auto& call) { return message_of<zs::InvalidArgument>(call); };

  EXPECT_CONTAINS(message_of<zs::OutOfRange>([&] { zs::coo_to_csr(exec, edges.coo(), matrix); }),
                  "entry 1");
  EXPECT_CONTAINS(invalid([&] {
                    zs::coo_to_csr(exec, edges.coo(),
                                   zs::csr(offsets.view(), edges.col.view(), id.view()));
                  }),
                  "overlap");
  EXPECT_CONTAINS(invalid([&] {
                    zs::coo_to_csr(exec, edges.coo(),
                                   zs::csr(id.view(), indices.view(), id.view()));
                  }),
                  "3 offsets");
  EXPECT_CONTAINS(invalid([&] { zs::sort_csr(exec, matrix); }), "offset 2 is 1");
  EXPECT_CONTAINS(invalid([&] { zs::csr_to_coo(exec, matrix, edges.coo()); }), "offset 2");
  EXPECT_CONTAINS(invalid([&] { zs::validate(exec, matrix, 3); }), "offset 2");
  EXPECT_CONTAINS(invalid([&] { zs::offsets_from_sorted(exec, edges.row.view(), offsets.view()); }),
                  "not sorted");
  EXPECT_TRUE(edges.holds(list));
  EXPECT_EQ(offsets.download(), (Longs{0, 2, 1, 3}));
  EXPECT_EQ(indices.download(), (Ints{2, 1, 0}));
}

TYPED_TEST(Csr, OwningFormsAllocateTheirResult) {
  const auto exec = this->exec();
  const EdgeList list{{2, 0, 2, 1}, {0, 1, 0, 1}, 3, 3};
  const Uploaded<TypeParam> edges(list);

  const auto merged = zs::coalesced(exec, edges.coo());
  const auto matrix = zs::to_csr<int>(exec, merged.view());
  EXPECT_EQ(download(matrix.view().offsets()), (Ints{0, 1, 2, 3}));
  EXPECT_EQ(download(matrix.view().template payload<0>()), (Longs{1, 3, 2}));

  const auto by_col = zs::to_csc(exec, edges.coo());
  EXPECT_EQ(download(by_col.view().indices()), (Ints{2, 2, 0, 1}));
  auto back = zs::to_coo(exec, matrix.view(), 3);
  EXPECT_EQ(download(back.view().row()), (Ints{0, 1, 2}));
  back.truncate(1);
  EXPECT_EQ(back.size(), 1);
  EXPECT_THROW(back.truncate(2), zs::InvalidArgument);

  const auto both = zs::symmetrized(exec, edges.coo(), zs::Max{}, zs::SelfLoops::remove);
  EXPECT_EQ(download(both.view().col()), (Ints{1, 2, 0, 0}));
  EXPECT_TRUE(edges.holds(list));
}

}  // namespace
