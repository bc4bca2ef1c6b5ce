// Counts ids.
#pragma once

#include "../data/overlap.hpp"
#include "../primitives/copy.hpp"
#include "../sort/nested.hpp"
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
void execute(const Backend& backend, const DegreesJob& job) {
  const Context& context = backend.context;
  const Ids ids = ids_of(job.ids.columns[0]);
  const Index size = job.ids.size, extent = job.ids.columns[0].extent;
  if (job.counts.width < 4) fail<InvalidArgument>(context.call, "degrees have 32 or 64 bits");
  require_fits(context.call, "the degrees", job.counts, size);
  require_operands(context.call, {{"the ids", ids.column(), size}},
                   {{"the degrees", job.counts.column(), extent}});
  inspect_ids(backend, job.ids);
  if (context.dry_run != nullptr) return;
  backend.for_each(extent, ClearId{job.counts});
  backend.for_each(size, CountId{ids, job.counts, extent});
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
