// Reductions and scans with a user's operator, which is compiled where it is called.
#pragma once

#include <zipstride/reduce.hpp>
#include <zipstride/scan.hpp>
#include <zipstride/segmented_reduce.hpp>

#include "layouts.hpp"

// The map x -> scale * x + shift. Composing them is associative, but not commutative.
struct Affine {
  Affine() = default;
  ZIPSTRIDE_HOST_DEVICE explicit Affine(unsigned value) : scale(2 * value + 1), shift(value ^ 77) {}
  unsigned scale = 1, shift = 0, unused[3] = {};
};

struct Compose {
  bool commutes;
  ZIPSTRIDE_HOST_DEVICE Affine operator()(Affine a, const Affine& b) const {
    a.shift = (commutes ? a.shift : a.shift * b.scale) + b.shift;
    a.scale *= b.scale;
    return a;
  }
};

template <class Exec>
void check_user_operator(const Exec& exec) {
  constexpr Index size = 70'002;
  Random random(1);
  const auto values = random_values<unsigned>(random, size, 0, 1 << 30);
  const auto total = [&](const Compose& op, Index first, Index last, Index step = 1) {
    Affine result;
    for (Index i = first; i < last; i += step) result = op(result, Affine(values[i]));
    return result;
  };
  const TestBuffer<unsigned, Exec> in(values);
  const TestBuffer<Affine, Exec> few(3), all(size);

  const Compose any_order{true}, in_order{false};
  zs::reduce(exec, in.view(size / 3, 3), 0, few.view(), any_order);
  EXPECT_TRUE(same_bits(few.download(), {total(any_order, 0, size, 3), total(any_order, 1, size, 3),
                                         total(any_order, 2, size, 3)}));

  const TestBuffer<int, Exec> offsets(std::vector<int>{0, 5, 69'000, size});
  zs::segmented_reduce(exec, in.view(), offsets.view(), few.view(), in_order);
  EXPECT_TRUE(same_bits(few.download(), {total(in_order, 0, 5), total(in_order, 5, 69'000),
                                         total(in_order, 69'000, size)}));

  std::vector<Affine> running(size);
  for (Index i = 0; i < size; ++i) {
    running[i] = in_order(i == 0 ? Affine{} : running[i - 1], Affine(values[i]));
  }
  zs::inclusive_scan(exec, in.view(), 0, all.view(), in_order);
  EXPECT_TRUE(same_bits(all.download(), running));
}
