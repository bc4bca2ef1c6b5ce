// Cuts a copy into boxes that are contiguous enough on both sides, after Hynninen and Lyakh, "cuTT:
// a high-performance tensor transpose library for CUDA compatible GPUs" (2017). A box spans as many
// axes as it takes: 64 x 32 of a large matrix, 512 x 3 of a thin one, 128 whole 3 x 3 matrices.
// Reductions and scans of short lanes use the same boxes, each of which then holds whole lanes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>

#include "../data/axes.hpp"

namespace zipstride::detail::nd {

// Spare slots at regular steps keep the columns of a box out of each other's banks.
struct Padding {
  static constexpr int sparsest = 4;  // There is at most one spare slot for so many.
  unsigned reciprocal = 0;            // Of the step, in units of 2^-32.
  unsigned slots = 0;

  ZIPSTRIDE_HOST_DEVICE unsigned operator()(unsigned slot) const {
    return slot + static_cast<unsigned>(Word{slot} * reciprocal >> 32) * slots;
  }
};

struct BoxPlan {
  static constexpr int capacity = 2048;

  // At most two axes are cut, and boxes at their ends stick out. So an element of a box has a tag,
  // which holds its slot in shared memory and its index along each of the two.
  static constexpr int tag_bits = 12;

  Axes reading;  // A box in the order of the source: the offset there, and the tag.
  Axes writing;  // The same for the target.
  Axes boxes;    // The offsets of each box in the source and the target.
  Axes corners;  // Where each box starts along the two cut axes.
  Index cut_extents[2] = {1, 1}, cut_sides[2] = {1, 1};
  Padding padding;
};

struct LanePlan {
  BoxPlan tiles;
  Axes starts;      // The lanes of a box: the offset of each one's own value, and its first tag.
  Axes own_boxes;   // The offset of each box among those values.
  unsigned length;  // Of a lane.
  unsigned step;    // From one slot of a lane to the next.
};

class BoxPlanner {
 public:
  explicit BoxPlanner(const Axes& axes) : count_(axes.count()) {
    std::copy(axes.begin(), axes.end(), axes_.begin());
    choose_box(BoxPlan::capacity);
  }

  // @pre A lane has at most `capacity` elements.
  BoxPlanner(const Lanes& lanes, Index capacity)
      : own_(lanes.own), count_(lanes.count + 1), lane_(lanes.count) {
    axes_ = lanes.across;
    axes_[lane_] = lanes.along;
    choose_box(capacity);
  }

  // `banks` is how many neighbouring elements of shared memory can be accessed at once.
  BoxPlan copy_plan(Index banks) const {
    // Slots follow one side's order. The other side strides through them, and padding can mend
    // that only if it takes long steps along one axis.
    int first = 0;
    while (first + 1 < count_ && from_order_[first] == to_order_[first]) ++first;
    const Index to_side = box_[to_order_[first]];
    const bool as_read = to_side >= banks || to_side >= box_[from_order_[first]];
    List tags = slot_steps(as_read ? from_order_ : to_order_);
    return plan(tags, padding_for(as_read ? to_order_ : from_order_, tags, banks));
  }

  LanePlan lane_plan(Index banks) const {
    List tags = slot_steps(from_order_);
    LanePlan result{plan(tags, padding_for(to_order_, tags, banks)), {}, {}, 0, 0};
    result.length = static_cast<unsigned>(box_[lane_]);
    result.step = static_cast<unsigned>(tags[lane_]);
    for (int k = 0; k < count_; ++k) {
      const Index i = to_order_[k];
      if (i == lane_) continue;
      result.starts.add({box_[i], own_[i], tags[i]});
      result.own_boxes.add({boxes_along(i), box_[i] * own_[i], 0});
    }
    return result;
  }

 private:
  using List = Array<Index, Axes::capacity>;

  List order_by(Index Axis::* stride) const {
    List order{};
    std::iota(order.begin(), order.end(), 0);
    order_by_stride(order.data(), count_, [&](Index i) { return axes_[i].*stride; });
    return order;
  }

