// Subgraphs, each row's best entries, and samples.
#include <cmath>
#include <set>
#include <zipstride/subgraph.hpp>

#include "edges.hpp"
#include "support/oracle.hpp"

namespace {

template <class Exec>
class Take : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Take);

// An output with edge ids, for an input whose payload is each entry's position.
template <class Exec>
struct Taken {
  explicit Taken(Index room)
      : row(Longs(room, -1)), col(Longs(room, -1)), payload(room), ids(room) {}

  auto coo(Index rows, Index cols) const {
    return zs::coo(row.view(), col.view(), {rows, cols}, payload.view());
  }
  auto edge_ids() const { return zs::EdgeIds{ids.view()}; }

  // Checks that the entries are those of `list` at their edge ids, and returns the ids.
  template <class Label>
  Longs positions(Index count, const EdgeList& list, const Label& label) const {
    const Ints narrow = head(ids.download(), count);
    Longs found(narrow.begin(), narrow.end()), rows(row.size(), -1), cols = rows;
    for (Index i = 0; i < count; ++i) {
      rows[i] = label(list.rows.at(found[i]));
      cols[i] = label(list.cols.at(found[i]));
    }
    EXPECT_TRUE(row.download() == rows && col.download() == cols);
    EXPECT_TRUE(head(payload.download(), count) == found);
    return found;
  }
  Longs positions(Index count, const EdgeList& list) const {
    return positions(count, list, [](Index id) { return id; });
  }

  TestBuffer<Index, Exec> row, col, payload;
  TestBuffer<int, Exec> ids;
};

template <class Exec>
struct UploadedMatrix : Uploaded<Exec> {
  explicit UploadedMatrix(const EdgeList& list) : Uploaded<Exec>(list), offsets(list.offsets()) {}
  auto csr() const { return zs::csr(offsets.view(), this->col.view(), this->id.view()); }
  TestBuffer<Index, Exec> offsets;
};

EdgeList with_degrees(const Longs& degrees) {
  const auto rows = static_cast<Index>(degrees.size());
  EdgeList list{{}, {}, rows, 1000};
  for (int row = 0; row < rows; ++row) list.rows.insert(list.rows.end(), degrees[row], row);
  list.cols = random_below<int>(list.size(), 1000, 3);
  return list;
}

TYPED_TEST(Take, SubgraphKeepsTheOrderOfEdgesAndOfVertices) {
  for (const Index entries : {Index{0}, Index{65}, this->enough}) {
    const Index n = 7 + entries / 50;
    EdgeList list = random_edges(entries, n, n);
    std::sort(list.rows.begin(), list.rows.end());
    Longs vertices = count_up(n);
    std::shuffle(vertices.begin(), vertices.end(), std::mt19937(1));
    vertices.resize(n * 2 / 3);
    Longs label(n, -1), rank(n), expected;
    for (std::size_t i = 0; i < vertices.size(); ++i) label[vertices[i]] = static_cast<Index>(i);
    std::vector<char> flags(n);
    for (Index v = 0, seen = 0; v < n; ++v)
      rank[v] = seen, seen += flags[v] = label[v] >= 0 ? 1 : 0;
    for (Index i = 0; i < entries; ++i) {
      if (label[list.rows[i]] >= 0 && label[list.cols[i]] >= 0) expected.push_back(i);
    }

    const UploadedMatrix<TypeParam> graph(list);
    const auto chosen = this->upload(vertices);
    const auto bytes = this->upload(flags);
    const zs::View<const bool, 1, typename TypeParam::space> mask(
        reinterpret_cast<const bool*>(bytes.data()), {n}, {1});
    const auto expect = [&, kept = chosen.size()](const auto& edges, const auto& given,
                                                  const Longs& labels, Index extent) {
      const Taken<TypeParam> same(expected.size()), renamed(expected.size());
      Index count =
          zs::subgraph(this->exec(), edges, given, same.coo(extent, extent), same.edge_ids());
      EXPECT_TRUE(same.positions(count, list) == expected);
      count = zs::subgraph(this->exec(), edges, given, renamed.coo(kept, kept), zs::Relabel{},
                           renamed.edge_ids());
      EXPECT_TRUE(renamed.positions(count, list, [&](Index id) { return labels[id]; }) == expected);
    };
    expect(graph.coo(), chosen.view(), label, n);
    expect(graph.csr(), chosen.view(), label, n);
    expect(graph.coo(), mask, rank, n);
    constexpr Index huge = Index{1} << 50;  // No table has that many vertices.
    expect(zs::coo(graph.row.view(), graph.col.view(), {huge, huge}, graph.id.view()),
           chosen.view(), label, huge);
  }
}

