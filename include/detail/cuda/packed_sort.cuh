// The sort for inputs so small that launches matter more than traffic: pack each word, sort with
// cub::DeviceRadixSort on double buffers, unpack.
#pragma once

#include <cstdint>
#include <cub/device/device_radix_sort.cuh>

#include "../sort/items.hpp"
#include "backend.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// CUB carries one 32-bit value with each word: a single narrow lane itself, or else the item's
// position, by which the lanes are gathered from copies. A dense 32-bit lane is one of its buffers.
struct PackedItems {
  Table home;
  Lane copies[max_lanes];
  bool rides;
  Word* words;
  std::uint32_t* values;

  __device__ bool lanes_in_place() const {
    return home.lane_count == 0 || reinterpret_cast<char*>(values) == home.lanes[0].data;
  }
};

struct PackItem : PackedItems {
  __device__ void operator()(Index i) const {
    Word word = home.invert;
#pragma unroll 1
    for (int f = 0; f < home.field_count; ++f) {
      const Field& field = home.fields[f];
      Word value = read_lane(field.lane, i);
      if (field.is_float) value = float_ordinal(value, home.invert != 0, field.lane.width);
      word ^= ((value - field.base) & field.mask) << field.shift;
    }
    words[i] = word;
    if (lanes_in_place()) return;
    values[i] = static_cast<std::uint32_t>(rides ? read_lane(home.lanes[0], i) : i);
    if (rides) return;
#pragma unroll 1
    for (int l = 0; l < home.lane_count; ++l) write_lane(copies[l], i, read_lane(home.lanes[l], i));
  }
};

struct UnpackItem : PackedItems {
  __device__ void operator()(Index i) const {
    if (home.form == KeyForm::fields) {
      const Word word = words[i] ^ home.invert;
#pragma unroll 1
      for (int f = 0; f < home.field_count; ++f) {
        const Field& field = home.fields[f];
        write_lane(field.lane, i, (word >> field.shift & field.mask) + field.base);
      }
    }
    if (lanes_in_place()) return;
    const std::uint32_t value = values[i];
#pragma unroll 1
    for (int l = 0; l < home.lane_count; ++l) {
      write_lane(home.lanes[l], i, rides ? value : read_lane(copies[l], value));
    }
  }
};

template <class Backend>
void packed_sort(const Backend& backend, const Table& home, int size, Arena& arena) {
  PackedItems items{home, {}, home.lane_count == 1 && home.lanes[0].width <= 4, nullptr, nullptr};
  const int value_count = home.lane_count == 0 ? 0 : size;
  cub::DoubleBuffer<Word> words{arena.take<Word>(size), arena.take<Word>(size)};
  const Lane& lane = home.lanes[0];
  const bool lends = items.rides && lane.aligned && lane.width == 4 && lane.stride == 4;
  cub::DoubleBuffer<std::uint32_t> values{
      lends ? reinterpret_cast<std::uint32_t*>(lane.data) : arena.take<std::uint32_t>(value_count),
      arena.take<std::uint32_t>(value_count)};
  for (int l = 0; l < home.lane_count && !items.rides; ++l) {
    items.copies[l] = take_lane(arena, size, home.lanes[l].width);
  }

  std::size_t bytes = 0;
  const auto sort = [&](void* storage) {
    const Stream stream = backend.context.stream;
    backend.check(
        home.lane_count == 0
            ? cub::DeviceRadixSort::SortKeys(storage, bytes, words, size, 0, home.bits, stream)
            : cub::DeviceRadixSort::SortPairs(storage, bytes, words, values, size, 0, home.bits,
                                              stream));
  };
  sort(nullptr);
  void* storage = arena.take(static_cast<Index>(bytes));
  if (arena.measures()) return;

  const auto current = [&] {
    items.words = words.Current();
    items.values = values.Current();
    return items;
  };
  backend.for_each(size, PackItem{current()});
  sort(storage);
  backend.for_each(size, UnpackItem{current()});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
