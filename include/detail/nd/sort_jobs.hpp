// What the sorts along an axis and the segmented sorts ask of a back end.
#pragma once

#include "../data/axes.hpp"
#include "../data/ids.hpp"
#include "../sort/job.hpp"

namespace zipstride::detail::nd {

struct SortLanesJob {
  using Result = void;
  Strided keys;
  Key type;  // Of the keys; its column has only a width.
  int axis;
  bool descending;
  Strided values;             // It has no width if there are none.
  Word largest_position = 0;  // If not 0, the keys stay, and `values` receives positions.

  bool numbers() const { return largest_position != 0; }
};

// Segments with one key, of which none is longer than `short_group`.
struct ShortSegmentsJob : SegmentedSortJob {};

// A group is a lane or a segment. Up to this length, each item finds its place by comparing itself
// with all of its group, which takes no scratch, and suits lanes with any strides.
inline constexpr int short_group = 64;

// Sorts short groups by one key. The columns' strides lead from one item of a group to the next.
struct ShortSort {
  Key key;
  bool descending;
  Column values;  // It has no width if there are none.
  bool numbers;   // `values` receives positions within the group.
  bool moves_keys;
};

// The offsets of each lane in the keys and the values.
struct ShortLanes {
  Axes starts;
  Index length;
};

struct ShortSegments {
  Segments segments;
  Index size;
};

}  // namespace zipstride::detail::nd
