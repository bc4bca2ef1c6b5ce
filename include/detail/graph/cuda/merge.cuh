// Merges two coalesced graphs on the device, in one pass. host/merge.hpp has the same class.
//
// The merged order is cut into tiles of equal size. A block merges its tile in shared memory, and
// learns where its output starts from the tiles before it.
#pragma once

#include <algorithm>
#include <cub/block/block_scan.cuh>

#include "../../primitives/cuda/copy.cuh"
#include "../merge_plan.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct MergeTiles {
  // An odd number for each thread keeps their serial merges in different banks.
  static constexpr int thread_items = 7, capacity = Tiling::threads * thread_items;
  static constexpr Index items = capacity - 1;  // One more may join them.
  static constexpr int most_payloads = 4;       // More take another launch.

  // The two sides are split into units alike.
  struct Payload {
    Units a;
    Column b;
  };

  MergePlan plan;
  Index count;
  MergePoint* points;
  Payload payloads[most_payloads];
  int payload_count;

  // A warp finds where a tile begins.
  __device__ void operator()(Index thread) const {
    const Index tile = thread / warp_threads;
    const MergePoint point =
        plan.merge_path_search(min_of(tile * items, plan.a.size + plan.b.size), WarpSearch{});
    if (lane_index() == 0) points[tile] = point;
  }
};

// A `Packed` key holds a row in its upper half, and a column in its lower.
template <class Packed>
class TileMerge {
 public:
  using Scan = cub::BlockScan<int, Tiling::threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using Places = Share<MergeTiles::thread_items>;
  static constexpr int steps = MergeTiles::thread_items, half = 4 * sizeof(Packed);

  struct Storage {
    Packed keys[MergeTiles::capacity + 1];        // Those of a, then those of b.
    std::uint16_t sources[MergeTiles::capacity];  // The place of each key that is kept.
    typename Scan::TempStorage scan;
  };

  // What a thread has found in its share of the merged order, with a bit for each step.
  struct Steps {
    int first_a, first_b;
    unsigned takes_a = 0, matched = 0, kept = 0;
  };

  __device__ TileMerge(Storage& shared, const MergeTiles& tiles, Index tile)
      : shared_(shared), plan_(tiles.plan), start_(tiles.points[tile]) {
    const MergePoint end = tiles.points[tile + 1];
    const bool sound = end.a >= start_.a && end.b >= start_.b;  // Unless a promise was broken.
    in_a_ = sound ? static_cast<int>(end.a - start_.a) : 0;
    size_ = sound ? in_a_ + static_cast<int>(end.b - start_.b) : 0;
  }

  __device__ __forceinline__ void load_keys() const {
    load_side(plan_.a, start_.a, in_a_, shared_.keys);
    load_side(plan_.b, start_.b, size_ - in_a_, shared_.keys + in_a_);
  }

  // Finds where the thread's share begins, and merges it serially. Of two equal keys, a's is first.
  __device__ __forceinline__ Steps merge_serially() const {
    const Packed* const keys = shared_.keys;
    const int before = min_of(static_cast<int>(threadIdx.x) * steps, size_),
              low = max_of(before - (size_ - in_a_), 0);
    int i = low + partition_point(min_of(before, in_a_) - low, [&](int step) {
              return keys[low + step] <= keys[in_a_ + before - 1 - low - step];
            });
    int j = in_a_ + before - i;
    Steps found{i, j};
    Packed x = keys[i], y = keys[j];
    bool follows_match = i > 0 && j < size_ && keys[i - 1] == y;
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      const bool takes_a = j >= size_ || (i < in_a_ && x <= y);
      const bool match = takes_a && j < size_ && x == y;
      found.takes_a |= unsigned{takes_a} << step;
      found.matched |= unsigned{match} << step;
      found.kept |= unsigned{takes_a ? plan_.unites || !match : plan_.unites && !follows_match}
                    << step;
      follows_match = match;
      const Packed next = keys[min_of(takes_a ? ++i : ++j, size_)];
      (takes_a ? x : y) = next;
    }
    found.kept &= (1U << min_of(size_ - before, int{steps})) - 1;
    return found;
  }

  // `rank` is that of the thread's first kept key, and `first` where the tile's output begins.
  __device__ __forceinline__ void list_kept(const Steps& found, int rank, Index first) const {
    for (unsigned rest = plan_.matches.wanted() ? found.matched : 0; rest != 0; rest &= rest - 1) {
      const unsigned earlier = ~rest & (rest - 1);
      plan_.note_match(start_.a + found.first_a + __popc(found.takes_a & earlier),
                       start_.b + found.first_b - in_a_ + __popc(~found.takes_a & earlier),
                       first + rank + __popc(found.kept & earlier));
    }
    int i = found.first_a, j = found.first_b;
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      const int source = (found.takes_a >> step & 1) != 0 ? i++ : j++;
      if ((found.kept >> step & 1) != 0)
        shared_.sources[rank++] = static_cast<std::uint16_t>(source);
    }
  }

  __device__ __forceinline__ void store(const MergeTiles& tiles, Index first, int count) const {
    const Places share(count);
    int sources[steps] = {};
    Packed keys[steps] = {};
    share.for_items(
        [&](int k) { keys[k] = shared_.keys[sources[k] = shared_.sources[share.place(k)]]; });
    if (plan_.row) {
      store_column<AnyColumns>(plan_.row.narrow(), first + share.first, share, InOrder{},
                               [&](int k) { return static_cast<Word>(keys[k] >> half); });
    }
    if (plan_.col) {
      store_column<AnyColumns>(plan_.col.narrow(), first + share.first, share, InOrder{},
                               [&](int k) { return static_cast<Word>(keys[k]) & low_mask(half); });
    }
#pragma unroll 1
    for (int p = 0; p < tiles.payload_count; ++p) {
      const MergeTiles::Payload& payload = tiles.payloads[p];
      payload.a.per_item == 1 ? store_values(payload, first, share, sources)
                              : store_rows(payload, first, count);
    }
  }

 private:
  __device__ __forceinline__ static void load_side(const MergeSide& side, Index first, int count,
                                                   Packed* to) {
    const Places share(count);
    if (!share.has(0)) return;
    Word rows[steps] = {}, cols[steps] = {};
    load_column<AnyColumns>(side.row.narrow(), first, share, rows);
    load_column<AnyColumns>(side.col.narrow(), first, share, cols);
    share.for_items([&](int k) { to[share.place(k)] = Packed{rows[k]} << half | cols[k]; });
  }

  __device__ __forceinline__ void store_values(const MergeTiles::Payload& payload, Index first,
                                               const Places& share,
                                               const int (&sources)[steps]) const {
    const char *const a = payload.a.from.at(start_.a), *const b = payload.b.at(start_.b - in_a_);
    char* const to = payload.a.to.at(first + share.first);
    visit_width<16>(payload.a.width, [&](auto type) {
      using T = typename decltype(type)::type;
      T values[steps] = {};
      share.for_items_slowly([&](int k) {
        values[k] = load_as<T>(sources[k] < in_a_ ? a + sources[k] * payload.a.from.stride
                                                  : b + sources[k] * payload.b.stride);
      });
      share.for_items_slowly(
          [&](int k) { store_as(to + k * warp_threads * payload.a.to.stride, values[k]); });
    });
  }

  __device__ void store_rows(const MergeTiles::Payload& payload, Index first, int count) const {
    const Units& units = payload.a;
    for (Index unit = threadIdx.x; unit < count * units.per_item; unit += Tiling::threads) {
      const Index k = units.by_item(unit), part = unit - k * units.per_item,
                  source = shared_.sources[k];
      const char* const from = source < in_a_
                                   ? units.at(units.from, start_.a + source, part)
                                   : units.at(payload.b, start_.b + source - in_a_, part);
      visit_width<16>(units.width, [&](auto type) {
        store_as(units.at(units.to, first + k, part), load_as<typename decltype(type)::type>(from));
      });
    }
  }

  Storage& shared_;
  const MergePlan& plan_;
  MergePoint start_;
  int in_a_, size_;
};

