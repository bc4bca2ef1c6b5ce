// A block's tile of items in registers, and how it gets there and back. A column's type is decided
// once per tile, outside the unrolled loops.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "../../runtime/cuda/backend.cuh"
#include "../../runtime/cuda/warp.cuh"
#include "../buffers.hpp"
#include "tuning.cuh"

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
  static constexpr int blocks = tuning.tile_blocks;
  using Word = W;
  using Offset = unsigned;  // Of an item within its bucket.
};
struct AnyColumns {
  static constexpr bool dense = false;
  static constexpr int blocks = tuning.any_tile_blocks;
  using Word = detail::Word;
  using Offset = Index;
};

inline bool is_dense(const NarrowColumn& column) {
  return column.aligned && column.width >= 4 && column.stride == column.width;
}

inline bool is_dense(const SortBuffer& buffer) {
  return buffer.form != KeyForm::carried &&
         std::all_of(buffer.fields, buffer.fields + buffer.field_count,
                     [](const Field& field) { return is_dense(field.column); }) &&
         std::all_of(buffer.carried, buffer.carried + buffer.carried_count,
                     [](const NarrowColumn& column) { return is_dense(column); });
}

// Returns pick(columns) for the best instance that takes words of `bits` bits.
template <class Pick>
auto instance_for(bool dense, int bits, const Pick& pick) {
  if (!dense) return pick(AnyColumns{});
  return bits <= half_word_bits ? pick(DenseColumns<HalfWord>{}) : pick(DenseColumns<Word>{});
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

using TileShare = Share<thread_items>;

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

// Asks L2 for a tile of a column, so that the loads to come wait less.
__device__ __forceinline__ void prefetch_column(const NarrowColumn& column, Index tile, int size) {
  const int item = thread_index() * thread_items;
  if (!tuning.prefetch || item >= size) return;
  asm volatile("prefetch.global.L2 [%0];" : : "l"(column.at(tile + item)));
}

__device__ __forceinline__ void prefetch_words(const SortBuffer& buffer, Index tile, int size) {
#pragma unroll 1
  for (int f = 0; f < buffer.field_count; ++f) prefetch_column(buffer.fields[f].column, tile, size);
}

__device__ __forceinline__ void prefetch_carried(const SortBuffer& buffer, Index tile, int size) {
#pragma unroll 1
  for (int l = 0; l < buffer.carried_count; ++l) prefetch_column(buffer.carried[l], tile, size);
}

// Replaces the bits of reals by their ordinals.
template <int Items>
__device__ __forceinline__ void to_ordinals(Word (&values)[Items], DType type, bool descending) {
#pragma unroll
  for (Word& value : values) value = float_ordinal(value, descending, type);
}

// Packs the share's words, which must be 0 before. Only the bits in `wanted` need to be right.
template <class Columns, class W, int Items>
__device__ __forceinline__ void load_words(const SortBuffer& buffer, Index tile,
                                           const Share<Items>& share, W (&words)[Items],
                                           W wanted = ~W{0}) {
  if (!share.has(0)) return;
  const auto trimmed = [](const Field& field, auto value) {
    using T = decltype(value);
    return (value - static_cast<T>(field.base)) & static_cast<T>(field.mask);
  };
  const auto is_wanted = [&](const Field& field) {
    return (field.mask << field.shift & wanted) != 0;
  };
  if constexpr (Columns::dense) {
    // Only one field can have more than 32 bits. It goes straight into the words, as a packed word
    // does, so that the others need no more than half words beside them.
    const Field& widest = buffer.fields[buffer.widest_field];
    const bool packed = buffer.form == KeyForm::word;
    const bool wide = sizeof(W) == sizeof(Word) && widest.mask > UINT32_MAX && is_wanted(widest);
    if (packed || wide) load_column<Columns>(widest.column, tile, share, words);
    if (packed) return;
    if (wide) share.for_slots([&](int k) { words[k] = trimmed(widest, words[k]) << widest.shift; });
  }
#pragma unroll 1
  for (int f = 0; f < buffer.field_count; ++f) {
    const Field field = buffer.fields[f];
    if (!is_wanted(field)) continue;
    if constexpr (Columns::dense) {
      if (sizeof(W) == sizeof(Word) && field.mask > UINT32_MAX) continue;
      HalfWord values[Items] = {};
      load_column<Columns>(field.column, tile, share, values);
      // A multiply-add shifts and joins in one instruction.
      const HalfWord factor = opaque(1U << field.shift % half_word_bits);
      if (sizeof(W) == sizeof(HalfWord) || field.shift < half_word_bits) {
        share.for_slots([&](int k) { words[k] += W{trimmed(field, values[k])} * factor; });
      } else {
        share.for_slots([&](int k) {
          words[k] |= static_cast<W>(Word{trimmed(field, values[k]) * factor} << half_word_bits);
        });
      }
    } else {
      Word values[Items] = {};
      load_column<Columns>(field.column, tile, share, values);
      if (buffer.form == KeyForm::word)
        return share.for_slots([&](int k) { words[k] = values[k]; });
      if (field.type.is_real()) to_ordinals(values, field.type, buffer.invert != 0);
      share.for_slots([&](int k) { words[k] |= trimmed(field, values[k]) << field.shift; });
    }
  }
  if (buffer.invert == 0) return;
  share.for_slots([&](int k) { words[k] ^= static_cast<W>(buffer.invert); });
}

// Unpacks word(k) into item first + target(k). `missing` holds bits that all the words have, but
// that word(k) lacks.
template <class Columns, int Items, class Target, class WordAt>
__device__ __forceinline__ void store_words(const SortBuffer& buffer, Index first,
                                            const Share<Items>& share, const Target& target,
                                            const WordAt& word, Word missing = 0) {
  if (buffer.form == KeyForm::carried || !share.has(0)) return;
  if (Columns::dense && buffer.form == KeyForm::word) {
    return store_column<Columns>(buffer.fields[0].column, first, share, target, word);
  }
  const Word invert = buffer.form == KeyForm::word ? 0 : buffer.invert ^ missing;
#pragma unroll 1
  for (int f = 0; f < buffer.field_count; ++f) {
    const Field& field = buffer.fields[f];
    const Word base = field.base, mask = field.mask;
    const int shift = field.shift;
    const Word flip = opaque(invert >> shift & mask);
    store_column<Columns>(field.column, first, share, target,
                          [&](int k) { return ((Word{word(k)} >> shift & mask) ^ flip) + base; });
  }
}

// Writes out a ranked tile whose words the threads have just staged, each at its rank. What lies
// at the share's place k goes to item first + target(k); `prepare` may find those targets, once all
// words are staged. Each column follows the same way through `staged`, which has room for a tile of
// 64-bit values. The whole tile of a column is read before any of it is written.
template <class Columns, class W, class Prepare, class Target>
__device__ __forceinline__ void move_tile(const SortBuffer& from, Index tile, const SortBuffer& to,
                                          Index first, const TileShare& share,
                                          const int (&ranks)[thread_items], W* staged, Word missing,
                                          const Prepare& prepare, const Target& target) {
  // The loads of a first column of 4 bytes are under way while the words are stored.
  const bool ahead = Columns::dense && to.carried_count != 0 && to.carried[0].width == 4;
  HalfWord early[thread_items] = {};
  __syncthreads();
  prepare();
  if (ahead) load_column<Columns>(from.carried[0], tile, share, early);
  store_words<Columns>(
      to, first, share, target, [&](int k) { return staged[share.place(k)]; }, missing);
  const auto store_staged = [&](int l, const auto* values) {
    __syncthreads();
    store_column<Columns>(to.carried[l], first, share, target,
                          [&](int k) { return values[share.place(k)]; });
  };
  if (ahead) {
    auto* const values = reinterpret_cast<HalfWord*>(staged);
    __syncthreads();
    share.for_items([&](int k) { values[ranks[k]] = early[k]; });
    store_staged(0, values);
  }
#pragma unroll 1
  for (int l = ahead; l < to.carried_count; ++l) {
    auto* const values = reinterpret_cast<Word*>(staged);
    if constexpr (Columns::dense) {
      __syncthreads();
      read_items<Columns, Word>(from.carried[l], tile, share,
                                [&](int k, Word value) { values[opaque(ranks[k])] = value; });
    } else {
      Word loaded[thread_items] = {};
      load_column<Columns>(from.carried[l], tile, share, loaded);
      __syncthreads();
      share.for_items([&](int k) { values[opaque(ranks[k])] = loaded[k]; });
    }
    store_staged(l, values);
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
