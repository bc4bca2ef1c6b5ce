// What takes a stretch of entries in top_k. Each back end has its own Ranker, and Rankers to run
// them.
#pragma once

#include "take.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Keeps the entries above a score, and the first `ties` that have it. Scores are ordinals.
struct Cut {
  Word score;
  Index ties;
};

// The rows that begin in a stretch, and are no longer than one.
struct StretchRows {
  RowSpans spans;
  RowSpan stretch;
  Index first_row, last_row, longest;

  ZIPSTRIDE_HOST_DEVICE bool has(RowSpan span) const {
    return span.size() != 0 && span.size() <= longest && span.begin >= stretch.begin &&
           span.begin < stretch.end;
  }

  // The row to go on from, after the empty row `row` at `entry`. A search skips a run of them.
  ZIPSTRIDE_HOST_DEVICE Index skip_empty(Index row, Index entry) const {
    const Ids later = spans.offsets.from(row + 2);
    return row + 1 +
           (row < last_row && later[0] <= entry ? later.count_up_to(entry, last_row - row) : 0);
  }
};

template <class Backend>
struct Ranker;
template <class Backend>
class Rankers;

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
