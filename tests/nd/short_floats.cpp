// 16-bit floats, and copies that convert. The oracle decodes their bits with std::ldexp.
#include <cmath>
#include <sstream>
#include <zipstride/zipstride.hpp>

#include "layouts.hpp"
#include "support/oracle.hpp"

#if defined(ZIPSTRIDE_WITH_CUDA)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace {

template <class Exec>
class ShortFloats : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(ShortFloats);

#if defined(ZIPSTRIDE_WITH_CUDA)
using Half = __half;
using Brain = __nv_bfloat16;
#else
using Half = zs::detail::ShortFloat<false>;
using Brain = zs::detail::ShortFloat<true>;
#endif

using Bits = std::vector<std::uint16_t>;

template <class T>
double decoded(std::uint16_t bits) {
  constexpr int digits = std::is_same_v<T, Half> ? 10 : 7, top = 0x7fff >> digits;
  const int exponent = (bits & 0x7fff) >> digits, fraction = bits % (1 << digits);
  const double size = exponent == top ? (fraction == 0 ? INFINITY : NAN)
                                      : std::ldexp(fraction + (exponent > 0 ? 1 << digits : 0),
                                                   std::max(exponent, 1) - top / 2 - digits);
  return bits >> 15 != 0 ? -size : size;
}

template <class T, class Exec>
zs::View<T, 1, typename Exec::space> as(const TestBuffer<std::uint16_t, Exec>& bits) {
  return {reinterpret_cast<T*>(bits.data()), {bits.size()}, {1}};
}

template <class F>
void for_both_formats(const F& f) {
  f(Half{});
  f(Brain{});
}

TYPED_TEST(ShortFloats, EveryValueSortsInNumPysOrder) {
  Bits bits(1 << 16);
  std::iota(bits.begin(), bits.end(), 0);
  std::shuffle(bits.begin(), bits.end(), Random(1));
  for_both_formats([&](auto type) {
    for (const auto& [size, order] : {std::pair{1 << 16, zs::Order::ascending},
                                      {3000, zs::Order::descending},
                                      {9, zs::Order::ascending}}) {
      const Bits some(bits.begin(), bits.begin() + size);
      std::vector<double> values(size);
      std::transform(some.begin(), some.end(), values.begin(), decoded<decltype(type)>);
      const auto keys = this->upload(some);
      zs::sort(this->exec(), as<decltype(type)>(keys), order);
      EXPECT_TRUE(is_permuted(keys, some, stable_order(size, {by(values, order)})));
    }
  });
}

// Each value widens exactly. Halfway to the next it rounds to the even one, and just beside that to
// the nearer, also where a float could not tell the difference.
TYPED_TEST(ShortFloats, ConversionsRoundOnce) {
  for_both_formats([&](auto type) {
    using T = decltype(type);
    Bits all, rounded;
    std::vector<double> exact, between;
    for (std::uint16_t bits = 0; std::isfinite(decoded<T>(bits + 1)); bits += bits < 2000 ? 1 : 7) {
      const auto low = static_cast<std::uint16_t>(bits | (bits % 3 == 0 ? 0x8000 : 0));
      const auto high = static_cast<std::uint16_t>(low + 1);
      const double middle = (decoded<T>(low) + decoded<T>(high)) / 2;
      all.push_back(low);
      exact.push_back(decoded<T>(low));
      between.insert(between.end(),
                     {std::nextafter(middle, 0), middle, std::nextafter(middle, 2 * middle)});
      rounded.insert(rounded.end(), {low, low % 2 == 0 ? low : high, high});
    }
    const TestBuffer<double, TypeParam> wide(all.size());
    const TestBuffer<std::uint16_t, TypeParam> narrow(between.size());
    zs::copy(this->exec(), as<T>(this->upload(all)), wide.view());
    EXPECT_TRUE(same_bits(wide.download(), exact));
    zs::copy(this->exec(), this->upload(between).view(), as<T>(narrow));
    EXPECT_TRUE(same_bits(narrow.download(), rounded));
  });
}

TYPED_TEST(ShortFloats, ReducersAccumulateInFloat) {
  constexpr Index size = 1000;
  const auto exec = this->exec();
  for_both_formats([&](auto type) {
    using T = decltype(type);
    const auto expect_near = [](std::uint16_t bits, double value) {
      const double error = std::abs(decoded<T>(bits) - value);
      EXPECT_TRUE(error <= value - decoded<T>(bits - 1) && error <= decoded<T>(bits + 1) - value)
          << decoded<T>(bits) << " for " << value;
    };
    const std::uint16_t tenth = std::is_same_v<T, Half> ? 0x2e66 : 0x3dcd;
    const double value = decoded<T>(tenth);
    const auto in = this->upload(Bits(size, tenth)), out = this->upload(Bits(size));
    const auto one = as<T>(out).select(0, 0);
    zs::reduce(exec, as<T>(in), -1, one);
    expect_near(out.download()[0], size * value);
    zs::reduce(exec, as<T>(in), 0, one, zs::Mean{});
    EXPECT_EQ(out.download()[0], tenth);
    zs::inclusive_scan(exec, as<T>(in), 0, as<T>(out));
    expect_near(out.download()[size - 1], size * value);

    const auto row = this->upload(std::vector<int>(size)),
               col = this->upload(std::vector<int>(size));
    zs::scatter(exec, as<T>(in), row.view(), as<T>(out), zs::Sum{});
    expect_near(out.download()[0], (size + 1) * value);
    zs::coalesce(exec, zs::coo(row.view(), col.view(), {1, 1}, as<T>(in)));
    expect_near(in.download()[0], size * value);

    const auto mixed = this->upload(Bits{0xc000, tenth, 0xc400, 0x0001});
    zs::reduce(exec, as<T>(mixed), 0, one, zs::Max{});
    EXPECT_EQ(out.download()[0], tenth);
    EXPECT_EQ(zs::reduce(exec, as<T>(mixed), zs::ArgMin{}), 2);
  });
}

TEST(ShortFloatsOnHost, TheyPrintAsNumbers) {
  const TestBuffer<std::uint16_t, zs::Host> bits(Bits{0x3e00, 0xc000});
  std::ostringstream text;
  text << as<Half>(bits) << as<Brain>(bits);
  EXPECT_EQ(text.str(), "[1.5  -2][0.125    -2]");
}

TYPED_TEST(ShortFloats, CopyConvertsAsStaticCastInAnyLayout) {
  Random random(2);
  const auto check = [&](auto from, auto to, Index low, Index high) {
    using To = decltype(to);
    for (int trial = 0; trial < 4; ++trial) {
      const Shape shape = random_shape(random, 0);
      const auto values = random_values<decltype(from)>(random, zs::product(shape), low, high);
      std::vector<To> expected;
      expected.reserve(values.size());
      for (const auto value : values) expected.push_back(static_cast<To>(value));
      const Laid<decltype(from), TypeParam> in(Layout(shape, random), values);
      const Laid<To, TypeParam> out(Layout(shape, random));
      zs::copy(this->exec(), in.view(), out.view());
      EXPECT_TRUE(same_bits(out.values(), expected)) << shape;
    }
  };
  check(Index{}, float{}, -(Index{1} << 60), Index{1} << 60);
  check(std::uint64_t{}, double{}, -9, 9);
  check(float{}, std::int16_t{}, -30'000, 30'000);
  check(std::int8_t{}, std::uint64_t{}, -128, 127);
  check(int{}, std::uint8_t{}, -70'000, 70'000);
}

}  // namespace
