#include <array>
#include <zipstride/copy.hpp>
#include <zipstride/gather.hpp>

#include "layouts.hpp"

namespace {

template <class Exec>
class Copy : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Copy);

template <std::size_t Size>
using Blob = std::array<unsigned char, Size>;

template <class T>
std::vector<T> random_bytes(Random& random, Index size) {
  std::vector<T> values(size);
  auto* const bytes = reinterpret_cast<unsigned char*>(values.data());
  for (std::size_t i = 0; i < size * sizeof(T); ++i)
    bytes[i] = static_cast<unsigned char>(random());
  return values;
}

template <class T, class From, class To, class Exec>
void check_copies(const Exec& exec, int rounds) {
  Random random(sizeof(T));
  for (int round = 0; round < rounds; ++round) {
    const Shape shape = random_shape(random, 0);
    const auto values = random_bytes<T>(random, zs::product(shape));
    const Laid<T, From> from(Layout(shape, random), values);
    const Laid<T, To> to{Layout(shape, random)};
    zs::copy(exec, from.view(), to.view());
    ASSERT_TRUE(same_bits(to.values(), values))
        << sizeof(T) << " bytes, " << shape << from.view().strides() << to.view().strides();
  }
}

TYPED_TEST(Copy, GoesFromAnyStridesToAnyStrides) {
  check_copies<Blob<1>, TypeParam, TypeParam>(this->exec(), 40);
  check_copies<Blob<2>, TypeParam, TypeParam>(this->exec(), 20);
  check_copies<Blob<3>, TypeParam, TypeParam>(this->exec(), 20);
  check_copies<int, TypeParam, TypeParam>(this->exec(), 100);
  check_copies<Index, TypeParam, TypeParam>(this->exec(), 20);
  check_copies<Blob<16>, TypeParam, TypeParam>(this->exec(), 20);
}

TYPED_TEST(Copy, TakesRankEightAndBroadcastInputs) {
  Random random(1);
  const Shape shape{2, 3, 2, 2, 3, 2, 3, 2};
  const auto values = random_bytes<Blob<3>>(random, zs::product(shape));
  const Laid<Blob<3>, TypeParam> from(Layout(shape, random), values), to{Layout(shape, random)};
  zs::copy(this->exec(), from.view(), to.view());
  EXPECT_TRUE(same_bits(to.values(), values));

  const auto row = this->upload(std::vector<int>{4, 5, 6});
  const TestBuffer<int, TypeParam> out(6);
  zs::copy(this->exec(), row.view().broadcast({2, 3}), out.view(3, 2).permute({1, 0}));
  EXPECT_EQ(out.download(), (std::vector<int>{4, 4, 5, 5, 6, 6}));
}

template <class T, class Exec>
void check_transpose(const Exec& exec, Index batch, Index rows, Index columns) {
  Random random(rows);
  const auto values = random_bytes<T>(random, batch * rows * columns);
  std::vector<T> expected(values.size());
  for (Index i = 0; i < Index(values.size()); ++i) {
    expected[(i / columns / rows * columns + i % columns) * rows + i / columns % rows] = values[i];
  }
  SCOPED_TRACE(testing::Message() << sizeof(T) << " bytes, " << Shape(batch, rows, columns));
  const Laid<T, Exec> in(Layout({batch, rows, columns}), values);
  const Laid<T, Exec> out{Layout({batch, columns, rows})};
  zs::transpose(exec, in.view(), out.view());
  EXPECT_TRUE(same_bits(out.values(), expected));
  if (rows != columns) return;
  const Laid<T, Exec> strided(Layout({batch, rows, rows}, random), values);
  for (const auto* square : {&in, &strided}) {
    zs::transpose(exec, square->view(), square->view());
    EXPECT_TRUE(same_bits(square->values(), expected));
  }
}

TYPED_TEST(Copy, TransposesBatchesAndSquaresInPlace) {
  for (const auto [batch, rows, columns] : std::vector<zs::Indices<3>>{{1, 1, 1},
                                                                       {50, 3, 3},
                                                                       {2, 33, 33},
                                                                       {1, 150, 150},
                                                                       {2, 131, 70},
                                                                       {1, 2, 999},
                                                                       {1, 0, 4}}) {
    check_transpose<Blob<1>>(this->exec(), batch, rows, columns);
    check_transpose<Blob<2>>(this->exec(), batch, rows, columns);
    check_transpose<Blob<3>>(this->exec(), batch, rows, columns);
    check_transpose<int>(this->exec(), batch, rows, columns);
    check_transpose<Index>(this->exec(), batch, rows, columns);
    check_transpose<Blob<16>>(this->exec(), batch, rows, columns);
  }
}

