// The loops of an elementwise operation on any number of arrays.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "../data/axes.hpp"
#include "../data/strided.hpp"

namespace zipstride::detail::nd {

// Arrays of one shape, of which the first is written. Axes are merged where all arrays allow it,
// and come in the order of the first one's memory, innermost first. Those beyond `rank` have
// extent 1.
template <int N>
struct Elements {
  char* data[N];
  int rank = 0;
  Index extents[max_rank];
  Index strides[N][max_rank] = {};

  explicit Elements(const std::array<Strided, N>& arrays) {
    const Strided& out = arrays[0];
    std::fill_n(extents, max_rank, 1);
    for (int j = 0; j < N; ++j) data[j] = arrays[j].data;
    for (const int axis : memory_order(out.strides.begin(), out.rank())) {
      if (axis >= out.rank() || out.extents[axis] == 1) continue;
      bool joins = rank > 0;
      for (int j = 0; j < N; ++j) {
        Index stride = arrays[j].strides[axis];
        if (out.strides[axis] < 0) {
          data[j] += (out.extents[axis] - 1) * stride;
          stride = -stride;
        }
        strides[j][rank] = stride;
        joins = joins && stride == extents[rank - 1] * strides[j][rank - 1];
      }
      extents[joins ? rank - 1 : rank++] *= out.extents[axis];
    }
  }

  Index size() const {
    return std::accumulate(extents, extents + rank, Index{1}, std::multiplies<>{});
  }

  // The axes of array j, from the one along which its elements lie nearest.
  std::array<int, max_rank> order(int j) const { return memory_order(strides[j], rank); }

 private:
  static std::array<int, max_rank> memory_order(const Index* steps, int count) {
    std::array<int, max_rank> axes{};
    std::iota(axes.begin(), axes.end(), 0);
    order_by_stride(axes.data(), count, [&](int axis) { return steps[axis]; });
    return axes;
  }
};

}  // namespace zipstride::detail::nd
