// The device's radix passes: which kernels run, in what scratch.
//
// Large inputs are partitioned from the top digit down, until a part fits a tile. The host queues
// one level per digit; the device decides what each has to do, and the deep ones mostly find
// nothing left.
#pragma once

#include <utility>

#include "finish.cuh"
#include "packed_sort.cuh"
#include "partition.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// The digits of a sort, and bounds on its work lists for any data.
class LevelPlan {
 public:
  // Scratch is carved for a device this large, so that it does not depend on the one at hand.
  static constexpr Index most_resident_blocks = 1024;

  // There are up to `roots` buckets at the first level.
  LevelPlan(int bits, Index size, Index roots, Index resident_blocks)
      : striping(Striping::of(size, resident_blocks)), size_(size), roots_(roots) {
    const int wanted = bit_width((size * tuning.parts_per_tile - 1) / tile_items / roots);
    for (int shift = bits; shift > 0; ++levels) {
      const int wide = levels < 2 ? min_of((wanted + 1 - levels) / 2, max_digit_bits) : 0;
      const int width = min_of(max_of(wide, tuning.digit_bits), shift);
      shift -= width;
      digits[levels] = {shift, max_of(width, 2)};
    }
  }

  // Every bucket is larger than a tile.
  Index buckets(int level) const {
    const int known = level == 0 ? 0 : digits[0].shift + digits[0].bits - digits[level - 1].shift;
    return min_of(size_ / tile_items, roots_ << min_of(known, 62 - bit_width(roots_)));
  }
  Index stripes(int level) const {
    if (level == 0 && roots_ == 1) return striping.stripes_of(size_);
    return min_of(size_ / tile_items, long_stripes() + buckets(level));
  }
  // Only a bucket of more than one group has any.
  Index groups() const { return 2 * long_stripes() / tuning.group_stripes; }
  // Two neighbouring runs of parts exceed a tile, and each bucket may end with a small run. The
  // last level also cuts equal items into tiles, and the first may not join its parts at all.
  Index tiles() const { return (3 * levels + 1) * (size_ / tile_items + 1) + digits[0].count(); }

  Index stripe_counts() const {
    Index most = 0;
    for (int l = 0; l < levels; ++l) most = max_of(most, stripes(l) << digits[l].bits);
    return most;
  }
  // Those of the levels before `level`.
  Index group_counts(int level) const {
    Index sum = 0;
    for (int l = 0; l < level; ++l) sum += groups() << digits[l].bits;
    return sum;
  }

  Striping striping;
  int levels = 0;
  Digit digits[64 / tuning.digit_bits + 1];

 private:
  Index long_stripes() const { return size_ / tile_items / striping.least_tiles; }

  Index size_, roots_;
};

// Whether words can drop their first digit and halve in width. There must then be room for two
// spare places, because only the finish restores the digit.
inline bool can_narrow(const SortBuffer& home, Digit first) {
  return home.form == KeyForm::fields && home.bits > half_word_bits &&
         first.shift <= half_word_bits && key_width(home) >= 2 * int{sizeof(HalfWord)};
}

template <class Backend>
void finish_tiles(const Backend& backend, const SortBuffers& buffers, bool dense, int bits,
                  Index blocks, const TileList& list) {
  const auto kernel = instance_for(
      dense, bits, [](auto instance) { return finish_kernel<Backend, decltype(instance)>; });
  backend.launch(kernel, blocks, tile_threads, buffers, list);
}

// With more than one root, `add_roots(work)` queues the kernel that adds them as buckets.
template <class Backend, class AddRoots = void (*)(const WorkLists&)>
void partition_sort(const Backend& backend, const SortBuffer& home, Index size, Arena& arena,
                    Index roots = 1, const AddRoots& add_roots = nullptr) {
  const LevelPlan bound(home.bits, size, roots, LevelPlan::most_resident_blocks);
  const int levels = bound.levels;
  const bool narrow = roots == 1 && can_narrow(home, bound.digits[0]);
  // Dense kernels take no spare words of less than 4 bytes.
  const int stored_bits = narrow           ? half_word_bits
                          : is_dense(home) ? max_of(home.bits, half_word_bits)
                                           : home.bits;
  const SortBuffers buffers = carve_buffers(home, size, arena, stored_bits);

  WorkLists work{};
  for (Level* level : {&work.level, &work.next}) {
    *level = {nullptr, arena.take<Bucket>(bound.buckets(levels - 1)),
              arena.take<int>(bound.stripes(levels - 1))};
  }
  work.stripe_counts = arena.take<unsigned>(bound.stripe_counts());
  work.tiles = arena.take<Tile>(bound.tiles());
  // What starts as zeros lies together.
  work.tile_count = arena.take<int>(1);
  auto* const totals = arena.take<Level::Totals>(levels + 1);
  auto* const group_counts = arena.take<unsigned>(bound.group_counts(levels));
  if (arena.measures()) return;

  const Index resident = min_of<Index>(backend.multiprocessors() * tuning.tile_blocks,
                                       LevelPlan::most_resident_blocks);
  const LevelPlan plan(home.bits, size, roots, resident);
  const auto* const zeros_end = reinterpret_cast<char*>(group_counts + plan.group_counts(levels));
  backend.check(cudaMemsetAsync(work.tile_count, 0,
                                zeros_end - reinterpret_cast<char*>(work.tile_count),
                                backend.context.stream));
  work.striping = plan.striping;
  work.root = plan.striping.cut(0, size, {SortBuffers::home, 0});
  work.narrow = narrow;
  if (roots > 1) {
    work.next.totals = totals + levels;
    add_roots(work);
    std::swap(work.level, work.next);
  }
  const bool dense = is_dense(home) && is_dense(buffers.buffer[1]) && size <= UINT32_MAX;
  for (int level = 0; level < levels; ++level) {
    work.next.totals = totals + level;
    work.group_counts = group_counts + plan.group_counts(level);
    work.digit = plan.digits[level];
    // Deep levels are mostly empty, so they get fewer blocks, which stride.
    const Index blocks = level < 2 ? plan.stripes(level) : min_of(plan.stripes(level), resident);
    instance_for(dense, level == 0 ? home.bits : stored_bits, [&](auto instance) {
      backend.launch(count_kernel<Backend, decltype(instance)>, blocks, tile_threads, buffers,
                     work);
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
void radix_passes(const Backend& backend, const SortBuffer& home, Index size, bool low_memory,
                  Arena& arena) {
  if (!low_memory && cub_is_better(home, size)) {
    packed_sort(backend, home, static_cast<int>(size), arena);
  } else if (size > tile_items) {
    partition_sort(backend, home, size, arena);
  } else if (!arena.measures()) {
    finish_tiles(backend, SortBuffers{{home}, 1}, is_dense(home), home.bits, 1,
                 {nullptr, nullptr, 1, {0, static_cast<int>(size), {SortBuffers::home, 0}}});
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
