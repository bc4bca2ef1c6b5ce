// Between a CSR's offsets and its rows, on the device. host/offsets.hpp has the same functions.
#pragma once

#include <cub/block/block_scan.cuh>

#include "../../runtime/findings.hpp"
#include "../path.hpp"
#include "tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// The rows that begin in a stretch of a Path, and the entries that lie in it.
struct PathTile {
  Index first_row, first_entry;
  int rows, entries;

  // Of tile number `tile`, with `steps` steps in each. The whole block calls this.
  __device__ PathTile(const Path& path, Index tile, int steps) {
    __shared__ PathPoint ends[2];
    __syncthreads();
    if (warp_index() < 2) {
      const PathPoint point =
          path.point_before(min_of((tile + warp_index()) * steps, path.length()), WarpSearch{});
      if (lane_index() == 0) ends[warp_index()] = point;
    }
    __syncthreads();
    first_row = ends[0].row;
    first_entry = ends[0].entry;
    const bool sound = ends[1].row >= first_row && ends[1].entry >= first_entry;
    rows = sound ? static_cast<int>(ends[1].row - first_row) : 0;
    entries = sound ? static_cast<int>(ends[1].entry - first_entry) : 0;
  }

  // Calls f(place, j) for each row `first_row + j` that has an entry, and whose first is entry
  // `first_entry + place`. That may be the first of the next tile.
  template <class F>
  __device__ void for_row_starts(const Path& path, const F& f) const {
    for (int j = threadIdx.x; j < rows; j += Tiling::threads) {
      const Index begin = path.offset(first_row + j), place = begin - first_entry;
      if (begin < path.offset(first_row + j + 1) && place >= 0 && place <= entries)
        f(static_cast<int>(place), j);
    }
  }
};

// Searches give every thread the same work, however long the rows or the gaps between them.
struct FindOffset {
  Ids rows;
  Index size;
  Ids offsets;
  __device__ void operator()(Index row) const { offsets.set(row, rows.count_up_to(row - 1, size)); }
};

// Sets offsets[r], for r up to `extent`, to the number of sorted `rows` below r.
template <class Backend, IfCuda<Backend> = 0>
void fill_offsets(const Backend& backend, Ids rows, Index size, Ids offsets, Index extent) {
  backend.for_each(extent + 1, FindOffset{rows, size, offsets}, /*weight=*/bit_width(size));
}

// Each row marks its first entry, and a scan of the maximum passes the mark on to the others.
template <class Backend>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Tiling::threads)
    fill_rows_kernel(const Path path, const Ids rows) {
  using Scan = cub::BlockScan<int, Tiling::threads, cub::BLOCK_SCAN_WARP_SCANS>;
  struct alignas(16) Marks {
    std::uint16_t of[Tiling::thread_items];
  };
  __shared__ typename Scan::TempStorage scan;
  __shared__ Marks blocked[Tiling::threads + 1];
  std::uint16_t* const marks = blocked[0].of;  // How many rows have begun in the tile.
  for (Index t = blockIdx.x; t * Tiling::items < path.length(); t += gridDim.x) {
    const PathTile tile(path, t, Tiling::items);
    blocked[threadIdx.x] = {};
    __syncthreads();
    tile.for_row_starts(path, [&](int place, int j) {
      static_cast<volatile std::uint16_t*>(marks)[place] = j + 1;  // Bad offsets may share a place.
    });
    __syncthreads();

    Marks own = blocked[threadIdx.x];
    int begun[Tiling::thread_items];
    ThreadShare::for_slots([&](int k) { begun[k] = own.of[k]; });
    Scan(scan).InclusiveScan(begun, begun, [](int a, int b) { return max_of(a, b); });
    ThreadShare::for_slots([&](int k) { own.of[k] = begun[k]; });
    blocked[threadIdx.x] = own;
    __syncwarp();

    const ThreadShare share(tile.entries);
    store_column<AnyColumns>(rows.narrow(), tile.first_entry + share.first, share, InOrder{},
                             [&](int k) { return tile.first_row - 1 + marks[share.place(k)]; });
  }
}

// Writes the row of each entry.
template <class Backend, IfCuda<Backend> = 0>
void fill_rows(const Backend& backend, const Path& path, Ids rows) {
  backend.launch(fill_rows_kernel<Backend>, ceil_div(path.length(), Tiling::items), Tiling::threads,
                 path, rows);
}

template <class Backend>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Tiling::threads)
    find_row_faults_kernel(const RowRules rules, Word* faults) {
  constexpr int words = Tiling::items / warp_threads + 1;
  __shared__ unsigned starts_row[words];
  const Path& path = rules.path;
  for (Index t = blockIdx.x; t * Tiling::items <= path.length(); t += gridDim.x) {
    // Tiles that rest on bad offsets may miss some rows, so these are checked by their number.
    const Index rows_each = path.rows / (path.length() / Tiling::items + 1) + 1;
    for (Index row = t * rows_each + threadIdx.x; row < min_of((t + 1) * rows_each, path.rows + 1);
         row += Tiling::threads) {
      if (IsBadOffset{path.offsets, path.entries}(row))
        lower_to(faults + RowRules::bad_offset, row);
    }

    const PathTile tile(path, t, Tiling::items);
    if (threadIdx.x < words) starts_row[threadIdx.x] = 0;
    __syncthreads();
    tile.for_row_starts(path, [&](int place, int /*j*/) {
      atomicOr(&starts_row[place / warp_threads], 1U << place % warp_threads);
    });
    // The row of the tile's first entry may have begun at the very end of the tile before.
    if (threadIdx.x == 0 && path.offset(max_of<Index>(tile.first_row - 1, 0)) == tile.first_entry)
      atomicOr(starts_row, 1U);
    __syncthreads();

    const ThreadShare share(tile.entries);
    unsigned outside = 0, descents = 0;
    for_neighbours(rules.indices.narrow(), tile.first_entry, share,
                   [&](int k, Word before, Word value) {
                     outside |= unsigned{value >= rules.columns} << k;
                     descents |= unsigned{value < before + rules.least_step} << k;
                   });
    share.for_slots([&](int k) {
      descents &= ~((starts_row[share.place(k) / warp_threads] >> lane_index() & 1) << k);
    });
    const auto note = [&](unsigned flags, int slot) {
      if (flags != 0 && share.has(countr_zero(flags)))
        lower_to(faults + slot, tile.first_entry + share.place(countr_zero(flags)));
    };
    note(outside, RowRules::outside);
    note(descents, RowRules::out_of_order);
  }
}

template <class Backend, IfCuda<Backend> = 0>
void find_row_faults(const Backend& backend, const RowRules& rules, Word* faults) {
  backend.launch(find_row_faults_kernel<Backend>, rules.path.length() / Tiling::items + 1,
                 Tiling::threads, rules, faults);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
