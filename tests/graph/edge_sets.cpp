// Lookups, unions and differences, against std::map.
#include <detail/runtime/host/vectors.hpp>
#include <zipstride/coalesce.hpp>
#include <zipstride/edge_sets.hpp>

#include "edges.hpp"

namespace {

template <class Exec>
class EdgeSets : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(EdgeSets);

using EdgeMap = std::map<std::pair<Index, Index>, float>;

// About `size` distinct edges, whose ids are multiples of `step`.
EdgeMap random_set(Index size, Index vertices, unsigned seed, Index step = 1) {
  const EdgeList list = random_edges(size, vertices, vertices, seed);
  EdgeMap edges;
  for (Index i = 0; i < size; ++i)
    edges[{list.rows[i] * step, list.cols[i] * step}] = static_cast<float>(i % 97 + seed) / 7;
  return edges;
}

template <class Id, class Exec>
struct UploadedSet {
  template <class T, class Field>
  static std::vector<T> column(const EdgeMap& edges, const Field& field) {
    std::vector<T> values;
    for (const auto& entry : edges) values.push_back(static_cast<T>(field(entry)));
    return values;
  }

  explicit UploadedSet(const EdgeMap& edges)
      : row(column<Id>(edges, [](auto entry) { return entry.first.first; })),
        col(column<Id>(edges, [](auto entry) { return entry.first.second; })),
        weight(column<float>(edges, [](auto entry) { return entry.second; })) {}
  explicit UploadedSet(Index size)
      : row(std::vector<Id>(size, 99)),
        col(std::vector<Id>(size, 99)),
        weight(std::vector<float>(size, 99)) {}

  auto coo(Index vertices) const {
    return zs::coo(row.view(), col.view(), {vertices, vertices}, weight.view());
  }

  // The first `count` entries must be those of `edges`, and the others untouched.
  void expect(Index count, const EdgeMap& edges, bool rows = true) const {
    ASSERT_EQ(count, static_cast<Index>(edges.size()));
    const UploadedSet<Id, zs::Host> wanted(edges);
    const auto padded = [&](auto values) { return values.resize(row.size(), 99), values; };
    EXPECT_TRUE(!rows || row.download() == padded(wanted.row.download()));
    EXPECT_TRUE(col.download() == padded(wanted.col.download()));
    EXPECT_TRUE(weight.download() == padded(wanted.weight.download()));
  }