TEST(CopyOnHost, TransposesMoreThanTheCacheHolds) {
  constexpr Index rows = 2051, columns = 2070;
  std::vector<int> in(rows * columns), out(in.size() + 1);
  zs::iota(zs::Host{3}, zs::host_view(in));
  int* const turned = out.data() + 1;
  zs::transpose(zs::Host{3}, zs::host_view(in, rows, columns),
                zs::host_view(turned, columns, rows));
  Index wrong = 0;
  for (Index i = 0; i < rows * columns; ++i) wrong += turned[i] != i % rows * columns + i / rows;
  EXPECT_EQ(wrong, 0);
}

TYPED_TEST(Copy, TransposesMoreRowsThanAGridHas) {
  constexpr Index rows = 2'097'121;
  const TestBuffer<int, TypeParam> in(2 * rows), out(2 * rows);
  zs::iota(this->exec(), in.view());
  zs::transpose(this->exec(), in.view(rows, 2), out.view(2, rows));
  const std::vector<int> found = out.download();
  EXPECT_EQ(found.back(), 4'194'241);
  Index wrong = 0;
  for (Index i = 0; i < 2 * rows; i += 7) wrong += found[i] != i % rows * 2 + i / rows;
  EXPECT_EQ(wrong, 0);
}

TYPED_TEST(Copy, ANewTransposeKeepsLowerBoundsSwapped) {
  const auto in = this->upload(std::vector<int>{1, 2, 3, 4, 5, 6});
  std::vector<int> found(6);
  const auto plain = zs::transpose(this->exec(), in.view(2, 3));
  Machine<TypeParam>::copy(found.data(), plain.data(), 6 * sizeof(int));
  EXPECT_EQ(plain.extents(), zs::Indices<2>(3, 2));
  EXPECT_EQ(found, (std::vector<int>{1, 4, 2, 5, 3, 6}));

  const zs::FortranView<int, 2, typename TypeParam::space> bounded(in.data(), {2, 3}, {-1, 5});
  const auto turned = zs::transpose(this->exec(), bounded);
  Machine<TypeParam>::copy(found.data(), turned.data(), 6 * sizeof(int));
  EXPECT_EQ(turned.view().lbounds(), zs::Indices<2>(5, -1));
  EXPECT_EQ(found, (std::vector<int>{1, 3, 5, 2, 4, 6}));
  const auto back = zs::transpose(this->exec(), turned);
  EXPECT_EQ(back.view().lbounds(), bounded.lbounds());
}

template <class T, class Exec>
void check_fill(const Exec& exec) {
  Random random(sizeof(T));
  for (int round = 0; round < 12; ++round) {
    const Shape shape = random_shape(random, 0, 1000);
    const Laid<T, Exec> out{Layout(shape, random)};
    const T value = random_bytes<T>(random, 1)[0];
    zs::fill(exec, out.view(), value);
    ASSERT_TRUE(same_bits(out.values(), std::vector<T>(zs::product(shape), value))) << shape;
  }
}

TYPED_TEST(Copy, FillsAndNumbersAnyLayout) {
  check_fill<Blob<1>>(this->exec());
  check_fill<Blob<3>>(this->exec());
  check_fill<int>(this->exec());
  check_fill<Blob<100>>(this->exec());

  Random random(1);
  const Laid<int, TypeParam> integers{Layout({7, 5, 9}, random)};
  zs::iota(this->exec(), integers.view(), 10, -3);
  std::vector<int> expected(315);
  for (int i = 0; i < 315; ++i) expected[i] = 10 - 3 * i;
  EXPECT_EQ(integers.values(), expected);
  const TestBuffer<float, TypeParam> reals(3);
  zs::iota(this->exec(), reals.view(), 0.5F, 0.25F);
  EXPECT_EQ(reals.download(), (std::vector<float>{0.5F, 0.75F, 1}));
}