template <class Packed>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Tiling::threads, sizeof(Packed) == 8 ? 4 : 2)
    merge_kernel(const __grid_constant__ MergeTiles tiles, const TileChain chain) {
  using Merge = TileMerge<Packed>;
  __shared__ typename Merge::Storage shared;
  const Index tile = chain.next_tile(blockIdx.x), most = tiles.plan.most();
  const Merge merge(shared, tiles, tile);
  merge.load_keys();
  __syncthreads();
  const typename Merge::Steps steps = merge.merge_serially();

  // Duplicates are dropped, so a tile's place in the output depends on the tiles before it.
  int rank = 0, count = 0;
  typename Merge::Scan(shared.scan).ExclusiveSum(__popc(steps.kept), rank, count);
  const Index first = min_of(chain.sum_before(tile, count), most);
  count = static_cast<int>(min_of<Index>(count, most - first));
  if (tile + 1 == tiles.count && threadIdx.x == 0) tiles.plan.set_count(first + count);

  merge.list_kept(steps, rank, first);
  __syncthreads();
  merge.store(tiles, first, count);
}

template <class Packed>
class Merger<CudaBackend, Packed> {
 public:
  static constexpr bool counts_first = false;

  Merger(const CudaBackend& backend, const MergeJob& job) : backend_(backend), job_(job) {
    tiles_.count = (job.a.size + job.b.size) / MergeTiles::items + 1;
  }

  void take(Arena& arena) {
    tiles_.points = arena.take<MergePoint>(tiles_.count + 1);
    chain_ = arena.take(static_cast<Index>(TileChain::bytes(tiles_.count)));
  }

  bool count(const MergePlan& plan) {
    find_points(plan);
    write_nothing();
    launch();
    return true;
  }

  void write(const MergePlan& plan) {
    find_points(plan);
    for (int p = 0; p < job_.out.payloads.count; ++p) {
      if (tiles_.payload_count == MergeTiles::most_payloads) launch(), write_nothing();
      const Column &a = job_.a.payloads[p], &b = job_.unites ? job_.b.payloads[p] : a;
      const Index cells = std::max({a.cells, b.cells, job_.out.payloads[p].cells});
      const Column other = split_cells(b, cells);
      tiles_.payloads[tiles_.payload_count++] = {
          Units(split_cells(a, cells), job_.out.payloads[p], other.alignment()), other};
    }
    launch();
  }

 private:
  void find_points(const MergePlan& plan) {
    tiles_.plan = plan;
    if (!std::exchange(has_points_, true))
      backend_.for_each((tiles_.count + 1) * warp_threads, tiles_, /*weight=*/2);
  }

  void write_nothing() {
    MergePlan& plan = tiles_.plan;
    plan.row = plan.col = plan.matches.in_a = plan.matches.in_b = {};
    tiles_.payload_count = 0;
  }

  void launch() const {
    backend_.launch(merge_kernel<Packed>, tiles_.count, Tiling::threads, tiles_,
                    TileChain(backend_, chain_, tiles_.count));
  }

  const CudaBackend& backend_;
  const MergeJob& job_;
  MergeTiles tiles_{};
  void* chain_ = nullptr;
  bool has_points_ = false;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
