// One read of the keys, as a step that each back end runs.
#pragma once

#include "../runtime/findings.hpp"
#include "job.hpp"

namespace zipstride::detail {

// Lowers slots of the Findings, to say what the keys' ranges are, whether the items are in order,
// and which is the first with an id outside its shape.
struct KeyScan {
  using Result = void;

  // The slots. Each key has two, for its least ordinal and the complement of its greatest, but the
  // keys from `ranged_keys` on all share the last two, and keep the range of their type.
  static constexpr int first_outside = 0, out_of_order = 1, ranges = 2, ranged_keys = 16;

  KeySet keys;
  bool strict = false;
  Word* slots = nullptr;
  const Word* only_if = nullptr;  // A slot. While it holds `not_found`, nothing is read.
  Key* uploaded = nullptr;        // Room on the device for keys that do not fit an argument.
  DigitCounts counts{};

  ZIPSTRIDE_HOST_DEVICE Word* range_of(int key) const {
    return slots + ranges + 2 * min_of(key, int{ranged_keys});
  }
};

}  // namespace zipstride::detail
