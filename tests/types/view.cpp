#include <thrust/host_vector.h>

#include <cstdint>
#include <numeric>
#include <vector>
#include <zipstride/fortran_view.hpp>
#include <zipstride/mdspan.hpp>
#include <zipstride/view.hpp>
#include <zipstride/zip.hpp>

#include "support/backend.hpp"

// Every member that is not a template compiles, whatever the rank.
template class zs::View<float, 1, zs::HostSpace>;
template class zs::View<const std::uint8_t, zs::dynamic_rank, zs::DeviceSpace>;

namespace {

using Any = zs::HostView<int, zs::dynamic_rank>;
using Line = zs::HostView<int, 1>;
using Ints = std::vector<int>;

static_assert(std::is_trivially_copyable_v<zs::DeviceView<float, 8>>);
static_assert(std::is_trivially_copyable_v<Any> && std::is_trivially_copyable_v<Any::iterator>);
static_assert(std::is_trivially_copyable_v<zs::Zip<Line, zs::HostView<char, 2>>>);
static_assert(std::is_trivially_copyable_v<zs::HostFortranView<int, 2>>);
static_assert(sizeof(zs::HostView<int, 2>) == sizeof(int*) + 4 * sizeof(zs::Index));
static_assert(std::is_convertible_v<Line, zs::HostView<const int, zs::dynamic_rank>>);
static_assert(std::is_convertible_v<Line::iterator, Line::const_iterator>);
static_assert(!std::is_constructible_v<Line, zs::HostView<const int, 1>>);
static_assert(!std::is_constructible_v<Line, zs::DeviceView<int, 1>>);
static_assert(!std::is_convertible_v<Any, Line> && std::is_constructible_v<Line, Any>);

constexpr int corner() {
  int values[] = {0, 1, 2, 3, 4, 5};
  return *zs::host_view(values).reshape({2, -1}).permute({1, 0}).reverse(0).begin();
}
static_assert(corner() == 2);

template <class Range>
Ints elements(const Range& range) {
  return Ints(range.begin(), range.end());
}

class Views : public ::testing::Test {
 protected:
  Views() { std::iota(numbers.begin(), numbers.end(), 0); }
  Ints numbers = Ints(24);
  zs::HostView<int, 3> cube = zs::host_view(numbers.data(), 2, std::size_t{3}, short{4});
};

TEST_F(Views, TakeAnyIntegerTypeAndAnyStride) {
  const std::size_t n = 3;
  EXPECT_EQ(elements(Line(numbers.data() + 1, {n}, {2})), (Ints{1, 3, 5}));
  EXPECT_EQ(elements(Line(numbers.data() + 9, {n}, {-4})), (Ints{9, 5, 1}));
  EXPECT_EQ(cube(1, std::uint8_t{2}, 3L), 23);
  EXPECT_EQ(cube({1, 0, 2}), 14);
  EXPECT_EQ(cube.reshape({n, 8}).extents(), (zs::Indices<2>{3, 8}));
}

TEST_F(Views, RankZeroIsOneElement) {
  const auto one = zs::host_view(&numbers[5]);
  EXPECT_EQ(elements(one), Ints{5});
  EXPECT_EQ(one() + one.at() + one[0], 15);
  EXPECT_EQ(elements(Any(one).broadcast({2})), (Ints{5, 5}));
  EXPECT_EQ(cube.flat().select(0, 7)(), 7);
  EXPECT_THROW(Any(one).select(0, 0), zs::InvalidArgument);
}

TEST_F(Views, RankEightWorks) {
  const auto deep = cube.reshape({1, 2, 1, 2, 3, 1, 2, 1}).permute({7, 6, 5, 4, 3, 2, 1, 0});
  EXPECT_EQ(deep.at(0, 1, 0, 2, 0, 0, 1, 0), 17);
  EXPECT_EQ(deep.begin()[1], 12);
}

TEST_F(Views, CountPast32Bits) {
  const auto huge = cube.select(0, 0).select(0, 0).broadcast({1 << 20, 1 << 20, 4});
  EXPECT_EQ(huge.end() - huge.begin(), zs::Index{1} << 42);
  EXPECT_EQ(huge.end()[-2], 2);
  EXPECT_EQ(huge[huge.size() - 1], 3);
}

TEST_F(Views, RefuseBadShapes) {
  int* data = numbers.data();
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] { zs::host_view(data, 2, -3); }),
                  "[2, -3] has a negative extent");
  EXPECT_CONTAINS(
      message_of<zs::InvalidArgument>([&] { zs::host_view(data, 1L << 32, 0, 1L << 31); }),
      "overflows");
  EXPECT_THROW(Any(data, {2, 3}, {1}), zs::InvalidArgument);
  EXPECT_THROW(Line{Any(cube)}, zs::InvalidArgument);
}

