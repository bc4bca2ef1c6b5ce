// The loops of an n-d operation as data: merged axes that step through two things at once, such as
// a source and its target.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "overlap.hpp"

namespace zipstride::detail {

// Divides numbers from 0 to 2^63 - 1 by one multiplication, as in Granlund and Montgomery,
// "Division by invariant integers using multiplication" (1994). GPUs have no integer divider.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(Index by) : shift_(bit_width(static_cast<Word>(by - 1))) {
    const Word excess = (Word{1} << shift_) - static_cast<Word>(by);
    if (excess != 0) magic_ = static_cast<Word>((__uint128_t{excess} << 64) / Word(by)) + 1;
  }

  ZIPSTRIDE_HOST_DEVICE Index operator()(Index number) const {
    const auto n = static_cast<Word>(number);
#if defined(__CUDA_ARCH__)
    const Word high = __umul64hi(magic_, n);
#else
    const auto high = static_cast<Word>(__uint128_t{magic_} * n >> 64);
#endif
    return static_cast<Index>((high + n) >> shift_);
  }

 private:
  Word magic_ = 0;
  int shift_ = 0;
};

// Byte offsets in two arrays. Where a use says so, one holds a position or a tag instead.
struct OffsetPair {
  Index source = 0, target = 0;
};

struct Axis {
  Index extent = 1;
  Index source = 0, target = 0;  // Strides.
};

// The innermost axis comes first. With no axes there is one place, and `[0]` is still valid.
class Axes {
 public:
  static constexpr int capacity = max_rank + 1;  // An element's bytes, or pieces, are one more.

  // Adds an outer axis, whose extent is above 0, or joins it to the last if that steps evenly.
  void add(const Axis& outer) {
    if (outer.extent == 1) return;
    size_ *= outer.extent;
    if (count_ > 0) {
      Axis& last = axes_[count_ - 1];
      if (outer.source == last.extent * last.source && outer.target == last.extent * last.target) {
        last.extent *= outer.extent;
        return;
      }
      divisors_[count_ - 1] = Divisor(last.extent);
    }
    axes_[count_++] = outer;
  }

  // Adds the axes of two views of one shape, in row-major order.
  void add(const Strided& a, const Strided& b) {
    for (int i = a.rank() - 1; i >= 0; --i) add({a.extents[i], a.strides[i], b.strides[i]});
  }

  ZIPSTRIDE_HOST_DEVICE int count() const { return count_; }
  ZIPSTRIDE_HOST_DEVICE Index size() const { return size_; }
  ZIPSTRIDE_HOST_DEVICE const Axis& operator[](int i) const { return axes_[i]; }
  const Axis* begin() const { return axes_; }
  const Axis* end() const { return axes_ + count_; }

  // The places of `first`, `first + step` and so on. Each costs `count() - 1` divisions.
  template <int N>
  ZIPSTRIDE_HOST_DEVICE void locate(Index first, Index step, OffsetPair (&places)[N]) const {
    if (count_ <= 1) {
      const OffsetPair start{first * axes_[0].source, first * axes_[0].target};
      const OffsetPair apart{step * axes_[0].source, step * axes_[0].target};
      for (int k = 0; k < N; ++k)
        places[k] = {start.source + k * apart.source, start.target + k * apart.target};
      return;
    }
    Index rest[N];
    for (int k = 0; k < N; ++k) {
      rest[k] = first + k * step;
      places[k] = {};
    }
#if defined(__CUDA_ARCH__)
#pragma unroll 1
#endif
    for (int i = 0; i < count_ - 1; ++i) {
      for (int k = 0; k < N; ++k) {
        const Index outer = divisors_[i](rest[k]), index = rest[k] - outer * axes_[i].extent;
        places[k] = {places[k].source + index * axes_[i].source,
                     places[k].target + index * axes_[i].target};
        rest[k] = outer;
      }
    }
    const Axis& last = axes_[count_ - 1];
    for (int k = 0; k < N; ++k) {
      places[k] = {places[k].source + rest[k] * last.source,
                   places[k].target + rest[k] * last.target};
    }
  }

  ZIPSTRIDE_HOST_DEVICE OffsetPair place(Index position) const {
    OffsetPair found[1];
    locate(position, 0, found);
    return found[0];
  }

  // Calls f(place, length) for each stretch of the innermost axis within [first, last).
  template <class F>
  void for_runs(Index first, Index last, const F& f) const {
    Index room = count_ > 1 ? axes_[0].extent * (divisors_[0](first) + 1) - first : last - first;
    for (; first < last; first += room, room = axes_[0].extent) {
      f(place(first), min_of(room, last - first));
    }
  }

  // The same axes without those that `drop` has a bit for.
  Axes without(unsigned drop) const {
    Axes result;
    for (int i = 0; i < count_; ++i) {
      if ((drop >> i & 1) == 0) result.add(axes_[i]);
    }
    return result;
  }

 private:
  Axis axes_[capacity];
  Divisor divisors_[capacity];
  int count_ = 0;
  Index size_ = 1;
};

inline Axes axes_of(const Strided& a, const Strided& b) {
  Axes axes;
  axes.add(a, b);
  return axes;
}

// Orders strides by how near they keep successive elements. A broadcast axis comes last.
inline Word stride_order(Index stride) { return static_cast<Word>(std::abs(stride)) - 1; }

// Sorts a few axes stably by `stride_order`, without the heap that std::stable_sort would use.
template <class Item, class Stride>
void order_by_stride(Item* axes, int count, const Stride& stride_of) {
  for (Item* next = axes; next < axes + count; ++next) {
    const auto nearer = [&](const Item& a, const Item& b) {
      return stride_order(stride_of(a)) < stride_order(stride_of(b));
    };
    std::rotate(std::upper_bound(axes, next, *next, nearer), next, next + 1);
  }
}

// The same places in the order in which the strides `by` walk memory. Axes that ran backwards are
// turned, which moves `origin`.
inline Axes in_memory_order(const Axes& axes, Index Axis::* by, OffsetPair& origin) {
  Axis sorted[Axes::capacity];
  Axis* end = sorted;
  for (Axis axis : axes) {
    if (axis.*by < 0) {
      origin = {origin.source + (axis.extent - 1) * axis.source,
                origin.target + (axis.extent - 1) * axis.target};
      axis = {axis.extent, -axis.source, -axis.target};
    }
    *end++ = axis;
  }
  order_by_stride(sorted, axes.count(), [&](const Axis& axis) { return axis.*by; });
  Axes result;
  std::for_each(sorted, end, [&](const Axis& axis) { result.add(axis); });
  return result;
}

// Lanes of equal length in a source (strides `source`) and a target (strides `target`). A third
// array has one value for each lane, its own: the lane's total, or what a scan of it starts from.
struct Lanes {
  Axis along;
  Array<Axis, Axes::capacity> across{};
  Array<Index, Axes::capacity> own{};
  int count = 0;

  void add(const Axis& axis, Index own_stride) {
    across[count] = axis;
    own[count++] = own_stride;
  }
};

}  // namespace zipstride::detail
