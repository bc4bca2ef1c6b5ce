// Finds the runs of equal keys among sorted entries.
#pragma once

#include "../../zipstride/indices.hpp"
#include "steps.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct StartsRun {
  Ids keys[max_rank];
  int count;

  static StartsRun of(const KeySet& set) {
    StartsRun test{{}, set.columns.count};
    for (int k = 0; k < test.count; ++k) test.keys[k] = ids_of(set.columns[k]);
    return test;
  }

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    if (i == 0) return true;
    for (int k = count - 1; k >= 0; --k) {  // The last key differs most often.
      if (keys[k][i] != keys[k][i - 1]) return true;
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
void select_run_heads(const Backend& backend, const Selector& selector, const KeySet& keys) {
  if constexpr (std::is_same_v<Backend, HostBackend>) {
    const Column &row = keys.columns[0].column, &col = keys.columns[keys.columns.count - 1].column;
    const auto both_dense = [&](Index width) {
      return keys.columns.count <= 2 && row.width == width && row.stride == width &&
             col.width == width && col.stride == width;
    };
    if (both_dense(4))
      return selector.select(backend, StartsPairRun<std::uint32_t>{row.data, col.data});
    if (both_dense(8)) return selector.select(backend, StartsPairRun<Word>{row.data, col.data});
  }
  selector.select(backend, StartsRun::of(keys));
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
