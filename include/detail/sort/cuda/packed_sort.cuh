// The sort for inputs on which CUB is the better engine: pack each word, sort with
// cub::DeviceRadixSort on double buffers, unpack.
#pragma once

#include <cstdint>
#include <cub/device/device_radix_sort.cuh>

#include "tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Copies a buffer to another: columns to packed words, or back. Carried columns that are the same
// in both stay. A column of one may be the other's words, since a thread reads its words before it
// writes any.
template <class Backend, class Columns>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(tuning.pack_threads)
    repack_kernel(const __grid_constant__ SortBuffer from, const __grid_constant__ SortBuffer to,
                  int size) {
  const int tile = blockIdx.x * tuning.pack_threads * tuning.pack_items;
  const Share<tuning.pack_items> share(size - tile);
  typename Columns::Word words[tuning.pack_items] = {};
  load_words<Columns>(from, tile, share, words);
  store_words<Columns>(to, tile + share.first, share, InOrder{}, [&](int k) { return words[k]; });
  if (to.carried_count == 0) return;
  HalfWord values[tuning.pack_items] = {};
  load_column<Columns>(from.carried[0], tile, share, values);
  store_column<Columns>(to.carried[0], tile + share.first, share, InOrder{},
                        [&](int k) { return values[k]; });
}

// CUB carries one 32-bit value with each word.
inline bool cub_can_carry(const SortBuffer& home) {
  return home.carried_count == 0 || (home.carried_count == 1 && home.carried[0].width <= 4);
}

inline bool is_dense(const NarrowColumn& column, int width) {
  return is_dense(column) && column.width == width;
}

// A key column that can serve as one of CUB's buffers for words of `width` bytes, or null.
inline char* lent_keys(const SortBuffer& home, int width) {
  for (int f = 0; f < home.field_count && home.form == KeyForm::fields; ++f) {
    if (is_dense(home.fields[f].column, width)) return home.fields[f].column.data;
  }
  return nullptr;
}

inline char* lent_values(const SortBuffer& home) {
  return home.carried_count != 0 && is_dense(home.carried[0], 4) ? home.carried[0].data : nullptr;
}

inline bool is_signed_word(const SortBuffer& buffer) {
  return buffer.bits == half_word_bits && buffer.fields[0].base == Word{1} << 31;
}

// Whether the only key column holds CUB's keys as it is: its low bits are the word, or would be but
// for a sign.
inline bool needs_no_packing(const SortBuffer& buffer) {
  const Field& only = buffer.fields[0];
  return buffer.field_count == 1 && buffer.invert == 0 && !only.type.is_real() &&
         is_dense(only.column, 4) && (is_signed_word(buffer) || (only.base & only.mask) == 0);
}

// Calls sort(storage, bytes) to size CUB's storage, and returns a function that runs it.
template <class Backend, class Sort>
auto with_cub_storage(const Backend& backend, Arena& arena, const Sort& sort) {
  std::size_t bytes = 0;
  backend.cub([&] { return sort(nullptr, bytes); });
  return [&backend, sort, bytes, storage = arena.take(static_cast<Index>(bytes))]() mutable {
    backend.cub([&] { return sort(storage, bytes); });
  };
}

// For an input and an output that CUB can take as they are.
template <class Key, class Backend>
void sort_straight_across(const Backend& backend, const SortBuffer& from, const SortBuffer& to,
                          int size, Arena& arena) {
  const Stream stream = backend.context.stream;
  auto sort = with_cub_storage(backend, arena, [&](void* storage, std::size_t& bytes) {
    const auto* const keys = reinterpret_cast<const Key*>(from.fields[0].column.data);
    auto* const keys_out = reinterpret_cast<Key*>(to.fields[0].column.data);
    if (to.carried_count == 0)
      return cub::DeviceRadixSort::SortKeys(storage, bytes, keys, keys_out, size, 0, to.bits,
                                            stream);
    return cub::DeviceRadixSort::SortPairs(
        storage, bytes, keys, keys_out, reinterpret_cast<const HalfWord*>(from.carried[0].data),
        reinterpret_cast<HalfWord*>(to.carried[0].data), size, 0, to.bits, stream);
  });
  if (!arena.measures()) sort();
}

