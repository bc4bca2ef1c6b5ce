// What the tiles of one launch tell each other, so that a pass over the data needs no second one.
//
// A tile only ever waits for earlier ones. Blocks draw their tiles from a counter, so those have
// begun, in whatever order the GPU starts its blocks.
#pragma once

#include <cuda/atomic>

#include "../../runtime/scratch.hpp"
#include "tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class T>
using DeviceAtomic = ::cuda::atomic_ref<T, ::cuda::thread_scope_device>;

// Each method but `await_read` is for the whole block.
class TileChain {
 public:
  TileChain() = default;

  // `space` has `bytes(tiles)`, and is cleared here for one launch.
  TileChain(const CudaBackend& backend, void* space, Index tiles)
      : words_(static_cast<Word*>(space)) {
    backend.fill_bytes(space, 0, bytes(tiles));
  }

  static std::size_t bytes(Index tiles) { return (2 * tiles + 1) * sizeof(Word); }

  __device__ explicit operator bool() const { return words_ != nullptr; }

  // The tile to take, where one without a chain would take `turn`.
  __device__ Index next_tile(Index turn) const {
    __shared__ Index drawn;
    if (words_ == nullptr) return turn;
    __syncthreads();
    if (threadIdx.x == 0)
      drawn = static_cast<Index>(DeviceAtomic<Word>(*words_).fetch_add(1, relaxed));
    __syncthreads();
    return drawn;
  }

  // The sum of `count`, as the first warp has it, over the tiles before this one. This is Merrill
  // and Garland's decoupled look-back. CUB's ScanTileState would need a launch of its own to start,
  // where zeros serve here.
  __device__ Index sum_before(Index tile, Index count) const {
    __shared__ Index sum;
    __syncthreads();
    if (warp_index() == 0) {
      post(tile, count | has_own_count);
      const Word before = look_back(tile);
      post(tile, (before + count) | has_running_count);
      if (lane_index() == 0) sum = static_cast<Index>(before);
    }
    __syncthreads();
    return sum;
  }

  // To move items towards the front in place, a tile says how many steps of its reading are done,
  // and a thread waits for that before it overwrites what another tile reads.
  __device__ void mark_read(Index tile, Word steps) const {
    __syncthreads();
    if (threadIdx.x == 0) progress(tile).store(steps, ::cuda::memory_order_release);
  }
  __device__ void await_read(Index tile, Word steps) const {
    while (progress(tile).load(::cuda::memory_order_acquire) < steps) {
    }
  }

 private:
  static constexpr auto relaxed = ::cuda::memory_order_relaxed;
  static constexpr Word has_own_count = Word{1} << 62, has_running_count = Word{1} << 63;

  __device__ DeviceAtomic<Word> state(Index tile) const {
    return DeviceAtomic<Word>(words_[1 + 2 * tile]);
  }
  __device__ DeviceAtomic<Word> progress(Index tile) const {
    return DeviceAtomic<Word>(words_[2 + 2 * tile]);
  }

  __device__ void post(Index tile, Word value) const {
    if (lane_index() == 0) state(tile).store(value, ::cuda::memory_order_release);
  }

  // Adds up the counts of earlier tiles, 32 at a time, back to one that knows its running count.
  __device__ Word look_back(Index tile) const {
    Word before = 0;
    unsigned complete = 0;
    for (Index other = tile - 1 - lane_index(); complete == 0; other -= warp_threads) {
      Word seen = has_running_count;
      do {
        if (other >= 0) seen = state(other).load(::cuda::memory_order_acquire);
      } while (__any_sync(all_lanes, seen == 0));
      complete = __ballot_sync(all_lanes, seen >= has_running_count);
      Word part = count_before(complete) == 0 ? seen % has_own_count : 0;
      for (int step = 1; step < warp_threads; step *= 2)
        part += __shfl_xor_sync(all_lanes, part, step);
      before += part;
    }
    return before;
  }

  Word* words_ = nullptr;  // The counter, and then each tile's state and progress.
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
