// Finds the entries that a stable sort would put at given positions, without moving any.
//
// This is a radix select on (major id, minor id, position), for all wanted positions at once. The
// position makes every key distinct, so the splitters cut the entries into batches of exactly known
// sizes, even inside a hub's row or a run of duplicates. The steps depend only on sizes.
#pragma once

#include "../primitives/copy.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Reads the key of an entry. The masks keep the order consistent under a broken promise.
struct EntryKeys {
  Ids ids[2];
  Word base[2];
  int bits[EntryKey::parts];

  static EntryKeys of(const KeySet& keys) {
    EntryKeys result{};
    for (int k = 0; k < keys.ordering_count; ++k) {
      const Key& key = keys.columns[k];
      result.ids[k] = ids_of(key);
      result.base[k] = key.range.min - key.type.sign();
      result.bits[k] = key.bits();
    }
    result.bits[2] = bit_width(keys.size - 1);
    return result;
  }

  ZIPSTRIDE_HOST_DEVICE Word id(int k, Index i) const {
    return bits[k] == 0 ? 0 : (static_cast<Word>(ids[k][i]) - base[k]) & low_mask(bits[k]);
  }

  ZIPSTRIDE_HOST_DEVICE EntryKey operator()(Index i) const {
    return {{id(0, i), id(1, i), static_cast<Word>(i)}};
  }
};

struct Splitter {
  EntryKey key;  // Digits that are still to be found are 0.
  Index rank;    // Among the entries that start with the digits found so far.
};

// One digit of the select.
struct SplitterDigit {
  static constexpr int digit_bits = 10;
  static constexpr Index digits = 1 << digit_bits;

  const Splitter* splitters;
  int count;
  unsigned long long* histograms;  // Splitters with equal keys so far share the first one's.
  int part, shift;

  // Whether a splitter starts with this major id. Most entries end here, so it does not branch.
  ZIPSTRIDE_HOST_DEVICE bool has_major(Word major) const {
    const Splitter* low = splitters;
    for (int left = count; left > 1; left -= left / 2) {
      low += low[left / 2].key.part[0] <= major ? left / 2 : 0;
    }
    return low->key.part[0] == major;
  }

  ZIPSTRIDE_HOST_DEVICE int first_not_below(const EntryKey& key) const {
    return partition_point(count, [&](int s) { return splitters[s].key < key; });
  }
};

struct CountDigit {
  SplitterDigit pass;
  EntryKeys keys;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Word known = pass.part > 0 ? ~Word{0} : ~low_mask(pass.shift + SplitterDigit::digit_bits);
    if (!pass.has_major(keys.id(0, i) & known)) return;
    EntryKey prefix = keys(i);
    Word digit = 0;
    for (int p = 0; p < EntryKey::parts; ++p) {
      if (p == pass.part) {
        digit = prefix.part[p] >> pass.shift & (SplitterDigit::digits - 1);
        prefix.part[p] &= ~low_mask(pass.shift + SplitterDigit::digit_bits);
      } else if (p > pass.part) {
        prefix.part[p] = 0;
      }
    }
    const int s = pass.first_not_below(prefix);
    if (s == pass.count || prefix < pass.splitters[s].key) return;
    add_atomically(&pass.histograms[s * SplitterDigit::digits + digit], 1ULL);
  }
};

struct ChooseDigit {
  SplitterDigit pass;
  Splitter* narrowed;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index s) const {
    Splitter splitter = pass.splitters[s];
    const auto* const histogram =
        pass.histograms + pass.first_not_below(splitter.key) * SplitterDigit::digits;
    Word digit = 0;
    for (; splitter.rank >= static_cast<Index>(histogram[digit]); ++digit) {
      splitter.rank -= static_cast<Index>(histogram[digit]);
    }
    splitter.key.part[pass.part] |= digit << pass.shift;
    narrowed[s] = splitter;
  }
};

struct StartSplitter {
  Splitter* splitters;
  Index batch_size;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index s) const {
    splitters[s] = {{}, (s + 1) * batch_size};
  }
};

// Finds the keys at the first `count` multiples of `batch_size`. `space` holds 2 * count
// splitters; the half with the result is returned.
template <class Backend>
const Splitter* find_splitters(const Backend& backend, const EntryKeys& keys, Index size,
                               Index batch_size, int count, Splitter* space,
                               unsigned long long* histograms) {
  Splitter *current = space, *next = space + count;
  backend.for_each(count, StartSplitter{current, batch_size});
  for (int part = 0; part < EntryKey::parts; ++part) {
    for (auto d = static_cast<int>(ceil_div(keys.bits[part], SplitterDigit::digit_bits));
         d-- > 0;) {
      const SplitterDigit pass{current, count, histograms, part, d * SplitterDigit::digit_bits};
      backend.fill_bytes(histograms, 0, count * SplitterDigit::digits * sizeof *histograms);
      backend.for_each(size, CountDigit{pass, keys});
      backend.for_each(count, ChooseDigit{pass, next});
      std::swap(current, next);
    }
  }
  return current;
}

// Whether an entry lies from one splitter up to the next. Either may be null.
struct InBatch {
  EntryKeys keys;
  const Splitter *low, *high;
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    // The major id nearly always decides, so the minor one is seldom read.
    const Word major = keys.id(0, i);
    const auto below = [&](const Splitter& splitter) {
      return major != splitter.key.part[0] ? major < splitter.key.part[0] : keys(i) < splitter.key;
    };
    const bool from_low = low == nullptr || !below(*low);
    const bool below_high = high == nullptr || below(*high);
    return from_low && below_high;
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
