// The scatter with a reducer, against a loop in the documented order.
#include <map>
#include <zipstride/gather.hpp>

#include "layouts.hpp"

namespace {

template <class Exec>
class ReducingScatter : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(ReducingScatter);

// Groups of 256 from left to right, then groups of their results.
template <class Combine>
float folded(std::vector<float> values, const Combine& combine) {
  while (values.size() > 1) {
    std::vector<float> results;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i % 256 == 0) results.push_back(values[i]);
      if (i % 256 != 0) results.back() = combine(results.back(), values[i]);
    }
    values = results;
  }
  return values[0];
}

template <class Combine>
std::vector<float> scattered(const std::vector<float>& in, const std::vector<int>& indices,
                             std::vector<float> out, Index width, const Combine& combine,
                             bool mean = false) {
  std::map<Index, std::vector<float>> cells;
  for (Index i = 0; i < Index(in.size()); ++i)
    cells[indices[i / width] * width + i % width].push_back(in[i]);
  for (const auto& [cell, values] : cells) {
    if (cell < 0 || cell >= Index(out.size())) continue;
    out[cell] = combine(out[cell], folded(values, combine)) / (mean ? float(values.size()) : 1);
  }
  return out;
}

std::vector<float> fractions(Random& random, Index size) {
  std::vector<float> values = random_values<float>(random, size, -9999, 9999);
  for (float& value : values) value /= 7;
  return values;
}

TYPED_TEST(ReducingScatter, GivesTheSameBitsInAnyLayout) {
  Random random(1);
  const Index cases[][3] = {{0, 3, 2},     {1, 1, 1},      {700, 50, 3},
                            {1500, 9, 64}, {600, 400, 37}, {140'000, 300, 1}};
  for (const auto& [rows, targets, width] : cases) {
    std::vector<int> indices = random_values<int>(random, rows, 0, targets - 1);
    for (Index i = 0; i < rows; i += 2) indices[i] = int(targets / 2);
    const auto values = fractions(random, rows * width), start = fractions(random, targets * width);
    for (const bool sorted : {false, true}) {
      SCOPED_TRACE(testing::Message()
                   << rows << " rows of " << width << (sorted ? ", sorted" : ""));
      if (sorted) std::sort(indices.begin(), indices.end());
      const auto layout = [&, plain = sorted](const Shape& shape) {
        return plain ? Layout(shape) : Layout(shape, random);
      };
      const Laid<float, TypeParam> in(layout({rows, width}), values);
      const auto at = this->upload(indices);
      const auto result = [&, shape = Shape{targets, width}](auto reducer) {
        const Laid<float, TypeParam> out(layout(shape), start);
        zs::scatter(this->exec(), in.view(), at.view(), out.view(), reducer);
        return out.values();
      };
      EXPECT_TRUE(
          same_bits(result(zs::Sum{}), scattered(values, indices, start, width, std::plus<>())));
      if (rows > 10'000) continue;
      EXPECT_TRUE(same_bits(result(zs::Mean{}),
                            scattered(values, indices, start, width, std::plus<>(), true)));
      EXPECT_TRUE(
          same_bits(result(zs::Max{}), scattered(values, indices, start, width,
                                                 [](float a, float b) { return std::max(a, b); })));
    }
  }
}

TYPED_TEST(ReducingScatter, WidensIntegersAndRefusesABadIndex) {
  const auto in = this->upload(std::vector<std::int8_t>{100, 100, -3});
  const auto out = this->upload(std::vector<Index>{1, 2});
  zs::scatter(this->exec(), in.view(), this->upload(std::vector<int>{1, 1, 0}).view(), out.view(),
              zs::Sum{});
  EXPECT_CONTAINS(message_of<zs::OutOfRange>([&] {
                    zs::scatter(this->exec(), in.view(),
                                this->upload(std::vector<int>{1, 2, 0}).view(), out.view(),
                                zs::Sum{});
                  }),
                  "entry 1 has row 2");
  EXPECT_EQ(out.download(), (std::vector<Index>{-2, 202}));
}

#if defined(ZIPSTRIDE_WITH_CUDA)
using ReducingScatterOnCuda = CudaTest;

TEST_F(ReducingScatterOnCuda, AnUncheckedBadIndexMovesNothing) {
  Random random(2);
  const auto indices = random_values<int>(random, 3000, -3, 6);
  const auto values = fractions(random, 6000), start = fractions(random, 8);
  const auto in = upload(values), out = upload(start);
  const auto at = upload(indices);
  zs::scatter(exec().nosync(), in.view(3000, 2), at.view(), out.view(4, 2), zs::Sum{});
  EXPECT_TRUE(same_bits(out.download(), scattered(values, indices, start, 2, std::plus<>())));
}
#endif

}  // namespace
