// Finds the runs of equal keys among sorted entries.
#pragma once

#include "../../zipstride/indices.hpp"
#include "select.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline void require_few_keys(const char* call, const KeySet& keys) {
  if (keys.columns.count > max_rank)
    fail<InvalidArgument>(call, "there are ", keys.columns.count, " key columns, but the most is ",
                          max_rank);
}

// Keys are equal if a sort takes them to be.
struct StartsRun {
  NarrowColumn keys[max_rank];
  int count;
  unsigned reals = 0, brains = 0;  // A bit for each key.

  explicit StartsRun(const KeySet& set) : keys{}, count(set.columns.count) {
    for (int k = 0; k < count; ++k) {
      keys[k] = narrow_column(set.columns[k].column);
      reals |= unsigned{set.columns[k].type.is_real()} << k;
      brains |= unsigned{set.columns[k].type.is_brain()} << k;
    }
  }

  ZIPSTRIDE_HOST_DEVICE bool is_real(int k) const { return (reals >> k & 1) != 0; }

  ZIPSTRIDE_HOST_DEVICE bool reals_differ(int k, Word a, Word b) const {
    const DType type{(brains >> k & 1) != 0 ? DType::Kind::brain_real : DType::Kind::real,
                     keys[k].width};
    return float_ordinal(a, false, type) != float_ordinal(b, false, type);
  }

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    if (i == 0) return true;
    for (int k = count - 1; k >= 0; --k) {  // The last key differs most often.
      const Word a = read_item(keys[k], i - 1), b = read_item(keys[k], i);
      if (a != b && (!is_real(k) || reals_differ(k, a, b))) return true;
    }
    return false;
  }
};

#if defined(__CUDACC__)
inline void find_held_ids(const StartsRun& test, const char** columns) {
  const auto suits = [&](int k) { return is_dense(test.keys[k]) && test.keys[k].width == 4; };
  if (test.count != 2 || test.reals != 0 || !suits(0) || !suits(1)) return;
  for (int k = 0; k < 2; ++k) columns[k] = test.keys[k].data;
}

__device__ inline unsigned test_share(const StartsRun& test, Index first,
                                      const ThreadShare& share) {
  unsigned flags = first + share.first == 0 ? 1 : 0;
#pragma unroll 1
  for (int c = 0; c < test.count; ++c) {
    unsigned changes = 0;
    for_neighbours(test.keys[c], first, share, [&](int k, Word before, Word value) {
      changes |= unsigned{before != value} << k;
    });
    // Reals with other bits may still be equal.
    for (unsigned rest = test.is_real(c) ? changes & ~flags : 0; rest != 0; rest &= rest - 1) {
      const int k = countr_zero(rest);
      const Index i = first + share.place(k);
      if (share.has(k) &&
          !test.reals_differ(c, read_item(test.keys[c], i - 1), read_item(test.keys[c], i)))
        changes ^= 1U << k;
    }
    flags |= changes;
  }
  return flags;
}
#endif

// The same for the host, a key at a time and without the branches that slow a CPU down.
inline Word test_word(const StartsRun& test, Index first, Index items) {
  if (first == 0 || items < Selection::word_items || test.reals != 0)
    return test_word<StartsRun>(test, first, items);
  Word changes = 0;
  for (int k = 0; k < test.count; ++k) {
    const NarrowColumn& key = test.keys[k];
    visit_width(key.width, [&](auto type) {
      using T = typename decltype(type)::type;
      const auto differs = [data = key.at(first)](auto stride) {
        return [=](Index i) {
          const Word bits = load_as<T>(data + i * stride) ^ load_as<T>(data + (i - 1) * stride);
          return static_cast<std::uint32_t>(bits | bits >> 32) != 0;  // SSE2 compares 32 bits.
        };
      };
      changes |= key.stride == sizeof(T)
                     ? test_word(differs(std::integral_constant<Index, sizeof(T)>{}), 0, items)
                     : test_word(differs(key.stride), 0, items);
    });
  }
  return changes;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
