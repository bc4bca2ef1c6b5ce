// A block's tile of items in registers, and how it gets there and back. A column's type is decided
// once per tile, outside the unrolled loops, and a thread's loads are all under way at once.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../../data/ids.hpp"
#include "../../runtime/cuda/backend.cuh"
#include "../../runtime/cuda/warp.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

using HalfWord = std::uint32_t;
inline constexpr int half_word_bits = 32;

// What an instance of a kernel is built for. Handling every column takes too many registers, so the
// usual ones have instances of their own: integer keys, and dense items of 4 or 8 bytes. With half
// words, only the low 32 bits of each word matter.
template <class W>
struct DenseColumns {
  static constexpr bool dense = true;
  using Word = W;
  using Offset = unsigned;  // Of an item within its bucket.
};
struct AnyColumns {
  static constexpr bool dense = false;
  using Word = detail::Word;
  using Offset = Index;
};

ZIPSTRIDE_HOST_DEVICE inline bool is_dense(const NarrowColumn& column) {
  return column.aligned && column.width >= 4 && column.stride == column.width;
}

// Hides where a value comes from. The compiler would otherwise compute what follows from it once
// for all items, ahead of the loops, and spill the results.
template <class T>
__device__ __forceinline__ T opaque(T value) {
  if constexpr (sizeof(T) == 4) {  // NOLINT(bugprone-branch-clone): the registers differ.
    asm volatile("" : "+r"(value));
  } else {
    asm volatile("" : "+l"(value));
  }
  return value;
}

// The same for an address in shared memory, which it would compute anew for each access.
template <class T>
__device__ __forceinline__ T* opaque_shared(T* address) {
  return static_cast<T*>(
      __cvta_shared_to_generic(opaque(static_cast<unsigned>(__cvta_generic_to_shared(address)))));
}

__device__ __forceinline__ unsigned thread_index() { return opaque(threadIdx.x); }

// A thread's part of a tile. Each warp holds a stretch, and strides over it.
template <int Items>
struct Share {
  int first;  // The thread's first item, within the tile.
  int left;   // How many items the tile has from there on.

  __device__ Share(int first_item, int size) : first(first_item), left(size - first_item) {}
  __device__ explicit Share(int size)
      : Share(
            thread_index() / warp_threads * (warp_threads * Items) + thread_index() % warp_threads,
            size) {}

  __device__ int size() const { return first + left; }
  __device__ int place(int k) const { return first + k * warp_threads; }
  __device__ bool has(int k) const { return k * warp_threads < left; }
  __device__ bool full() const { return has(Items - 1); }

  // Calls f(k) for every slot, with or without an item.
  template <class F>
  __device__ __forceinline__ static void for_slots(const F& f) {
#pragma unroll
    for (int k = 0; k < Items; ++k) f(k);
  }

  // Calls f(k) for the items that the thread has. Most threads have all, and test only once.
  template <class F>
  __device__ __forceinline__ void for_items(const F& f) const {
    if (full()) {
      for_slots(f);
    } else if (has(0)) {
      for_items_slowly(f);
    }
  }

  // The same in half the code, for rare cases.
  template <class F>
  __device__ __forceinline__ void for_items_slowly(const F& f) const {
    const int items = opaque(left);
    for_slots([&](int k) {
      if (k * warp_threads < items) f(k);
    });
  }
};

// The tile of every kernel but the sort's. It affects speed only, and has not been timed.
struct Tiling {
  static constexpr int threads = 256, warps = threads / warp_threads;
  static constexpr int thread_items = 8, warp_items = thread_items * warp_threads;
  static constexpr int items = threads * thread_items;

  // How many of `size` items the tile from item `first` has.
  __device__ static int size_from(Index first, Index size) {
    return static_cast<int>(min_of<Index>(size - first, items));
  }
};

using ThreadShare = Share<Tiling::thread_items>;

using Misaligned = char;  // Stands for a misaligned item, which must be taken apart.

// Calls f(unit, stride, each) with a value of the type in which the column's items can be accessed.
// `each` is the loop over the share.
template <class Columns, int Items, class F>
__device__ __forceinline__ void with_access(const NarrowColumn& column, const Share<Items>& share,
                                            const F& f) {
  const auto each = [&](const auto& g) { share.for_items(g); };
  if constexpr (Columns::dense) {
    column.width == 4 ? f(HalfWord{}, Index{4}, each) : f(Word{}, Index{8}, each);
  } else {
    const auto each_slowly = [&](const auto& g) { share.for_items_slowly(g); };
    const int width = column.aligned ? column.width : 0;
    if (width == 4) return f(HalfWord{}, column.stride, each);
    if (width == 8) return f(Word{}, column.stride, each);
    if (width == 2) return f(std::uint16_t{}, column.stride, each_slowly);
    if (width == 1) return f(std::uint8_t{}, column.stride, each_slowly);
    f(Misaligned{}, column.stride, each_slowly);
  }
}

