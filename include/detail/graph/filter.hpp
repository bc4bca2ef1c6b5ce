// Removes entries in place.
#pragma once

#include "../data/overlap.hpp"
#include "../primitives/compact.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct OffDiagonal {
  Ids row, col;
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return row[i] != col[i]; }
};

struct NotMasked {
  Ids mask;
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return mask[i] == 0; }
};

template <class Backend>
Index execute(const Backend& backend, const FilterJob& job) {
  const Context& context = backend.context;
  const Index size = job.ids.size;
  require_columns(context.call, job.columns.count, 0, size, [&](int i) { return job.columns[i]; });
  require_length(context.call, "the mask", job.mask.size, size);
  Selection kept;
  StagingBuffer stage;
  const CarvedScratch scratch(backend, [&](Arena& arena) {
    kept = take_selection(backend, arena, size);
    stage = StagingBuffer::take(backend, arena, job.columns, size, context.limit);
  });
  if (!scratch) return 0;
  if (job.mark_kept != nullptr) {
    job.mark_kept(context, kept, job.test);
    scan_tiles(backend, kept);
  } else if (job.mask) {
    select(backend, kept, NotMasked{job.mask});
  } else {
    select(backend, kept, OffDiagonal{ids_of(job.ids.columns[0]), ids_of(job.ids.columns[1])});
  }
  const Index count = count_of(backend, kept);
  if (count != size) compact(backend, kept, job.columns, stage);
  report_count(backend, kept.total(), job.count);
  backend.finish();
  return count;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
