// Columns of ids and offsets of any integer type, so that one kernel serves them all.
#pragma once

#include <cstdint>
#include <type_traits>

#include "compare.hpp"
#include "key.hpp"

namespace zipstride::detail {

struct Ids {
  char* data = nullptr;
  Index stride = 0;
  int width = 0;  // 0 for an optional output that was not asked for.
  Word sign = 0;  // The sign bit of a signed type.
  Index size = unknown_size;

  ZIPSTRIDE_HOST_DEVICE explicit operator bool() const { return width != 0; }

  ZIPSTRIDE_HOST_DEVICE Index operator[](Index i) const {
    const char* const at = data + i * stride;
    const Word raw = width == 4   ? load_as<std::uint32_t>(at)
                     : width == 8 ? load_as<std::uint64_t>(at)
                     : width == 2 ? load_as<std::uint16_t>(at)
                                  : load_as<std::uint8_t>(at);
    return static_cast<Index>((raw ^ sign) - sign);
  }

  // For a prefetch, so `i` need not be valid.
  const void* address(Index i) const { return data + min_of<Word>(i, size) * stride; }

  ZIPSTRIDE_HOST_DEVICE void set(Index i, Index value) const {
    char* const at = data + i * stride;
    if (width == 4) return store_as(at, static_cast<std::uint32_t>(value));
    if (width == 8) return store_as(at, value);
    if (width == 2) return store_as(at, static_cast<std::uint16_t>(value));
    store_as(at, static_cast<std::uint8_t>(value));
  }

  // How many of the first `count` ids, which ascend from 0 or more, are at most `value`.
  ZIPSTRIDE_HOST_DEVICE Index count_up_to(Index value, Index count) const {
    Index found = 0;
    if (value < 0) return found;
    if (stride == 4 && width == 4 && static_cast<Word>(count | value) <= INT32_MAX) {
      // A GPU takes a third of the instructions for 32-bit arithmetic.
      return partition_point(static_cast<unsigned>(count), [&](unsigned i) {
        return load_as<unsigned>(data + Word{i} * 4) <= static_cast<unsigned>(value);
      });
    }
    visit_width(width, [&](auto type) {
      found = partition_point(count, [&](Index i) {
        return load_as<typename decltype(type)::type>(data + i * stride) <= Word(value);
      });
    });
    return found;
  }

  ZIPSTRIDE_HOST_DEVICE Ids from(Index first) const {
    return {data + first * stride, stride, width, sign};
  }

  ZIPSTRIDE_HOST_DEVICE NarrowColumn narrow() const { return {data, stride, width, true}; }
  Column column() const { return {data, stride, width, 1, 0, size}; }
  Word largest() const { return sign != 0 ? sign - 1 : low_mask(8 * width); }
};

inline Ids ids_of(const Key& key) {
  return {key.column.data, key.column.stride, key.type.width, key.type.sign(), key.column.size};
}

template <class View>
Ids ids_of(const View& view) {
  using T = typename View::value_type;
  static_assert(View::static_rank == 1 && std::is_integral_v<T> && !std::is_same_v<T, bool>,
                "zipstride: ids, offsets, counts and permutations are rank-1 views of integers");
  return ids_of(key_of(view));
}

// The largest id that both the shape and the type allow.
inline Index largest_id(const Key& key) {
  return static_cast<Index>(min_of<Word>(max_of<Index>(key.extent - 1, 0), ids_of(key).largest()));
}

// Bytes for a scratch column of numbers below `extent`.
inline int id_width(Index extent) {
  return extent <= 1 << 8 ? 1 : extent <= 1 << 16 ? 2 : extent <= Index{1} << 32 ? 4 : 8;
}

// A sort key over `ids`, which hold values from `low` to `high`.
inline Key key_between(const Ids& ids, Word low, Word high) {
  using Kind = DType::Kind;
  const KeyRange range{ids.sign + min_of(low, ids.largest()),
                       ids.sign + min_of(high, ids.largest())};
  return {ids.column(),
          {ids.sign != 0 ? Kind::signed_integer : Kind::unsigned_integer, ids.width},
          range,
          range};
}

// A sort key over `copy`, which holds the ids of `original`, perhaps in another type.
inline Key key_for_copy(const Ids& copy, const Key& original) {
  const auto moved = [&](const KeyRange& range) {
    const Word sign = original.type.sign();
    return range.max < range.min ? key_between(copy, 0, 0)
                                 : key_between(copy, range.min - sign, range.max - sign);
  };
  Key key = moved(original.allowed);
  key.range = moved(original.range).range;
  return key;
}

// The row that holds entry `i`, given a CSR's offsets. Always below `rows`, whatever they hold.
struct RowOfEntry {
  Ids offsets;
  Index rows;
  ZIPSTRIDE_HOST_DEVICE Index operator()(Index i) const {
    return offsets.from(1).count_up_to(i, rows - 1);
  }
};

// Takes a column of unsigned ids.
inline Ids take_ids(Arena& arena, Index size, int width) {
  return {take_column(arena, size, width).data, width, width};
}

// Refuses an output whose type cannot hold `value`.
inline void require_fits(const char* call, const char* name, const Ids& ids, Index value) {
  if (ids && value > 0 && static_cast<Word>(value) > ids.largest()) {
    fail<InvalidArgument>(call, "the ", 8 * ids.width, "-bit type of ", name, " cannot hold ",
                          value, "; use a wider one");
  }
}

inline Ids single_index(const Index* at) {
  return {reinterpret_cast<char*>(const_cast<Index*>(at)), 0, sizeof(Index)};
}

}  // namespace zipstride::detail