  TestBuffer<Id, Exec> row, col;
  TestBuffer<float, Exec> weight;
};

Longs offsets_of(const EdgeMap& edges, Index rows) {
  Longs offsets(rows + 1);
  for (const auto& entry : edges) ++offsets[entry.first.first + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

template <class Combine>
EdgeMap united(EdgeMap a, const EdgeMap& b, const Combine& combine) {
  for (const auto& [edge, weight] : b) {
    if (const auto [at, added] = a.insert({edge, weight}); !added)
      at->second = combine(at->second, weight);
  }
  return a;
}

EdgeMap without(EdgeMap a, const EdgeMap& b) {
  for (const auto& entry : b) a.erase(entry.first);
  return a;
}

template <class Exec>
void check_merge_and_difference(const Exec& exec, Index many) {
  const Index cases[][3] = {
      {0, 0, 3},    {0, 9, 4},        {9, 0, 4},        {40, 40, 5},       {700, 5, 40},
      {5, 700, 40}, {many, 300, 400}, {300, many, 400}, {many, many, 300}, {many, many, 9000}};
  for (const auto& [size_a, size_b, vertices] : cases) {
    SCOPED_TRACE(testing::Message() << size_a << " and " << size_b);
    const EdgeMap a = random_set(size_a, vertices, 1), b = random_set(size_b, vertices, 2);
    const EdgeMap both = united(a, b, std::plus<>()), rest = without(a, b);
    const UploadedSet<int, Exec> x(a), y(b), all(size_a + size_b), left(size_a);
    all.expect(zs::merge(exec, x.coo(vertices), y.coo(vertices), all.coo(vertices)), both);
    left.expect(zs::difference(exec, x.coo(vertices), y.coo(vertices), left.coo(vertices)), rest);

    // As CSRs of other types, into outputs that are just long enough.
    const UploadedSet<std::uint16_t, Exec> narrow(b);
    const UploadedSet<Index, Exec> wide_all(both.size()), wide_left(rest.size());
    const TestBuffer<Index, Exec> starts_a(offsets_of(a, vertices)),
        starts_b(offsets_of(b, vertices));
    const TestBuffer<Index, Exec> starts(vertices + 1);
    const auto csr = [](const auto& offsets, const auto& set) {
      return zs::csr(offsets.view(), set.col.view(), set.weight.view());
    };
    wide_all.expect(
        zs::merge(exec, csr(starts_a, x), csr(starts_b, narrow), csr(starts, wide_all), zs::Last{}),
        united(b, a, [](float own, float) { return own; }), false);
    EXPECT_TRUE(starts.download() == offsets_of(both, vertices));
    wide_left.expect(
        zs::difference(exec, csr(starts_a, x), zs::csr(starts_b.view(), narrow.col.view()),
                       csr(starts, wide_left)),
        rest, false);
    EXPECT_TRUE(starts.download() == offsets_of(rest, vertices));
  }
}

TYPED_TEST(EdgeSets, MergeAndDifferenceAgreeWithAMap) {
  check_merge_and_difference(this->exec(), this->enough * 3 / 2);
}

#if defined(ZIPSTRIDE_DETAIL_VECTORS)
using MergeVectorsOnHost = VectorTest;
INSTANTIATE_TEST_SUITE_P(Lanes, MergeVectorsOnHost, testing::Values(0, 8, 16));

TEST_P(MergeVectorsOnHost, AgreeWithAMap) { check_merge_and_difference(zs::Host{3}, 30'000); }
#endif

TYPED_TEST(EdgeSets, EqualGraphsAndIdsAbove32Bits) {
  constexpr Index step = Index{1} << 50, vertices = 200 * step;
  const EdgeMap a = random_set(9000, 200, 1, step), b = random_set(9000, 200, 2, step);
  const UploadedSet<Index, TypeParam> x(a), y(b), out(18'000), same(18'000), none(9000);
  const auto exec = this->exec();
  out.expect(zs::merge(exec, x.coo(vertices), y.coo(vertices), out.coo(vertices), zs::Mean{}),
             united(a, b, [](float p, float q) { return (p + q) / 2; }));
  same.expect(zs::merge(exec, x.coo(vertices), x.coo(vertices), same.coo(vertices), zs::Max{}), a);
  none.expect(zs::difference(exec, x.coo(vertices), x.coo(vertices), none.coo(vertices)), {});
}

TYPED_TEST(EdgeSets, MergeReducesEachPayloadItsOwnWay) {
  const auto row = this->upload(Ints{0, 1, 2, 1, 1}), col = this->upload(Ints{0, 1, 2, 0, 1});
  const auto features = this->upload(Ints{1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  const auto tags = this->upload(std::vector<char>{'a', 'b', 'c', 'd', 'e'});
  const auto part = [&](Index begin, Index end) {
    return zs::coo(row.view().slice(0, begin, end), col.view().slice(0, begin, end), {3, 3},
                   features.view(5, 2).slice(0, begin, end), tags.view().slice(0, begin, end));
  };
  const TestBuffer<int, TypeParam> rows(4), cols(4), merged(8);
  const TestBuffer<char, TypeParam> kept(4);
  const auto out =
      zs::coo(rows.view(), cols.view(), {3, 3}, merged.view(2, 4).permute({1, 0}), kept.view());
  EXPECT_EQ(
      zs::merge(this->exec(), part(0, 3), part(3, 5), out, std::tuple{zs::Product{}, zs::First{}}),
      4);
  EXPECT_EQ(merged.download(), (Ints{1, 7, 27, 5, 2, 8, 40, 6}));
  EXPECT_EQ(kept.download(), (std::vector<char>{'a', 'd', 'b', 'c'}));
}

TEST(EdgeSetsOnHost, AUsersReducerSeesTheValueOfAFirst) {
  Ints id{0}, x{10}, y{3}, row(2), col(2), out(2);
  const auto graph = [](Ints& rows, Ints& cols, Ints& values) {
    return zs::coo(zs::host_view(rows), zs::host_view(cols), {1, 1}, zs::host_view(values));
  };
  EXPECT_EQ(zs::merge(zs::Host{}, graph(id, id, x), graph(id, id, y), graph(row, col, out),
                      std::minus<>()),
            1);
  EXPECT_EQ(out[0], 7);
}

TYPED_TEST(EdgeSets, AFaultAnywhereIsNamedBeforeAnyWrite) {
  constexpr Index vertices = 500;
  const EdgeMap edges = random_set(2 * this->enough, vertices, 1);
  const auto size = static_cast<Index>(edges.size());
  const UploadedSet<int, TypeParam> good(edges), out(2 * size);
  const auto merge = [&](const auto& a, const auto& b, Index room) {
    zs::merge(this->exec(), a.coo(vertices), b.coo(vertices), out.coo(vertices).first(room));
  };
  for (const Index at : {Index{1}, Index{512}, size / 3, size / 3 + 1, size - 1}) {
    const UploadedSet<int, TypeParam> bad(edges);
    for (const auto* ids : {&bad.row, &bad.col})
      Machine<TypeParam>::copy(ids->data() + at, ids->data() + at - 1, sizeof(int));
    const std::string place = " is not coalesced: entry " + std::to_string(at) + " does";
    EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] { merge(bad, good, 2 * size); }),
                    "a" + place);
    EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] { merge(good, bad, 2 * size); }),
                    "b" + place);
    const int outside = at % 2 == 0 ? -1 : vertices;
    Machine<TypeParam>::copy(bad.col.data() + at, &outside, sizeof outside);
    EXPECT_CONTAINS(message_of<zs::OutOfRange>([&] { merge(good, bad, 2 * size); }),
                    "entry " + std::to_string(at) + " has column");
  }
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] { merge(good, good, size - 1); }),
                  "has room for");
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] { merge(out, good, size); }), "overlap");
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] {
                    zs::difference(this->exec(), good.coo(vertices), good.coo(vertices + 1),
                                   out.coo(vertices));
                  }),
                  "must be the same");
  out.expect(0, {});
}

