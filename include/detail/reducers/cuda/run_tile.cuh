// The runs that begin in a tile, and how a block shares out their groups.
#pragma once

#include "../../primitives/cuda/offsets.cuh"
#include "../../primitives/cuda/selection.cuh"
#include "../fold_plan.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A tile takes the first group of each run that begins in it, and all later groups that do. They
// reach up to one group's length beyond it.
inline constexpr int fold_reach = Tiling::items + fold_group;

class RunTile {
 public:
  // A group of more items than this would hold up the other lanes of its warp. Such groups are
  // listed, and folded side by side afterwards.
  static constexpr int short_group = 32;

  struct Storage {
    std::uint16_t starts[Tiling::items + 1];  // Of each run, and then the end of the last.
    struct {
      short run, place;
    } listed[fold_reach / short_group + fold_reach / fold_group];
    int listed_count;
    Index head, end;  // Where the run before the tile's first begins, and where its last ends.
  };

  Index first, first_run;
  int items, runs;

  // Tile number `tile`, of `steps` steps. The whole block calls this, and must then meet at a
  // barrier.
  __device__ __forceinline__ RunTile(Storage& shared, const Runs& all, Index tile, int steps)
      : shared_(shared) {
    __syncthreads();
    if (threadIdx.x == 0) shared.listed_count = 0;
    if (all.kind == Runs::Kind::segments) {
      list_segments(all.segments, tile, steps);
      return;
    }
    first = tile * steps;
    items = static_cast<int>(
        min_of<Index>(max_of<Index>(LateCount{all.count, all.size}.get() - first, 0), steps));
    all.kind == Runs::Kind::heads ? list_heads(all.heads) : list_singles();
  }

  // How many items from `first` on the tile's groups use.
  __device__ int reach() const { return shared_.starts[runs]; }

  // Run j of the tile, or the one before its first if j is -1.
  __device__ Run run(int j) const {
    return {first_run + j, j < 0 ? shared_.head : first + shared_.starts[j],
            j + 1 == runs ? shared_.end : first + shared_.starts[j + 1]};
  }

  // Calls single(j, place) for each run j of one item, and other(j, place, size) for each other
  // that is short or empty. It lists the groups of the rest.
  template <class Single, class Other>
  __device__ __forceinline__ void for_short_runs(const Single& single, const Other& other) const {
    const std::uint16_t* start = opaque_shared(shared_.starts + threadIdx.x);
#pragma unroll 1
    for (int j = threadIdx.x; j < runs; j += Tiling::threads, start += Tiling::threads) {
      const int place = start[0], size = start[1] - place;
      if (size == 1) {
        single(j, place);
      } else {
        size <= short_group ? other(j, place, size) : list_run(0, j, place);
      }
    }
  }

  // Teams call f(run, place, size) for each group, or for those that `for_short_runs` has left. The
  // whole block calls this.
  template <class F>
  __device__ __forceinline__ void for_groups(int team_bits, const F& f,
                                             bool has_short_runs = true) const {
    const int team = threadIdx.x >> team_bits, teams = Tiling::threads >> team_bits;
    if (threadIdx.x == 0) list_later_groups(-1);
#pragma unroll 1
    for (int round = 0, count = has_short_runs ? runs : 0; round < 2; ++round) {
#pragma unroll 1
      for (int i = team; i < count; i += teams) {
        const int j = round == 0 ? i : shared_.listed[i].run;
        const int place = round == 0 ? shared_.starts[j] : shared_.listed[i].place;
        const int size = min_of(shared_.starts[j + 1] - place, int{fold_group});
        round == 1 || size <= short_group ? f(run(j), place, size) : list_run(team_bits, j, place);
      }
      __syncthreads();
      count = min_of(shared_.listed_count, int{capacity});
    }
  }

 private:
  static constexpr int capacity = sizeof(Storage::listed) / sizeof(*Storage::listed);

  __device__ int place_of(Index position) const {
    return static_cast<int>(min_of<Index>(max_of<Index>(position - first, 0), items + fold_group));
  }

  __device__ __forceinline__ void list_segments(const Path& path, Index tile, int steps) {
    const PathTile found(path, tile, steps);
    first = found.first_entry, first_run = found.first_row;
    items = found.entries, runs = found.rows;
    for (int j = threadIdx.x; j <= runs; j += Tiling::threads) {
      const Index offset = path.offset(first_run + j);
      shared_.starts[j] = place_of(offset);
      if (j == runs) shared_.end = offset;
    }
    if (threadIdx.x == Tiling::threads - 1)
      shared_.head = first_run > 0 ? min_of(path.offset(first_run - 1), first) : first + items;
  }

  __device__ __forceinline__ void list_heads(const Selection& heads) {
    const Index* const before = heads.before + first / Selection::tile_items;
    const Index after = first + items;
    first_run = *before;
    runs = static_cast<int>(
        (after == heads.size ? *heads.total : before[items / Selection::tile_items]) - first_run);
    const ThreadShare share(items);
    const RankedShare ranked(heads, first, share);
    const auto skipped = static_cast<int>(share.has(0) ? before[warp_index()] - first_run : 0);
    std::uint16_t* const own = opaque_shared(shared_.starts + skipped);
    ranked.for_selected([&](int k) { own[ranked.ranks[k]] = share.place(k); });
    if (threadIdx.x == 0) shared_.head = heads.previous(first);
    if (threadIdx.x == warp_threads)
      shared_.starts[runs] = place_of(shared_.end = heads.next(after));
  }

  __device__ __forceinline__ void list_singles() {
    first_run = first, runs = items;
    for (int j = threadIdx.x; j <= runs; j += Tiling::threads) shared_.starts[j] = j;
    if (threadIdx.x == 0) shared_.head = first, shared_.end = first + items;
  }

  // Only offsets that were not checked can fill the list.
  __device__ void list_group(int j, int place) const {
    if (const int at = atomicAdd(&shared_.listed_count, 1); at < capacity)
      shared_.listed[at] = {static_cast<short>(j), static_cast<short>(place)};
  }

  // One thread of a team does it.
  __device__ void list_run(int team_bits, int j, int place) const {
    if (threadIdx.x % (1 << team_bits) != 0) return;
    list_group(j, place);
    list_later_groups(j);
  }

  __device__ void list_later_groups(int j) const {
    const int stop = min_of<int>(shared_.starts[j + 1], items);
    for (Index place = run(j).later_group_from(first) - first; place < stop; place += fold_group)
      list_group(j, static_cast<int>(place));
  }

  Storage& shared_;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
