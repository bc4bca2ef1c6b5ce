#include <cmath>
#include <limits>
#include <zipstride/reduce.hpp>
#include <zipstride/scan.hpp>
#include <zipstride/segmented_reduce.hpp>

#include "operators.hpp"

namespace {

template <class Exec>
class Reduce : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Reduce);

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

// The oracles. They are exact for the whole numbers that the tests give them.
using Values = std::vector<long double>;
using Oracle = long double (*)(const Values&);

long double sum(const Values& v) { return std::accumulate(v.begin(), v.end(), 0.0L); }
long double product(const Values& v) {
  return std::accumulate(v.begin(), v.end(), 1.0L, std::multiplies<>{});
}
long double mean(const Values& v) { return sum(v) / v.size(); }
long double least(const Values& v) { return *std::min_element(v.begin(), v.end()); }
long double greatest(const Values& v) { return *std::max_element(v.begin(), v.end()); }
long double least_at(const Values& v) { return std::min_element(v.begin(), v.end()) - v.begin(); }
long double greatest_at(const Values& v) {
  return std::max_element(v.begin(), v.end()) - v.begin();
}

struct Case {
  Shape shape, axes, kept;
  bool dense;

  Case(const Shape& extents, unsigned bits, bool row_major) : shape(extents), dense(row_major) {
    std::vector<Index> chosen, others;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if ((bits >> axis & 1) != 0) {
        chosen.insert(chosen.begin(), axis);
      } else {
        others.push_back(shape[axis]);
      }
    }
    axes = chosen;
    kept = others;
  }

  // The result that each element goes to.
  std::vector<Index> targets() const {
    Layout layout(shape);
    layout.origin = 0;
    const Shape strides = zs::row_major_strides(kept);
    for (int axis = 0, next = 0; axis < shape.rank(); ++axis) {
      layout.strides[axis] = std::count(axes.begin(), axes.end(), axis) != 0 ? 0 : strides[next++];
    }
    return layout.places();
  }
};

