// Finds the runs of equal keys among sorted entries.
#pragma once

#include "../../zipstride/indices.hpp"
#include "select.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Keys are equal if a sort takes them to be.
struct StartsRun {
  Ids keys[max_rank];  // Their bits.
  int count;
  unsigned reals = 0, brains = 0;  // A bit for each key.

  explicit StartsRun(const KeySet& set) : keys{}, count(set.columns.count) {
    for (int k = 0; k < count; ++k) {
      keys[k] = ids_of(set.columns[k]);
      reals |= unsigned{set.columns[k].type.is_real()} << k;
      brains |= unsigned{set.columns[k].type.is_brain()} << k;
    }
  }

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    if (i == 0) return true;
    for (int k = count - 1; k >= 0; --k) {  // The last key differs most often.
      const Word a = keys[k][i - 1], b = keys[k][i];
      if (a == b) continue;
      if ((reals >> k & 1) == 0) return true;
      const DType type{(brains >> k & 1) != 0 ? DType::Kind::brain_real : DType::Kind::real,
                       keys[k].width};
      if (float_ordinal(a, false, type) != float_ordinal(b, false, type)) return true;
    }
    return false;
  }
};

// The same for two dense columns of one width, without the branches that slow a CPU down.
template <class Id>
struct StartsPairRun {
  const char *row, *col;
};

template <class Id>
Word test_word(const StartsPairRun<Id>& test, Index first, Index items) {
  const auto changes = [test](Index i) {
    const auto change = [i](const char* ids) {
      return load_as<Id>(ids + i * sizeof(Id)) ^ load_as<Id>(ids + (i - 1) * sizeof(Id));
    };
    const Word bits = change(test.row) | change(test.col);
    return static_cast<std::uint32_t>(bits | bits >> 32) != 0;  // SSE2 compares only 32 bits.
  };
  if (first > 0) return test_word(changes, first, items);
  return test_word([&](Index i) { return i == 0 || changes(i); }, first, items);
}

template <class Backend>
void select_run_heads(const Backend& backend, const Selection& heads, const KeySet& keys) {
  const StartsRun starts(keys);
  if constexpr (std::is_same_v<Backend, HostBackend>) {
    const Column &row = keys.columns[0].column, &col = keys.columns[keys.columns.count - 1].column;
    const auto both_dense = [&](Index width) {
      return starts.count <= 2 && starts.reals == 0 && row.width == width && row.stride == width &&
             col.width == width && col.stride == width;
    };
    if (both_dense(4))
      return select(backend, heads, StartsPairRun<std::uint32_t>{row.data, col.data});
    if (both_dense(8)) return select(backend, heads, StartsPairRun<Word>{row.data, col.data});
  }
  select(backend, heads, starts);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
