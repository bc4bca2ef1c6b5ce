// Sorts so few items that planning and allocating would take longer than the sort.
#pragma once

#include "../job.hpp"
#include "columns.hpp"
#include "inspect_keys.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

class FewItems {
 public:
  // Ranking compares all pairs, without a branch. Beyond this, counting passes are faster.
  static constexpr int position_bits = 5;
  static constexpr Index most = 1 << position_bits;

  // Returns false, with nothing written, for a job that needs the engine: wide keys or payloads,
  // or an id that must be reported.
  static bool sort(const SortJob& job) {
    const Index size = job.keys.size;
    if (size > most) return false;
    for (const Column& payload : job.payloads) {
      if (payload.cells != 1 || payload.width == 0 || Index{sizeof(Word)} % payload.width != 0)
        return false;
    }
    Word words[most];
    if (!pack(job.keys, words)) return false;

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
    const auto move = [&](const Column& column) {
      const NarrowColumn narrow = narrow_column(column);
      read_block(narrow, 0, size, [&words](Index i, Word value) { words[i] = value; });
      write_block(narrow, 0, size, rank, [&words](Index i) { return words[i]; });
    };
    for (int k = 0; k < job.keys.columns.count && !job.keep_keys; ++k) {
      move(job.keys.columns[k].column);
    }
    for (const Column& payload : job.payloads) move(payload);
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
      if (used + bits > 64) return false;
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
