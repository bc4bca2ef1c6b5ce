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

}  // namespace zipstride
