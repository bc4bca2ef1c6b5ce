// Iterators that act as pointers do, and the views for a user's own loops.
#include <thrust/tuple.h>

#include <algorithm>
#include <numeric>
#include <zipstride/zipstride.hpp>

#include "support/backend.hpp"

namespace {

using zs::Index;

template <class T>
constexpr bool rebinds_only_by_name = std::is_assignable_v<T&, T> && !std::is_assignable_v<T, T>;
using IntLine = zs::HostView<int, 1>;
static_assert(rebinds_only_by_name<IntLine> && rebinds_only_by_name<zs::AnyHostView> &&
              rebinds_only_by_name<zs::Zip<IntLine, IntLine>> &&
              rebinds_only_by_name<zs::Coo<IntLine, IntLine>> &&
              rebinds_only_by_name<zs::Csr<IntLine, IntLine>> &&
              rebinds_only_by_name<zs::HostFortranView<int, 2>> &&
              rebinds_only_by_name<zs::CooTensor<IntLine>>);
static_assert(std::is_trivially_copyable_v<zs::Csr<IntLine, IntLine>> &&
              std::is_trivially_copyable_v<zs::Packed<int, 2, zs::HostSpace>>);

TEST(ViewIterators, OfSlicesCompareAndSubtractAsPointers) {
  std::vector<int> memory(24);
  for (const Index stride : {1, 3, -2}) {
    const IntLine all(&memory[stride < 0 ? 20 : 1], {7}, {stride});
    for (Index first = 0; first <= 7; ++first) {
      for (Index last = first; last <= 7; ++last) {
        const IntLine part = all.slice(0, first, last);
        EXPECT_EQ(part.begin() - all.begin(), first);
        EXPECT_EQ(all.end() - part.end(), 7 - last);
        EXPECT_TRUE(part.end() == all.begin() + last && all.cbegin() <= part.begin());
        EXPECT_EQ(all.begin() + 3 < part.end(), 3 < last);
        EXPECT_EQ(zs::zip(part, part).begin() - zs::zip(all, all).begin(), first);
      }
    }
    EXPECT_EQ(all.slice(0, 0, 7, 2).begin() + 2 - all.begin(), 4);
    EXPECT_EQ(all.reverse(0).begin() + 2 - all.begin(), 4);
  }
  const auto table = zs::host_view(memory, 12, 2);
  EXPECT_NE(table.select(1, 0).begin(), table.select(1, 1).begin());
  EXPECT_EQ(table.slice(0, 5, 9).rows().begin() - table.rows().begin(), 5);
  const auto repeated = IntLine(memory.data(), {5}, {0});
  EXPECT_EQ(repeated.end() - repeated.begin(), 5);
}

// Sizes and offsets on both sides of 2^31 and 2^32. No element is read.
TEST(ViewIterators, FindOffsetsAtTheLimitsOf32Bits) {
  constexpr Index two_31 = Index{1} << 31;
  for (const Index inner :
       {Index{2}, Index{3}, Index{65'537}, two_31 / 6 - 1, two_31 / 6 + 1, two_31 - 1}) {
    for (const Index size : {Index{100}, two_31 - 1, two_31 + 6 * inner, 2 * two_31 + 6 * inner}) {
      const Index outer = std::max<Index>(size / 3 / inner, 2);
      for (const zs::Indices<3>& strides : {zs::Indices<3>{0, 5, 0},
                                            {-7, 0, 1},
                                            {1, outer, -1},
                                            {0, two_31 / 2 - 1, 0},
                                            {1, two_31 / 2, 0},
                                            {0, -two_31, 0},
                                            {4 * inner, inner + 1, 1}}) {
        const zs::detail::MergedAxes<3> axes({outer, 3, inner}, strides);
        const Index all = outer * 3 * inner;
        for (const Index around :
             {Index{1}, inner, 3 * inner, all / 2, two_31, 2 * two_31, all - 1}) {
          for (Index i = around - 1; i <= around + 1 && i < all; ++i) {
            ASSERT_EQ(axes.offset(i), i / inner / 3 * strides[0] + i / inner % 3 * strides[1] +
                                          i % inner * strides[2])
                << outer << " x 3 x " << inner << " by " << strides << " at " << i;
          }
        }
      }
    }
  }
}

TEST(Packed, IndexesAsItsViewAndRefusesWhatDoesNotFit) {
  std::vector<int> memory(60);
  const auto view = zs::host_view(memory, 3, 4, 5).reverse(0).slice(2, 1, 4);
  const auto cube = zs::packed(view);
  EXPECT_EQ(&cube(2, 3, 1), &view(2, 3, 1));
  EXPECT_EQ(cube.extent(-1), 3);
  EXPECT_THROW(zs::packed(view.reverse(2)), zs::InvalidArgument);
  using Plane = zs::HostView<int, 2>;
  EXPECT_NO_THROW(zs::packed(Plane(memory.data(), {1 << 16, 1 << 15})));
  EXPECT_THROW(zs::packed(Plane(memory.data(), {1 << 16, (1 << 15) + 1})), zs::InvalidArgument);
}

TEST(Neighbors, AreARowOfIndicesOfAnyStride) {
  std::vector<int> offsets{0, 1, 1, 4}, pairs{5, 0, 2, 0, 4, 0, 7, 0};
  const auto matrix = zs::csr(zs::host_view(offsets), zs::host_view(pairs, 4, 2).select(1, 0));
  const auto row = matrix.neighbors(2);
  EXPECT_EQ(std::vector<int>(row.begin(), row.end()), (std::vector<int>{2, 4, 7}));
  EXPECT_EQ(std::lower_bound(row.begin(), row.end(), 4) - matrix.indices().begin(), 2);
  EXPECT_TRUE(matrix.neighbors(1).empty() && row.size() == matrix.degree(2) && row[2] == 7);
  const zs::Csr<zs::HostView<const int, 1>, zs::HostView<const int, 1>> constant = matrix;
  EXPECT_EQ(*constant.neighbors(0).begin(), 5);
}

TEST(PairRefs, ServeFunctorsForTuples) {
  int a = 1;
  float b = 2;
  const zs::PairRef<int, float> both(&a, &b);
  [](thrust::tuple<int&, float&> t) { thrust::get<0>(t) = 5; }(both);
  EXPECT_EQ(
      [](const thrust::tuple<int, double>& t) {
        return thrust::get<0>(t) + thrust::get<1>(t);
      }(both),
      7);
  both = thrust::make_tuple(8, 9.0F);
  EXPECT_EQ(thrust::get<0>(both) + thrust::get<1>(zs::Pair(both)), 17);
}

TEST(OwningGraphs, GiveUpTheirArrays) {
  std::vector<int> row{1, 0, 1}, col{2, 1, 2};
  const auto edges = zs::coo(zs::host_view(row), zs::host_view(col), {2, 3}, zs::host_view(col));
  const auto [offsets, indices, sums] = zs::to_csr(zs::Host{}, edges, zs::Sum{}).release();
  EXPECT_EQ(offsets.size(), 3);
  EXPECT_EQ(std::vector<int>(sums.begin(), sums.end()), (std::vector<int>{1, 4}));
  EXPECT_EQ(std::get<1>(zs::coalesced(zs::Host{}, edges).release()).size(), 2);
}

}  // namespace
