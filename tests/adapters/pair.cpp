#include <thrust/copy.h>
#include <thrust/reverse.h>
#include <thrust/sort.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <string>
#include <utility>
#include <vector>
#include <zipstride/pair_iterator.hpp>

#include "support/backend.hpp"

namespace {

using Ints = std::vector<int>;
using ReadOnly = zs::PairIterator<const int, int>;

static_assert(std::is_trivially_copyable_v<zs::Pair<int>> && alignof(zs::Pair<int>) == 8);
static_assert(std::is_trivially_copyable_v<zs::PairIterator<int>>);
static_assert(sizeof(zs::PairIterator<int>) == 2 * sizeof(int*));
static_assert(std::is_same_v<ReadOnly::value_type, zs::Pair<int>>);
static_assert(std::is_convertible_v<zs::PairIterator<int>, ReadOnly>);
static_assert(!std::is_constructible_v<zs::PairIterator<int>, ReadOnly>);
static_assert(!std::is_assignable_v<ReadOnly::reference, zs::Pair<int>>);
static_assert(!std::is_assignable_v<ReadOnly::reference, ReadOnly::reference>);

class Columns : public ::testing::Test {
 protected:
  Ints rows{1, 2, 3}, cols{7, 8, 9};
  zs::PairIterator<int> it{rows.data(), cols.data()};
};

TEST_F(Columns, DglSpellingsCompile) {
  const zs::Pair<int> value = *it;
  const std::pair<int, int> from_value = value, from_reference = it[1];
  EXPECT_EQ(from_value, std::make_pair(1, 7));
  EXPECT_EQ(from_reference, std::make_pair(2, 8));
  std::sort(it, it + 3, [](const zs::Pair<int>& x, const zs::Pair<int>& y) { return y < x; });
  EXPECT_EQ(cols, (Ints{9, 8, 7}));
  zs::PairRef<int>(it.a, it.b) = zs::Pair<int>(4, 5);
  EXPECT_EQ((2 + it - 2)->second, 5);
}

TEST_F(Columns, EverySwapExchangesValues) {
  swap(it[0], it[1]);
  EXPECT_EQ(rows, (Ints{2, 1, 3}));
  auto x = it[0], y = it[2];
  std::swap(x, y);
  EXPECT_EQ(rows, (Ints{3, 1, 2}));
  using std::swap;
  swap(x, y);
  std::iter_swap(it, it + 1);
  thrust::reverse(it, it + 3);
  EXPECT_EQ(rows, (Ints{3, 2, 1}));
  EXPECT_EQ(cols, (Ints{9, 8, 7}));
}

TEST_F(Columns, AssignmentWritesThrough) {
  const auto reference = it[0];
  reference = it[2];
  it[1] = {0, 0};
  it[2] = std::make_pair(4L, 5);
  EXPECT_EQ(rows, (Ints{3, 0, 4}));
  EXPECT_EQ(cols, (Ints{9, 0, 5}));

  const zs::Pair snapshot = it[0];
  auto [row, col] = it[0];
  row = col;
  EXPECT_EQ(rows[0] * 10 + snapshot.first, 93);
}

template <class P, class Q>
std::array<bool, 6> comparisons(const P& p, const Q& q) {
  return {p == q, p != q, (p < q), (p > q), p <= q, p >= q};
}

TEST(Pairs, CompareAsStdPairDoes) {
  for (int bits = 0; bits < 16; ++bits) {
    const std::pair p{bits & 1, bits & 2}, q{(bits >> 2) & 1, (bits >> 2) & 2};
    const zs::PairRef<const int> reference(&p.first, &p.second);
    EXPECT_EQ(comparisons(reference, zs::Pair<int>(q)), comparisons(p, q));
    EXPECT_EQ(comparisons(q, reference), comparisons(q, p));
  }
}

TEST_F(Columns, MixedAndConstColumns) {
  std::vector<std::string> names{"c", "a", "b"};
  const zs::PairIterator named(names.data(), rows.data());
  thrust::stable_sort(named, named + 3);
  EXPECT_EQ(rows, (Ints{2, 3, 1}));
  EXPECT_EQ(::testing::PrintToString(*named), "(a, 2)");

  std::vector<double> wide(3);
  const ReadOnly from = it;
  thrust::copy(from, from + 3, zs::PairIterator<double, int>(wide.data(), rows.data()));
  EXPECT_EQ(wide, (std::vector<double>{2, 3, 1}));
  EXPECT_EQ(rows, cols);
}

TEST(Zips, OfTwoStridedColumnsYieldPairRefs) {
  Ints edges{3, 0, 1, 9, 1, 4};
  const auto table = zs::host_view(edges, 3, 2);
  const auto zipped = zs::zip(table.select(1, 0), table.select(1, 1));
  static_assert(std::is_same_v<decltype(zipped[0]), zs::PairRef<int>>);
  std::sort(zipped.begin(), zipped.end());
  for (auto [row, col] : zipped) col += 10 * row;
  EXPECT_EQ(edges, (Ints{1, 14, 1, 19, 3, 30}));
}

TEST_F(Columns, AZipOfThreeIsThrustsZipIterator) {
  std::vector<float> weights{0.5F, 1.5F, 2.5F};
  const auto zipped =
      zs::zip(zs::host_view(rows).reverse(0), zs::host_view(cols), zs::host_view(weights));
  thrust::sort(zipped.begin(), zipped.end());
  EXPECT_EQ(rows, (Ints{3, 2, 1}));
  EXPECT_EQ(cols, (Ints{9, 8, 7}));
  EXPECT_EQ(thrust::get<2>(zipped[0]), 2.5F);
}

TEST(Iterators, ThoseOfUnrelatedViewsDiffer) {
  std::vector<int> first(6), second(6);
  const auto check = [&](const auto& range_of) {
    EXPECT_TRUE(range_of(first).begin() + 1 == range_of(first).begin() + 1);
    EXPECT_FALSE(range_of(first).begin() == range_of(second).begin());
    EXPECT_TRUE(range_of(first).end() != range_of(second).end());
  };
  const auto matrix = [](std::vector<int>& values) { return zs::host_view(values.data(), 2, 3); };
  check(matrix);
  check([&](auto& values) { return matrix(values).rows(); });
  check([&](auto& values) { return zs::zip(zs::host_view(first), zs::host_view(values)); });
}

}  // namespace
