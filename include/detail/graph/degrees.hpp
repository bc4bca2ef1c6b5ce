// Counts ids, and tests for duplicates.
#pragma once

#include "../primitives/runs.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct CountId {
  Ids ids;
  Ids counts;
  Index extent;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Index id = ids[i];
    if (id < 0 || id >= extent) return;  // A broken promise must not write out of bounds.
    char* const count = counts.from(id).data;
    if (counts.width == sizeof(unsigned)) {
      add_atomically(reinterpret_cast<unsigned*>(count), 1U);
    } else {
      add_atomically(reinterpret_cast<unsigned long long*>(count), 1ULL);
    }
  }
};

template <class Backend>
void execute(const Backend& backend, const CountIdsJob& job) {
  const Context& context = backend.context;
  const Ids ids = ids_of(job.ids.columns[0]);
  const Index size = job.ids.size, extent = job.ids.columns[0].extent;
  const char* const name = job.cumulative ? "the offsets" : "the degrees";
  require_fits(context.call, name, job.counts, size);
  require_separate(context.call, {{"the ids", ids.column(), size}},
                   {{name, job.counts.column(), extent + (job.cumulative ? 1 : 0)}});
  const bool sorted = inspect_ids(backend, job.ids);
  if (context.dry_run != nullptr) return;

  if (job.cumulative) {
    if (context.checked && !sorted) {
      fail<InvalidArgument>(context.call, "the rows are not sorted; use coo_to_csr or sort_coo");
    }
    fill_offsets(backend, ids, size, job.counts, extent);
  } else {
    backend.for_each(extent, FillIds{job.counts, 0, 0});
    backend.for_each(size, CountId{ids, job.counts, extent});
  }
  backend.finish();
}

struct RepeatsKey {
  StartsRun starts;
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return !starts(i); }
};

template <class Backend>
bool execute(const Backend& backend, const DistinctJob& job) {
  if (!inspect_ids(backend, job.keys) && backend.context.dry_run == nullptr) return false;
  return find_first(backend, job.keys.size, RepeatsKey{StartsRun::of(job.keys)}) == job.keys.size;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
