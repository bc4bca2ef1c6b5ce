// What the back ends share of merging two coalesced graphs.
#pragma once

#include "../data/compare.hpp"
#include "set_jobs.hpp"

namespace zipstride::detail {

// The edges that both graphs have, in order. A list that nothing needs is not given.
struct Matches {
  Ids in_a, in_b, in_out;
  Index most = 0;
  Index* count = nullptr;

  ZIPSTRIDE_HOST_DEVICE bool wanted() const { return in_a || in_b; }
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
  Ids row, col;  // Of the output. A CSR has no rows.
  Matches matches;
  Index* count;

  ZIPSTRIDE_HOST_DEVICE Index most() const { return unites ? a.size + b.size : a.size; }

  // The point after `items` entries, or one more if that would part two equal ones. This is the
  // merge-path search of Green, McColl and Bader. `search` is a BinarySearch or a WarpSearch.
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class Search>
  ZIPSTRIDE_HOST_DEVICE MergePoint merge_path_search(Index items, const Search& search) const {
    const auto compare = [&](Index i, Index j) {
      const Index x = a.row[i], y = b.row[j], u = a.col[i], v = b.col[j];
      const Index first = x != y ? x : u, second = x != y ? y : v;
      return int{first > second} - int{first < second};
    };
    const Index low = max_of<Index>(items - b.size, 0);
    const Index i = low + search(min_of(items, a.size) - low, [&](Index step) {
                      return compare(low + step, items - 1 - low - step) <= 0;
                    });
    const Index j = items - i;
    return {i, j + (i > 0 && j < b.size && compare(i - 1, j) == 0 ? 1 : 0)};
  }

  ZIPSTRIDE_HOST_DEVICE void set_count(Index kept) const {
    *count = kept;
    *matches.count = most() - kept;
  }

  // Notes that entry i of a equals entry j of b, with k entries of the output before them.
  ZIPSTRIDE_HOST_DEVICE void note_match(Index i, Index j, Index k) const {
    const Index rank = (unites ? i + j : i) - k;
    if (rank < 0 || rank >= matches.most) return;
    if (matches.in_a) matches.in_a.set(rank, i);
    if (matches.in_b) matches.in_b.set(rank, j), matches.in_out.set(rank, k);
  }
};

inline namespace ZIPSTRIDE_ABI {

// Each back end has one.
template <class Backend, class Packed>
class Merger;

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
