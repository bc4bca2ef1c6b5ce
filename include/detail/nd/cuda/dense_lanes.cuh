// Reduces and scans lanes of 32 numbers that can be moved in vectors of 16 bytes, as the pieces of
// a dense scan can. The order of combining is that of lanes.cuh, which takes all other layouts.
#pragma once

#include <numeric>

#include "../../primitives/cuda/tile.cuh"
#include "../reduce_jobs.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

inline constexpr int dense_length = 32;
inline constexpr int dense_threads = 128;

// A long lane is added in groups, since rounding errors grow with the length of a chain.
inline constexpr int lane_group = 8;

template <class P>
struct LaneTask {
  const char* from;
  char* to;     // Of a scan's results.
  char* own;    // Each lane's total, or what its scan starts from.
  P initial{};  // What it starts from without that.
  bool carried = false, exclusive = false;

  template <class Op>
  __device__ void scan_step(const Op& op, bool is_first, P& total, P& value) const {
    const P next = is_first && !carried ? value : op(total, value);
    value = exclusive ? total : next;
    total = next;
  }
};

struct DenseLanes {
  Axes places;  // Where each lane, or vector of lanes, starts in the source and the target.
  Axes owns;    // The same among the lanes' own values, with `source` as the offset.
  Axis along;
};

// For lanes that lie side by side. A thread walks as many as a vector holds.
template <class Rule, bool Scans, class P = typename Rule::Partial>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(dense_threads)
    side_by_side_kernel(const Rule rule, const LaneTask<P> task,
                        const __grid_constant__ DenseLanes lanes) {
  using Vector = Cells<P, 16 / sizeof(P)>;
  for (Index i = blockIdx.x * Index{dense_threads} + threadIdx.x; i < lanes.places.size();
       i += gridDim.x * Index{dense_threads}) {
    const OffsetPair at = lanes.places.place(i);
    char* const own = task.own + lanes.owns.place(i).source;
    Vector total;
    for (P& value : total.of) value = task.initial;
    if (Scans && task.own != nullptr) total = load_as<Vector>(own);
#pragma unroll 1
    for (int top = 0; top < dense_length; top += lane_group) {
      Vector group[lane_group];
      for (int k = 0; k < lane_group; ++k)
        group[k] = load_as<Vector>(task.from + at.source + (top + k) * lanes.along.source);
      rule.with_operator([&](const auto& op) {
        for (int c = 0; c < 16 / static_cast<int>(sizeof(P)); ++c) {
          if constexpr (Scans) {
            for (int k = 0; k < lane_group; ++k)
              task.scan_step(op, top + k == 0, total.of[c], group[k].of[c]);
          } else {
            P part = group[0].of[c];
            for (int k = 1; k < lane_group; ++k) part = op(part, group[k].of[c]);
            total.of[c] = top == 0 ? part : op(total.of[c], part);
          }
        }
      });
      for (int k = 0; Scans && k < lane_group; ++k)
        store_as(task.to + at.target + (top + k) * lanes.along.target, group[k]);
    }
    if (!Scans) store_as(own, total);
  }
}

