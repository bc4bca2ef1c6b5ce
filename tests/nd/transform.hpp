// transform with a user's function, for a .cpp file on the host and a .cu file on the device.
#pragma once

#include <zipstride/transform.hpp>

#include "layouts.hpp"

struct ScaleAndShift {
  ZIPSTRIDE_HOST_DEVICE double operator()(double x, std::int16_t scale, float shift) const {
    return x * scale + shift;
  }
};

// One input has the whole shape, one has extents of 1, and one lacks the first axis too.
template <class Exec>
void check_transform(const Exec& exec) {
  Random random(3);
  for (int trial = 0; trial < 24; ++trial) {
    const Shape shape = trial == 0 ? Shape{300, 201} : random_shape(random, 1);
    Shape thin = shape;
    for (Index& extent : thin) extent = below(random, 2) == 0 ? 1 : extent;
    const Shape fewer = zs::detail::without_axis(shape, 0);
    const Index size = zs::product(shape);
    const auto x = random_values<double>(random, size, -99, 99);
    const auto scale = random_values<std::int16_t>(random, zs::product(thin), -9, 9);
    const auto shift = random_values<float>(random, zs::product(fewer), 1, 99);
    std::vector<double> expected(size);
    for (Index i = 0; i < size; ++i) {
      Index at = 0;
      for (int axis = 0; axis < shape.rank(); ++axis)
        at = at * thin[axis] + i / zs::row_major_strides(shape)[axis] % thin[axis];
      expected[i] = x[i] * scale[at] + shift[i % shift.size()];
    }
    const auto layout = [&](const Shape& extents) {
      return trial % 4 == 1 ? Layout(extents) : Layout(extents, random);
    };
    const Laid<double, Exec> a(layout(shape), x), out(layout(shape));
    const Laid<std::int16_t, Exec> b(layout(thin), scale);
    const Laid<float, Exec> c(layout(fewer), shift);
    const auto& result = trial % 3 == 2 ? a : out;
    zs::transform(exec, result.view(), ScaleAndShift{}, a.view(), b.view(), c.view());
    EXPECT_TRUE(same_bits(result.values(), expected)) << shape;

    if (trial > 0) continue;
    EXPECT_REFUSED(
        zs::transform(exec, a.view(), ScaleAndShift{}, a.view().reverse(0), b.view(), c.view()),
        "overlap");
    EXPECT_REFUSED(zs::transform(exec, out.view().permute({1, 0}), ScaleAndShift{}, a.view(),
                                 b.view(), c.view()),
                   "broadcast");
  }
}
