// What NumPy's users expect: broadcasting, negative axes, kept axes, and arrays in place of views.
#include <zipstride/zipstride.hpp>

#include "transform.hpp"

namespace {

template <class Exec>
class Habits : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Habits);

using Numbers = std::vector<int>;

TEST(HabitsOnHost, TransformBroadcasts) { check_transform(zs::Host{3}); }

TYPED_TEST(Habits, NegativeAxesCountFromTheEnd) {
  const auto in = this->upload(Numbers{3, 1, 2, 6, 5, 4}), out = this->upload(Numbers(6));
  const auto exec = this->exec();
  zs::inclusive_scan(exec, in.view(2, 3), -2, out.view(2, 3));
  EXPECT_EQ(out.download(), (Numbers{3, 1, 2, 9, 6, 6}));
  zs::argsort(exec, in.view(2, 3), -1, out.view(2, 3));
  EXPECT_EQ(out.download(), (Numbers{1, 2, 0, 2, 1, 0}));
  zs::sort(exec, in.view(2, 3), -1);
  EXPECT_EQ(in.download(), (Numbers{1, 2, 3, 4, 5, 6}));
  EXPECT_REFUSED(zs::reduce(exec, in.view(2, 3), {1, -1}, out.view(2, 1)), "names an axis twice");
}

TYPED_TEST(Habits, ReduceKeepsItsAxisOrReturnsAnArray) {
  const auto in = this->upload(Numbers{3, 1, 2, 6, 5, 4}), out = this->upload(Numbers(2));
  zs::reduce(this->exec(), in.view(2, 3), -1, out.view(2, 1), zs::Max{});
  EXPECT_EQ(out.download(), (Numbers{3, 6}));
  const auto means = zs::reduce(this->exec(), in.view(2, 3), 0, zs::Mean{});
  std::vector<double> found(means.size());
  Machine<TypeParam>::copy(found.data(), means.data(), found.size() * sizeof(double));
  EXPECT_EQ(found, (std::vector<double>{4.5, 3, 3}));
}

TEST(HabitsOnHost, VectorsAndOwningArraysStandForTheirViews) {
  const zs::Host host;
  Numbers keys{3, 1, 2}, order(3);
  zs::argsort(host, keys, order);
  EXPECT_EQ(order, (Numbers{1, 2, 0}));
  zs::HostArray<double, 1> values(host, {3});
  zs::copy(host, keys, values);
  zs::sort_by_key(host, keys, values);
  EXPECT_EQ(values(0), 1);
  EXPECT_EQ(zs::reduce(host, values), 6);
}

}  // namespace
