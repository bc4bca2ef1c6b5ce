// Arrays with seeded random strides, and a host copy to check them against.
#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "support/backend.hpp"

using zs::Index;
using Shape = zs::Indices<zs::dynamic_rank>;
using Random = std::mt19937_64;

inline Index below(Random& random, Index bound) { return Index(random() % std::uint64_t(bound)); }

// A shape of `least_rank` to 5 axes, with short and long ones mixed.
inline Shape random_shape(Random& random, int least_rank, Index most = 6000) {
  Shape shape = Shape::zeros(least_rank + below(random, 6 - least_rank));
  Index room = most;
  for (Index& extent : shape) {
    extent = 1 + below(random, std::min<Index>(room, below(random, 2) == 0 ? 5 : 300));
    room /= extent;
  }
  std::shuffle(shape.begin(), shape.end(), random);
  return shape;
}

// Where the elements of an array lie in a buffer, which has room to spare at both ends.
struct Layout {
  Shape extents, strides;
  Index origin = 16, size = 32;

  // Row-major.
  explicit Layout(const Shape& shape) : extents(shape), strides(zs::row_major_strides(shape)) {
    size += zs::product(shape);
  }

  // Axes in any order; some reversed, stepped or padded.
  Layout(const Shape& shape, Random& random) : extents(shape), strides(shape) {
    std::vector<int> order(shape.rank());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    Index span = 1;
    origin += below(random, 3);
    for (const int axis : order) {
      if (below(random, 6) == 0) span += 1 + below(random, 2);
      strides[axis] = below(random, 5) == 0 ? -span : span;
      if (strides[axis] < 0) origin += std::max<Index>(shape[axis] - 1, 0) * span;
      span *= std::max<Index>(shape[axis], 1);
    }
    size += span;
  }

  // The buffer index of each element, in row-major order.
  std::vector<Index> places() const {
    std::vector<Index> all{origin};
    for (int axis = 0; axis < extents.rank(); ++axis) {
      std::vector<Index> finer(all.size() * extents[axis]);
      const Index extent = extents[axis], stride = strides[axis];
      Index* next = finer.data();
      for (const Index place : all) {
        for (Index i = 0; i < extent; ++i) *next++ = place + i * stride;
      }
      all.swap(finer);
    }
    return all;
  }
};

// An array in a back end's memory, set from and read into row-major vectors.
template <class T, class Exec>
class Laid {
 public:
  explicit Laid(const Layout& layout, const std::vector<T>& values = {})
      : layout_(layout), places_(layout.places()), start_(filled(values)), buffer_(start_) {}

  zs::View<T, zs::dynamic_rank, typename Exec::space> view() const {
    return {buffer_.data() + layout_.origin, layout_.extents, layout_.strides};
  }

  // Also expects that nothing between the elements has changed.
  std::vector<T> values() const {
    std::vector<T> all = buffer_.download(), result(places_.size());
    for (std::size_t i = 0; i < places_.size(); ++i) {
      result[i] = all[places_[i]];
      all[places_[i]] = start_[places_[i]];
    }
    EXPECT_EQ(std::memcmp(all.data(), start_.data(), all.size() * sizeof(T)), 0) << "a stray write";
    return result;
  }

 private:
  std::vector<T> filled(const std::vector<T>& values) const {
    std::vector<T> all(layout_.size);
    std::memset(static_cast<void*>(all.data()), 0x5a, all.size() * sizeof(T));
    for (std::size_t i = 0; i < values.size(); ++i) all[places_[i]] = values[i];
    return all;
  }

  Layout layout_;
  std::vector<Index> places_;
  std::vector<T> start_;
  TestBuffer<T, Exec> buffer_;
};

// Whole numbers from `low` to `high`.
template <class T>
std::vector<T> random_values(Random& random, Index size, Index low, Index high) {
  std::vector<T> values(size);
  for (T& value : values) value = static_cast<T>(low + below(random, high - low + 1));
  return values;
}

template <class T>
testing::AssertionResult same_bits(const std::vector<T>& found, const std::vector<T>& expected) {
  if (found.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto* const bytes = reinterpret_cast<const char*>(&found[i]);
    if (std::memcmp(bytes, reinterpret_cast<const char*>(&expected[i]), sizeof(T)) == 0) continue;
    return testing::AssertionFailure()
           << "element " << i << " is " << testing::PrintToString(found[i]) << ", not "
           << testing::PrintToString(expected[i]);
  }
  return testing::AssertionSuccess();
}

// The row-major positions of each lane along `axis`.
inline std::vector<std::vector<Index>> lanes_of(const Shape& shape, int axis) {
  const Index step = zs::row_major_strides(shape)[axis], length = shape[axis];
  std::vector<std::vector<Index>> lanes(zs::product(shape) / length, std::vector<Index>(length));
  for (Index lane = 0; lane < Index(lanes.size()); ++lane) {
    Index* const positions = lanes[lane].data();
    for (Index i = 0; i < length; ++i)
      positions[i] = (lane / step * length + i) * step + lane % step;
  }
  return lanes;
}

#define EXPECT_REFUSED(call, part) \
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>([&] { call; }), part)