TYPED_TEST(Take, BadArgumentsAreRefusedBeforeAnyWrite) {
  const EdgeList list{{0, 0, 1, 2}, {1, 2, 2, 0}, 3, 3};
  const UploadedMatrix<TypeParam> graph(list);
  const Taken<TypeParam> out(3);
  const auto exec = this->exec();
  const auto all = this->upload(Ints{2, 1, 0}), twice = this->upload(Ints{1, 2, 1}),
             far = this->upload(Ints{3});
  const auto invalid = [](const auto& call) { return message_of<zs::InvalidArgument>(call); };
  const auto outside = [](const auto& call) { return message_of<zs::OutOfRange>(call); };
  const auto to = out.coo(3, 3);
  EXPECT_CONTAINS(invalid([&] { zs::subgraph(exec, graph.coo(), all.view(), to); }),
                  "has 4 entries, but the output has room for 3");
  EXPECT_CONTAINS(
      invalid([&] { zs::subgraph(exec, graph.coo(), twice.view(), to, zs::Relabel{}); }),
      "vertex 1 is given twice");
  EXPECT_CONTAINS(invalid([&] { zs::subgraph(exec, graph.coo(), twice.view(), out.coo(2, 2)); }),
                  "needs [3, 3]");
  EXPECT_CONTAINS(outside([&] { zs::subgraph(exec, graph.coo(), far.view(), to); }), "vertex id 3");
  EXPECT_CONTAINS(invalid([&] { zs::top_k(exec, graph.csr(), graph.col.view(), 2, to); }),
                  "room for 3");
  EXPECT_CONTAINS(invalid([&] { zs::top_k(exec, graph.csr(), all.view(), 1, to); }), "the scores");
  EXPECT_CONTAINS(invalid([&] { zs::top_k(exec, graph.csr(), graph.col.view(), -1, to); }),
                  "below 0");
  EXPECT_CONTAINS(invalid([&] { zs::sample_neighbors(exec, graph.csr(), all.view(), 2, 1, to); }),
                  "room for 3");
  EXPECT_CONTAINS(outside([&] { zs::sample_neighbors(exec, graph.csr(), far.view(), 1, 1, to); }),
                  "row 3");
  EXPECT_CONTAINS(
      outside([&] { zs::sample_neighbors(exec, graph.csr(), twice.view(), 1, 1, out.coo(3, 2)); }),
      "entry 2 has column 2");
  const auto offsets = this->upload(Ints{0, 3, 2, 4});
  EXPECT_CONTAINS(invalid([&] {
                    zs::sample_neighbors(exec,
                                         zs::csr(offsets.view(), graph.col.view(), graph.id.view()),
                                         all.view(), 1, 1, to);
                  }),
                  "must ascend");
  EXPECT_TRUE(out.positions(0, list).empty());
}