// For lanes that are contiguous. A warp stages a lane for each of its threads, so that it moves
// whole lines of memory.
template <class Rule, bool Scans, class P = typename Rule::Partial>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(dense_threads)
    contiguous_kernel(const Rule rule, const LaneTask<P> task,
                      const __grid_constant__ DenseLanes lanes) {
  constexpr int width = 16 / sizeof(P), vectors = dense_length / width;
  using Vector = Cells<P, width>;
  __shared__ Vector
      staged[dense_threads][vectors + 1];  // The spare one keeps lanes in other banks.
  const int first = warp_index() * warp_threads;
  const Index last = lanes.places.size() - 1;
  for (Index i = blockIdx.x * Index{dense_threads} + threadIdx.x; i - lane_index() <= last;
       i += gridDim.x * Index{dense_threads}) {
    const OffsetPair at = lanes.places.place(min_of(i, last));
    char* const own = task.own + lanes.owns.place(min_of(i, last)).source;
    // Calls f(vector, its offset) for this thread's share of the warp's lanes.
    const auto for_shares = [&](Index start, const auto& f) {
      for (int k = 0; k < vectors; ++k) {
        const int owner = (k * warp_threads + lane_index()) / vectors,
                  part = lane_index() % vectors;
        const Index offset = __shfl_sync(all_lanes, start, owner) + 16 * part;
        if (i - lane_index() + owner <= last) f(staged[first + owner][part], offset);
      }
    };
    for_shares(at.source,
               [&](Vector& vector, Index offset) { vector = load_as<Vector>(task.from + offset); });
    __syncwarp();
    P total = Scans && task.own != nullptr ? load_as<P>(own) : task.initial, part{};
    rule.with_operator([&](const auto& op) {
      for (int k = 0; k < vectors && i <= last; ++k) {
        Vector vector = staged[threadIdx.x][k];
        for (int c = 0, place = k * width; c < width; ++c, ++place) {
          if constexpr (Scans) {
            task.scan_step(op, place == 0, total, vector.of[c]);
          } else {
            part = place % lane_group == 0 ? vector.of[c] : op(part, vector.of[c]);
            if (place % lane_group == lane_group - 1)
              total = place < lane_group ? part : op(total, part);
          }
        }
        if (Scans) staged[threadIdx.x][k] = vector;
      }
    });
    __syncwarp();
    if constexpr (Scans) {
      for_shares(at.target,
                 [&](const Vector& vector, Index offset) { store_as(task.to + offset, vector); });
    } else if (i <= last) {
      store_as(own, total);
    }
    __syncwarp();
  }
}

// Does the task and returns true, if the types and the layout allow.
template <bool Scans, class Rule, class P>
bool try_dense_lanes(const CudaBackend& backend, const RuleStage<Rule>& pass,
                     const LaneTask<P>& task, const Lanes& lanes) {
  if constexpr (!std::is_same_v<Rule, NumberRule<P>>) {
    return false;
  } else {
    constexpr Index size = sizeof(P);
    if (lanes.along.extent != dense_length || lanes.count == 0 || !pass.reads_bits() ||
        !(pass.writes_partials || pass.rule.writes_bits()))
      return false;
    const auto is_dense = [](const Axis& axis) {
      return axis.source == size && (!Scans || axis.target == size);
    };
    const bool contiguous = is_dense(lanes.along);
    const bool has_own = task.own != nullptr;
    const Axis& inner = lanes.across[0];
    if (!contiguous &&
        !(is_dense(inner) && inner.extent * size % 16 == 0 && (!has_own || lanes.own[0] == size)))
      return false;

    const auto address = [](const void* data) { return reinterpret_cast<Index>(data); };
    Index bits = address(task.from) | address(task.to);
    if (!contiguous) bits |= address(task.own) | lanes.along.source | lanes.along.target;
    DenseLanes dense{{}, {}, lanes.along};
    Index order[Axes::capacity];
    std::iota(order, order + lanes.count, 0);
    if (contiguous)
      order_by_stride(order, lanes.count, [&](Index i) { return lanes.across[i].source; });
    for (int k = 0; k < lanes.count; ++k) {
      const Index i = order[k];
      const Index together = !contiguous && i == 0 ? 16 / size : 1;
      const Axis axis{lanes.across[i].extent / together, lanes.across[i].source * together,
                      Scans ? lanes.across[i].target * together : 0};
      bits |= axis.source | axis.target | (!contiguous && has_own ? lanes.own[i] * together : 0);
      dense.places.add(axis);
      dense.owns.add({axis.extent, lanes.own[i] * together, 0});
    }
    if (bits % 16 != 0) return false;
    backend.launch(contiguous ? contiguous_kernel<Rule, Scans> : side_by_side_kernel<Rule, Scans>,
                   ceil_div(dense.places.size(), dense_threads), dense_threads, pass.rule, task,
                   dense);
    return true;
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
