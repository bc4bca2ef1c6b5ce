// What a look at the keys reports, beside their ranges.
#pragma once

#include <cstdint>

#include "../data/key.hpp"

namespace zipstride::detail {

// All bits set is the state before the look.
struct KeyStats {
  Word first_outside = ~Word{0};  // The first item with an id outside its shape.
  Word sorted = ~Word{0};         // 0 once two neighbours are out of order.
};

ZIPSTRIDE_HOST_DEVICE inline bool contains(const KeyRange& range, Word ordinal) {
  return ordinal >= range.min && ordinal <= range.max;
}

}  // namespace zipstride::detail
