/// @file
/// The index type, the memory spaces and the sort direction.
#pragma once

#include <cstdint>

namespace zipstride {

/// Every size, stride and count, whatever the type of the ids.
using Index = std::int64_t;

/// Memory that `Host` works on.
struct HostSpace {};

/// Memory that `Cuda` works on. Pinned and managed memory may be viewed in either space.
struct DeviceSpace {};

/// The direction of a sort. Both are stable, and both put NaN last.
enum class Order { ascending, descending };

/// What `symmetrize` does with a self-loop, which is its own mirror image.
enum class SelfLoops {
  keep,    ///< Counts it once.
  mirror,  ///< Counts it twice, as in A + A^T, so `Sum` doubles it.
  remove,  ///< Leaves it out.
};

namespace detail {

// The memory space of a view, or of anything that is made of views.
template <class T>
struct SpaceOf {
  using type = typename T::space;
};
}  // namespace detail
}  // namespace zipstride
