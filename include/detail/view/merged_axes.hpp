// Finds the offset of the element at a position in row-major order.
#pragma once

#include <cstdint>

#include "../../zipstride/indices.hpp"

namespace zipstride::detail {

// Divides numbers below 2^31 by one multiplication, as in Granlund and Montgomery, "Division by
// invariant integers using multiplication" (1994). GPUs have no integer divider.
struct SmallDivisor {
  std::uint32_t magic = 0, shift = 0;

  SmallDivisor() = default;
  constexpr explicit SmallDivisor(std::uint32_t by)
      : shift(by < 2 ? 0 : 32 - __builtin_clz(by - 1)) {
    magic = static_cast<std::uint32_t>((((std::uint64_t{1} << shift) - by) << 32) / by + 1);
  }

  ZIPSTRIDE_HOST_DEVICE constexpr std::uint32_t operator()(std::uint32_t number) const {
#if defined(__CUDA_ARCH__)
    return (__umulhi(magic, number) + number) >> shift;
#else
    return (static_cast<std::uint32_t>(std::uint64_t{magic} * number >> 32) + number) >> shift;
#endif
  }
};

// A layout with as few axes as reach the same elements in the same row-major order: axes of extent
// 1 are dropped, and neighbours that step evenly are joined. The innermost axis comes first.
//
// No subscript depends on the data, so that a kernel can keep all of it in registers.
template <int Rank>
struct MergedAxes {
  static constexpr int capacity = Rank == dynamic_rank ? max_rank : (Rank == 0 ? 1 : Rank);

  MergedAxes() = default;

  ZIPSTRIDE_HOST_DEVICE constexpr MergedAxes(const Indices<Rank>& all_extents,
                                             const Indices<Rank>& all_strides)
      : is_line(all_extents.rank() == 1) {
    const Index size = product(all_extents);
    extents[0] = size == 0 ? 0 : 1;
    strides[0] = 1;
    if constexpr (Rank != 0) {
      if (all_extents.rank() == 1) strides[0] = all_strides[0];
      for (int axis = 0; axis < all_extents.rank() && size != 0; ++axis)
        add_inner(all_extents[axis], all_strides[axis]);
    }
#if !defined(__CUDA_ARCH__)  // Preparing takes longer than one division, so a kernel does without.
    is_narrow = capacity > 1 && count > 1 && size <= INT32_MAX && offsets_fit_32_bits();
    for (int axis = 0; is_narrow && axis < capacity - 1 && axis < count - 1; ++axis)
      divisors[axis] = SmallDivisor(static_cast<std::uint32_t>(extents[axis]));
#endif
  }

  // In a kernel, merging takes longer than the division that it may save, so the axes stay apart.
  ZIPSTRIDE_HOST_DEVICE static constexpr MergedAxes for_iterator(const Indices<Rank>& all_extents,
                                                                 const Indices<Rank>& all_strides) {
#if defined(__CUDA_ARCH__)
    if constexpr (Rank > 1) {
      MergedAxes apart;
      for (int axis = 0; axis < Rank; ++axis) {
        apart.extents[Rank - 1 - axis] = all_extents[axis] == 0 ? 1 : all_extents[axis];
        apart.strides[Rank - 1 - axis] = all_strides[axis];
      }
      apart.count = Rank;
      return apart;
    }
#endif
    return {all_extents, all_strides};
  }

  // It costs `count - 1` divisions.
  ZIPSTRIDE_HOST_DEVICE constexpr Index offset(Index position) const {
    if (capacity > 1 && is_narrow)
      return static_cast<std::int32_t>(offset_from<0>(static_cast<std::uint32_t>(position)));
    if (capacity == 1 || count == 1) return position * strides[0];
    return static_cast<Index>(offset_from<0>(static_cast<std::uint64_t>(position)));
  }

  // The index along the innermost axis. Just before the first element, it is that axis's last.
  ZIPSTRIDE_HOST_DEVICE constexpr Index inner_index(Index position) const {
    if (count == 1) return position;
    if (position < 0) return extents[0] - 1;
    if (!is_narrow) return position % extents[0];
    return position - divisors[0](static_cast<std::uint32_t>(position)) * extents[0];
  }

  Array<Index, capacity> extents{};
  Array<Index, capacity> strides{};
  Array<SmallDivisor, capacity - 1> divisors{};
  int count = 1;
  bool is_line = false;    // It had one axis before any merging.
  bool is_narrow = false;  // Positions and offsets fit 32 bits, and `divisors` are prepared.

 private:
  ZIPSTRIDE_HOST_DEVICE constexpr void add_inner(Index extent, Index stride) {
    if (extent == 1) return;
    if (capacity > 1 && extents[0] != 1 && strides[0] != extent * stride) {
      for (int axis = capacity - 1; axis > 0; --axis)
        extents[axis] = extents[axis - 1], strides[axis] = strides[axis - 1];
      extents[0] = 1;
      ++count;
    }
    extents[0] *= extent;
    strides[0] = stride;
  }

  ZIPSTRIDE_HOST_DEVICE constexpr bool offsets_fit_32_bits() const {
    std::uint64_t reach = 0, wide_strides = 0;
    for (int axis = 0; axis < capacity; ++axis) {
      const auto step =
          static_cast<std::uint64_t>(strides[axis] < 0 ? -strides[axis] : strides[axis]);
      wide_strides |= step >> 31;
      reach += std::uint64_t{static_cast<std::uint32_t>(step)} *
               static_cast<std::uint32_t>(extents[axis] - 1);
    }
    return wide_strides == 0 && reach <= INT32_MAX;
  }

  // The offset along this axis and those outside it. Unsigned products wrap, which leaves a sum
  // that fits as it should be.
  template <int Axis, class Number>
  ZIPSTRIDE_HOST_DEVICE constexpr Number offset_from(Number position) const {
    const auto stride = static_cast<Number>(strides[Axis]);
    if constexpr (Axis + 1 < capacity) {
      if (Axis == 0 || Axis + 1 < count) {
        const auto extent = static_cast<Number>(extents[Axis]);
        const Number outer = sizeof(Number) == 4
                                 ? divisors[Axis](static_cast<std::uint32_t>(position))
                                 : position / extent;
        return (position - outer * extent) * stride + offset_from<Axis + 1>(outer);
      }
    }
    return position * stride;
  }
};

}  // namespace zipstride::detail
