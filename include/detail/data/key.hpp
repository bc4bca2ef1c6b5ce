// A key column, and the map from its values to unsigned integers in the same order.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "../base/bytes.hpp"
#include "column.hpp"

namespace zipstride::detail {

// Maps the bits of a float (4 bytes wide) or a double to an integer in NumPy's order: the zeros are
// equal, and every NaN goes to the end that comes last.
template <class Bits>
ZIPSTRIDE_HOST_DEVICE constexpr Bits float_ordinal(Bits bits, bool descending,
                                                   int width = sizeof(Bits)) {
  const Bits sign = Bits{1} << (8 * width - 1);
  const auto infinity = static_cast<Bits>(width == 4 ? 0x7f800000 : 0x7ff0000000000000);
  const Bits magnitude = bits & (sign - 1);
  if (magnitude > infinity) return descending ? Bits{0} : sign | (sign - 1);
  return (bits & sign) != 0 ? sign - magnitude : sign + magnitude;
}

// Ordinals from min to max; none if min > max.
struct KeyRange {
  Word min = 0;
  Word max = 0;
};

struct Key {
  Column column;
  bool is_float = false;
  Word sign = 0;               // The sign bit of a signed integer, else 0.
  KeyRange allowed;            // By the type, or by the shape.
  KeyRange range;              // What the sort relies on: as allowed, or as a look found it.
  const char* name = nullptr;  // For ids: their name in messages, and how many the shape has.
  Index extent = 0;

  ZIPSTRIDE_HOST_DEVICE int width() const { return static_cast<int>(column.width); }
  ZIPSTRIDE_HOST_DEVICE int bits() const {
    return range.max > range.min ? bit_width(range.max - range.min) : 0;
  }

  // Ordinals ascend with the values, whatever the direction; only NaN's depends on it.
  ZIPSTRIDE_HOST_DEVICE Word ordinal(Word raw, bool descending) const {
    return is_float ? float_ordinal(raw, descending, width()) : raw ^ sign;
  }
};

template <class View>
Key key_of(const View& view) {
  using T = typename View::value_type;
  static_assert(View::static_rank == 1, "zipstride: a key column is a rank-1 view");
  static_assert((std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float> ||
                    std::is_same_v<T, double>,
                "zipstride: keys are integers of 8 to 64 bits, floats or doubles");
  Key key;
  key.column = column_of(view);
  key.is_float = std::is_floating_point_v<T>;
  key.sign = std::is_integral_v<T> && std::is_signed_v<T> ? Word{1} << (8 * sizeof(T) - 1) : 0;
  key.range = key.allowed = {0, low_mask(8 * sizeof(T))};
  return key;
}

// A column of ids from 0 to extent - 1.
template <class View>
Key id_key_of(const View& view, Index extent, const char* name) {
  using T = typename View::value_type;
  static_assert(std::is_integral_v<T>, "zipstride: ids are integers");
  Key key = key_of(view);
  key.name = name;
  key.extent = extent;
  const Word last = min_of<Word>(extent - 1, std::numeric_limits<T>::max());
  key.range = key.allowed = extent == 0 ? KeyRange{1, 0} : KeyRange{key.sign, key.sign + last};
  return key;
}

}  // namespace zipstride::detail
