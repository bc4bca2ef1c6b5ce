#include <set>
#include <zipstride/sample_subgraph.hpp>

#include "edges.hpp"

namespace {

struct Sampled {
  Longs vertices, row, col, edges, vertices_per_hop, edges_per_hop;

  auto all() const { return std::tie(vertices, row, col, edges, vertices_per_hop, edges_per_hop); }
};

template <class Exec>
Sampled sample_on(const Exec& exec, const Longs& offsets, const Ints& cols, const Ints& seeds,
                  const Longs& fanouts, std::uint64_t seed = 1,
                  zs::Replacement replacement = zs::Replacement::without) {
  const TestBuffer<Index, Exec> bounds(offsets);
  const TestBuffer<int, Exec> indices(cols), first(seeds);
  const auto batch = zs::sample_subgraph(exec, zs::csr(bounds.view(), indices.view()), first.view(),
                                         fanouts, seed, replacement);
  const auto fetched = [](const auto& view) {
    Longs values(view.size());
    Machine<Exec>::copy(values.data(), view.data(), values.size() * sizeof(Index));
    return values;
  };
  return {fetched(batch.vertices()), fetched(batch.row()),     fetched(batch.col()),
          fetched(batch.edges()),    batch.vertices_per_hop(), batch.edges_per_hop()};
}

// Takes the choice of entries from `found`, checks that it is allowed, and derives all else.
Sampled by_definition(const Longs& offsets, const Ints& cols, const Ints& seeds,
                      const Longs& fanouts, bool replace, const Sampled& found) {
  Sampled batch{Longs(seeds.begin(), seeds.end()), {}, {}, {}, {Index(seeds.size())}, {}};
  std::map<Index, Index> numbers;
  for (const Index seed : seeds) numbers.emplace(seed, numbers.size());
  Index drawer = 0;
  for (const Index fanout : fanouts) {
    const auto end = Index(batch.vertices.size()), edges_before = Index(batch.edges.size());
    for (; drawer < end; ++drawer) {
      const Index first = offsets[batch.vertices[drawer]],
                  last = offsets[batch.vertices[drawer] + 1];
      const bool repeats = replace && fanout >= 0 && last > first;
      const Index count = repeats      ? fanout
                          : fanout < 0 ? last - first
                                       : std::min(fanout, last - first);
      for (Index t = 0, least = first; t < count; ++t) {
        const Index entry = found.edges.at(batch.edges.size());
        EXPECT_TRUE(entry >= least && entry < last);
        least = entry + (repeats ? 0 : 1);
        const auto [number, is_new] = numbers.emplace(cols.at(entry), numbers.size());
        if (is_new) batch.vertices.push_back(cols[entry]);
        batch.row.push_back(drawer);
        batch.col.push_back(number->second);
        batch.edges.push_back(entry);
      }
    }
    batch.vertices_per_hop.push_back(Index(batch.vertices.size()) - end);
    batch.edges_per_hop.push_back(Index(batch.edges.size()) - edges_before);
  }
  return batch;
}

template <class Exec>
class Batches : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Batches);

TYPED_TEST(Batches, FollowTheDefinitionAndAgreeWithOneHostThread) {
  constexpr int vertices = 3000;
  std::mt19937 random(1);
  Longs offsets{0};
  for (int v = 0; v < vertices; ++v)
    offsets.push_back(offsets.back() + (v == 7 ? 5000 : v % 100 == 0 ? 200 : Index(random() % 12)));
  const Ints cols = random_edges(offsets.back(), 1, vertices).cols;
  Ints many(this->enough / 40);
  std::iota(many.rbegin(), many.rend(), 0);
  for (const Ints& seeds : {Ints{}, Ints{7, 100, 3}, many}) {
    for (const Longs& fanouts :
         std::vector<Longs>{{}, {0, 2}, {6, 4, 3}, {70, 1}, {-1, -1}, {2000, 64}}) {
      for (const bool replace : {false, true}) {
        if (replace && seeds.size() > 3 && !fanouts.empty() && fanouts[0] > 64) continue;
        const auto replacement = replace ? zs::Replacement::with : zs::Replacement::without;
        const Sampled found =
            sample_on(this->exec(), offsets, cols, seeds, fanouts, 5, replacement);
        ASSERT_EQ(found.all(), by_definition(offsets, cols, seeds, fanouts, replace, found).all());
        ASSERT_EQ(found.all(),
                  sample_on(zs::Host{1}, offsets, cols, seeds, fanouts, 5, replacement).all());
      }
    }
  }
}

// Each row of a ring has 8 entries, and two draws make one of 28 pairs.
TEST(BatchesOnHost, DrawsAreUniformAndIndependentAcrossRowsAndHops) {
  constexpr int degree = 8, vertices = 1000, trials = 8000;
  Longs offsets = count_up(vertices + 1);
  for (Index& offset : offsets) offset *= degree;
  Ints cols(offsets.back());
  for (int i = 0; i < vertices * degree; ++i) cols[i] = (i + 2) % vertices;
  std::map<Index, int> pairs, across_rows, across_hops;
  for (int trial = 0; trial < trials; ++trial) {
    const Longs two = sample_on(zs::Host{}, offsets, cols, {0}, {2}, trial).edges;
    const Longs ones = sample_on(zs::Host{}, offsets, cols, {0, 1}, {1, 1}, trial).edges;
    ++pairs[two[0] * degree + two[1]];
    ++across_rows[ones[0] * degree + ones[1] % degree];
    ++across_hops[ones[0] * degree + ones[2] % degree];
  }
  const auto chi_squared = [](const std::map<Index, int>& counts, int cells) {
    EXPECT_EQ(counts.size(), static_cast<std::size_t>(cells));
    const double each = double{trials} / cells;
    double sum = 0;
    for (const auto& cell : counts) sum += (cell.second - each) * (cell.second - each) / each;
    return sum;
  };
  // The 99.9th percentiles for 27 and 63 degrees of freedom.
  EXPECT_LT(chi_squared(pairs, 28), 55.5);
  EXPECT_LT(chi_squared(across_rows, 64), 103.4);
  EXPECT_LT(chi_squared(across_hops, 64), 103.4);
}

TYPED_TEST(Batches, RefuseBadSeedsFanoutsAndGraphs) {
  const auto sample = [&](const Longs& offsets, const Ints& cols, const Ints& seeds, Index fanout) {
    return [=] { sample_on(Machine<TypeParam>::exec(), offsets, cols, seeds, {fanout, fanout}); };
  };
  const Longs offsets{0, 1, 2};
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>(sample(offsets, {1, 0}, {1, 0, 1}, 1)),
                  "1 is given twice");
  EXPECT_CONTAINS(message_of<zs::OutOfRange>(sample(offsets, {1, 0}, {0, -3}, 1)), "vertex id -3");
  EXPECT_CONTAINS(message_of<zs::OutOfRange>(sample({0}, {}, {0}, 1)), "vertex id 0");
  EXPECT_CONTAINS(message_of<zs::OutOfRange>(sample(offsets, {1, 2}, {0}, 1)), "column 2");
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>(sample(offsets, {1, 0}, {0}, -2)), "below -1");
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>(sample({0, 9, 2}, {1, 0}, {0, 1}, -1)),
                  "offsets");
}

}  // namespace
