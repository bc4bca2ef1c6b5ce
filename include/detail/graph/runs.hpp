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

// The same for a graph with one id type, without the branches that slow a CPU down.
template <class Id>
struct StartsPairRun {
  Column row, col;
  bool operator()(Index i) const {
    const auto change = [i](const Column& c) {
      return load_as<Id>(c.at(i)) ^ load_as<Id>(c.at(i - 1));
    };
    return i == 0 || (change(row) | change(col)) != 0;
  }
};

template <class Backend>
void select_run_heads(const Backend& backend, const Selector& selector, const KeySet& keys) {
  if constexpr (std::is_same_v<Backend, HostBackend>) {
    if (keys.columns.count == 2 && keys.columns[0].width() == keys.columns[1].width()) {
      const Column &row = keys.columns[0].column, &col = keys.columns[1].column;
      if (row.width == 4) return selector.select(backend, StartsPairRun<std::uint32_t>{row, col});
      if (row.width == 8) return selector.select(backend, StartsPairRun<std::uint64_t>{row, col});
    }
  }
  selector.select(backend, StartsRun::of(keys));
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
