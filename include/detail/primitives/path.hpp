// Shares the rows and the entries of a CSR out evenly, however long or empty its rows are.
//
// Think of one path that visits each row, and then that row's entries. Row r is step offsets[r] + r
// of it, and a share is a stretch of steps. This is the load-balancing search of Baxter's
// moderngpu.
#pragma once

#include "../data/ids.hpp"

namespace zipstride::detail {

// The rows and the entries that the path visits before some step.
struct PathPoint {
  Index row, entry;
};

// Whatever the offsets hold, all that this returns lies within the matrix.
struct Path {
  Ids offsets;
  Index rows = 0, entries = 0;

  ZIPSTRIDE_HOST_DEVICE Index length() const { return rows + entries; }

  ZIPSTRIDE_HOST_DEVICE Index offset(Index row) const {
    return min_of(max_of<Index>(offsets[row], 0), entries);
  }

  // `search` is a BinarySearch or a WarpSearch.
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class Search>
  ZIPSTRIDE_HOST_DEVICE PathPoint point_before(Index step, const Search& search) const {
    const Index least = max_of<Index>(step - entries, 0);
    const Index row = least + search(min_of(step, rows) - least, [&](Index i) {
                        return offsets[least + i] < step - (least + i);
                      });
    return {row, step - row};
  }
};

struct IsBadOffset {
  Ids offsets;
  Index size;
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index row) const {
    const Index offset = offsets[row];
    if (row + 1 == offsets.size && offset != size) return true;
    return row == 0 ? offset != 0 : offset < offsets[row - 1] || offset > size;
  }
};

// What a CSR with sorted rows must be. Each kind of fault has a slot, for its first position.
struct RowRules {
  enum Fault { bad_offset, outside, out_of_order, kinds };

  Path path;
  Ids indices;
  Word columns;     // Every index, read as unsigned, is below this.
  Word least_step;  // From one index of a row to the next: 1 rules out duplicates.
};

}  // namespace zipstride::detail