TYPED_TEST(Copy, GathersAndScattersRows) {
  Random random(1);
  for (int round = 0; round < 30; ++round) {
    const Shape shape = round == 0 ? Shape{70'000} : random_shape(random, 1, 2000);
    Shape picked = shape;
    picked[0] = round == 0 ? 50'000 : below(random, 2 * shape[0]);
    const Index width = zs::product(shape) / shape[0];
    const auto values = random_bytes<int>(random, zs::product(shape));
    const auto updates = random_bytes<int>(random, zs::product(picked));
    const auto rows = random_values<unsigned>(random, picked[0], 0, shape[0] - 1);
    std::vector<int> gathered(updates.size()), scattered = values;
    for (Index i = 0; i < Index(updates.size()); ++i) {
      gathered[i] = values[rows[i / width] * width + i % width];
      scattered[rows[i / width] * width + i % width] = updates[i];
    }

    const auto indices = this->upload(rows);
    const Laid<int, TypeParam> table(Layout(shape, random), values), out{Layout(picked, random)};
    const Laid<int, TypeParam> in(Layout(picked, random), updates);
    zs::gather(this->exec(), table.view(), indices.view(), out.view());
    ASSERT_TRUE(same_bits(out.values(), gathered)) << shape;
    zs::scatter(this->exec(), in.view(), indices.view(), table.view());
    ASSERT_TRUE(same_bits(table.values(), scattered)) << shape;
  }
}

TYPED_TEST(Copy, RefusesBadArgumentsBeforeAnyWrite) {
  const std::vector<int> start{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const auto a = this->upload(start), b = this->upload(start);
  const auto exec = this->exec();
  const auto first = [](const auto& buffer, Index n) { return buffer.view().slice(0, 0, n); };
  EXPECT_REFUSED(zs::copy(exec, a.view(3, 4), b.view(4, 3)), "[4, 3]");
  EXPECT_REFUSED(zs::transpose(exec, a.view(3, 4), b.view(3, 4)), "needs [4, 3]");
  EXPECT_REFUSED(zs::transpose(exec, a.view(3, 4), a.view(4, 3)), "overlap");
  EXPECT_REFUSED(zs::copy(exec, a.view(), a.view().reverse(0)), "overlap");
  EXPECT_REFUSED(zs::copy(exec, first(a, 11), a.view().slice(0, 1, 12)), "overlap");
  EXPECT_REFUSED(zs::copy(exec, a.view(3, 4), first(b, 4).broadcast({3, 4})), "broadcast");
  EXPECT_REFUSED(zs::fill(exec, first(b, 1).broadcast({2}), 1), "broadcast");
  EXPECT_REFUSED(zs::iota(exec, decltype(b.view(1, 1))(b.data(), {3, 3}, {2, 1})), "overlap");
  EXPECT_REFUSED(zs::gather(exec, a.view(), first(a, 3), first(b, 4)), "needs [3]");
  EXPECT_REFUSED(zs::gather(exec, a.view(), b.view(), b.view().reverse(0)), "overlap");
  EXPECT_REFUSED(zs::scatter(exec, first(a, 2), first(a, 3), b.view()), "3 indices");
  for (const int bad : {12, -1}) {
    const auto rows = this->upload(std::vector<int>{3, bad});
    const std::string named = "entry 1 has row " + std::to_string(bad);
    const auto gather = [&] { zs::gather(exec, a.view(), rows.view(), first(b, 2)); };
    const auto scatter = [&] { zs::scatter(exec, first(a, 2), rows.view(), b.view()); };
    EXPECT_CONTAINS(message_of<zs::OutOfRange>(gather), named);
    EXPECT_CONTAINS(message_of<zs::OutOfRange>(scatter), named);
  }
  EXPECT_EQ(a.download(), start);
  EXPECT_EQ(b.download(), start);

  zs::copy(exec, a.view(6, 2).select(1, 0), a.view(6, 2).select(1, 1));
  EXPECT_EQ(a.download(), (std::vector<int>{0, 0, 2, 2, 4, 4, 6, 6, 8, 8, 10, 10}));
}

TEST(CopyOnHost, RefusesExactlyTheViewsThatShareAnElement) {
  Random random(1);
  std::vector<int> memory(400);
  for (int round = 0; round < 2000; ++round) {
    Layout from({1 + below(random, 3), 1 + below(random, 4)}), to = from;
    for (Layout* layout : {&from, &to}) {
      layout->origin = 190 + below(random, 20);
      for (Index& stride : layout->strides) stride = below(random, 19) - 9;
    }
    std::vector<int> uses(memory.size());
    for (const Index place : from.places()) uses[place] = from.places() == to.places() ? 0 : 1;
    bool clash = false;
    for (const Index place : to.places()) clash |= uses[place]++ != 0;
    const auto view = [&](const Layout& layout) {
      return zs::HostView<int, 2>(&memory[layout.origin], layout.extents, layout.strides);
    };
    const auto copy = [&] { zs::copy(zs::Host{}, view(from), view(to)); };
    ASSERT_EQ(message_of<zs::InvalidArgument>(copy) != "nothing was thrown", clash) << round;
  }
}

#if defined(ZIPSTRIDE_WITH_CUDA)

using CopyOnCuda = CudaTest;

TEST_F(CopyOnCuda, CrossesBetweenHostAndDevice) {
  check_copies<int, zs::Host, zs::Cuda>(exec(), 30);
  check_copies<int, zs::Cuda, zs::Host>(exec(), 30);
  const std::vector<int> row{4, 5, 6};
  const TestBuffer<int, zs::Cuda> out(6);
  zs::copy(exec(), zs::host_view(row).broadcast({2, 3}), out.view(2, 3));
  EXPECT_EQ(out.download(), (std::vector<int>{4, 5, 6, 4, 5, 6}));
}

TEST_F(CopyOnCuda, AnUncheckedBadIndexMovesNothing) {
  const auto in = upload(std::vector<int>{7, 8, 9}), rows = upload(std::vector<int>{2, -1, 3});
  const auto out = upload(std::vector<int>{0, 0, 0});
  zs::gather(exec().nosync(), in.view(), rows.view(), out.view());
  zs::scatter(exec().nosync(), in.view(), rows.view(), out.view());
  EXPECT_EQ(out.download(), (std::vector<int>{9, 0, 7}));
}

#endif

}  // namespace
