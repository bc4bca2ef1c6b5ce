// The device's radix passes: which kernels run, in what scratch.
//
// Large inputs are partitioned from the top digit down, until a part fits a tile. The host queues
// one level per digit; the device decides what each has to do, and most find nothing left.
#pragma once

#include <utility>

#include "finish.cuh"
#include "packed_sort.cuh"
#include "partition.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Bounds on the work lists, for any data.
struct WorkBounds {
  // Enough stripes to fill a GPU, and few enough for one block to scan a segment's counts.
  static constexpr Index wanted_stripes = 1024;

  Index size;
  int levels;
  Index stripe_items = tile_items * greater<Index>(2, ceil_div(size, wanted_stripes* tile_items));

  // Every segment is larger than a tile.
  Index segments(int level) const {
    return lesser(size / tile_items, Index{1} << lesser(digit_bits * level, 62));
  }
  // Every stripe of a segment accounts for at least a tile, since a full one holds two or more.
  Index stripes(int level) const {
    return lesser(size / tile_items, size / stripe_items + segments(level));
  }
  // Two neighbouring groups of parts exceed a tile, and each segment may end with a small group.
  // The last level also cuts runs of equal items into tiles, and the first may not group at all.
  Index tiles() const { return (3 * levels + 1) * (size / tile_items + 1) + digit_count; }
};

// Whether words can drop their first digit and halve in width. There must then be room for two
// spare places, because only the finish restores the digit.
inline bool can_narrow(const Table& home) {
  return home.form == KeyForm::fields && home.bits > narrow_bits &&
         home.bits <= narrow_bits + digit_bits && 8 * key_width(home) >= 2 * narrow_bits;
}

template <class Backend>
void partition_sort(const Backend& backend, const Table& home, Index size, Arena& arena) {
  const bool narrow = can_narrow(home);
  const Tables tables = carve_tables(home, size, arena, narrow ? narrow_bits : home.bits);
  const int levels = static_cast<int>(ceil_div(home.bits, digit_bits));
  const WorkBounds bounds{size, levels};
  const Index stripes = bounds.stripes(levels - 1);

  WorkLists work{};
  Level::Counts* counts = arena.take<Level::Counts>(levels);
  for (Level* level : {&work.level, &work.next}) {
    *level = {counts, arena.take<Segment>(bounds.segments(levels - 1)), arena.take<int>(stripes)};
  }
  work.positions = arena.take<Index>(stripes * digit_count);
  work.tile_count = arena.take<int>(1);
  work.tiles = arena.take<TileJob>(bounds.tiles());
  work.stripe_tiles = static_cast<unsigned>(bounds.stripe_items / tile_items);
  work.narrow = narrow;
  if (arena.measures()) return;

  backend.launch(seed_kernel<Backend>, 1, tile_threads, work, levels, size);
  for (int level = 0; level < levels; ++level) {
    work.level.counts = counts + level;
    work.next.counts = counts + level + 1;  // The last level adds no segments.
    work.shift = greater(home.bits - digit_bits * (level + 1), 0);
    // Deep levels are mostly empty, so they get fewer blocks, which stride.
    const Index most = level < 2 ? 2 * WorkBounds::wanted_stripes : WorkBounds::wanted_stripes / 2;
    const Index blocks = lesser(bounds.stripes(level), most);
    backend.launch(count_kernel<Backend>, blocks, tile_threads, tables, work);
    backend.launch(plan_kernel<Backend>, lesser<Index>(bounds.segments(level), digit_count),
                   dim3(digit_count, plan_groups), tables, work);
    backend.launch(scatter_kernel<Backend>, blocks, tile_threads, tables, work);
    std::swap(work.level, work.next);
  }
  backend.launch(finish_kernel<Backend>, size / tile_items * 3 / 2, tile_threads, tables,
                 work.tiles, work.tile_count, TileJob{});
}

// Below this size CUB's fewer launches are taken to be worth its larger traffic. Not timed.
inline constexpr Index partition_from = 1 << 20;

template <class Backend, IfCuda<Backend> = 0>
void sort_table(const Backend& backend, const Table& home, Index size, bool frugal, Arena& arena) {
  if (size <= tile_items) {
    if (arena.measures()) return;
    backend.launch(finish_kernel<Backend>, 1, tile_threads, Tables{{home}, 1}, nullptr, nullptr,
                   TileJob{0, static_cast<int>(size), Tables::home, 0});
  } else if (size < partition_from && !frugal) {
    packed_sort(backend, home, static_cast<int>(size), arena);
  } else {
    partition_sort(backend, home, size, arena);
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
