// The device's radix passes: which kernels run, in what scratch.
//
// Large inputs are partitioned from the top digit down, until a part fits a tile. The host queues
// one level per digit; the device decides what each has to do, and the deep ones mostly find
// nothing left.
#pragma once

#include <utility>

#include "few_tiles.cuh"
#include "levels.cuh"
#include "packed_sort.cuh"
#include "partition.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Whether words can drop their first digit and halve in width. There must then be room for two
// spare places, because only the finish restores the digit.
inline bool can_narrow(const SortBuffer& home, Digit first) {
  return home.form == KeyForm::fields && home.bits > half_word_bits &&
         first.shift <= half_word_bits && key_width(home) >= 2 * int{sizeof(HalfWord)};
}

// Whether the inspection has counted this very digit of the first key.
inline bool is_counted(const SortBuffers& buffers, Digit digit) {
  const SortBuffer& source = buffers.source();
  const Field& top = source.fields[source.field_count - 1];
  const DigitCounts& counted = buffers.counted;
  return counted.stripes != nullptr && counted.base == top.base && counted.bits == digit.bits &&
         counted.shift == digit.shift - top.shift;
}

// With more than one root, `add_roots(work)` queues the kernel that adds them as buckets.
template <class Backend, class AddRoots = void (*)(const WorkLists&)>
void partition_sort(const Backend& backend, SortBuffers& buffers, Index size, Arena& arena,
                    Index roots = 1, const AddRoots& add_roots = nullptr) {
  const SortBuffer& home = buffers.target();
  const LevelPlan bound(home.bits, size, roots, LevelPlan::most_resident_blocks);
  const int levels = bound.levels;
  const bool narrow = roots == 1 && can_narrow(home, bound.digits[0]);
  // Dense kernels take no spare words of less than 4 bytes.
  const int stored_bits = narrow           ? half_word_bits
                          : is_dense(home) ? max_of(home.bits, half_word_bits)
                                           : home.bits;
  carve_spares(buffers, size, arena, stored_bits);

  WorkLists work{};
  for (Level* level : {&work.level, &work.next}) {
    *level = {nullptr, arena.take<Bucket>(bound.buckets(levels - 1)),
              arena.take<int>(bound.stripes(levels - 1))};
  }
  auto* const stripe_counts = arena.take<unsigned>(bound.stripe_counts());
  work.tiles = arena.take<Tile>(bound.tiles());
  // What starts as zeros lies together.
  work.tile_count = arena.take<int>(1);
  auto* const totals = arena.take<Level::Totals>(levels + 1);
  auto* const group_counts = arena.take<unsigned>(bound.group_counts(levels));
  if (arena.measures()) return;

  const Index resident = resident_blocks_of(backend);
  const LevelPlan plan(home.bits, size, roots, resident);
  const auto* const zeros_end = reinterpret_cast<char*>(group_counts + plan.group_counts(levels));
  backend.fill_bytes(work.tile_count, 0, zeros_end - reinterpret_cast<char*>(work.tile_count));
  work.striping = plan.striping;
  work.root = plan.striping.cut(0, size, {buffers.start, 0});
  work.narrow = narrow;
  if (roots > 1) {
    work.next.totals = totals + levels;
    add_roots(work);
    std::swap(work.level, work.next);
  }
  const bool dense = is_dense(buffers) && is_dense(buffers.buffer[1]) && size <= UINT32_MAX;
  for (int level = 0; level < levels; ++level) {
    work.next.totals = totals + level;
    work.digit = plan.digits[level];
    const bool counted = level == 0 && is_counted(buffers, work.digit);
    work.stripe_counts = counted ? buffers.counted.stripes : stripe_counts;
    work.group_counts = counted ? buffers.counted.groups : group_counts + plan.group_counts(level);
    // Deep levels are mostly empty, so they get fewer blocks, which stride.
    const Index blocks = level < 2 ? plan.stripes(level) : min_of(plan.stripes(level), resident);
    instance_for(dense, level == 0 ? home.bits : stored_bits, [&](auto instance) {
      backend.launch(count_kernel<Backend, decltype(instance)>, counted ? 0 : blocks, tile_threads,
                     buffers, work);
      backend.launch(scatter_kernel<Backend, decltype(instance)>, blocks, tile_threads, buffers,
                     work);
    });
    std::swap(work.level, work.next);
  }
  finish_tiles(backend, buffers, dense, stored_bits, size / tile_items * 3 / 2,
               {work.tiles, work.tile_count, static_cast<int>(resident), {}});
}

// On 32-bit words CUB moves about as few bytes as the partition does at best, whatever the keys
// are. On large inputs it must also keep its buffers within the size of the data.
inline bool cub_is_better(const SortBuffer& home, Index size) {
  if (!cub_can_carry(home) || size > INT32_MAX) return false;
  if (size <= tile_items) return size > tile_items / 2 && home.bits <= tuning.short_word_bits;
  if (size < tuning.partition_from) return true;
  const int carried = home.carried_count == 0 ? 0 : home.carried[0].width;
  const int needed = (lent_keys(home, 4) != nullptr ? 1 : 2) + (carried == 0                   ? 0
                                                                : lent_values(home) != nullptr ? 1
                                                                                               : 2);
  return home.bits <= half_word_bits && 4 * needed <= key_width(home) + carried;
}

template <class Backend, IfCuda<Backend> = 0>
void radix_passes(const Backend& backend, SortBuffers& buffers, Index size, Passes passes,
                  Arena& arena) {
  const SortBuffer& home = buffers.target();
  if (passes == Passes::fastest && size > tile_items && size <= tuning.few_tiles * tile_items &&
      home.form == KeyForm::fields) {
    sort_few_tiles(backend, buffers, static_cast<int>(size), arena);
  } else if (passes == Passes::fastest && cub_is_better(home, size)) {
    packed_sort(backend, buffers, static_cast<int>(size), arena);
  } else if (size > tile_items) {
    partition_sort(backend, buffers, size, arena);
  } else if (!arena.measures()) {
    finish_all(backend, buffers, static_cast<int>(size));
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
