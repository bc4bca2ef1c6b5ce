// Sorts so few items that planning and allocating would take longer than the sort.
#pragma once

#include <algorithm>

#include "../rounds.hpp"
#include "columns.hpp"
#include "inspect_keys.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

class FewItems {
 public:
  // Ranking compares all pairs, without a branch. Beyond this, counting passes are faster.
  static constexpr int position_bits = 5;
  static constexpr Index most = 1 << position_bits;

  // Whether the items are few, and their keys and payloads narrow.
  static bool suit(const SortJob& job) {
    if (job.keys.size > most) return false;
    int bits = position_bits;
    for (int k = 0; k < job.keys.ordering_count; ++k) bits += job.keys.columns[k].bits();
    const auto narrow = [](const Column& column) {
      return column.cells == 1 && column.width != 0 && Index{sizeof(Word)} % column.width == 0;
    };
    return bits <= 64 && std::all_of(job.payloads.begin(), job.payloads.end(), narrow) &&
           std::all_of(job.payloads_out.begin(), job.payloads_out.end(), narrow);
  }

  // Returns false, with nothing written, if it `checks` and finds an id outside its shape.
  static bool sort(const SortJob& job, bool checks) {
    const Index size = job.keys.size;
    Word words[most];
    if (!pack(job.keys, words) && checks) return false;

    Index ranks[most];
    for (Index i = 0; i < size; i += 4) {
      Index a = 0, b = 0, c = 0, d = 0;
      for (Index j = 0; j < size; ++j) {
        a += words[j] < words[i];
        b += words[j] < words[i + 1];
        c += words[j] < words[i + 2];
        d += words[j] < words[i + 3];
      }
      ranks[i] = a, ranks[i + 1] = b, ranks[i + 2] = c, ranks[i + 3] = d;
    }

    const auto rank = [&ranks](Index i) { return ranks[i]; };
    const SortRange all{job, 0, size};
    for (int c = 0; c + 1 < all.column_count(); ++c) {
      read_block(narrow_column(all.input(c)), 0, size,
                 [&words](Index i, Word value) { words[i] = value; });
      write_block(narrow_column(all.output(c)), 0, size, rank,
                  [&words](Index i) { return words[i]; });
    }
    if (job.permutation) {
      write_block(narrow_column(job.permutation.column()), 0, size, rank,
                  [](Index i) { return i; });
    }
    return true;
  }

 private:
  // Each word ends in its item's position, so no two are equal.
  static bool pack(const KeySet& keys, Word* words) {
    for (Index i = 0; i < most; ++i) words[i] = i;
    int used = position_bits;
    bool outside = false;
    for (int k = keys.columns.count - 1; k >= 0; --k) {
      const Key& key = keys.columns[k];
      const int bits = k < keys.ordering_count ? key.bits() : 0;
      const Word mask = low_mask(bits), invert = keys.descending ? mask : 0;
      const auto add = [&, range = key.range, shift = used % 64](Index i, Word ordinal) {
        outside |= !contains(range, ordinal);
        words[i] |= (((ordinal - range.min) & mask) ^ invert) << shift;
      };
      read_ordinals(key, keys.descending, 0, keys.size, add);
      used += bits;
    }
    return !outside;
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
