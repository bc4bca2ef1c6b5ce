// Filters, facts and renumbering.
#include <algorithm>
#include <climits>
#include <zipstride/coalesce.hpp>
#include <zipstride/filter.hpp>
#include <zipstride/graph_facts.hpp>
#include <zipstride/renumber.hpp>

#include "edges.hpp"

namespace {

template <class Exec>
class Edges : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Edges);

TYPED_TEST(Edges, FiltersKeepTheOthersInOrder) {
  for (const EdgeList& list : assorted_edges()) {
    SCOPED_TRACE(list.size());
    Longs off_diagonal, unmasked;
    std::vector<std::uint8_t> mask(list.size());
    for (Index i = 0; i < list.size(); ++i) {
      mask[i] = list.cols[i] % 3;
      if (list.rows[i] != list.cols[i]) off_diagonal.push_back(i);
      if (mask[i] == 0) unmasked.push_back(i);
    }
    const auto expect = [&](const Uploaded<TypeParam>& edges, Index kept, const Longs& left) {
      EXPECT_EQ(head(edges.id.download(), kept), left);
      EXPECT_EQ(head(edges.row.download(), kept), gather(list.rows, left));
      EXPECT_EQ(head(edges.col.download(), kept), gather(list.cols, left));
    };
    const Uploaded<TypeParam> a(list), b(list);
    expect(a, zs::remove_self_loops(this->exec(), a.coo()), off_diagonal);
    expect(b, zs::remove_edges(this->exec(), b.coo(), this->upload(mask).view()), unmasked);
  }
}

TEST(EdgesOnHost, APredicateSeesEveryColumn) {
  Ints row = {0, 1, 2}, col = {2, 1, 0}, features = {1, 2, 3, 4, 5, 6};
  const auto edges =
      zs::coo(zs::host_view(row), zs::host_view(col), {3, 3}, zs::host_view(features, 3, 2));
  const auto unwanted = [](int r, int c, auto feature) { return r > c || feature[1] == 2; };
  EXPECT_EQ(zs::remove_edges_if(zs::Host{}, edges, unwanted), 1);
  EXPECT_EQ(head(features, 2), (Ints{3, 4}));
}

TYPED_TEST(Edges, CountsDegreesAndKnowsWhatIsCoalesced) {
  for (const EdgeList& list : assorted_edges()) {
    SCOPED_TRACE(list.size());
    Ints expected(list.num_rows);
    for (const int row : list.rows) ++expected[row];
    const Uploaded<TypeParam> edges(list);
    const TestBuffer<int, TypeParam> degrees(list.num_rows);
    zs::degrees(this->exec(), edges.row.view(), degrees.view());
    EXPECT_EQ(degrees.download(), expected);

    const bool distinct = static_cast<Index>(list.runs().size()) == list.size();
    EXPECT_EQ(zs::is_coalesced(this->exec(), edges.coo()),
              distinct && list.sorted_order() == count_up(list.size()));
    zs::sort_coo(this->exec(), edges.coo());
    EXPECT_EQ(zs::is_coalesced(this->exec(), edges.coo()), distinct);
    const Index kept = zs::coalesce(this->exec(), edges.coo());
    EXPECT_TRUE(zs::is_coalesced(this->exec(), edges.coo().first(kept)));
  }
}

TYPED_TEST(Edges, ValidationNamesTheFirstBadEntry) {
  const auto exec = this->exec();
  const Uploaded<TypeParam> edges({{0, 1, -1, 5}, {0, 2, 0, 0}, 2, 3});
  const auto outside = [](const auto& call) { return message_of<zs::OutOfRange>(call); };
  EXPECT_CONTAINS(outside([&] { zs::validate(exec, edges.coo()); }), "entry 2 has row -1");
  EXPECT_CONTAINS(outside([&] { zs::degrees(exec, edges.row.view(), edges.id.view()); }),
                  "entry 2");
  EXPECT_NO_THROW(zs::validate(exec, edges.coo().first(2)));

  const auto offsets = this->upload(Ints{0, 1, 4});
  const auto matrix = zs::csr(offsets.view(), edges.col.view());
  EXPECT_NO_THROW(zs::validate(exec, matrix, 3));
  EXPECT_CONTAINS(outside([&] { zs::validate(exec, matrix, 2); }), "entry 1 has column 2");
}

TYPED_TEST(Edges, FiltersTakeIdsOutsideTheShape) {
  const Uploaded<TypeParam> edges({{0, -1, -1, 9, 1}, {1, -1, 0, 0, 0}, 2, 2});
  EXPECT_EQ(zs::remove_self_loops(this->exec(), edges.coo()), 4);
  const auto mask = this->upload(Ints{0, 0, 1, 0});
  EXPECT_EQ(zs::remove_edges(this->exec(), edges.coo().first(4), mask.view()), 3);
  EXPECT_EQ(head(edges.row.download(), 3), (Ints{0, -1, 1}));
  if constexpr (std::is_same_v<TypeParam, zs::Host>) {
    const auto is_sentinel = [](int row, int /*col*/, Index /*id*/) { return row == -1; };
    EXPECT_EQ(zs::remove_edges_if(this->exec(), edges.coo().first(3), is_sentinel), 2);
    EXPECT_EQ(head(edges.id.download(), 2), (Longs{0, 4}));
  }
}

TYPED_TEST(Edges, RenumberHasNoSentinel) {
  const auto row = this->upload(Ints{-1, 4}), col = this->upload(Ints{4, INT_MAX});
  const TestBuffer<int, TypeParam> original(3);
  const auto ids = zs::zip(row.view(), col.view());
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] {
                    zs::renumber(this->exec(), ids, ids, original.view().slice(0, 0, 2));
                  }),
                  "3 distinct");
  EXPECT_EQ(zs::renumber(this->exec(), ids, ids, original.view()), 3);
  EXPECT_EQ(row.download(), (Ints{0, 1}));
  EXPECT_EQ(col.download(), (Ints{1, 2}));
  EXPECT_EQ(original.download(), (Ints{-1, 4, INT_MAX}));
}

TYPED_TEST(Edges, RenumberAgreesWithAMap) {
  for (const Index size : {0, 1, 300, 301, 40'000, 50'001}) {
    std::mt19937_64 random(size);
    Longs pool = {LLONG_MIN, LLONG_MAX, 0, -1}, ids(size);
    for (Index i = 0; i < size / 3; ++i) pool.push_back(static_cast<Index>(random()));
    if (size % 2 == 1) {  // Dense ids, which go through a table.
      for (Index& id : pool) id = id % size;
    }
    for (Index& id : ids) id = pool[random() % pool.size()];
    std::map<Index, int> numbers;
    for (const Index id : ids) numbers[id] = 0;
    Longs distinct;
    for (auto& [id, number] : numbers) {
      number = static_cast<int>(distinct.size());
      distinct.push_back(id);
    }
    Ints expected;
    for (const Index id : ids) expected.push_back(numbers[id]);

    const auto old_ids = this->upload(ids);
    const TestBuffer<int, TypeParam> new_ids(size);
    const TestBuffer<Index, TypeParam> original(size);
    const Index count = zs::renumber(this->exec(), old_ids.view(), new_ids.view(), original.view());
    EXPECT_EQ(head(original.download(), count), distinct);
    EXPECT_EQ(new_ids.download(), expected);
  }
}

}  // namespace
