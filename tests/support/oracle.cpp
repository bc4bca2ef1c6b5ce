#include "oracle.hpp"

Positions stable_order(zs::Index size, const std::vector<Compare>& columns) {
  Positions order = numbers(size);
  const Compare* const first = columns.data();
  const Compare* const last = first + columns.size();
  std::stable_sort(order.data(), order.data() + size, [=](zs::Index i, zs::Index j) {
    for (const Compare* compare = first; compare != last; ++compare) {
      if (const int sign = (*compare)(i, j); sign != 0) return sign < 0;
    }
    return false;
  });
  return order;
}

::testing::AssertionResult items_are(const void* actual, const void* input, std::size_t width,
                                     const Positions& order) {
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (std::memcmp(static_cast<const char*>(actual) + i * width,
                    static_cast<const char*>(input) + order[i] * width, width) != 0) {
      return ::testing::AssertionFailure() << "item " << i << " is not input item " << order[i];
    }
  }
  return ::testing::AssertionSuccess();
}
