// A stable sort within a fraction of the data's size.
//
// The items are cut into equal pieces, and each is sorted. Every piece of the result then consists
// of one slice of each sorted piece; binary searches find the cuts, and the slices are regrouped in
// place. A second sort of each piece finishes: its slices lie in input order, so ties do. The steps
// depend only on sizes, so a CUDA graph can capture them.
#pragma once

#include "host/regroup.hpp"

#if defined(__CUDACC__)
#include "cuda/regroup.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Moves the items of the sorted pieces to their pieces of the result, or measures the scratch.
template <class Backend>
void regroup_pieces(const Backend& backend, const SortJob& job, Index piece_size, Arena& arena) {
  const SortRange all{job, 0, job.keys.size, false};
  const int pieces = static_cast<int>(ceil_div(all.size, piece_size));
  const Cuts cuts{arena.take<Index>((pieces + 1) * pieces), all.size, piece_size, pieces};
  KeySet keys = job.keys;
  keys.columns = {arena.take<Key>(keys.ordering_count), keys.ordering_count};
  if (!arena.measures()) {
    upload(
        backend, keys.ordering_count, [&](int k) { return all.key_in(k, all.column(k)); },
        keys.columns.first);
    find_cuts(backend, cuts, keys);
  }
  regroup(backend, all, cuts, arena);
}

// Sorts a job in pieces of `piece_size`, or measures its scratch.
template <class Backend>
void sort_in_pieces(const Backend& backend, const SortJob& job, Index piece_size, Arena& arena) {
  const Arena start = arena;
  const auto sort_each = [&](bool from_input) {
    for (Index first = 0; first < job.keys.size; first += piece_size) {
      Arena step = start;
      sort_range(backend, {job, first, min_of(piece_size, job.keys.size - first), from_input},
                 Passes::frugal, step);
      arena.cover(step);
    }
  };
  sort_each(true);
  Arena step = start;
  regroup_pieces(backend, job, piece_size, step);
  arena.cover(step);
  sort_each(false);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
