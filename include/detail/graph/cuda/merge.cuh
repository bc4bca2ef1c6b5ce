// Merges two coalesced graphs on the device, in one pass. host/merge.hpp has the same class.
//
// A block merges a tile of the merged order in shared memory, and learns where its output starts
// from the tiles before it (Merrill and Garland's decoupled look-back).
#pragma once

#include <algorithm>
#include <cub/block/block_scan.cuh>
#include <vector>

#include "../../primitives/copy.hpp"
#include "../merge_plan.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct MergeTiles {
  static constexpr int threads = 256, thread_items = 7, capacity = threads * thread_items;
  static constexpr Index items = capacity - 1;  // One more may join them.
  static constexpr Word own_count = Word{1} << 62, running_count = Word{1} << 63;

  // Threads copy in units; the two sides are split alike.
  struct Payload {
    UnitCopy a;
    Column b;
  };

  MergePlan plan;
  Index count;
  MergePoint* points;
  unsigned long long* states;  // Each tile's count, under a flag; then the number of tiles begun.
  Span<Payload> payloads;

  __device__ void operator()(Index tile) const {
    points[tile] = plan.point_after(min_of(tile * items, plan.a.size + plan.b.size));
    states[tile] = 0;
  }

  // Called by one warp. Returns how many entries the tiles before this one keep.
  __device__ Index look_back(Index tile, Word kept) const {
    const int lane = static_cast<int>(threadIdx.x);
    if (lane == 0) atomicExch(&states[tile], kept | own_count);
    Word before = 0;
    for (Index other = tile - 1 - lane;; other -= warp_threads) {
      Word state = running_count;
      do {
        if (other >= 0) state = *static_cast<volatile unsigned long long*>(&states[other]);
      } while (__any_sync(all_lanes, state == 0));
      const unsigned complete = __ballot_sync(all_lanes, state >= running_count);
      Word sum = complete == 0 || lane < __ffs(static_cast<int>(complete)) ? state % own_count : 0;
      for (int step = 1; step < warp_threads; step *= 2)
        sum += __shfl_xor_sync(all_lanes, sum, step);
      before += sum;
      if (complete != 0) break;
    }
    if (lane == 0) atomicExch(&states[tile], (before + kept) | running_count);
    return static_cast<Index>(before);
  }
};

// Calls f(i) for i below `count`, with each warp on an aligned stretch of `first + i`.
template <class Count, class F>
__device__ void for_aligned(Index first, Count count, const F& f) {
  for (Count i = static_cast<Count>(threadIdx.x) - static_cast<Count>(first % warp_threads);
       i < count; i += MergeTiles::threads) {
    if (i >= 0) f(i);
  }
}

// Calls f(i, id) in the same way, with a place for the id at `first + i`.
template <class F>
__device__ void for_ids(const Ids& ids, Index first, int count, const F& f) {
  visit_width(ids.width, [&](auto type) {
    char* const data = ids.from(first).data;
    for_aligned(first, count, [&](int i) {
      f(i, *reinterpret_cast<typename decltype(type)::type*>(data + i * ids.stride));
    });
  });
}

