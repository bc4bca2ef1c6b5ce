// The tuning constants of the n-d kernels. They affect speed only, and come from counted traffic;
// none has been timed.
#pragma once

#include "../../base/config.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

inline constexpr int block_threads = 256;

// A block takes up to this many boxes, which repays finding its threads' shares of a box.
inline constexpr int boxes_per_block = 16;

// A thread starts so many loads at once: to copy, to reduce pairwise, and to sort.
inline constexpr int direct_batch = 4;
inline constexpr int fold_batch = 8;
inline constexpr int sort_batch = 4;

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
