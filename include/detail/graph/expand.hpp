// Checks a CSR, and writes it as COO.
#pragma once

#include "../sort/inspect.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline void check(const Context& context, const ExpandJob& job) {
  const Index size = job.indices.size;
  const Ids indices = ids_of(job.indices.columns[0]);
  const Ids rows = ids_of(job.rows);
  require_offsets(context.call, job.offsets.size);
  require_offsets_for(context.call, job.offsets.size, job.rows);
  require_same_items(context.call, job.payloads, job.payloads_out);
  require_fits(context.call, "the rows", rows, job.offsets.size - 2);
  require_fits(context.call, "the columns", job.cols, largest_id(job.indices.columns[0]));

  // An output that is the very same view as its input needs no copy.
  Operands inputs{{"the offsets", job.offsets.column(), job.offsets.size},
                  {"the indices", indices.column(), size}};
  inputs.add("an input payload", job.payloads, size);
  Operands outputs{{"the rows", job.rows.column, size}};
  const bool copies_indices = !same_column(indices.column(), job.cols.column());
  if (copies_indices) outputs.push_back({"the columns", job.cols.column(), size});
  for (int i = 0; i < job.payloads.count; ++i) {
    if (!same_column(job.payloads[i], job.payloads_out[i])) {
      outputs.push_back({"an output payload", job.payloads_out[i], size});
    }
  }
  require_operands(context.call, inputs, outputs);
}

template <class Backend>
void inspect(const Backend& /*backend*/, const ExpandJob& job, Plan& /*plan*/,
             Findings<Backend>& findings) {
  inspect_keys(findings, job.indices, job.offsets);
}

template <class Backend>
void run(const Backend& backend, const ExpandJob& job, const Plan& /*plan*/, Arena& /*arena*/) {
  const Index size = job.indices.size;
  fill_rows(backend, {job.offsets, job.offsets.size - 1, size}, ids_of(job.rows));
  copy_column(backend, job.indices.columns[0].column, job.cols.column(), size);
  for (int i = 0; i < job.payloads.count; ++i)
    copy_column(backend, job.payloads[i], job.payloads_out[i], size);
}

inline void check(const Context& context, const ValidateCsrJob& job) {
  require_offsets(context.call, job.offsets.size);
}

template <class Backend>
void inspect(const Backend& /*backend*/, const ValidateCsrJob& job, Plan& /*plan*/,
             Findings<Backend>& findings) {
  inspect_keys(findings, job.indices, job.offsets);
}

template <class Backend>
void run(const Backend& /*backend*/, const ValidateCsrJob& /*job*/, const Plan& /*plan*/,
         Arena& /*arena*/) {}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