template <class Packed>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(MergeTiles::threads)
    merge_kernel(const __grid_constant__ MergeTiles tiles) {
  using Scan = cub::BlockScan<int, MergeTiles::threads>;
  constexpr int steps = MergeTiles::thread_items, bits = 4 * sizeof(Packed);
  __shared__ Packed keys[MergeTiles::capacity];  // Those of a, then those of b.
  __shared__ std::uint16_t sources[MergeTiles::capacity];
  __shared__ typename Scan::TempStorage scan_space;
  __shared__ Index own_tile, first_out;
  __shared__ Word described[sizeof(MergeTiles::Payload) / sizeof(Word)];
  const MergePlan& plan = tiles.plan;

  // Tiles are taken in order, so none waits for one that has not begun.
  if (threadIdx.x == 0) own_tile = static_cast<Index>(atomicAdd(&tiles.states[tiles.count], 1ULL));
  __syncthreads();
  const Index tile = own_tile;
  const MergePoint start = tiles.points[tile], end = tiles.points[tile + 1];
  const bool sane = end.a >= start.a && end.b >= start.b;  // Unless a promise was broken.
  const int in_a = sane ? static_cast<int>(end.a - start.a) : 0;
  const int in_b = sane ? static_cast<int>(end.b - start.b) : 0;
  const Packed* const b = keys + in_a;
  const auto load = [](const MergeSide& side, Index first, int count, Packed* to) {
    for_ids(side.row, first, count, [to](int i, Word id) { to[i] = Packed{id} << bits; });
    for_ids(side.col, first, count, [to](int i, Word id) { to[i] |= id; });
  };
  load(plan.a, start.a, in_a, keys);
  load(plan.b, start.b, in_b, keys + in_a);
  __syncthreads();

  const int before = min_of(static_cast<int>(threadIdx.x) * steps, in_a + in_b);
  const int low = max_of(before - in_b, 0);
  const int first_a = low + partition_point(min_of(before, in_a) - low, [&](int step) {
                        return keys[low + step] <= b[before - 1 - low - step];
                      });
  const int own = min_of(steps, in_a + in_b - before);
  unsigned takes_a = 0, matched = 0, kept = 0;  // A bit for each step.
  for (int step = 0, i = first_a, j = before - i; step < own; ++step) {
    if (j == in_b || (i < in_a && keys[i] <= b[j])) {
      const bool match = j < in_b && keys[i] == b[j];
      takes_a |= 1U << step;
      matched |= unsigned{match} << step;
      kept |= unsigned{plan.unites || !match} << step;
      ++i;
    } else {
      kept |= unsigned{plan.unites && (i == 0 || keys[i - 1] != b[j])} << step;
      ++j;
    }
  }
  int rank = 0, count = 0;
  Scan(scan_space).ExclusiveSum(__popc(kept), rank, count);
  if (threadIdx.x < warp_threads) {
    const Index found = tiles.look_back(tile, count);
    if (threadIdx.x == 0) first_out = found;
  }
  __syncthreads();
  const Index first = min_of(first_out, plan.most());
  count = static_cast<int>(min_of<Index>(count, plan.most() - first));
  if (tile + 1 == tiles.count && threadIdx.x == 0) *plan.count = first + count;
  if (!plan.col) return;

  for (int step = 0, i = first_a, j = before - i; step < own; ++step) {
    if ((matched >> step & 1) != 0) plan.note_match(start.a + i, start.b + j, first + rank);
    const int source = (takes_a >> step & 1) != 0 ? i++ : in_a + j++;
    if ((kept >> step & 1) != 0) sources[rank++] = static_cast<std::uint16_t>(source);
  }
  __syncthreads();

  const auto store = [&](const Ids& ids, int shift) {
    for_ids(ids, first, count, [&](int k, auto& id) {
      id = static_cast<std::decay_t<decltype(id)>>(keys[sources[k]] >> shift & low_mask(bits));
    });
  };
  if (plan.row) store(plan.row, bits);
  store(plan.col, 0);

  for (const MergeTiles::Payload& next : tiles.payloads) {
    __syncthreads();
    if (threadIdx.x < sizeof described / sizeof(Word))
      described[threadIdx.x] = reinterpret_cast<const Word*>(&next)[threadIdx.x];
    __syncthreads();
    const auto& payload = *reinterpret_cast<const MergeTiles::Payload*>(described);
    const Column from_a = payload.a.from.from(start.a), from_b = payload.b.from(start.b - in_a);
    const Index units = payload.a.units;
    if (units == 1) {
      const Column to = payload.a.to.from(first);
      visit_width<16>(payload.a.unit, [&](auto type) {
        for_aligned(first, count, [&](int k) {
          const int source = sources[k];
          store_as(to.at(k), load_as<typename decltype(type)::type>(
                                 source < in_a ? from_a.at(source) : from_b.at(source)));
        });
      });
      continue;
    }
    UnitCopy copy = payload.a;
    for_aligned(first * units, count * units, [&](Index work) {
      const Index k = work / units;
      copy.from = sources[k] < in_a ? from_a : from_b;
      copy.copy(sources[k], first + k, work - k * units);
    });
  }
}

template <class Packed>
class Merger<CudaBackend, Packed> {
 public:
  static constexpr bool counts_first = false;

  Merger(const CudaBackend& backend, const MergeJob& job) : backend_(backend) {
    tiles_.count = (job.a.size + job.b.size) / MergeTiles::items + 1;
    for (int p = 0; p < job.out.payloads.count; ++p) {
      const Column &a = job.a.payloads[p], &b = job.unites ? job.b.payloads[p] : a;
      const Index cells = std::max({a.cells, b.cells, job.out.payloads[p].cells});
      const Column other = split_cells(b, cells);
      payloads_.push_back(
          {UnitCopy::between(split_cells(a, cells), job.out.payloads[p], other.alignment()),
           other});
    }
  }

  void take(Arena& arena) {
    const int payloads = static_cast<int>(payloads_.size());
    tiles_.points = arena.take<MergePoint>(tiles_.count + 1);
    tiles_.states = arena.take<unsigned long long>(tiles_.count + 1);
    tiles_.payloads = {arena.take<MergeTiles::Payload>(payloads), payloads};
  }

  bool count(MergePlan plan) {
    plan.col = {};
    launch(plan);
    return true;
  }

  void write(const MergePlan& plan) {
    upload(backend_, span_of(payloads_), tiles_.payloads.first);
    launch(plan);
  }

 private:
  void launch(const MergePlan& plan) {
    tiles_.plan = plan;
    backend_.for_each(tiles_.count + 1, tiles_, MergeTiles::items);
    backend_.launch(merge_kernel<Packed>, tiles_.count, MergeTiles::threads, tiles_);
  }

  const CudaBackend& backend_;
  MergeTiles tiles_{};
  std::vector<MergeTiles::Payload> payloads_;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
