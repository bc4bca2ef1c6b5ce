#include <array>
#include <cmath>
#include <limits>
#include <zipstride/copy.hpp>
#include <zipstride/gather.hpp>
#include <zipstride/memory.hpp>
#include <zipstride/reduce.hpp>
#include <zipstride/scan.hpp>
#include <zipstride/segmented_reduce.hpp>
#include <zipstride/segmented_sort.hpp>

#include "layouts.hpp"

namespace {

template <class Exec>
class SortGroups : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(SortGroups);

using Groups = std::vector<std::vector<Index>>;
using Wide = std::array<std::int16_t, 9>;

// Few distinct values, so that stability shows. Reals get both zeros and both NaNs.
template <class T>
std::vector<T> random_keys(Random& random, Index size) {
  std::vector<T> keys = random_values<T>(random, size, -20, 20);
  if constexpr (std::is_floating_point_v<T>) {
    const T nan = std::numeric_limits<T>::quiet_NaN();
    for (T& key : keys) key = key == 1 ? T(-0.0) : key == 2 ? nan : key == 3 ? -nan : key;
  }
  return keys;
}

// The position that each item comes from.
std::vector<Index> sources(const std::vector<double>& keys, const Groups& groups, zs::Order order) {
  std::vector<Index> from(keys.size());
  const double* const key = keys.data();
  for (const std::vector<Index>& group : groups) {
    std::vector<Index> sorted = group;
    std::stable_sort(sorted.data(), sorted.data() + sorted.size(), [&](Index a, Index b) {
      if (std::isnan(key[a]) || std::isnan(key[b])) return !std::isnan(key[a]);
      return order == zs::Order::ascending ? key[a] < key[b] : key[b] < key[a];
    });
    for (std::size_t i = 0; i < group.size(); ++i) from[group[i]] = sorted[i];
  }
  return from;
}

template <class T>
std::vector<T> picked(const std::vector<T>& values, const std::vector<Index>& from) {
  std::vector<T> result(values.size());
  for (std::size_t i = 0; i < from.size(); ++i) result[i] = values[from[i]];
  return result;
}

std::vector<Wide> wide_values(Index size) {
  std::vector<Wide> values(size);
  for (Index i = 0; i < size; ++i) values[i].front() = values[i].back() = std::int16_t(i);
  return values;
}

template <class T, class Exec>
void check_axis_sorts(const Exec& exec, int rounds) {
  Random random(sizeof(T));
  for (int round = 0; round < rounds; ++round) {
    const Shape shape = round == 0 ? Shape{3, 12'000} : random_shape(random, 1, 3000);
    const int axis = round == 0 ? 0 : int(below(random, shape.rank()));
    const auto order = zs::Order(round / 2 % 2);
    const auto keys = random_keys<T>(random, zs::product(shape));
    const auto values = wide_values(zs::product(shape));
    const auto from = sources({keys.begin(), keys.end()}, lanes_of(shape, axis), order);
    const Index step = zs::row_major_strides(shape)[axis];
    std::vector<int> indices(from.size());
    for (std::size_t i = 0; i < from.size(); ++i) indices[i] = int(from[i] / step % shape[axis]);

    const auto layout = [&] { return round % 3 == 0 ? Layout(shape) : Layout(shape, random); };
    const Laid<T, Exec> paired(layout(), keys), alone(layout(), keys);
    const Laid<Wide, Exec> carried(layout(), values);
    const Laid<int, Exec> permutation(layout());
    SCOPED_TRACE(testing::Message() << sizeof(T) << " bytes, " << shape << " along " << axis);
    zs::argsort(exec, paired.view(), axis, permutation.view(), order);
    ASSERT_TRUE(same_bits(permutation.values(), indices));
    zs::sort_by_key(exec, paired.view(), carried.view(), axis, order);
    ASSERT_TRUE(same_bits(paired.values(), picked(keys, from)));
    ASSERT_TRUE(same_bits(carried.values(), picked(values, from)));
    zs::sort(exec, alone.view(), axis, order);
    ASSERT_TRUE(same_bits(alone.values(), picked(keys, from)));
  }
}

TYPED_TEST(SortGroups, SortsAlongAnyAxisOfAnyLayout) {
  check_axis_sorts<float>(this->exec(), 60);
  check_axis_sorts<double>(this->exec(), 16);
  check_axis_sorts<std::int8_t>(this->exec(), 16);
}

TYPED_TEST(SortGroups, SortsAFewLongGroups) {
  constexpr Index length = 1 << 17;
  Random random(1);
  const auto keys = random_values<std::uint8_t>(random, 2 * length, 0, 9);
  const auto counted = [&](Index split) {
    std::vector<std::uint8_t> sorted;
    for (const auto [first, last] : {zs::Indices<2>{0, split}, {split, 2 * length}}) {
      Index counts[10] = {};
      for (Index i = first; i < last; ++i) ++counts[keys[i]];
      for (int key = 0; key < 10; ++key) sorted.insert(sorted.end(), counts[key], key);
    }
    return sorted;
  };
  const auto rows = this->upload(keys), segments = this->upload(keys);
  const auto offsets = this->upload(std::vector<Index>{0, 1000, 2 * length});
  zs::sort(this->exec(), rows.view(2, length), 1);
  zs::segmented_sort(this->exec(), segments.view(), offsets.view());
  EXPECT_TRUE(rows.download() == counted(length));
  EXPECT_TRUE(segments.download() == counted(1000));
}

TYPED_TEST(SortGroups, SortsSegmentsOfEveryLength) {
  Random random(1);
  int round = 0;
  for (const Index longest : {3, 64, 64, 65, 900, 900}) {
    const auto order = zs::Order(++round % 2);
    std::vector<int> offsets{0};
    Groups groups;
    while (offsets.back() < (longest == 3 ? 40'000 : 5000)) {
      groups.emplace_back(below(random, 9) == 0 ? longest : below(random, longest));
      std::iota(groups.back().begin(), groups.back().end(), offsets.back());
      offsets.push_back(offsets.back() + int(groups.back().size()));
    }
    const Index size = offsets.back();
    const auto keys = random_keys<float>(random, size);
    const auto minors = random_values<Index>(random, size, 0, 99);
    const auto values = wide_values(size);
    const auto marks = this->upload(offsets);
    SCOPED_TRACE(longest);

    const auto key = this->upload(keys);
    const auto wide = this->upload(values);
    std::vector<Index> features = minors;  // Column-major, so that a row is two cells.
    features.insert(features.end(), minors.begin(), minors.end());
    const auto feature = this->upload(features);
    zs::segmented_sort_by_key(this->exec(), key.view(),
                              zs::zip(wide.view(), feature.view(2, size).permute({1, 0})),
                              marks.view(), order);
    const auto from = sources({keys.begin(), keys.end()}, groups, order);
    EXPECT_TRUE(same_bits(key.download(), picked(keys, from)));
    EXPECT_TRUE(same_bits(wide.download(), picked(values, from)));
    const std::vector<Index> moved = feature.download();
    EXPECT_TRUE(same_bits({moved.begin(), moved.begin() + size}, picked(minors, from)));
    EXPECT_TRUE(same_bits({moved.begin() + size, moved.end()}, picked(minors, from)));

    const auto majors = random_values<Index>(random, size, -2, 2);
    std::vector<double> joined(size);
    for (Index i = 0; i < size; ++i) joined[i] = double(100 * majors[i] + minors[i]);
    const auto major = this->upload(majors), minor = this->upload(minors);
    zs::segmented_sort(this->exec(), zs::zip(major.view(), minor.view()), marks.view(), order);
    EXPECT_TRUE(same_bits(minor.download(), picked(minors, sources(joined, groups, order))));
  }
}

TYPED_TEST(SortGroups, RefusesBadArgumentsBeforeAnyWrite) {
  const std::vector<int> start{0, 4, 6, 3, 2, 1};
  const auto a = this->upload(start), b = this->upload(start);
  const TestBuffer<std::int8_t, TypeParam> narrow(600);
  const auto exec = this->exec();
  const auto first = [](const auto& buffer, Index n) { return buffer.view().slice(0, 0, n); };
  EXPECT_REFUSED(zs::sort(exec, a.view(2, 3), 2), "no axis 2");
  EXPECT_REFUSED(zs::sort(exec, a.view().broadcast({2, 6}), 1), "broadcast");
  EXPECT_REFUSED(zs::sort_by_key(exec, a.view(2, 3), b.view(3, 2), 0), "needs [2, 3]");
  EXPECT_REFUSED(zs::argsort(exec, a.view(2, 3), 0, a.view(2, 3)), "overlap");
  EXPECT_REFUSED(zs::argsort(exec, first(a, 2).broadcast({300, 2}), 0, narrow.view(300, 2)),
                 "cannot number 300");
  EXPECT_REFUSED(zs::segmented_sort(exec, a.view(), first(b, 4)), "offset 3 is 3");
  EXPECT_REFUSED(zs::segmented_sort(exec, a.view(), first(a, 3)), "overlap");
  EXPECT_REFUSED(zs::segmented_sort(exec, a.view(), first(b, 1)), "6 keys, but no segments");
  EXPECT_REFUSED(zs::segmented_sort(exec, a.view(), first(b, 3), {}, zs::MaxLength{3}),
                 "segment 0 has 4 items");
  EXPECT_REFUSED(zs::segmented_sort_by_key(exec, a.view(), first(b, 2), b.view()),
                 "a value column is 2, but must be 6");
  EXPECT_EQ(a.download(), start);
  EXPECT_EQ(b.download(), start);
}

#if defined(ZIPSTRIDE_WITH_CUDA)

using SortGroupsOnCuda = CudaTest;

// The simulator and compute-sanitizer catch a stray access.
TEST_F(SortGroupsOnCuda, BadOffsetsLoseNoKeyAndRunsWithoutRoomAreLeftOut) {
  const auto offsets = upload(std::vector<int>{-5, 30, 9000, 980, 1020, 1 << 30, 3, 2});
  const Laid<int, zs::Cuda> data{Layout(Shape{1000})}, out{Layout(Shape{7})};
  const zs::DeviceView<int, 1> keys(data.view()), few(out.view());
  zs::iota(exec(), keys, 999, -1);
  zs::segmented_reduce(exec().nosync(), keys, offsets.view(), few);
  zs::segmented_sort(exec().nosync(), keys, offsets.view());
  zs::segmented_sort(exec().nosync(), keys, offsets.view(), {}, zs::MaxLength{8});
  EXPECT_EQ(zs::reduce(exec(), keys), 999 * 500);

  const TestBuffer<Index, zs::Cuda> count(1);
  const TestBuffer<int, zs::Cuda> heads(7);
  zs::iota(exec(), keys, 1);
  zs::reduce_by_key(exec().nosync(), keys, keys, heads.view(), few, zs::Sum{},
                    count.view().select(0, 0));
  EXPECT_EQ(count.download()[0], 1000);
  EXPECT_EQ(out.values(), (std::vector<int>{1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(data.values().back(), 1000);
}

#endif

}  // namespace
