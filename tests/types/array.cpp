#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <random>
#include <sstream>
#include <string>
#include <vector>
#include <zipstride/array.hpp>
#include <zipstride/fixed_array.hpp>
#include <zipstride/indices.hpp>

#include "support/backend.hpp"

namespace {

using Triple = zs::Array<int, 3>;

static_assert(std::is_aggregate_v<Triple> && std::is_trivial_v<Triple>);
static_assert(sizeof(Triple) == 3 * sizeof(int));
static_assert(std::is_same_v<decltype(zs::Array{1.0, 2.0}), zs::Array<double, 2>>);

constexpr Triple rearranged() {
  Triple a{1, 2, 3}, b{};
  b.assign(a.crbegin(), a.crend());
  a.fill(7);
  swap(a, b);
  a.at(1) += b.back();
  return a;
}
static_assert(rearranged() == Triple{3, 9, 1});

TEST(Array, ComparesAsStdArrayDoes) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::array<int, 3> x{}, y{};
    for (int i = 0; i < 3; ++i) x[i] = int(random() % 2), y[i] = int(random() % 2);
    const Triple a{x[0], x[1], x[2]}, b{y[0], y[1], y[2]};
    EXPECT_EQ((std::array{a == b, a != b, a<b, a> b, a <= b, a >= b}),
              (std::array{x == y, x != y, x<y, x> y, x <= y, x >= y}));
  }
}

TEST(Array, ReverseIteratorsWorkWithTheStandardLibrary) {
  Triple a{2, 3, 1};
  std::sort(a.rbegin(), a.rend());
  EXPECT_EQ(a, (Triple{3, 2, 1}));
  EXPECT_EQ(std::vector<int>(std::as_const(a).rbegin(), a.crend()), (std::vector<int>{1, 2, 3}));
}

TEST(Array, AssignNeverOverruns) {
  Triple a{1, 2, 3};
  const std::vector<int> four{6, 7, 8, 9};
  EXPECT_THROW(a.assign(four.begin(), four.end()), zs::InvalidArgument);
  EXPECT_EQ(a, (Triple{1, 2, 3}));

  std::istringstream single_pass("4 5");
  a.assign(std::istream_iterator<int>(single_pass), std::istream_iterator<int>());
  EXPECT_EQ(a, (Triple{4, 5, 3}));
  a.assign(a.rbegin(), a.rend());
  EXPECT_EQ(a, (Triple{3, 5, 4}));
}

TEST(Array, SizeZeroIsAnEmptyRange) {
  zs::Array<std::string, 0> a{}, b{};
  a.fill("x");
  a.swap(b);
  EXPECT_TRUE(a.empty() && a.begin() == a.end() && a.rbegin() == a.rend() && a == b && !(a < b));
  EXPECT_THROW(a.at(0), zs::OutOfRange);
}

TEST(Array, AtNamesTheIndex) {
  const Triple a{};
  EXPECT_CONTAINS(message_of<zs::OutOfRange>([&] { a.at(3); }), "index 3 is outside an array of 3");
}

TEST(Array, HasStructuredBindings) {
  zs::Array<std::string, 2> words{"a", "b"};
  auto& [first, second] = words;
  first += second;
  const auto [moved, unused] = std::move(words);
  EXPECT_EQ(moved, "ab");

  const auto [rows, columns] = zs::Indices<2>{4, std::size_t{5}};
  EXPECT_EQ(rows * 10 + columns, 45);
}

TEST(Indices, HelpersComputeIn64Bits) {
  constexpr zs::Array<int, 3> extents{70'000, 70'000, 2};
  static_assert(zs::product(extents) == 9'800'000'000);
  static_assert(zs::dot(extents, extents) == 9'800'000'004);
  static_assert(zs::product(zs::Indices<0>{}) == 1);
  EXPECT_EQ(zs::row_major_strides(extents), (zs::Indices<3>{140'000, 2, 1}));
  EXPECT_EQ(zs::column_major_strides(zs::Indices<zs::dynamic_rank>(extents)),
            (zs::Indices<3>{1, 70'000, 4'900'000'000}));
}

TEST(Indices, ChecksTheNumberOfAxes) {
  const std::vector<std::uint8_t> nine(9, 1);
  EXPECT_EQ(zs::Indices<zs::dynamic_rank>(nine.data(), 8).rank(), 8);
  EXPECT_THROW(zs::Indices<zs::dynamic_rank>{nine}, zs::InvalidArgument);
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] { zs::Indices<2>{nine}; }),
                  "9 axes were given, but the rank is 2");
}

using Matrix = zs::FixedArray<int, 2, 3>;
using FortranMatrix = zs::FixedFortranArray<int, zs::Bounds<-1, 0>, zs::Bounds<3>>;

static_assert(std::is_aggregate_v<Matrix> && std::is_trivial_v<FortranMatrix>);
static_assert(sizeof(Matrix) == 6 * sizeof(int) && sizeof(FortranMatrix) == 6 * sizeof(int));

TEST(FixedArray, CStyleIsRowMajorFromZero) {
  Matrix a{1, 2, 3, 4, 5, 6};
  EXPECT_EQ(a(1, 0), 4);
  EXPECT_EQ(&a.view()(1, 2), &a.at(1, 2));
  EXPECT_THROW(a.at(2, 0), zs::OutOfRange);
  EXPECT_THROW(a.at(0, -1), zs::OutOfRange);
  static_assert(zs::transpose(Matrix{1, 2, 3, 4, 5, 6}) ==
                zs::FixedArray<int, 3, 2>{1, 4, 2, 5, 3, 6});
}

TEST(FixedArray, FortranStyleIsColumnMajorWithinItsBounds) {
  constexpr FortranMatrix a{1, 2, 3, 4, 5, 6};
  static_assert(a(-1, 1) == 1 && a(0, 1) == 2 && a(-1, 2) == 3 && a(0, 3) == 6);
  EXPECT_EQ(&a.view()(1, 0), &a(0, 1));
  EXPECT_CONTAINS(message_of<zs::OutOfRange>([&] { a.at(0, 0); }), "runs from 1 to 3");

  constexpr zs::FixedFortranArray<int, zs::Bounds<3>, zs::Bounds<-1, 0>> t = zs::transpose(a);
  static_assert(t.lbound(1) == -1 && t.ubound(0) == 3);
  EXPECT_EQ(std::vector<int>(t.begin(), t.end()), (std::vector<int>{1, 3, 5, 2, 4, 6}));
}

}  // namespace
