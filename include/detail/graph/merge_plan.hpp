// What the back ends share of merging two coalesced graphs.
#pragma once

#include "../data/compare.hpp"
#include "set_jobs.hpp"

namespace zipstride::detail {

// The edges that both graphs have, in order. A position in b follows from the other two.
struct Matches {
  Ids in_a, in_out;  // Neither is given if nothing needs them.
  Index most = 0;
};

struct MergeSide {
  Ids row, col;
  Index size;
};

// How many entries of each graph come before some point of their merged order.
struct MergePoint {
  Index a, b;
};

struct MergePlan {
  MergeSide a, b;
  bool unites;
  Ids row, col;  // Of the output. A CSR has no rows, and a count no columns either.
  Matches matches;
  Index* count;

  ZIPSTRIDE_HOST_DEVICE Index most() const { return unites ? a.size + b.size : a.size; }

  // The point after `items` entries, or one more if that would part two equal ones.
  ZIPSTRIDE_HOST_DEVICE MergePoint point_after(Index items) const {
    const auto compare = [&](Index i, Index j) {
      const Index x = a.row[i], y = b.row[j];
      const Index first = x != y ? x : a.col[i], second = x != y ? y : b.col[j];
      return int{first > second} - int{first < second};
    };
    const Index low = max_of<Index>(items - b.size, 0);
    const Index i = low + partition_point(min_of(items, a.size) - low, [&](Index step) {
                      return compare(low + step, items - 1 - low - step) <= 0;
                    });
    const Index j = items - i;
    return {i, j + (i > 0 && j < b.size && compare(i - 1, j) == 0 ? 1 : 0)};
  }

  // Notes that entry i of a equals entry j of b, with k entries of the output before them.
  ZIPSTRIDE_HOST_DEVICE void note_match(Index i, Index j, Index k) const {
    const Index rank = (unites ? i + j : i) - k;
    if (!matches.in_a || rank < 0 || rank >= matches.most) return;
    matches.in_a.set(rank, i);
    if (matches.in_out) matches.in_out.set(rank, k);
  }
};

inline namespace ZIPSTRIDE_ABI {

// Each back end has one.
template <class Backend, class Packed>
class Merger;

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
