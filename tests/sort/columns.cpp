// Key types, directions, and any number and layout of columns.
#include <array>
#include <limits>

#include "support/oracle.hpp"

namespace {

using zs::Index;
using zs::Order;

constexpr Plan all_plans[] = {Plan::fastest, Plan::frugal, Plan::pieces};

template <class Exec>
class SortColumns : public BackendTest<Exec> {
 protected:
  template <class T>
  void expect_sorts(const std::vector<T>& input, Plan plan = Plan::fastest) {
    const auto size = static_cast<Index>(input.size());
    for (const Order order : {Order::ascending, Order::descending}) {
      const Positions expected = stable_order(size, {by(input, order)});
      const auto keys = this->upload(input);
      const TestBuffer<Index, Exec> permutation(size);
      zs::argsort(this->exec(), keys.view(), permutation.view(), order);
      EXPECT_EQ(permutation.download(), expected);
      EXPECT_TRUE(is_permuted(keys, input, numbers(size)));
      EXPECT_EQ(zs::is_sorted(this->exec(), keys.view(), order), expected == numbers(size));

      run_with(plan, this->exec(), [&](const Exec& e) { zs::sort(e, keys.view(), order); });
      EXPECT_TRUE(is_permuted(keys, input, expected));
      EXPECT_TRUE(zs::is_sorted(this->exec(), keys.view(), order));
    }
  }

  template <class T>
  void expect_sorts_type() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> input = random_bits<T>(this->enough, sizeof(T));
    const T special[] = {Limits::max(),
                         Limits::lowest(),
                         T{0},
                         T(-T{0}),
                         Limits::infinity(),
                         T(-Limits::infinity()),
                         Limits::quiet_NaN(),
                         T(-Limits::quiet_NaN()),
                         Limits::denorm_min()};
    for (std::size_t i = 0; i < 900; ++i) input[i * 11] = special[i % 9];
    expect_sorts(std::vector<T>(input.begin(), input.begin() + 1000));
    expect_sorts(input, Plan::frugal);
  }
};
ZIPSTRIDE_BACKEND_SUITE(SortColumns);

TYPED_TEST(SortColumns, SortsSignedKeys) {
  this->template expect_sorts_type<std::int8_t>();
  this->template expect_sorts_type<std::int16_t>();
  this->template expect_sorts_type<std::int32_t>();
  this->template expect_sorts_type<std::int64_t>();
  this->expect_sorts(std::vector<int>{2, -1, 0});
}

TYPED_TEST(SortColumns, SortsUnsignedKeys) {
  this->template expect_sorts_type<std::uint8_t>();
  this->template expect_sorts_type<std::uint16_t>();
  this->template expect_sorts_type<std::uint32_t>();
  this->template expect_sorts_type<std::uint64_t>();
}

TYPED_TEST(SortColumns, SortsFloatsWithoutChangingABit) {
  this->template expect_sorts_type<float>();
  this->template expect_sorts_type<double>();
  this->expect_sorts(std::vector<float>{0.0F, -0.0F, 1.0F, -0.0F, 0.0F});
}

// CUB sorts such a column where it lies, if its bits allow, and else packs it there. The number of
// passes decides in which buffer the result ends.
TYPED_TEST(SortColumns, SortsOneDenseColumnOfAnyRange) {
  constexpr Index size = 6000;
  const std::pair<Index, Index> ranges[] = {
      {0, 1 << 16},          {3, 1 << 24}, {-(1 << 20), 1 << 20},
      {INT32_MIN, 1L << 32}, {-5, 300},    {1000, 1 << 24}};
  const auto ids = generate<int>(size, 0, [](Index i, auto) { return i; });
  const auto shorts = generate<short>(size, 0, [](Index i, auto) { return i; });
  for (const auto& range : ranges) {
    SCOPED_TRACE(range.first);
    const auto input = generate<int>(
        size, 1, [&](Index, auto bits) { return range.first + Index(bits % range.second); });
    const Positions expected = stable_order(size, {by(input)});
    const auto check = [&](const auto& values) {
      const auto keys = this->upload(input);
      const auto moved = this->upload(values);
      zs::sort_by_key(this->exec(), keys.view(), moved.view());
      EXPECT_TRUE(is_permuted(keys, input, expected));
      EXPECT_TRUE(is_permuted(moved, values, expected));
    };
    check(ids);
    check(shorts);
    this->expect_sorts(input);
  }
  this->expect_sorts(random_bits<std::uint32_t>(size, 2));
  this->expect_sorts(random_bits<float>(size, 3));
}

