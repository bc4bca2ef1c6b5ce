// Reads a batch of values for the host's fold, so that their type is decided once for many.
#pragma once

#include "../folder.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Reads `count` values as partial results, `stride` bytes apart.
template <class Rule, class P = typename Rule::Partial>
ZIPSTRIDE_NOINLINE void read_values(const Rule& rule, const char* from, Index stride, Index count,
                                    P* __restrict__ to) {
  rule.with_reader([&](const auto read) {
    constexpr Index width = decltype(read)::width;
    if (stride == width) {
      for (Index i = 0; i < count; ++i) to[i] = read(from + i * width);
    } else {
      for (Index i = 0; i < count; ++i) to[i] = read(from + i * stride);
    }
  });
}

template <class Rule, class P = typename Rule::Partial>
void read_weights(const Folder<Rule>& folder, Index first, Index count, P* to) {
  const Column& weights = folder.plan.weights;
  read_values(NumberRule<P>{Op::product, folder.plan.weight_type, {}}, weights.at(first),
              weights.stride, count, to);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
