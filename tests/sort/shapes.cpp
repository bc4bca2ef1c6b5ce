// Inputs that reach each of the sort's special paths.
#include <detail/runtime/host/vectors.hpp>
#include <zipstride/segmented_sort.hpp>
#include <zipstride/sort.hpp>

#include "support/oracle.hpp"

namespace {

using zs::Index;

template <class Exec>
class Shapes : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Shapes);

// Lengths around those of the tiles and the networks, each of which chooses its own way.
TYPED_TEST(Shapes, SegmentsOfEveryKindShareOneCall) {
  Positions offsets{0};
  for (const Index length :
       {5, 0, 4096, 1, 4097, 2, 256, 257, 6144, 0, 0, 6145, 64, 1000, 20'000, 3})
    offsets.push_back(offsets.back() + length);
  const Index size = offsets.back();
  Positions segment;
  for (std::size_t i = 1; i < offsets.size(); ++i) segment.resize(offsets[i], Index(i));
  const auto starts = this->upload(offsets);
  const auto check = [&](const auto& exec, const auto& values, zs::Order order) {
    const auto keys = this->upload(values);
    const auto ids = this->upload(numbers(size));
    zs::segmented_sort_by_key(exec, keys.view(), ids.view(), starts.view(), order);
    const Positions expected = stable_order(size, {by(segment), by(values, order)});
    EXPECT_TRUE(is_permuted(keys, values, expected));
    EXPECT_TRUE(ids.download() == expected);
  };
  check(this->exec(), random_bits<float>(size, 1), zs::Order::descending);
  check(this->exec(), random_bits<Index>(size, 2), zs::Order::ascending);
  if constexpr (!std::is_same_v<TypeParam, zs::Host>)
    check(this->exec().nosync(), random_below<int>(size, 3000, 3), zs::Order::ascending);
}

#if defined(ZIPSTRIDE_DETAIL_VECTORS)
using SortVectorsOnHost = VectorTest;
INSTANTIATE_TEST_SUITE_P(Lanes, SortVectorsOnHost, testing::Values(0, 8, 16));

TEST_P(SortVectorsOnHost, SortEveryDistribution) {
  using Value = Index (*)(Index, std::uint64_t);
  const Value values[] = {
      [](Index, std::uint64_t bits) { return Index(bits >> 24); },
      [](Index, std::uint64_t bits) { return Index(bits >> (20 + bits % 44)); },  // Skewed.
      [](Index i, std::uint64_t bits) {
        return i == 77 ? INT64_MAX : Index(bits >> 50);
      },  // A sentinel.
      [](Index i, std::uint64_t) { return -i; },
      [](Index i, std::uint64_t bits) {
        return bits % 100 == 0 ? Index(bits >> 47) : i;
      },  // Nearly sorted.
      [](Index, std::uint64_t bits) { return bits % 10 == 0 ? Index(bits) : 0; },
      [](Index, std::uint64_t bits) { return Index(bits % 20 << 32 | bits >> 44); }};  // Hubs.
  const int lanes = GetParam();
  for (const Index size : {250, 150'000}) {
    for (const Value& value : values) {
      const auto input = generate<Index>(size, 1, value);
      const Positions expected = stable_order(size, {by(input)});
      SCOPED_TRACE(testing::Message() << size << " of kind " << &value - values);
      const TestBuffer<Index, zs::Host> alone(input), keys(input), ids(numbers(size));
      zs::sort(zs::Host{1 + lanes / 4}, alone.view());
      zs::sort_by_key(zs::Host{5 - lanes / 4}, keys.view(), ids.view());
      EXPECT_TRUE(is_permuted(alone, input, expected));
      EXPECT_TRUE(ids.download() == expected);
    }
  }
}
#endif

}  // namespace
