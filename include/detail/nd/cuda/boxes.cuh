// How a block walks the boxes of a BoxPlan.
#pragma once

#include "../../primitives/cuda/tile.cuh"
#include "../box_plan.hpp"
#include "tuning.cuh"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// Left alone, ptxas spends up to 170 registers on loop invariants, which leaves a multiprocessor
// too few loads under way. So a kernel asks for `Narrow` blocks on one if T has up to 4 bytes.
template <class T, int Narrow>
inline constexpr int resident_blocks = sizeof(T) <= 4    ? Narrow
                                       : sizeof(T) <= 16 ? 2
                                                         : 1;

// How many neighbouring values of `width` bytes shared memory serves at once.
constexpr Index banks_for(Index width) { return width <= 4 ? 32 : width <= 8 ? 16 : 8; }

// Small arrays are spread over enough blocks to fill a GPU.
inline Index blocks_for(Index boxes) {
  return max_of(min_of<Index>(boxes, 384), ceil_div(boxes, boxes_per_block));
}

inline constexpr unsigned tag_field = (1U << BoxPlan::tag_bits) - 1;

struct alignas(16) Box {
  OffsetPair at;
  Index own;
  unsigned room[2];  // Inside the array along the cut axes, or `tag_field` if all of the box is.
};

// Lists this block's boxes, so that only one warp divides, and returns their number.
__device__ inline int list_boxes(const BoxPlan& plan, const Axes* own_boxes, Box* list) {
  const Index box = blockIdx.x + Index{threadIdx.x} * gridDim.x;
  const bool exists = threadIdx.x < boxes_per_block && box < plan.boxes.size();
  if (exists) {
    const OffsetPair corner = plan.corners.place(box);
    const auto room = [&](int cut, Index start) {
      const Index left = plan.cut_extents[cut] - start;
      return left < plan.cut_sides[cut] ? static_cast<unsigned>(left) : tag_field;
    };
    list[threadIdx.x] = {plan.boxes.place(box),
                         own_boxes != nullptr ? own_boxes->place(box).source : 0,
                         {room(0, corner.source), room(1, corner.target)}};
  }
  return __syncthreads_count(exists);
}

// One thread's `Count` places of every box.
template <int Count>
struct BoxShare {
  static constexpr int count = Count;
  Index offsets[Count];
  unsigned tags[Count];
  unsigned present = 0;  // A bit for each place that a whole box has.

  __device__ BoxShare(const Axes& box, const Padding& padding) {
    OffsetPair places[Count];
    box.locate(threadIdx.x, block_threads, places);
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      const auto tag = static_cast<unsigned>(places[k].target);
      offsets[k] = places[k].source;
      tags[k] = (tag & ~tag_field) + padding(tag & tag_field);
      if (threadIdx.x + k * block_threads < static_cast<unsigned>(box.size())) present |= 1U << k;
    }
  }

  __device__ unsigned slot(int k) const { return tags[k] & tag_field; }

  // A bit for each place that lies inside the array.
  __device__ unsigned inside(const Box& box) const {
    if ((box.room[0] & box.room[1]) == tag_field) return present;
    // Adding `first` carries out of the first index if that is too large. Taking the tags apart
    // instead would tempt the compiler to keep all their parts in registers.
    const unsigned first = (tag_field + 1 - box.room[0]) << BoxPlan::tag_bits;
    const unsigned second = min_of(box.room[1], 255U) << 2 * BoxPlan::tag_bits;
    unsigned bits = 0;
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      const bool fits =
          tags[k] < second && ((tags[k] + first) ^ tags[k]) >> 2 * BoxPlan::tag_bits == 0;
      bits |= unsigned{fits} << k;
    }
    return bits & present;
  }

  // Calls f(k) for each of `bits`.
  template <class F>
  __device__ static void for_some(unsigned bits, const F& f) {
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      if ((bits & 1U << k) != 0) f(k);
    }
  }
};

template <class T, int Capacity>
using StagedBox = SharedArray<T, Capacity + Capacity / Padding::sparsest>;

// Brings each of this block's boxes into `staged`, and then calls `use(box)`. `load(box, share,
// values)` fetches a thread's share; the next box's loads are under way while one is used.
template <int Capacity, class T, class Load, class Use>
__device__ void for_boxes(const BoxPlan& plan, const Axes* own_boxes,
                          StagedBox<T, Capacity>& staged, const Load& load, const Use& use) {
  __shared__ SharedArray<Box, boxes_per_block> boxes;
  const int count = list_boxes(plan, own_boxes, &boxes[0]);
  const BoxShare<Capacity / block_threads> share(plan.reading, plan.padding);
  T values[Capacity / block_threads] = {};
#pragma unroll 1
  for (int i = 0; i <= count; ++i) {
    if (i > 0) {
      __syncthreads();  // The previous box has been used.
      share.for_some(share.present, [&](int k) { staged[share.slot(k)] = values[k]; });
      __syncthreads();
    }
    if (i < count) load(Box(boxes[i]), share, values);
    if (i > 0) use(Box(boxes[i - 1]));
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