TEST_F(Views, RefuseBadIndicesAndAxes) {
  EXPECT_CONTAINS(message_of<zs::OutOfRange>([&] { cube.at(1, 3, 0); }),
                  "index [1, 3, 0] is outside the shape [2, 3, 4]");
  EXPECT_THROW(cube.at(-1, 0, 0), zs::OutOfRange);
  EXPECT_THROW(Any(cube).at(0, 0), zs::InvalidArgument);
  EXPECT_THROW(cube.select(3, 0), zs::InvalidArgument);
  EXPECT_THROW(cube.select(1, 3), zs::OutOfRange);
  EXPECT_THROW(cube.lanes(-4), zs::InvalidArgument);
  EXPECT_THROW(cube.slice(2, 0, 5), zs::OutOfRange);
  EXPECT_THROW(cube.slice(2, 4, 0, -1), zs::OutOfRange);
  EXPECT_THROW(cube.slice(2, 0, 4, 0), zs::InvalidArgument);
  EXPECT_THROW(cube.slice(2, 3, 1), zs::InvalidArgument);
  EXPECT_THROW(cube.permute({0, 1, 1}), zs::InvalidArgument);
  EXPECT_THROW(cube.permute({0, 1, 40}), zs::InvalidArgument);
  EXPECT_THROW(Any(cube).permute({1, 0}), zs::InvalidArgument);
  EXPECT_THROW(cube.broadcast({2, 6, 4}), zs::InvalidArgument);
  EXPECT_THROW(cube.broadcast({3, 4}), zs::InvalidArgument);
  EXPECT_THROW(cube.reshape({5, 5}), zs::InvalidArgument);
  EXPECT_THROW(cube.reshape({-1, 5}), zs::InvalidArgument);
  EXPECT_THROW(cube.reshape({-1, -1}), zs::InvalidArgument);
}

TEST_F(Views, ExtremeStepsKeepOneElement) {
  EXPECT_EQ(elements(cube.flat().slice(0, 2, 24, INT64_MAX)), Ints{2});
  EXPECT_EQ(elements(cube.flat().slice(0, 2, -1, INT64_MIN)), Ints{2});
}

TEST_F(Views, SpanAndFlatAreContiguousOrThrow) {
  EXPECT_EQ(cube.span(1, 2).data(), &numbers[20]);
  EXPECT_EQ(elements(Any(cube).span(0, 1)), (Ints{4, 5, 6, 7}));
  EXPECT_EQ(elements(cube.flat()), numbers);
  EXPECT_THROW(cube.span(2, 0), zs::OutOfRange);
  EXPECT_THROW(Any(cube).span(0), zs::InvalidArgument);
  EXPECT_THROW(cube.reverse(2).span(0, 0), zs::InvalidArgument);
  EXPECT_THROW(cube.permute({1, 0, 2}).flat(), zs::InvalidArgument);
}

TEST_F(Views, CastWiderAndNarrower) {
  const auto bytes = zs::array_cast<std::uint8_t>(cube, {24, 4});
  EXPECT_EQ(std::accumulate(&bytes(7, 0), &bytes(8, 0), 0), 7);
  const zs::HostView<const int, 3> frozen = cube;
  const auto wide = zs::array_cast<std::int64_t>(frozen, {3, -1});
  static_assert(std::is_same_v<decltype(wide), const zs::HostView<const std::int64_t, 2>>);
  EXPECT_EQ(wide.extent(1), 4);
  EXPECT_EQ(static_cast<const void*>(&wide(1, 0)), &numbers[8]);
}