// The first ones need several levels, or several threads.
std::vector<Case> cases(Random& random, int count) {
  std::vector<Case> all{{{70'001}, 1, true},     {{23'000, 3}, 1, true}, {{3, 23'000}, 1, true},
                        {{9000, 3}, 2, true},    {{2, 40'000}, 2, true}, {{90, 2100}, 1, false},
                        {{40, 30, 70}, 5, false}};
  if (count < 20) all.resize(2, all[0]);
  for (int i = 0; i < count; ++i) all.emplace_back(random_shape(random, 0), random(), i % 4 == 0);
  return all;
}

template <class In, class Out, class Exec, class Reducer>
void check_reduce(const Exec& exec, Reducer reducer, Oracle oracle, Index low, Index high,
                  int count = 10) {
  Random random(sizeof(In) + high);
  for (const Case& c : cases(random, count)) {
    auto values = random_values<In>(random, zs::product(c.shape), low, high);
    if (oracle == product) std::replace(values.begin(), values.end(), In(0), In(1));
    std::vector<Values> groups(zs::product(c.kept));
    const std::vector<Index> targets = c.targets();
    for (std::size_t i = 0; i < values.size(); ++i) groups[targets[i]].push_back(values[i]);
    std::vector<Out> expected(groups.size());
    std::transform(groups.begin(), groups.end(), expected.begin(), oracle);

    const Laid<In, Exec> in(c.dense ? Layout(c.shape) : Layout(c.shape, random), values);
    const Laid<Out, Exec> out{Layout(c.kept, random)};
    zs::reduce(exec, in.view(), c.axes, out.view(), reducer);
    ASSERT_TRUE(same_bits(out.values(), expected))
        << typeid(reducer).name() << c.shape << in.view().strides() << " over " << c.axes;
  }
}

TYPED_TEST(Reduce, SumsAnyAxesOfAnyLayout) {
  check_reduce<float, float>(this->exec(), zs::Sum{}, sum, -9, 9, 150);
  check_reduce<std::uint8_t, Index>(this->exec(), zs::Sum{}, sum, 0, 255, 30);
}

TYPED_TEST(Reduce, HasEveryReducer) {
  const auto exec = this->exec();
  check_reduce<int, int>(exec, zs::Product{}, product, -1, 1);
  check_reduce<int, int>(exec, zs::Min{}, least, INT32_MIN, INT32_MAX);
  check_reduce<unsigned, unsigned>(exec, zs::Max{}, greatest, 0, UINT32_MAX);
  check_reduce<float, float>(exec, zs::Max{}, greatest, -1'000'000, -1);
  check_reduce<float, float>(exec, zs::Mean{}, mean, -9, 9);
  check_reduce<int, int>(exec, zs::Mean{}, mean, INT32_MIN, 5);
  check_reduce<int, double>(exec, zs::Min{}, least, 1, 99'999);
  check_reduce<float, int>(exec, zs::ArgMin{}, least_at, -20, 20, 40);
  check_reduce<float, int>(exec, zs::ArgMax{}, greatest_at, -9999, 9999, 20);
  check_reduce<int, Index>(exec, zs::ArgMax{}, greatest_at, -20, 20);
  check_reduce<std::uint8_t, Index>(exec, zs::ArgMin{}, least_at, 100, 255);
}

TYPED_TEST(Reduce, ReturnsTheTotalInTheAccumulatorsType) {
  const auto exec = this->exec();
  const auto bytes = this->upload(std::vector<std::uint8_t>{200, 100, 3, 200});
  EXPECT_EQ(zs::reduce(exec, bytes.view(2, 2)), 503U);
  EXPECT_EQ(zs::reduce<std::uint8_t>(exec, bytes.view()), 503 % 256);
  EXPECT_EQ(zs::reduce(exec, bytes.view(), zs::Mean{}), 125.75);
  EXPECT_EQ(zs::reduce(exec, bytes.view(2, 2).permute({1, 0}), zs::ArgMin{}), 1);
  EXPECT_EQ(zs::reduce(exec, bytes.view().broadcast({1000, 4})), 503'000U);
  const auto wide = this->upload(std::vector<std::uint64_t>{1, ~std::uint64_t{0}, 2});
  EXPECT_EQ(zs::reduce(exec, wide.view(), zs::Max{}), ~std::uint64_t{0});
  EXPECT_EQ(zs::reduce(exec, wide.view(), zs::ArgMax{}), 1);

  const auto reals = this->upload(std::vector<float>{1e9F, 1, -1e9F});
  const TestBuffer<float, TypeParam> out(1);
  zs::reduce<double>(exec, reals.view(), out.view().select(0, 0));
  EXPECT_EQ(out.download()[0], 1);
}

// It takes seconds, so it runs only with --gtest_also_run_disabled_tests.
TYPED_TEST(Reduce, DISABLED_CountsPastThirtyTwoBits) {
  const auto ones = this->upload(std::vector<int>(1 << 10, 1));
  EXPECT_EQ(zs::reduce(this->exec(), ones.view().broadcast({(1 << 21) + 1, 1 << 10})),
            2'147'484'672);
}

TYPED_TEST(Reduce, NanWinsAsInNumPy) {
  for (const Index size : {Index{5}, Index{1000}, Index{70'000}}) {
    std::vector<float> values(size, 1);
    values[0] = -std::numeric_limits<float>::infinity();
    values[1] = std::numeric_limits<float>::infinity();
    values[size / 2] = -not_a_number;
    values[size - 2] = not_a_number;
    const auto in = this->upload(values);
    EXPECT_TRUE(std::isnan(zs::reduce(this->exec(), in.view(), zs::Min{})));
    EXPECT_TRUE(std::isnan(zs::reduce(this->exec(), in.view(), zs::Max{})));
    EXPECT_EQ(zs::reduce(this->exec(), in.view(), zs::ArgMin{}), size / 2);
    EXPECT_EQ(zs::reduce(this->exec(), in.view(), zs::ArgMax{}), size / 2);
  }
  const auto zeros = this->upload(std::vector<float>{0.0F, -0.0F, -0.0F});
  EXPECT_EQ(zs::reduce(this->exec(), zeros.view(), zs::ArgMin{}), 0);
}

// A running sum of these would be 0.1% off.
TYPED_TEST(Reduce, LongFloatSumsAreAsAccurateAsPairwiseOnes) {
  constexpr Index size = 300'000;
  const auto in = this->upload(std::vector<float>(2 * size, 0.1F));
  const auto offsets = this->upload(std::vector<Index>{0, size, 2 * size});
  const TestBuffer<float, TypeParam> out(6);
  zs::reduce(this->exec(), in.view(size, 2), 0, out.view(3, 2).select(0, 0));
  zs::reduce(this->exec(), in.view(2, size), 1, out.view(3, 2).select(0, 1));
  zs::segmented_reduce(this->exec(), in.view(), offsets.view(), out.view(3, 2).select(0, 2));
  const std::vector<float> totals = out.download();
  // Segments are added in chains of 256.
  for (int i = 0; i < 6; ++i)
    EXPECT_NEAR(totals[i] / (size * double{0.1F}), 1, i < 4 ? 4e-7 : 4e-6);
}

TEST(ReduceOnHost, GivesTheSameBitsForEveryThreadCount) {
  Random random(1);
  std::vector<float> values(600'000);
  for (float& value : values)
    value = std::ldexp(float(below(random, 999)) - 499, -below(random, 20));
  const std::vector<int> offsets{0, 10, 400'000, 600'000};
  const auto results = [&](const zs::Host& host) {
    std::vector<float> out(values.size() + 107);
    zs::inclusive_scan(host, zs::host_view(values), 0, zs::host_view(&out[107], values.size()));
    out[0] = zs::reduce(host, zs::host_view(values));
    zs::reduce(host, zs::host_view(values, -1, 3), 0, zs::host_view(&out[1], 3));
    zs::reduce(host, zs::host_view(values, -1, 100), 0, zs::host_view(&out[4], 100));
    zs::segmented_reduce(host, zs::host_view(values), zs::host_view(offsets),
                         zs::host_view(&out[104], 3));
    return out;
  };
  const std::vector<float> serial = results(zs::Host{1});
  for (const int threads : {2, 7}) EXPECT_TRUE(same_bits(results(zs::Host{threads}), serial));
}

TYPED_TEST(Reduce, NoValuesGiveTheIdentityOrAnError) {
  const auto exec = this->exec();
  const auto out = this->upload(std::vector<int>{7, 7});
  const auto none = out.view(0, 2);
  EXPECT_REFUSED(zs::reduce(exec, none, 0, out.view(), zs::Min{}), "[0, 2] are empty");
  EXPECT_REFUSED((void)zs::reduce(exec, none, zs::Mean{}), "IfEmpty");
  zs::reduce(exec, none, 1, out.view().slice(0, 0, 0), zs::Min{});
  EXPECT_EQ(out.download(), (std::vector<int>{7, 7}));
  zs::reduce(exec, none, 0, out.view(), zs::Product{});
  EXPECT_EQ(out.download(), (std::vector<int>{1, 1}));
  zs::reduce(exec, none, 0, out.view(), zs::Min{}, zs::IfEmpty{-1});
  EXPECT_EQ(out.download(), (std::vector<int>{-1, -1}));
  EXPECT_EQ(zs::reduce(exec, none), 0);
}

// Every kind of length: empty, short, around a node or a cell, and half of all the items.
std::vector<int> random_offsets(Random& random, int segments, bool with_empty) {
  std::vector<int> offsets{0};
  for (int s = 0; s < segments; ++s) {
    const Index length = below(random, s % 16 == 0 ? 600 : 6) + (with_empty ? 0 : 1);
    offsets.push_back(offsets.back() + int(s == segments / 2 ? 20 * segments + 256 : length));
  }
  return offsets;
}

template <class Out, class Exec, class Reducer>
void check_segments(const Exec& exec, Reducer reducer, Oracle oracle) {
  Random random(sizeof(Out));
  for (const auto [segments, width] : {zs::Indices<2>{7000, 1}, {1, 1}, {300, 3}, {40, 70}}) {
    const std::vector<int> offsets = random_offsets(random, int(segments), true);
    const auto values = random_values<float>(random, offsets.back() * width, -99, 99);
    std::vector<Out> expected(segments * width, -1);
    for (Index i = 0; i < segments * width; ++i) {
      Values group;
      const Index first = offsets[i / width], last = offsets[i / width + 1];
      for (Index row = first; row < last; ++row) group.push_back(values[row * width + i % width]);
      if (first < last) expected[i] = Out(oracle(group) + (oracle == greatest_at ? first : 0));
    }
    const Laid<float, Exec> in(Layout({offsets.back(), width}, random), values);
    const Laid<Out, Exec> out{Layout({segments, width}, random)};
    const TestBuffer<int, Exec> marks(offsets);
    zs::segmented_reduce(exec, in.view(), marks.view(), out.view(), reducer, zs::IfEmpty{-1});
    ASSERT_TRUE(same_bits(out.values(), expected)) << segments << " segments of width " << width;
  }
}

TYPED_TEST(Reduce, ReducesSegmentsOfEveryLength) {
  check_segments<float>(this->exec(), zs::Mean{}, mean);
  check_segments<Index>(this->exec(), zs::ArgMax{}, greatest_at);
}

TYPED_TEST(Reduce, ReducesRunsOfZippedKeys) {
  Random random(1);
  const std::vector<int> offsets = random_offsets(random, 3000, false);
  const auto values = random_values<int>(random, offsets.back(), -99, 99);
  std::vector<Index> majors, major_heads, sums;
  std::vector<std::uint8_t> minors, minor_heads;
  for (int run = 0; run < 3000; ++run) {
    major_heads.push_back(Index{run / 2} << 33);
    minor_heads.push_back((run + 1) / 2 % 3);
    majors.resize(offsets[run + 1], major_heads.back());
    minors.resize(offsets[run + 1], minor_heads.back());
    sums.push_back(
        std::accumulate(values.begin() + offsets[run], values.begin() + offsets[run + 1], 0));
  }
  const auto major = this->upload(majors), major_out = this->upload(majors),
             out = this->upload(majors);
  const auto minor = this->upload(minors), minor_out = this->upload(minors);
  const auto in = this->upload(values);
  const auto reduce_into = [&](Index room) {
    return zs::reduce_by_key(
        this->exec(), zs::zip(major.view(), minor.view()), in.view(),
        zs::zip(major_out.view().slice(0, 0, room), minor_out.view().slice(0, 0, room)),
        out.view().slice(0, 0, room));
  };
  EXPECT_REFUSED(reduce_into(2999), "room for 2999 runs, but the keys have 3000");
  EXPECT_EQ(major_out.download(), majors);
  const auto then_rest = [](auto heads, const auto& old) {
    heads.insert(heads.end(), old.begin() + heads.size(), old.end());
    return heads;
  };
  for (const Index room : {Index{3000}, in.size()}) {
    EXPECT_EQ(reduce_into(room), 3000);
    EXPECT_TRUE(same_bits(out.download(), then_rest(sums, majors)));
    EXPECT_TRUE(same_bits(major_out.download(), then_rest(major_heads, majors)));
    EXPECT_TRUE(same_bits(minor_out.download(), then_rest(minor_heads, minors)));
  }
}

TYPED_TEST(Reduce, KeysAreEqualAsInASort) {
  const auto keys = this->upload(std::vector<float>{-0.0F, 0, 1, not_a_number, -not_a_number});
  const auto in = this->upload(std::vector<int>{1, 2, 4, 8, 16});
  const TestBuffer<float, TypeParam> heads(3);
  const TestBuffer<int, TypeParam> out(3);
  EXPECT_EQ(zs::reduce_by_key(this->exec(), keys.view(), in.view(), heads.view(), out.view()), 3);
  EXPECT_EQ(out.download(), (std::vector<int>{3, 4, 24}));
  EXPECT_TRUE(same_bits(heads.download(), {-0.0F, 1, not_a_number}));
  EXPECT_EQ(zs::reduce_by_key(this->exec(), keys.view().slice(0, 0, 0), in.view().slice(0, 0, 0),
                              heads.view(), out.view()),
            0);
}

template <class In, class Out, class Exec, class Reducer, class Step>
void check_scans(const Exec& exec, Reducer reducer, Step step, Index low, Index high, int count) {
  Random random(high);
  for (const Case& c : cases(random, count)) {
    if (c.axes.empty()) continue;
    const int axis = int(c.axes[0]);
    const auto values = random_values<In>(random, zs::product(c.shape), low, high);
    std::vector<Out> inclusive(values.size()), exclusive(values.size());
    for (const std::vector<Index>& lane : lanes_of(c.shape, axis)) {
      Out total = values[lane[0]], before = 5;
      for (const Index i : lane) {
        inclusive[i] = total = i == lane[0] ? total : step(total, Out(values[i]));
        exclusive[i] = before;
        before = step(before, Out(values[i]));
      }
    }
    const Laid<In, Exec> in(c.dense ? Layout(c.shape) : Layout(c.shape, random), values);
    const Laid<Out, Exec> out{Layout(c.shape, random)};
    SCOPED_TRACE(testing::Message() << c.shape << in.view().strides() << " along " << axis);
    zs::exclusive_scan(exec, in.view(), axis, out.view(), reducer, 5);
    ASSERT_TRUE(same_bits(out.values(), exclusive));
    if constexpr (std::is_same_v<In, Out>) {
      zs::inclusive_scan(exec, in.view(), axis, in.view(), reducer);
      ASSERT_TRUE(same_bits(in.values(), inclusive));
    }
  }
}

TYPED_TEST(Reduce, ScansAnyAxisOfAnyLayout) {
  const auto larger = [](unsigned a, unsigned b) { return std::max(a, b); };
  check_scans<float, float>(this->exec(), zs::Sum{}, std::plus<>{}, 1, 9, 100);
  check_scans<std::uint8_t, Index>(this->exec(), zs::Sum{}, std::plus<>{}, 0, 255, 10);
  check_scans<unsigned, unsigned>(this->exec(), zs::Max{}, larger, 0, UINT32_MAX, 10);

  const auto factors = this->upload(std::vector<int>{2, 3, 4});
  zs::exclusive_scan(this->exec(), factors.view(), 0, factors.view(), zs::Product{});
  EXPECT_EQ(factors.download(), (std::vector<int>{1, 2, 6}));
}

TEST(ReduceOnHost, OperatorsKeepTheirOrderAndTheirAccumulator) { check_user_operator(zs::Host{3}); }

TYPED_TEST(Reduce, RefusesBadArgumentsBeforeAnyWrite) {
  const std::vector<int> start{0, 2, 2, 6, 5, 6};
  const auto a = this->upload(start), b = this->upload(start);
  const auto exec = this->exec();
  const auto first = [](const auto& buffer, Index n) { return buffer.view().slice(0, 0, n); };
  EXPECT_REFUSED(zs::reduce(exec, a.view(2, 3), 2, first(b, 2)), "no axis 2 in a view of rank 2");
  EXPECT_REFUSED(zs::reduce(exec, a.view(2, 3), -3, first(b, 2)), "no axis -3");
  EXPECT_REFUSED(zs::reduce(exec, a.view(2, 3), {1, 1}, first(b, 2)), "[1, 1] names an axis twice");
  EXPECT_REFUSED(zs::reduce(exec, a.view(2, 3), 0, first(b, 2)), "needs [3]");
  EXPECT_REFUSED(zs::reduce(exec, a.view(2, 3), 0, first(a, 3)), "overlap");
  EXPECT_REFUSED(zs::reduce(exec, a.view(2, 3), 0, first(b, 1).broadcast({3})), "broadcast");
  EXPECT_REFUSED((void)zs::reduce<std::int8_t>(exec, a.view().broadcast({50, 6}), zs::ArgMin{}),
                 "cannot number 300 values");
  EXPECT_REFUSED(zs::inclusive_scan(exec, a.view(), 1, b.view()), "no axis 1");
  EXPECT_REFUSED(zs::inclusive_scan(exec, a.view(), 0, first(b, 5)), "needs [6]");
  EXPECT_REFUSED(zs::inclusive_scan(exec, a.view(), 0, a.view().reverse(0)), "overlap");
  EXPECT_REFUSED(zs::segmented_reduce(exec, a.view(), a.view(), first(b, 5)), "offset 4 is 5");
  EXPECT_REFUSED(zs::segmented_reduce(exec, a.view(), first(a, 0), first(b, 0)), "no offsets");
  EXPECT_REFUSED(zs::segmented_reduce(exec, a.view(), first(a, 4), first(b, 2)), "needs [3]");
  EXPECT_REFUSED(zs::segmented_reduce(exec, a.view(), first(b, 4), first(b, 3)), "overlap");
  EXPECT_REFUSED(zs::segmented_reduce(exec, a.view(), first(a, 4), first(b, 3), zs::Max{}),
                 "segment 1 is empty");
  EXPECT_REFUSED(zs::reduce_by_key(exec, a.view(), first(a, 5), b.view(), b.view()), "6 keys");
  EXPECT_REFUSED(zs::reduce_by_key(exec, a.view(), a.view(), b.view(), b.view()), "overlap");
  EXPECT_EQ(a.download(), start);
  EXPECT_EQ(b.download(), start);
}

}  // namespace
