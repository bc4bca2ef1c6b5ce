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

// `Key` is what CUB sorts. With `in_place`, the only key column holds those already.
template <class Key, class Backend>
void sort_with_cub(const Backend& backend, const SortBuffer& home, int size, bool in_place,
                   Arena& arena) {
  const Stream stream = backend.context.stream;
  const auto double_buffer = [&](auto type, char* lent, int count) {
    using T = decltype(type);
    T* const first = lent != nullptr ? reinterpret_cast<T*>(lent) : arena.take<T>(count);
    return cub::DoubleBuffer<T>{first, arena.take<T>(count)};
  };
  auto keys = double_buffer(Key{}, lent_keys(home, sizeof(Key)), size);
  auto values = double_buffer(HalfWord{}, lent_values(home), home.carried_count == 0 ? 0 : size);

  std::size_t bytes = 0;
  const auto sort = [&](void* storage) {
    backend.cub([&] {
      return home.carried_count == 0
                 ? cub::DeviceRadixSort::SortKeys(storage, bytes, keys, size, 0, home.bits, stream)
                 : cub::DeviceRadixSort::SortPairs(storage, bytes, keys, values, size, 0, home.bits,
                                                   stream);
    });
  };
  sort(nullptr);
  void* const storage = arena.take(static_cast<Index>(bytes));
  if (arena.measures()) return;

  const auto lane_in = [](auto& pair) {
    constexpr int width = sizeof *pair.Current();
    return NarrowColumn{reinterpret_cast<char*>(pair.Current()), width, width, true};
  };
  const auto repack = [&](bool back) {
    SortBuffer columns = home;
    if (lent_values(home) != nullptr) columns.carried_count = 0;
    if (in_place && columns.carried_count == 0) return;
    SortBuffer packed = with_packed_keys(columns, lane_in(keys));
    packed.carried[0] = lane_in(values);
    if (in_place) {  // Only the column is copied.
      columns.form = packed.form = KeyForm::carried;
      columns.field_count = packed.field_count = 0;
    }
    const auto kernel = instance_for(is_dense(columns), 8 * sizeof(Key), [](auto instance) {
      return repack_kernel<Backend, decltype(instance)>;
    });
    backend.launch(kernel, ceil_div(size, tuning.pack_threads * tuning.pack_items),
                   tuning.pack_threads, back ? packed : columns, back ? columns : packed, size);
  };
  const auto bring_home = [&](auto& pair) {
    if (pair.selector == 0) return;
    backend.check(cudaMemcpyAsync(pair.Alternate(), pair.Current(), size * sizeof *pair.Current(),
                                  cudaMemcpyDefault, stream));
    pair.selector = 0;
  };
  repack(false);
  sort(storage);
  if (in_place) bring_home(keys);
  if (lent_values(home) != nullptr) bring_home(values);
  repack(true);
}

template <class Backend>
void packed_sort(const Backend& backend, const SortBuffer& home, int size, Arena& arena) {
  if (home.bits > half_word_bits) {
    return sort_with_cub<Word>(backend, home, size, false, arena);
  }
  // One dense column needs no packing if its low bits are the word, or would be but for a sign.
  const Field& only = home.fields[0];
  const bool plain =
      home.field_count == 1 && home.invert == 0 && !only.type.is_real() && is_dense(only.column, 4);
  if (plain && home.bits == half_word_bits && only.base == Word{1} << 31) {
    return sort_with_cub<std::int32_t>(backend, home, size, true, arena);
  }
  sort_with_cub<HalfWord>(backend, home, size, plain && (only.base & only.mask) == 0, arena);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
