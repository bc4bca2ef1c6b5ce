// A tile of the sort: how its words are packed and unpacked, and how it moves once it is ranked.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../primitives/cuda/tile.cuh"
#include "../buffers.hpp"
#include "tuning.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// How many blocks of a kernel's instance a multiprocessor should hold.
template <class Columns>
inline constexpr int resident_tiles = Columns::dense ? tuning.tile_blocks : tuning.any_tile_blocks;

inline bool is_dense(const SortBuffer& buffer) {
  return buffer.form != KeyForm::carried &&
         std::all_of(buffer.fields, buffer.fields + buffer.field_count,
                     [](const Field& field) { return is_dense(field.column); }) &&
         std::all_of(buffer.carried, buffer.carried + buffer.carried_count,
                     [](const NarrowColumn& column) { return is_dense(column); });
}

inline bool is_dense(const SortBuffers& buffers) {
  return is_dense(buffers.source()) && is_dense(buffers.target());
}

// Returns pick(columns) for the best instance that takes words of `bits` bits.
template <class Pick>
auto instance_for(bool dense, int bits, const Pick& pick) {
  if (!dense) return pick(AnyColumns{});
  return bits <= half_word_bits ? pick(DenseColumns<HalfWord>{}) : pick(DenseColumns<Word>{});
}

using TileShare = Share<thread_items>;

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
