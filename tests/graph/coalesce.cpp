#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <zipstride/coalesce.hpp>
#include <zipstride/coo_tensor.hpp>

#include "edges.hpp"

namespace {

template <class Exec>
class Coalesce : public BackendTest<Exec> {
 protected:
  // What `reducer` makes of one run.
  template <class T, class Reducer>
  T merged(const std::vector<T>& values, const Reducer& reducer) {
    const Ints zeros(values.size());
    const auto row = this->upload(zeros), col = this->upload(zeros);
    const auto value = this->upload(values);
    const auto edges = zs::coo(row.view(), col.view(), {1, 1}, value.view());
    EXPECT_EQ(zs::coalesce(this->exec(), edges, reducer), 1);
    return value.download()[0];
  }
};
ZIPSTRIDE_BACKEND_SUITE(Coalesce);

TYPED_TEST(Coalesce, AgreesWithAMap) {
  for (const EdgeList& list : assorted_edges()) {
    SCOPED_TRACE(list.size());
    const Uploaded<TypeParam> edges(list);
    Longs values = count_up(list.size());
    std::shuffle(values.begin(), values.end(), std::mt19937(1));
    const auto first = this->upload(values), last = this->upload(values);
    const auto least = this->upload(values), greatest = this->upload(values);
    const TestBuffer<int, TypeParam> counts(list.size());
    const TestBuffer<Index, TypeParam> map(list.size());
    const Index kept = zs::coalesce(
        this->exec(),
        edges.with(edges.id.view(), first.view(), last.view(), least.view(), greatest.view()),
        std::tuple{zs::Sum{}, zs::First{}, zs::Last{}, zs::Min{}, zs::Max{}},
        zs::EntryMap{map.view()}, zs::DuplicateCounts{counts.view()});

    Ints lengths;
    Longs sums, firsts, lasts, minima, maxima, new_positions(list.size());
    for (const auto& [edge, run] : list.runs()) {
      for (const Index i : run) new_positions[i] = static_cast<Index>(sums.size());
      lengths.push_back(static_cast<int>(run.size()));
      sums.push_back(std::accumulate(run.begin(), run.end(), Index{0}));
      firsts.push_back(run.front());
      lasts.push_back(run.back());
      const Longs own = gather(values, run);
      minima.push_back(*std::min_element(own.begin(), own.end()));
      maxima.push_back(*std::max_element(own.begin(), own.end()));
    }
    ASSERT_EQ(kept, static_cast<Index>(sums.size()));
    EXPECT_EQ(head(edges.row.download(), kept), gather(list.rows, firsts));
    EXPECT_EQ(head(edges.col.download(), kept), gather(list.cols, firsts));
    EXPECT_EQ(head(edges.id.download(), kept), sums);
    EXPECT_EQ(head(first.download(), kept), gather(values, firsts));
    EXPECT_EQ(head(least.download(), kept), minima);
    EXPECT_EQ(head(last.download(), kept), gather(values, lasts));
    EXPECT_EQ(head(greatest.download(), kept), maxima);
    EXPECT_EQ(head(counts.download(), kept), lengths);
    EXPECT_EQ(map.download(), new_positions);
  }
}

TYPED_TEST(Coalesce, FloatSumsDependOnlyOnPositionWithinTheRun) {
  EdgeList list{{}, {}, 20, 1};
  std::mt19937 random(3);
  std::vector<float> weights, expected;
  for (const int length : {3, 255, 256, 257, 1, 511, 513, 65'535, 2, 65'537, 66'000, 300}) {
    std::vector<float> run(length);
    for (float& value : run)
      value = std::ldexp(static_cast<float>(random()), int(random() % 9) - 30);
    list.rows.insert(list.rows.end(), length, static_cast<int>(expected.size()));
    weights.insert(weights.end(), run.begin(), run.end());
    expected.push_back(sum_in_groups(run));
  }
  list.cols.resize(list.rows.size());
  const Uploaded<TypeParam> edges(list);
  const auto weight = this->upload(weights);
  const Index kept = zs::coalesce(this->exec(), edges.with(weight.view()));
  EXPECT_EQ(head(weight.download(), kept), expected);
}

TYPED_TEST(Coalesce, ReducesEveryKindOfNumber) {
  constexpr Index most = std::numeric_limits<Index>::max();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(this->merged(count_up(100'000), zs::Sum{}), 4'999'950'000);
  EXPECT_EQ(this->merged(Longs{most, most, most - 3}, zs::Mean{}), most - 1);
  EXPECT_EQ(this->merged(Longs{-3, -4}, zs::Mean{}), -3);
  EXPECT_EQ(this->merged(Longs{-3, 4, 5}, zs::Product{}), -60);
  using Bytes = std::vector<std::int8_t>;
  EXPECT_EQ(this->merged(Bytes{5, -7, 6}, zs::Min{}), -7);
  EXPECT_EQ(this->merged(Bytes{100, 100}, zs::Sum{}), -56);
  EXPECT_EQ(this->merged(std::vector<std::uint64_t>{1, ~0UL, 2}, zs::Max{}), ~0UL);
  using Reals = std::vector<double>;
  EXPECT_EQ(this->merged(Reals{1, 2}, zs::Mean{}), 1.5);
  EXPECT_EQ(this->merged(Reals{1.5, -2}, zs::Product{}), -3);
  EXPECT_EQ(this->merged(Reals{2, -2}, zs::Sum{}), 0);  // An explicit zero stays.
  for (const Reals& values : {Reals{nan, 1, 2}, Reals{1, nan, 2}, Reals{1, 2, nan}}) {
    EXPECT_TRUE(std::isnan(this->merged(values, zs::Min{})));
    EXPECT_TRUE(std::isnan(this->merged(values, zs::Max{})));
  }
  using Label = std::array<char, 3>;
  EXPECT_EQ(this->merged(std::vector<Label>{{"ab"}, {"cd"}}, zs::Last{}), Label{"cd"});
}

TYPED_TEST(Coalesce, ReducesFeatureRowsInAnyLayout) {
  const EdgeList list = random_edges(3000, 6, 6);
  const Index size = list.size();
  const Longs values = count_up(3 * size);
  const Uploaded<TypeParam> edges(list);
  const auto by_edge = this->upload(values), by_feature = this->upload(values);
  const Index kept = zs::coalesce(
      this->exec(), edges.with(by_edge.view(size, 3), by_feature.view(3, size).permute({1, 0})));

  const Longs dense = by_edge.download(), strided = by_feature.download();
  Index entry = 0;
  for (const auto& [edge, run] : list.runs()) {
    const Index sum = std::accumulate(run.begin(), run.end(), Index{0});
    const auto length = static_cast<Index>(run.size());
    for (Index f = 0; f < 3; ++f) {
      EXPECT_EQ(dense[3 * entry + f], 3 * sum + f * length);
      EXPECT_EQ(strided[f * size + entry], sum + f * size * length);
    }
    ++entry;
  }
  EXPECT_EQ(kept, entry);
}

TYPED_TEST(Coalesce, KeepsApartKeysThatWouldCollideIn64Bits) {
  const auto ids = this->upload(Longs{Index{1} << 31, 7, 0, 7});
  const auto table = ids.view(2, 2);
  const Index extent = Index{1} << 33;
  EXPECT_EQ(
      zs::coalesce(this->exec(), zs::coo(table.select(1, 0), table.select(1, 1), {extent, extent})),
      2);
  EXPECT_EQ(ids.download(), (Longs{0, 7, Index{1} << 31, 7}));
}

TYPED_TEST(Coalesce, RefusesBadArgumentsBeforeWriting) {
  const EdgeList list{{2, 1, 1, 3}, {0, 0, 0, 0}, 3, 1};
  const Uploaded<TypeParam> edges(list);
  EXPECT_CONTAINS(message_of<zs::OutOfRange>([&] { zs::coalesce(this->exec(), edges.coo()); }),
                  "entry 3");
  const auto with_counts = [&](const auto& counts) {
    return message_of<zs::InvalidArgument>(
        [&] { zs::coalesce(this->exec(), edges.coo(), zs::Sum{}, zs::DuplicateCounts{counts}); });
  };
  EXPECT_CONTAINS(with_counts(edges.id.view()), "overlap");
  EXPECT_CONTAINS(with_counts(edges.id.view().slice(0, 0, 3)), "is 3, but must be 4");
  EXPECT_TRUE(edges.holds(list));
}

TYPED_TEST(Coalesce, SymmetrizeFollowsTheSelfLoopRule) {
  for (const Index size : {0, 5, 6000}) {
    const EdgeList list = random_edges(size, size == 5 ? 40 : 4, size == 5 ? 40 : 4);
    for (const auto loops : {zs::SelfLoops::keep, zs::SelfLoops::mirror, zs::SelfLoops::remove}) {
      std::map<std::pair<int, int>, Longs> expected;
      for (Index i = 0; i < size; ++i) {
        const bool loop = list.rows[i] == list.cols[i];
        if (loop && loops == zs::SelfLoops::remove) continue;
        expected[{list.rows[i], list.cols[i]}].push_back(i);
        if (loop && loops == zs::SelfLoops::keep) continue;
        expected[{list.cols[i], list.rows[i]}].push_back(i);
      }

      const Uploaded<TypeParam> in(list);
      const TestBuffer<Index, TypeParam> row(2 * size), col(2 * size), sum(2 * size),
          mean(2 * size);
      const Index kept =
          zs::symmetrize(this->exec(), in.with(in.id.view(), in.id.view()),
                         zs::coo(row.view(), col.view(), in.shape, sum.view(), mean.view()),
                         std::tuple{zs::Sum{}, zs::Mean{}}, loops);
      Longs rows, cols, sums, means;
      for (const auto& [edge, run] : expected) {
        rows.push_back(edge.first);
        cols.push_back(edge.second);
        sums.push_back(std::accumulate(run.begin(), run.end(), Index{0}));
        means.push_back(sums.back() / static_cast<Index>(run.size()));
      }
      EXPECT_EQ(head(row.download(), kept), rows);
      EXPECT_EQ(head(col.download(), kept), cols);
      EXPECT_EQ(head(sum.download(), kept), sums);
      EXPECT_EQ(head(mean.download(), kept), means);
      EXPECT_TRUE(in.holds(list));
    }
  }
}

TYPED_TEST(Coalesce, SymmetrizeRefusesARectangle) {
  const Uploaded<TypeParam> in(random_edges(2, 3, 4)), out(random_edges(4, 3, 4));
  EXPECT_THROW(zs::symmetrize(this->exec(), in.coo(), out.coo(), zs::Max{}, zs::SelfLoops::keep),
               zs::InvalidArgument);
}

TYPED_TEST(Coalesce, SortsAndMergesTensorsOfMoreThan64Bits) {
  constexpr Index size = 2000, modes = 8, extent = Index{1} << 40;
  const std::array<int, modes> order = {3, 0, 7, 1, 2, 6, 5, 4};
  std::mt19937 random(5);
  Longs coordinates(modes * size);
  for (Index& coordinate : coordinates) coordinate = random() % 2 * (extent - 1);
  std::map<Longs, Longs> runs;
  for (Index i = 0; i < size; ++i) {
    Longs key;
    for (const int mode : order) key.push_back(coordinates[mode * size + i]);
    runs[key].push_back(i);
  }
  Longs sorted, sums, leading;
  for (const auto& [key, run] : runs) {
    sorted.insert(sorted.end(), run.begin(), run.end());
    sums.push_back(std::accumulate(run.begin(), run.end(), Index{0}));
    leading.push_back(key[0]);
  }

  const auto indices = this->upload(coordinates), id = this->upload(count_up(size));
  const auto tensor =
      zs::coo_tensor(indices.view(modes, size), Longs(modes, extent), id.view()).permute(order);
  zs::sort_coo(this->exec(), tensor);
  EXPECT_EQ(id.download(), sorted);
  const Index kept = zs::coalesce(this->exec(), tensor);
  EXPECT_EQ(head(id.download(), kept), sums);
  EXPECT_EQ(head(download(tensor.coordinates(0)), kept), leading);
  EXPECT_THROW((void)tensor.permute({0, 1}), zs::InvalidArgument);
}

TYPED_TEST(Coalesce, ChecksATensorsCoordinates) {
  const auto i = this->upload(Ints{1, 0}), j = this->upload(Ints{0, 0}),
             k = this->upload(Ints{0, 4});
  const auto all = zs::zip(i.view(), j.view(), k.view());
  EXPECT_CONTAINS(message_of<zs::OutOfRange>(
                      [&] { zs::coalesce(this->exec(), zs::coo_tensor(all, {2, 1, 4})); }),
                  "mode-2 coordinate 4");
  EXPECT_THROW(zs::coo_tensor(all, {2, 1}), zs::InvalidArgument);
}

TEST(CoalesceOnHost, CallsAUsersOperatorInInputOrder) {
  Ints row = {1, 0, 1, 1}, col = {0, 0, 0, 0}, digit = {1, 2, 3, 4};
  const auto edges = zs::coo(zs::host_view(row), zs::host_view(col), {2, 1}, zs::host_view(digit));
  EXPECT_EQ(zs::coalesce(zs::Host{}, edges, [](int a, int b) { return 10 * a + b; }), 2);
  EXPECT_EQ(head(digit, 2), (Ints{2, 134}));
}

}  // namespace