  // Doubles the contiguous lengths in the source and the target by turns, while the box fits.
  void choose_box(Index capacity) {
    from_order_ = order_by(&Axis::source);
    to_order_ = order_by(&Axis::target);
    Index lengths[2] = {1, 1};
    for (int turn = 0; turn < 2 * bit_width(capacity); ++turn) {
      lengths[turn % 2] *= 2;
      const List box = box_for(lengths);
      if (std::accumulate(box.begin(), box.end(), Index{1}, std::multiplies<>{}) > capacity) {
        lengths[turn % 2] /= 2;
      }
    }
    box_ = box_for(lengths);
  }

  // Cuts are powers of two, so that boxes start on sector boundaries.
  List box_for(const Index (&lengths)[2]) const {
    List box{};
    box.fill(1);
    for (int side = 0; side < 2; ++side) {
      Index covered = 1;
      for (int k = 0; k < count_ && covered < lengths[side]; ++k) {
        const Index i = (side == 0 ? from_order_ : to_order_)[k];
        const Index wanted = bit_ceil(ceil_div(lengths[side], covered));
        const Index take = i == lane_ ? axes_[i].extent : min_of(axes_[i].extent, wanted);
        box[i] = max_of(box[i], take);
        covered *= take;
      }
    }
    if (lane_ >= 0) box[lane_] = axes_[lane_].extent;
    return box;
  }

  Index boxes_along(Index i) const { return ceil_div(axes_[i].extent, box_[i]); }

  List slot_steps(const List& order) const {
    List steps{};
    Index slots = 1;
    for (int k = 0; k < count_; ++k) {
      steps[order[k]] = slots;
      slots *= box_[order[k]];
    }
    return steps;
  }

  // Threads that walk the box in `order` take runs of neighbouring slots, a jump apart. Whenever
  // the jumps come back to the first bank, padding shifts them to banks that are still free.
  Padding padding_for(const List& order, const List& steps, Index banks) const {
    Index run = 1;
    for (int k = 0; k < count_ && run < banks; ++k) {
      const Index i = order[k], jump = steps[i];
      if (i == lane_ || box_[i] == 1) continue;
      if (jump == run) {
        run *= box_[i];
        continue;
      }
      if (jump % 2 == 1) break;
      const Index every = std::lcm(jump, banks);
      const Index turns = jump == every ? ceil_div(banks, run * box_[i]) : 1;
      return {static_cast<unsigned>((Word{1} << 32) / every + 1),
              static_cast<unsigned>(min_of(run * turns, every / Padding::sparsest))};
    }
    return {};
  }

  // Adds the indices along the cut axes to `tags`.
  BoxPlan plan(List& tags, const Padding& padding) const {
    BoxPlan plan;
    plan.padding = padding;
    // The longer cut comes first, so that the shorter fits the rest of a 32-bit tag.
    int cuts[2] = {-1, -1};
    for (int i = 0; i < count_; ++i) {
      if (box_[i] > 1 && box_[i] < axes_[i].extent) cuts[cuts[0] < 0 ? 0 : 1] = i;
    }
    if (cuts[1] >= 0 && box_[cuts[1]] > box_[cuts[0]]) std::swap(cuts[0], cuts[1]);
    for (int c = 0; c < 2 && cuts[c] >= 0; ++c) {
      tags[cuts[c]] += Index{1} << (BoxPlan::tag_bits * (c + 1));
      plan.cut_extents[c] = axes_[cuts[c]].extent;
      plan.cut_sides[c] = box_[cuts[c]];
    }

    for (int k = 0; k < count_; ++k) {
      const Index source = from_order_[k], i = to_order_[k], side = box_[i];
      plan.reading.add({box_[source], axes_[source].source, tags[source]});
      plan.writing.add({side, axes_[i].target, tags[i]});
      plan.boxes.add({boxes_along(i), side * axes_[i].source, side * axes_[i].target});
      plan.corners.add({boxes_along(i), i == cuts[0] ? side : 0, i == cuts[1] ? side : 0});
    }
    return plan;
  }

  Array<Axis, Axes::capacity> axes_{};
  List own_{}, from_order_{}, to_order_{}, box_{};
  int count_;
  int lane_ = -1;  // The axis that is never cut.
};

}  // namespace zipstride::detail::nd
