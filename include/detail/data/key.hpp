// A key column, and the map from its values to unsigned integers in the same order.
#pragma once

#include <cstdint>
#include <type_traits>

#include "column.hpp"
#include "dtype.hpp"

namespace zipstride::detail {

// Maps the bits of a real to an integer in NumPy's order: the zeros are equal, and every NaN goes
// to the end that comes last.
template <class Bits>
ZIPSTRIDE_HOST_DEVICE constexpr Bits float_ordinal(Bits bits, bool descending, DType type) {
  const auto sign = static_cast<Bits>(Bits{1} << (8 * type.width - 1));
  const auto infinity = static_cast<Bits>(type.width == 4   ? 0x7f800000
                                          : type.width == 8 ? 0x7ff0000000000000
                                          : type.is_brain() ? 0x7f80
                                                            : 0x7c00);
  const auto magnitude = static_cast<Bits>(bits & (sign - 1));
  if (magnitude > infinity) return static_cast<Bits>(descending ? 0 : sign | (sign - 1));
  return static_cast<Bits>((bits & sign) != 0 ? sign - magnitude : sign + magnitude);
}

// The type of a real whose width is known to be that of `Bits`.
template <class Bits>
ZIPSTRIDE_HOST_DEVICE constexpr DType of_width(DType type) {
  return {type.kind, sizeof(Bits)};
}

// Ordinals from min to max; none if min > max.
struct KeyRange {
  Word min = 0;
  Word max = 0;
};

ZIPSTRIDE_HOST_DEVICE inline bool contains(const KeyRange& range, Word ordinal) {
  return ordinal >= range.min && ordinal <= range.max;
}

struct Key {
  Column column;
  DType type;
  KeyRange allowed;            // By the type, or by the shape.
  KeyRange range;              // What the sort relies on: as allowed, or as inspection found it.
  const char* name = nullptr;  // For ids: their name in messages, and how many the shape has.
  Index extent = 0;

  ZIPSTRIDE_HOST_DEVICE int bits() const {
    return range.max > range.min ? bit_width(range.max - range.min) : 0;
  }

  // Ordinals ascend with the values, whatever the direction; only NaN's depends on it.
  ZIPSTRIDE_HOST_DEVICE Word ordinal(Word raw, bool descending) const {
    return type.is_real() ? float_ordinal(raw, descending, type) : raw ^ type.sign();
  }
};

// Key columns, most significant first. The first `ordering_count` decide the order; the others are
// ids that are only checked against their shape, and that a sort moves along.
struct KeySet {
  Span<Key> columns;
  int ordering_count = 0;
  Index size = 0;
  bool descending = false;

  // Forgets what inspection has found.
  void widen() const {
    for (Key& key : columns) key.range = key.allowed;
  }
};

inline Key key_of(const Column& column, DType type) {
  if (!type.is_known() || column.item_bytes() != type.width) {
    fail<InvalidArgument>("key", "keys are integers of 8 to 64 bits, or floats of 16 to 64");
  }
  const KeyRange all{0, low_mask(8 * type.width)};
  return {column, type, all, all};
}

// The same column as ids from 0 to extent - 1.
inline Key as_ids(Key key, Index extent, const char* name) {
  const Word zero = key.type.sign();
  const KeyRange ids =
      extent == 0 ? KeyRange{1, 0}
                  : KeyRange{zero, zero + min_of<Word>(extent - 1, key.allowed.max - zero)};
  return {key.column, key.type, ids, ids, name, extent};
}

template <class View>
Key key_of(const View& view) {
  using T = typename View::value_type;
  static_assert(View::static_rank == 1, "zipstride: a key column is a rank-1 view");
  static_assert(is_number<T>,
                "zipstride: keys are integers of 8 to 64 bits, or floats of 16 to 64");
  return key_of(column_of(view), DType::of<T>());
}

template <class View>
Key id_key_of(const View& view, Index extent, const char* name) {
  static_assert(std::is_integral_v<typename View::value_type>, "zipstride: ids are integers");
  return as_ids(key_of(view), extent, name);
}

}  // namespace zipstride::detail
