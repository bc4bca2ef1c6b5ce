// How a block walks the boxes of a TilePlan.
#pragma once

#include "../nd/tile_plan.hpp"
#include "backend.cuh"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// Tuning affects speed only. The n-d kernels' sizes come from counted traffic; none has been timed.
inline constexpr int block_threads = 256;

// How many neighbouring values of `width` bytes shared memory serves at once.
constexpr Index banks_for(Index width) { return width <= 4 ? 32 : width <= 8 ? 16 : 8; }

// Up to 16 boxes a block repay finding the shares, once there are blocks enough to fill a GPU.
inline Index blocks_for(const TilePlan& plan) {
  return greater(lesser<Index>(plan.boxes.size(), 512), plan.boxes.size() / 16);
}

inline constexpr unsigned tag_field = (1U << TilePlan::tag_bits) - 1;

// The part of one box that lies inside the array.
class BoxRoom {
 public:
  __device__ BoxRoom(const TilePlan& plan, Index box) {
    const Place corner = plan.corners.place(box);
    first_ = static_cast<unsigned>(lesser<Index>(plan.cut_extents[0] - corner.a, tag_field));
    second_ = static_cast<unsigned>(lesser<Index>(plan.cut_extents[1] - corner.b, tag_field));
  }

  __device__ bool has(unsigned tag) const {
    return (tag >> TilePlan::tag_bits & tag_field) < first_ &&
           tag >> 2 * TilePlan::tag_bits < second_;
  }

 private:
  unsigned first_, second_;
};

// One thread's elements of every box, on one side. Slots in the tags are padded.
template <int Capacity>
struct BoxShare {
  static constexpr int count = Capacity / block_threads;
  static constexpr int slots = Capacity + Capacity / Padding::sparsest;
  Index offsets[count];
  unsigned tags[count];

  __device__ BoxShare(const Axes& box, const Padding& padding) {
    Place places[count];
    box.locate(threadIdx.x, block_threads, places);
#pragma unroll
    for (int k = 0; k < count; ++k) {
      const auto tag = static_cast<unsigned>(places[k].b);
      const bool exists = threadIdx.x + k * block_threads < box.size();
      offsets[k] = places[k].a;
      tags[k] = exists ? (tag & ~tag_field) + padding(tag & tag_field) : ~0U;
    }
  }

  __device__ unsigned slot(int k) const { return tags[k] & tag_field; }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
