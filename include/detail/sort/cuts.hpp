// Where sorted pieces are cut, so that their slices make up the pieces of the result.
#pragma once

#include "../data/compare.hpp"
#include "rounds.hpp"

namespace zipstride::detail {

// Closing up moves (pieces - 1) / 2 times the data, which bounds the useful number.
inline constexpr int max_pieces = 32;

// Cut (p, r) is how many items of sorted piece r belong to the output pieces before p.
struct Cuts {
  Index* table;
  Index size;
  Index piece_size;
  int pieces;

  ZIPSTRIDE_HOST_DEVICE Index begin(Index piece) const { return min_of(piece * piece_size, size); }
  ZIPSTRIDE_HOST_DEVICE Index length(Index piece) const { return begin(piece + 1) - begin(piece); }
  ZIPSTRIDE_HOST_DEVICE Index& at(Index output, Index input) const {
    return table[output * pieces + input];
  }

  // How many items of sorted piece `piece` come before `item` in the stable order.
  ZIPSTRIDE_HOST_DEVICE Index count_before(const KeySet& keys, Index item, Index piece) const {
    return partition_point(length(piece), [&](Index j) {
      const Index other = begin(piece) + j;
      return compare_items(keys, other, keys, item) < (other < item ? 1 : 0);
    });
  }
};

}  // namespace zipstride::detail