// Calls take(k, value) for the share's items of the tile that begins at item `tile`. A `T` of 32
// bits gets an item's low half.
template <class Columns, class T, int Items, class Take>
__device__ __forceinline__ void read_items(const NarrowColumn& column, Index tile,
                                           const Share<Items>& share, const Take& take) {
  with_access<Columns>(column, share, [&](auto unit, Index stride, const auto& each) {
    using Unit = decltype(unit);
    using Read = std::conditional_t<sizeof(Unit) < sizeof(T), Unit, T>;
    const char* at = column.data + (tile + share.first) * stride;
    const Index step = Columns::dense ? stride * warp_threads : opaque(stride * warp_threads);
    each([&](int k) {
      constexpr bool misaligned = std::is_same_v<Unit, Misaligned>;
      take(k, static_cast<T>(misaligned ? read_bytes(at, column.width) : load_as<Read>(at)));
      at += step;
    });
  });
}

// Slots without an item are left as they are.
template <class Columns, class T, int Items>
__device__ __forceinline__ void load_column(const NarrowColumn& column, Index tile,
                                            const Share<Items>& share, T (&values)[Items]) {
  read_items<Columns, T>(column, tile, share, [&](int k, T value) { values[k] = value; });
}

// Sets item first + target(k) to value(k).
template <class Columns, int Items, class Target, class Value>
__device__ __forceinline__ void store_column(const NarrowColumn& column, Index first,
                                             const Share<Items>& share, const Target& target,
                                             const Value& value) {
  with_access<Columns>(column, share, [&](auto unit, Index stride, const auto& each) {
    using Unit = decltype(unit);
    char* const data = opaque(column.data + first * stride);
    __builtin_assume(__isGlobal(data));
    if constexpr (std::is_same_v<Unit, Misaligned>) {
      const int width = column.width;
      each([&](int k) { write_bytes(data + target(k) * stride, width, value(k)); });
    } else {
      each([&](int k) { store_as(data + target(k) * stride, static_cast<Unit>(value(k))); });
    }
  });
}

// The targets of a tile that stays in one piece, counted from the share's first item.
struct InOrder {
  __device__ int operator()(int k) const { return k * warp_threads; }
};

// Calls f(k, before, value) for every slot, with its item and the one before that. The first item
// of all comes after itself. The whole warp must call this.
template <int Items, class F>
__device__ __forceinline__ void for_neighbours(const NarrowColumn& column, Index tile,
                                               const Share<Items>& share, const F& f) {
  const int lane = lane_index();
  if (is_dense(column) && __all_sync(all_lanes, share.full() && tile + share.first != 0)) {
    const auto load_both = [&](const auto* items) {
      share.for_slots(
          [&](int k) { f(k, Word{items[k * warp_threads - 1]}, Word{items[k * warp_threads]}); });
    };
    const char* const at = column.at(tile + share.first);
    return column.width == 4 ? load_both(reinterpret_cast<const HalfWord*>(at))
                             : load_both(reinterpret_cast<const Word*>(at));
  }
  Word values[Items] = {};
  Word carried = 0;
  if (lane == 0 && share.has(0))
    carried = read_item(column, max_of<Index>(tile + share.first - 1, 0));
  load_column<AnyColumns>(column, tile, share, values);
  share.for_slots([&](int k) {
    const Word rotated = __shfl_sync(all_lanes, values[k], lane + warp_threads - 1);
    f(k, lane == 0 ? carried : rotated, values[k]);
    carried = rotated;
  });
}

// Loads ids with their signs. Slots without an item get 0.
template <int Items>
__device__ __forceinline__ void load_ids(const Ids& ids, Index tile, const Share<Items>& share,
                                         Word (&values)[Items]) {
  if (share.full() && ids.stride == 4 && ids.sign == Word{1} << 31) {
    const auto* const usual = reinterpret_cast<const std::int32_t*>(ids.data) + tile + share.first;
    return share.for_slots([&](int k) { values[k] = Index{usual[k * warp_threads]}; });
  }
  share.for_slots([&](int k) { values[k] = 0; });
  load_column<AnyColumns>(ids.narrow(), tile, share, values);
  share.for_slots([&](int k) { values[k] = (values[k] ^ ids.sign) - ids.sign; });
}

// `Width` neighbouring cells of a row, which one access moves.
template <class T, int Width>
struct alignas(Width > 1 ? Width * sizeof(T) : alignof(T)) Cells {
  T of[Width];
};

// Shared memory for a type whose constructor need not be trivial.
template <class T, int Size>
struct SharedArray {
  alignas(T) char bytes[Size * sizeof(T)];
  __device__ T& operator[](unsigned i) { return reinterpret_cast<T*>(bytes)[i]; }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