// Moves the columns of `buffer` to CUB's current buffers, or `back`. Without `words` the key column
// stays, and without `values` the carried one.
template <class Key, class Backend>
void repack(const Backend& backend, SortBuffer buffer, Key* words, HalfWord* values, int size,
            bool back) {
  const auto column_at = [](auto* items) {
    return NarrowColumn{reinterpret_cast<char*>(items), sizeof *items, sizeof *items, true};
  };
  if (values == nullptr) buffer.carried_count = 0;
  if (words == nullptr && buffer.carried_count == 0) return;
  SortBuffer packed = with_packed_keys(buffer, column_at(words));
  packed.carried[0] = column_at(values);
  if (words == nullptr) {
    buffer.form = packed.form = KeyForm::carried;
    buffer.field_count = packed.field_count = 0;
  }
  const auto kernel = instance_for(is_dense(buffer), 8 * sizeof(Key), [](auto instance) {
    return repack_kernel<Backend, decltype(instance)>;
  });
  backend.launch(kernel, ceil_div(size, tuning.pack_threads * tuning.pack_items),
                 tuning.pack_threads, back ? packed : buffer, back ? buffer : packed, size);
}

// `Key` is what CUB sorts. Unless it `packs`, the only key column holds those already.
template <class Key, class Backend>
void sort_with_cub(const Backend& backend, const SortBuffers& buffers, int size, bool packs,
                   Arena& arena) {
  const SortBuffer &source = buffers.source(), &home = buffers.target();
  if (!packs && buffers.start != SortBuffers::home)
    return sort_straight_across<Key>(backend, source, home, size, arena);

  const auto double_buffer = [&](auto type, char* lent, int count) {
    using T = decltype(type);
    T* const first = lent != nullptr ? reinterpret_cast<T*>(lent) : arena.take<T>(count);
    return cub::DoubleBuffer<T>{first, arena.take<T>(count)};
  };
  auto keys = double_buffer(Key{}, lent_keys(home, sizeof(Key)), size);
  auto values = double_buffer(HalfWord{}, lent_values(home), home.carried_count == 0 ? 0 : size);
  const Stream stream = backend.context.stream;
  auto sort = with_cub_storage(backend, arena, [&](void* storage, std::size_t& bytes) {
    return home.carried_count == 0
               ? cub::DeviceRadixSort::SortKeys(storage, bytes, keys, size, 0, home.bits, stream)
               : cub::DeviceRadixSort::SortPairs(storage, bytes, keys, values, size, 0, home.bits,
                                                 stream);
  });
  if (arena.measures()) return;

  const auto bring_home = [&](auto& pair) {
    if (pair.selector == 0) return;
    backend.copy_bytes(pair.Alternate(), pair.Current(), size * sizeof *pair.Current());
    pair.selector = 0;
  };
  const auto move = [&](const SortBuffer& buffer, bool moves_keys, bool back) {
    const bool lent = lent_values(home) != nullptr && buffer.carried[0].data == lent_values(home);
    repack(backend, buffer, moves_keys ? keys.Current() : nullptr,
           lent ? nullptr : values.Current(), size, back);
  };
  // What is packed anyway starts in the buffer from which CUB's 8-bit passes should end at home.
  const bool unpacks =
      packs && !(sizeof(Key) == 4 && needs_no_packing(home) && !is_signed_word(home));
  const bool odd_passes = ceil_div(home.bits, 8) % 2 != 0;
  if (packs && !unpacks) keys.selector = odd_passes;
  if (lent_values(home) != nullptr && lent_values(home) != source.carried[0].data)
    values.selector = odd_passes;

  move(source, packs, false);
  sort();
  if (!unpacks) bring_home(keys);
  if (lent_values(home) != nullptr) bring_home(values);
  move(home, unpacks, true);
}

template <class Backend>
void packed_sort(const Backend& backend, const SortBuffers& buffers, int size, Arena& arena) {
  const SortBuffer &source = buffers.source(), &home = buffers.target();
  if (home.bits > half_word_bits) return sort_with_cub<Word>(backend, buffers, size, true, arena);

  // To sort from one place to another, CUB must take the values as they are too, and no column may
  // stay.
  const bool goes_across =
      source.fields[0].column.data != home.fields[0].column.data &&
      (home.carried_count == 0 || (lent_values(source) != nullptr && lent_values(home) != nullptr &&
                                   lent_values(source) != lent_values(home)));
  const bool packs = !needs_no_packing(source) || !needs_no_packing(home) ||
                     (buffers.start != SortBuffers::home && !goes_across);
  if (!packs && is_signed_word(home))
    return sort_with_cub<std::int32_t>(backend, buffers, size, false, arena);
  sort_with_cub<HalfWord>(backend, buffers, size, packs, arena);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
