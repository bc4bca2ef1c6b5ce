// Removes entries in place.
#pragma once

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
  require_disjoint(context.call, job.columns, size);
  Arena sizing;
  Selector::take(backend, sizing, size);
  StagingBuffer::take(backend, sizing, job.columns, size, context.limit);
  if (!admit(context, sizing.request())) return 0;

  const Scratch scratch(backend, sizing.request());
  Arena arena = scratch.arena();
  const Selector kept = Selector::take(backend, arena, size);
  const StagingBuffer stage = StagingBuffer::take(backend, arena, job.columns, size, context.limit);
  if (job.mark_kept != nullptr) {
    job.mark_kept(context, kept.selection, job.test);
    scan_tiles(backend, kept.selection, kept.scan_space);
  } else if (job.mask) {
    kept.select(backend, NotMasked{job.mask});
  } else {
    kept.select(backend, OffDiagonal{ids_of(job.ids.columns[0]), ids_of(job.ids.columns[1])});
  }
  const Index count = kept.count(backend);
  if (count != size) compact(backend, kept.selection, job.columns, stage);
  kept.report(backend, job.count);
  backend.finish();
  return count;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
