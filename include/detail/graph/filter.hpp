// Removes entries in place.
#pragma once

#include "../data/overlap.hpp"
#include "../primitives/select.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct OffDiagonal {
  Ids row, col;
  const Index* count = nullptr;  // If given, the entries from there on are dropped too.

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    return (count == nullptr || i < *count) && row[i] != col[i];
  }
};

// The usual ids, of one type, are compared without a branch.
inline Word test_word(const OffDiagonal& test, Index first, Index items) {
  const Ids &row = test.row, &col = test.col;
  if (test.count != nullptr) items = min_of(items, *test.count - first);
  if (row.width != col.width || row.sign != col.sign)
    return test_word<OffDiagonal>(test, first, items);
  Word flags = 0;
  visit_width(row.width, [&](auto type) {
    using T = typename decltype(type)::type;
    flags = test_word(
        [row, col](Index i) {
          return load_as<T>(row.from(i).data) != load_as<T>(col.from(i).data);
        },
        first, items);
  });
  return flags;
}

#if defined(__CUDACC__)
__device__ inline unsigned test_share(const OffDiagonal& test, Index first,
                                      const ThreadShare& share) {
  Word rows[Tiling::thread_items], cols[Tiling::thread_items];
  load_ids(test.row, first, share, rows);
  load_ids(test.col, first, share, cols);
  const int size =
      test.count == nullptr ? Tiling::items : Tiling::size_from(first, max_of(*test.count, first));
  unsigned flags = 0;
  share.for_slots(
      [&](int k) { flags |= unsigned{rows[k] != cols[k] && share.place(k) < size} << k; });
  return flags;
}
#endif

inline void check(const Context& context, const FilterJob& job) {
  const Index size = job.ids.size;
  require_columns(context.call, job.columns.count, 0, size, [&](int i) { return job.columns[i]; });
  require_length(context.call, "the mask", job.mask.size, size);
}

template <class Backend>
Plan plan(const Backend& backend, const FilterJob& job) {
  return {measure([&](Arena& arena) {
    take_selection(backend, arena, job.ids.size);
    take_compaction(backend, arena, job.columns, job.ids.size);
  })};
}

template <class Backend>
const Index* run(const Backend& backend, const FilterJob& job, const Plan& /*plan*/, Arena& arena) {
  const Selection kept = take_selection(backend, arena, job.ids.size);
  const Compaction columns = take_compaction(backend, arena, job.columns, job.ids.size);
  if (job.select_kept != nullptr) {
    job.select_kept(backend.context, kept, job.test);
    compact(backend, kept, columns);
  } else if (job.mask) {
    select_and_compact(backend, kept, HasFlag{job.mask, false}, columns);
  } else {
    select_and_compact(backend, kept,
                       OffDiagonal{ids_of(job.ids.columns[0]), ids_of(job.ids.columns[1])},
                       columns);
  }
  return kept.total;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
