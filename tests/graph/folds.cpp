// Every call that reduces runs adds in the one documented order, on both back ends.
#include <zipstride/gather.hpp>
#include <zipstride/segmented_reduce.hpp>

#include "edges.hpp"

namespace {

template <class Exec>
class Folds : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Folds);

// Runs around the lengths of a group, a tile and a group of groups, with many empty and short ones.
Ints sorted_targets(Index longest) {
  std::mt19937 random(5);
  Ints targets;
  int target = 0;
  for (const Index length : {Index{3}, Index{255}, Index{256}, Index{257}, Index{2049}, Index{513},
                             longest, Index{4097}}) {
    targets.insert(targets.end(), length, target);
    for (int i = 0; i < 100; ++i) targets.insert(targets.end(), random() % 5, target += 1);
    target += length == 257 ? 5000 : 1;
  }
  return targets;
}

// The sum of each target's rows, whose items have `width` values.
std::vector<float> sums_by_target(const Ints& targets, const std::vector<float>& values,
                                  Index width, Index rows) {
  std::vector<std::vector<float>> runs(rows * width);
  for (std::size_t i = 0; i < values.size(); ++i)
    runs[targets[i / width] * width + i % width].push_back(values[i]);
  std::vector<float> sums(runs.size());
  std::transform(runs.begin(), runs.end(), sums.begin(), sum_in_groups<float>);
  return sums;
}

TYPED_TEST(Folds, SegmentsRunsAndScattersGetTheSameBits) {
  for (const Index width : {1, 3, 8, 70}) {
    SCOPED_TRACE(width);
    Ints targets = sorted_targets(width <= 3 ? 65'537 : 700);
    const auto size = static_cast<Index>(targets.size());
    const Index rows = targets.back() + 3;
    const std::vector<float> values = random_floats(size * width);
    const std::vector<float> expected = sums_by_target(targets, values, width, rows);
    const auto in = this->upload(values);
    const auto keys = this->upload(targets), heads = this->upload(targets);
    const auto offsets = this->upload(EdgeList{targets, {}, rows, 0}.offsets());
    const auto fresh = [&] { return this->upload(std::vector<float>(rows * width, 1.5F)); };

    const auto segments = fresh(), runs = fresh(), scattered = fresh();
    zs::segmented_reduce(this->exec(), in.view(size, width), offsets.view(),
                         segments.view(rows, width));
    EXPECT_EQ(segments.download(), expected);

    const Index count = zs::reduce_by_key(this->exec(), keys.view(), in.view(size, width),
                                          heads.view().slice(0, 0, rows), runs.view(rows, width));
    const Ints distinct = head(heads.download(), count);
    EXPECT_EQ(head(runs.download(), count * width),
              gather(expected, Longs(distinct.begin(), distinct.end()), width));

    std::shuffle(targets.begin(), targets.end(), std::mt19937(2));
    const auto shuffled = this->upload(targets);
    zs::scatter(this->exec(), in.view(size, width), shuffled.view(), scattered.view(rows, width),
                zs::Sum{}, zs::IfEmpty{0});
    EXPECT_EQ(scattered.download(), sums_by_target(targets, values, width, rows));
  }
}

}  // namespace