TYPED_TEST(SortColumns, PutsEveryNanLastAtEverySize) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> four{2, -nan, -1, nan};
  const TestBuffer<int, TypeParam> permutation(4);
  zs::argsort(this->exec(), this->upload(four).view(), permutation.view());
  EXPECT_EQ(permutation.download(), (std::vector<int>{2, 0, 1, 3}));
  this->expect_sorts(generate<float>(100'000, 0, [&](Index i, auto) { return four[i % 4]; }));
}

TYPED_TEST(SortColumns, EqualFloatsStillMoveWithTheirItems) {
  const std::vector<double> zeros{0.0, -0.0, 0.0};
  const auto first = this->upload(zeros);
  const auto second = this->upload(std::vector<int>{3, 1, 2});
  zs::sort(this->exec(), zs::zip(first.view(), second.view()));
  EXPECT_TRUE(is_permuted(first, zeros, {1, 2, 0}));
}

TYPED_TEST(SortColumns, SortsMixedKeysWiderThanAWord) {
  constexpr Index size = TestFixture::enough;
  const auto a = random_below<std::int8_t>(size, 3, 1);
  const auto b = generate<float>(size, 2, [](Index, auto bits) { return int(bits % 5) - 2; });
  const auto c = generate<Index>(size, 3, [](Index, auto bits) { return bits % 7 << 61; });
  const auto d = random_bits<std::int16_t>(size, 4);
  for (const Plan plan : all_plans) {
    const Order order = plan == Plan::frugal ? Order::ascending : Order::descending;
    const Positions expected =
        stable_order(size, {by(a, order), by(b, order), by(c, order), by(d, order)});
    const auto ka = this->upload(a);
    const auto kb = this->upload(b);
    const auto kc = this->upload(c);
    const auto kd = this->upload(d);
    const auto number = this->upload(numbers(size));
    const auto keys = zs::zip(ka.view(), kb.view(), kc.view(), kd.view());
    run_with(plan, this->exec(),
             [&](const auto& e) { zs::sort_by_key(e, keys, number.view(), order); });
    EXPECT_EQ(number.download(), expected);
    EXPECT_TRUE(is_permuted(ka, a, expected));
    EXPECT_TRUE(is_permuted(kb, b, expected));
    EXPECT_TRUE(is_permuted(kc, c, expected));
    EXPECT_TRUE(is_permuted(kd, d, expected));
    EXPECT_TRUE(zs::is_sorted(this->exec(), keys, order));
  }
}

template <class Matrix, int... I>
auto zip_columns(const Matrix& matrix, std::integer_sequence<int, I...> /*columns*/) {
  return zs::zip(matrix.select(1, I)...);
}

TYPED_TEST(SortColumns, TakesMoreColumnsThanAKernelArgumentHolds) {
  constexpr Index size = 10'000;
  constexpr int width = 14;
  const auto input = random_below<int>(size * width, 2, 1);
  const Positions expected =
      stable_order(size, {[&](Index i, Index j) {
                     return std::memcmp(&input[i * width], &input[j * width], width * sizeof(int));
                   }});
  for (const Plan plan : all_plans) {
    const auto matrix = this->upload(input);
    const auto keys =
        zip_columns(matrix.view(size, width), std::make_integer_sequence<int, width>{});
    EXPECT_FALSE(zs::is_sorted(this->exec(), keys));
    run_with(plan, this->exec(), [&](const auto& e) { zs::sort(e, keys); });
    EXPECT_TRUE(is_permuted(matrix, input, expected));
    EXPECT_TRUE(zs::is_sorted(this->exec(), keys));
  }
}

TYPED_TEST(SortColumns, MovesPayloadsOfAnySizeAndFeatureRows) {
  constexpr Index size = TestFixture::enough;
  const auto input = random_below<int>(size, 3000, 1);
  const Positions expected = stable_order(size, {by(input)});
  const auto three = random_bits<std::array<char, 3>>(size, 2);
  const auto sixteen = random_bits<std::array<double, 2>>(size, 3);
  const auto odd = random_bits<std::array<char, 21>>(size, 4);
  const auto rows = random_bits<float>(size * 9, 5);
  const auto planes = random_bits<short>(2 * size, 6);
  Positions plane_order = expected;
  for (const Index i : expected) plane_order.push_back(size + i);

  for (const Plan plan : all_plans) {
    const auto keys = this->upload(input);
    const auto a = this->upload(three);
    const auto b = this->upload(sixteen);
    const auto c = this->upload(odd);
    const auto d = this->upload(rows);
    const auto e = this->upload(planes);
    const auto values =
        zs::zip(a.view(), b.view(), c.view(), d.view(size, 9), e.view(2, size).permute({1, 0}));
    run_with(plan, this->exec(), [&](const auto& x) { zs::sort_by_key(x, keys.view(), values); });
    EXPECT_TRUE(is_permuted(keys, input, expected));
    EXPECT_TRUE(is_permuted(a, three, expected));
    EXPECT_TRUE(is_permuted(b, sixteen, expected));
    EXPECT_TRUE(is_permuted(c, odd, expected));
    EXPECT_TRUE(is_permuted(d, rows, expected));
    EXPECT_TRUE(is_permuted(e, planes, plane_order));
  }
}

TYPED_TEST(SortColumns, SortsMisalignedAndReversedColumnsAndSparesTheirNeighbours) {
  using Space = typename TypeParam::space;
  const auto bytes = this->upload(std::vector<std::uint8_t>{77, 9, 4, 6, 1});
  zs::sort(this->exec(), bytes.view().slice(0, 1, 4));
  EXPECT_EQ(bytes.download(), (std::vector<std::uint8_t>{77, 4, 6, 9, 1}));

  // One byte in come doubles, and after them ints, which are seen backwards.
  constexpr Index size = TestFixture::enough;
  const auto input = random_bits<unsigned char>(12 * size + 2, 1);
  std::vector<double> keys(size);
  std::memcpy(keys.data(), &input[1], 8 * size);
  auto expected = input;
  const Positions order = stable_order(size, {by(keys)});
  for (Index i = 0; i < size; ++i) {
    std::memcpy(&expected[1 + 8 * i], &input[1 + 8 * order[i]], 8);
    std::memcpy(&expected[12 * size - 3 - 4 * i], &input[12 * size - 3 - 4 * order[i]], 4);
  }
  for (const Plan plan : all_plans) {
    const auto buffer = this->upload(input);
    const zs::View<double, 1, Space> key(reinterpret_cast<double*>(buffer.data() + 1), {size});
    const zs::View<int, 1, Space> value(reinterpret_cast<int*>(buffer.data() + 12 * size - 3),
                                        {size}, {-1});
    run_with(plan, this->exec(), [&](const auto& e) { zs::sort_by_key(e, key, value); });
    EXPECT_TRUE(buffer.download() == expected);
  }
}

TYPED_TEST(SortColumns, IsSortedFindsOneDescentAnywhere) {
  constexpr Index size = 66'000;
  const auto first = this->upload(generate<int>(size, 0, [](Index, auto) { return -4; }));
  for (const Index at : {1, 31, 32, 256, 1024, 1025, 2048, 22'000, 32'768, 33'000, 65'999}) {
    const auto second =
        this->upload(generate<int>(size, 0, [=](Index i, auto) { return i == at ? i - 2 : i; }));
    EXPECT_FALSE(zs::is_sorted(this->exec(), zs::zip(first.view(), second.view()))) << at;
    EXPECT_TRUE(zs::is_sorted(this->exec(), second.view().slice(0, 0, at))) << at;
  }
}

// Seeded sizes, key widths and amounts of skew.
TYPED_TEST(SortColumns, AgreesWithTheOracleOnRandomInputs) {
  std::mt19937_64 random(2024);
  for (int trial = 0; trial < 12; ++trial) {
    const auto size = static_cast<Index>(15'000 + random() % 30'000);
    const std::uint64_t mask = random() >> random() % 60, offset = random(),
                        skew = 1 + random() % 64;
    const auto input = generate<Index>(size, trial, [=](Index i, std::uint64_t bits) {
      return ((bits & mask) >> i * 7919 % skew) + offset;
    });
    const auto keys = this->upload(input);
    const auto number = this->upload(numbers(size));
    run_with(all_plans[trial % 3], this->exec(),
             [&](const auto& e) { zs::sort_by_key(e, keys.view(), number.view()); });
    const Positions expected = stable_order(size, {by(input)});
    EXPECT_TRUE(number.download() == expected) << "trial " << trial;
    EXPECT_TRUE(is_permuted(keys, input, expected)) << "trial " << trial;
  }
}

}  // namespace