TEST_F(Views, CastChecksSizeAlignmentAndContiguity) {
  const auto cast = [](const Line& from, int size) {
    return message_of<zs::InvalidArgument>([&] { zs::array_cast<std::int64_t>(from, {size}); });
  };
  EXPECT_CONTAINS(cast(cube.flat(), 11), "12 elements do not fit");
  EXPECT_CONTAINS(cast(cube.flat().slice(0, 0, 3), 1), "12 bytes");
  EXPECT_CONTAINS(cast(cube.flat().slice(0, 1, 3), 1), "not aligned");
  EXPECT_CONTAINS(cast(cube.flat().slice(0, 0, 4, 2), 1), "not contiguous");
}

TEST_F(Views, ComeFromContainers) {
  static_assert(
      std::is_same_v<decltype(zs::host_view(std::as_const(numbers))), zs::HostView<const int, 1>>);
  EXPECT_EQ(zs::host_view(numbers, 4, 6)(1, 1), 7);
  EXPECT_THROW(zs::host_view(numbers, 5, 5), zs::InvalidArgument);
  thrust::host_vector<int> thrust_numbers(3, 9);
  EXPECT_EQ(elements(zs::host_view(thrust_numbers)), (Ints{9, 9, 9}));
  Ints none;
  EXPECT_TRUE(elements(zs::host_view(none).reverse(0)).empty());
}

TEST_F(Views, FortranStyleIsColumnMajorWithLowerBounds) {
  const zs::HostFortranView<int, 2> a(numbers.data(), {4, 6}, {-2, 1});
  EXPECT_EQ((Ints{a(-2, 1), a(-1, 1), a(-2, 2), a.at(1, 6)}), (Ints{0, 1, 4, 23}));
  EXPECT_EQ(a.begin()[1], 4);
  EXPECT_THROW(a.at(2, 1), zs::OutOfRange);
  EXPECT_THROW(a.at(0, 0), zs::OutOfRange);

  const zs::HostFortranView<const int, zs::dynamic_rank> t = a.permute({1, 0});
  EXPECT_EQ(t(2, -1), 5);
  EXPECT_EQ(t.ubound(1), 1);
  EXPECT_THROW(t.at(1), zs::InvalidArgument);
  EXPECT_EQ((zs::HostFortranView<int, 1>(numbers.data(), {3})(1)), 0);
  EXPECT_THROW((zs::HostFortranView<int, 1>(numbers.data(), {3}, {INT64_MAX})),
               zs::InvalidArgument);
}

// CCCL 2.8 gives `mdspan` no subscript that works in every language version.
template <class Span, class... Integers>
int element(const Span& span, Integers... index) {
  return span.data_handle()[span.mapping()(index...)];
}

TEST_F(Views, ConvertToAndFromMdspan) {
  const auto strided = cube.permute({2, 0, 1}).slice(0, 1, 4, 2);
  const auto span = zs::to_mdspan(strided);
  EXPECT_EQ(element(span, 1, 1, 2), 23);
  EXPECT_EQ(elements(zs::from_mdspan<zs::HostSpace>(span)), elements(strided));

  using Left = cuda::std::mdspan<const int, cuda::std::extents<int, 2, 3>, cuda::std::layout_left>;
  EXPECT_EQ(elements(zs::from_mdspan<zs::HostSpace>(Left(numbers.data()))),
            (Ints{0, 2, 4, 1, 3, 5}));
  EXPECT_EQ(zs::from_mdspan<zs::HostSpace>(zs::to_mdspan(zs::host_view(&numbers[3])))(), 3);
  EXPECT_EQ(zs::to_mdspan(cube.slice(1, 0, 0)).size(), 0U);
  EXPECT_EQ(element(zs::to_mdspan(cube.flat().broadcast({1, 24})), 0, 5), 5);
  EXPECT_THROW(zs::to_mdspan(cube.reverse(0)), zs::InvalidArgument);
  EXPECT_THROW(zs::to_mdspan(cube.flat().broadcast({2, 24})), zs::InvalidArgument);
}

TEST_F(Views, ZipNeedsEqualLengths) {
  const auto table = cube.reshape({6, 4});
  const auto zipped = zs::zip(table.select(1, 0), table);
  EXPECT_EQ(zipped.size(), 6);
  EXPECT_EQ(zipped.column<1>()(2, 1), 9);
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] { zs::zip(table, cube.flat()); }), "[6, 24]");
}

}  // namespace
