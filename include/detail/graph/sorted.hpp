// Finds where each row starts among sorted rows.
#pragma once

#include "../sort/inspect.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline void check(const Context& context, const OffsetsJob& job) {
  require_offsets(context.call, job.offsets.size);
  require_offsets_for(context.call, job.offsets.size, job.rows.columns[0]);
  require_fits(context.call, "the offsets", job.offsets, job.rows.size);
  require_operands(context.call, {{"the rows", job.rows.columns[0].column, job.rows.size}},
                   {{"the offsets", job.offsets.column(), job.offsets.size}});
}

template <class Backend>
void inspect(const Backend& backend, const OffsetsJob& job, Plan& /*plan*/,
             Findings<Backend>& findings) {
  if (!inspect_keys(findings, job.rows))
    fail<InvalidArgument>(backend.context.call,
                          "the rows are not sorted; use coo_to_csr or sort_coo");
}

template <class Backend>
void run(const Backend& backend, const OffsetsJob& job, const Plan& /*plan*/, Arena& /*arena*/) {
  fill_offsets(backend, ids_of(job.rows.columns[0]), job.rows.size, job.offsets,
               job.offsets.size - 1);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