// Rows around the lengths that one warp and one thread take alone, among runs of empty rows.
TYPED_TEST(Take, TopKIsTheFrontOfAStableSort) {
  Longs degrees{0, 0, 1024, 1025, 3, 0, 0, 0, 0, 33, 8193, 17'000, 1, 100, 0, 2500, 8192, 11, 0};
  for (const int degree : random_below<int>(200, 40, 1))
    degrees.push_back(degree % 3 == 0 ? 0 : degree);
  const EdgeList list = with_degrees(degrees);
  const UploadedMatrix<TypeParam> matrix(list);
  const Longs offsets = list.offsets();
  const auto check = [&](const auto& scores, std::initializer_list<Index> ks) {
    const Positions order =
        stable_order(list.size(), {by(list.rows), by(scores, zs::Order::descending)});
    const auto uploaded = this->upload(scores);
    for (const Index k : ks) {
      Longs expected;
      for (Index i = 0; i < list.size(); ++i) {
        if (i - offsets[list.rows[i]] < k) expected.push_back(order[i]);
      }
      std::sort(expected.begin(), expected.end());
      const Taken<TypeParam> out(expected.size() + 1);
      const Index count = zs::top_k(this->exec(), matrix.csr(), uploaded.view(), k,
                                    out.coo(list.num_rows, list.num_cols), out.edge_ids());
      EXPECT_TRUE(out.positions(count, list) == expected) << k;
    }
  };
  check(random_bits<float>(list.size(), 1), {0, 1, 10, 3000});
  check(random_below<std::int8_t>(list.size(), 4, 2), {10, 5000, INT64_MAX});
  check(generate<double>(list.size(), 3,
                         [](Index i, auto) {
                           return i % 5 == 0 ? NAN : i % 7 == 0 ? -0.0 : double(i);
                         }),
        {20});
}

TYPED_TEST(Take, ASampleHasDistinctEntriesOfEachRowInTurn) {
  const Longs degrees{0, 1, 5, 64, 65, 66, 300, 20'000};
  const EdgeList list = with_degrees(degrees);
  const UploadedMatrix<TypeParam> matrix(list);
  const UploadedMatrix<zs::Host> on_host(list);
  const Ints rows{7, 0, 3, 3, 1, 6, 5, 4, 2, 0};
  for (const Index fanout :
       {Index{0}, Index{1}, Index{5}, Index{64}, Index{65}, Index{299}, INT64_MAX}) {
    SCOPED_TRACE(fanout);
    Ints expected_rows;
    for (const int row : rows)
      expected_rows.insert(expected_rows.end(), std::min(fanout, degrees[row]), row);
    const Taken<TypeParam> out(expected_rows.size());
    const Longs drawn =
        out.positions(zs::sample_neighbors(this->exec(), matrix.csr(), this->upload(rows).view(),
                                           fanout, 9, out.coo(8, 1000), out.edge_ids()),
                      list);
    ASSERT_EQ(gather(list.rows, drawn), expected_rows);
    auto next = drawn.begin();
    for (const int row : rows) {
      const Index count = std::min(fanout, degrees[row]);
      EXPECT_EQ(static_cast<Index>(std::set<Index>(next, next + count).size()), count);
      next += count;
    }
    for (const std::uint64_t seed : {9, 10}) {
      const Taken<zs::Host> again(drawn.size());
      zs::sample_neighbors(zs::Host{1}, on_host.csr(), zs::host_view(rows), fanout, seed,
                           again.coo(8, 1000));
      EXPECT_EQ(again.payload.download() == drawn, seed == 9 || fanout == 0 || fanout == INT64_MAX);
    }
  }
}

// Pearson's statistic, in standard deviations from its mean.
double chi_squared_score(const std::map<Longs, Index>& counts, Index outcomes, Index trials) {
  const double expected = double(trials) / double(outcomes), freedom = double(outcomes - 1);
  double sum = expected * double(outcomes - static_cast<Index>(counts.size()));
  for (const auto& entry : counts) sum += std::pow(double(entry.second) - expected, 2) / expected;
  return (sum - freedom) / std::sqrt(2 * freedom);
}

// Every subset must be as likely as any other. A large one is told by the entries that it lacks.
TEST(TakeOnHost, SamplesPassAChiSquaredTest) {
  constexpr Index trials = 20'000;
  for (const auto& [degree, fanout, subsets] : {std::array<Index, 3>{7, 3, 35},
                                                {500, 1, 500},
                                                {40, 2, 780},
                                                {67, 65, 2211},
                                                {129, 128, 129}}) {
    const UploadedMatrix<zs::Host> matrix(with_degrees({degree}));
    const Taken<zs::Host> out(trials * fanout);
    const Ints rows(trials / 2);
    // Half of the trials are repeats of a row in one call, and half have seeds of their own.
    const auto whole = out.coo(1, 1000);
    zs::sample_neighbors(zs::Host{}, matrix.csr(), zs::host_view(rows), fanout, 1, whole);
    std::map<Longs, Index> counts;
    for (Index trial = 0; trial < trials; ++trial) {
      if (trial >= trials / 2)
        zs::sample_neighbors(zs::Host{}, matrix.csr(), zs::host_view(rows.data(), 1), fanout, trial,
                             whole.first(fanout));
      const Index* const drawn = out.payload.data() + (trial < trials / 2 ? trial * fanout : 0);
      std::vector<char> has(degree);
      for (Index i = 0; i < fanout; ++i) has[drawn[i]] = 1;
      Longs subset;
      for (Index entry = 0; entry < degree; ++entry) {
        if ((has[entry] != 0) == (fanout < degree / 2)) subset.push_back(entry);
      }
      ++counts[subset];
    }
    EXPECT_LT(std::abs(chi_squared_score(counts, subsets, trials)), 3.5)
        << degree << ", " << fanout;
  }
}

}  // namespace
