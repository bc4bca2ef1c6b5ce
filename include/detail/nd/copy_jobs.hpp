// What copy, transpose, fill, iota, gather and scatter ask of a back end, and the plan of a copy.
#pragma once

#include <cstdint>

#include "../data/axes.hpp"
#include "../data/dtype.hpp"
#include "../data/ids.hpp"

namespace zipstride::detail::nd {

struct CopyJob {
  using Result = void;
  enum class Way { within, to_device, to_host };
  Strided from, to;
  Way way = Way::within;
};

struct ConvertJob {
  using Result = void;
  CopyJob copy;
  DType from, to;
  bool to_bool;
};

// Swaps the last two axes. `from` and `to` may be the same square matrices.
struct TransposeJob {
  using Result = void;
  Strided from, to;
};

struct FillJob {
  using Result = void;
  Strided to;
  const void* value;  // In host memory.
};

// Integers wrap around, and reals are computed as doubles.
struct IotaJob {
  using Result = void;
  Strided to;
  DType type;
  Word integer_start = 0, integer_step = 0;
  double real_start = 0, real_step = 0;
};

// Copies `run` bytes at each place of `axes`, which are in the order of the target's memory.
struct CopyPlan {
  const char* from;
  char* to;
  Index run;
  Axes axes;

  // The widest power of two, up to 16, in which every run can be moved.
  Index unit(Index other_strides = 0) const {
    auto bits = reinterpret_cast<std::uintptr_t>(from) | reinterpret_cast<std::uintptr_t>(to) |
                run | other_strides | 16;
    for (const Axis& axis : axes) bits |= axis.source | axis.target;
    return static_cast<Index>(bits & (~bits + 1));
  }

  // The axes, inside which a run is one more.
  Axes in_units(Index unit) const {
    Axes all;
    all.add({run / unit, unit, unit});
    for (const Axis& axis : axes) all.add(axis);
    return all;
  }

  // The axis along which the source is read fastest, or 0 if tiles would gain nothing.
  int across() const {
    constexpr Index long_run = 128;  // Fills cache lines and sectors on its own.
    int best = 0;
    for (int i = 1; i < axes.count() && run < long_run && axes[0].source != 0; ++i) {
      if (stride_order(axes[i].source) < stride_order(axes[best].source)) best = i;
    }
    return best;
  }
};

// @pre The views have one shape and width, and are not empty.
inline CopyPlan plan_copy(const Strided& from, const Strided& to) {
  Axes axes;
  axes.add({from.width, 1, 1});
  axes.add(from, to);
  OffsetPair origin;
  axes = in_memory_order(axes, &Axis::target, origin);
  const bool dense = axes[0].source == 1 && axes[0].target == 1;
  return {from.data + origin.source, to.data + origin.target, dense ? axes[0].extent : 1,
          axes.without(dense ? 1 : 0)};
}

// Square matrices to transpose in place. Element (i, j) of each is at i * far + j * near.
struct Squares {
  char* data;
  Index width, side, far, near;
  Axes batch;
};

struct RowsJob {
  using Result = void;
  Strided from, to;
  Key indices;  // Its extent is the number of rows that they choose from.
  Index count;
  bool scatters;
};

// Which row goes where. Step i moves row indices[i] to row i, or the other way.
struct RowMap {
  Ids indices;
  Index count, extent;
  Index from_stride, to_stride;
  bool scatters;

  ZIPSTRIDE_HOST_DEVICE bool has(Index row) const {
    return static_cast<Word>(row) < static_cast<Word>(extent);
  }
  ZIPSTRIDE_HOST_DEVICE OffsetPair place(Index i, Index row) const {
    return {(scatters ? i : row) * from_stride, (scatters ? row : i) * to_stride};
  }
};

}  // namespace zipstride::detail::nd