TYPED_TEST(EdgeSets, FindEdgesGivesTheFirstMatch) {
  for (const EdgeList& list : assorted_edges()) {
    SCOPED_TRACE(list.size());
    const Longs order = list.sorted_order();
    const EdgeList sorted{gather(list.rows, order), gather(list.cols, order), list.num_rows,
                          list.num_cols};
    const auto runs = sorted.runs();
    const EdgeList guesses = random_edges(300, list.num_rows + 2, list.num_cols + 2, 5);
    Longs u, v, expected;
    for (Index i = 0; i < 600; ++i) {
      const bool present = i % 2 == 0 && list.size() > 0;
      u.push_back(present ? list.rows[i % list.size()] : guesses.rows[i / 2] - 1);
      v.push_back(present ? list.cols[i % list.size()] : guesses.cols[i / 2] - 1);
      const auto run = runs.find({u.back(), v.back()});
      expected.push_back(run == runs.end() ? -1 : run->second[0]);
    }
    const Uploaded<TypeParam> graph(sorted);
    const auto offsets = this->upload(sorted.offsets()), from = this->upload(u),
               to = this->upload(v);
    const auto expect = [&](const auto& edges, Index queries) {
      const TestBuffer<Index, TypeParam> found(queries);
      zs::find_edges(this->exec(), edges, from.view().slice(0, 0, queries),
                     to.view().slice(0, 0, queries), found.view());
      EXPECT_EQ(found.download(), head(expected, queries));
    };
    expect(graph.coo(), 600);
    expect(graph.coo(), 3);
    expect(zs::csr(offsets.view(), graph.col.view()), 600);

    const Longs starts = sorted.offsets();
    const auto matrix = zs::csr(zs::host_view(starts), zs::host_view(sorted.cols));
    for (Index i = 0; i < 600; ++i) ASSERT_EQ(matrix.find(u[i], v[i]), expected[i]);
  }
}

TYPED_TEST(EdgeSets, FindEdgesRefusesAnUnsortedGraph) {
  const auto row = this->upload(Ints{0, 0, 1, 1}), col = this->upload(Ints{1, 2, 1, 0});
  const auto offsets = this->upload(Ints{0, 2, 4}), found = this->upload(Ints(4));
  const auto refusal = [&](const auto& graph) {
    return message_of<zs::InvalidArgument>(
        [&] { zs::find_edges(this->exec(), graph, row.view(), col.view(), found.view()); });
  };
  EXPECT_CONTAINS(refusal(zs::coo(row.view(), col.view(), {2, 3})), "not sorted: entry 3 ");
  EXPECT_CONTAINS(refusal(zs::csr(offsets.view(), col.view())), "not sorted: entry 3 ");
}

TYPED_TEST(EdgeSets, SymmetrizeWorksInTheFrontOfItsOutput) {
  for (const Index size : {0, 1, 2, 3, 1001}) {
    const EdgeList list = random_edges(size, 40, 40);
    std::map<std::pair<int, int>, Index> sums;
    for (Index i = 0; i < size; ++i) {
      sums[{list.rows[i], list.cols[i]}] += i;
      sums[{list.cols[i], list.rows[i]}] += i;
    }
    const Uploaded<TypeParam> edges({head(list.rows, 2 * size), head(list.cols, 2 * size), 40, 40});
    const Index count = zs::symmetrize(this->exec(), edges.coo().first(size), edges.coo(),
                                       zs::Sum{}, zs::SelfLoops::mirror);
    ASSERT_EQ(count, static_cast<Index>(sums.size()));
    const Ints rows = edges.row.download(), cols = edges.col.download();
    const Longs values = edges.id.download();
    Index at = 0;
    for (const auto& [edge, sum] : sums) {
      ASSERT_TRUE(edge == std::pair(rows[at], cols[at]) && sum == values[at]) << at;
      ++at;
    }
  }
}

}  // namespace
