// Sorts a few tiles in two launches, where the passes of a radix sort would cost more to start than
// to run. Each tile is sorted on its own, and each item then finds its rank in all the others.
#pragma once

#include "finish.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class Backend>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tile_threads)
    join_tiles_kernel(const __grid_constant__ SortBuffer from,
                      const __grid_constant__ SortBuffer to, int size) {
  const int first = blockIdx.x * tile_threads, item = first + threadIdx.x;
  if (item >= size) return;
  const NarrowColumn& words = from.fields[0].column;
  const Word word = read_item(words, item);

  // The binary searches go in step, so that their loads are under way together.
  int before[tuning.few_tiles] = {};
  for (int step = tile_items; step > 0; step /= 2) {
#pragma unroll
    for (int tile = 0; tile < tuning.few_tiles; ++tile) {
      const int other = tile * tile_items + before[tile] + step - 1;
      if (before[tile] + step > tile_items || other >= size) continue;
      const Word there = read_item(words, other);
      if (there < word || (there == word && other < item)) before[tile] += step;
    }
  }
  int rank = 0;
  for (const int count : before) rank += count;

  const Share<1> share(size - first);
  store_words<AnyColumns>(to, rank, share, InOrder{}, [&](int /*k*/) { return word; });
  for (int c = 0; c < to.carried_count; ++c)
    write_item(to.carried[c], rank, read_item(from.carried[c], item));
}

template <class Backend>
void sort_few_tiles(const Backend& backend, const SortBuffers& buffers, int size, Arena& arena) {
  const SortBuffer& home = buffers.target();
  SortBuffers apart = buffers;
  SortBuffer sorted =
      with_packed_keys(home, take_narrow(arena, size, home.bits > half_word_bits ? 8 : 4));
  for (int c = 0; c < home.carried_count; ++c)
    sorted.carried[c] = take_narrow(arena, size, home.carried[c].width);
  if (arena.measures()) return;

  apart.buffer[apart.start = SortBuffers::input] = buffers.source();
  apart.buffer[SortBuffers::home] = sorted;
  finish_all(backend, apart, size);
  backend.launch(join_tiles_kernel<Backend>, ceil_div(size, tile_threads), tile_threads, sorted,
                 home, size);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
