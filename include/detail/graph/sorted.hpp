// What sorted entries tell at once: where each row starts, and whether any repeats.
#pragma once

#include "../data/overlap.hpp"
#include "../primitives/offsets.hpp"
#include "../primitives/runs.hpp"
#include "../sort/nested.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class Backend>
void execute(const Backend& backend, const OffsetsJob& job) {
  const Context& context = backend.context;
  const Ids rows = ids_of(job.rows.columns[0]);
  const Index size = job.rows.size;
  require_offsets(context.call, job.offsets.size);
  require_offsets_for(context.call, job.offsets.size, job.rows.columns[0]);
  require_fits(context.call, "the offsets", job.offsets, size);
  require_operands(context.call, {{"the rows", rows.column(), size}},
                   {{"the offsets", job.offsets.column(), job.offsets.size}});
  const bool sorted = inspect_ids(backend, job.rows);
  if (context.dry_run != nullptr) return;
  if (context.checked && !sorted) {
    fail<InvalidArgument>(context.call, "the rows are not sorted; use coo_to_csr or sort_coo");
  }
  fill_offsets(backend, rows, size, job.offsets, job.offsets.size - 1);
  backend.finish();
}

struct RepeatsKey {
  StartsRun starts;
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return !starts(i); }
};

template <class Backend>
bool execute(const Backend& backend, const DistinctJob& job) {
  if (!inspect_ids(backend, job.keys) && backend.context.dry_run == nullptr) return false;
  return find_first(backend, job.keys.size, RepeatsKey{StartsRun(job.keys)}) == job.keys.size;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
