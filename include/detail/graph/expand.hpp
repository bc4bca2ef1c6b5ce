// Checks a CSR, and writes it as COO.
#pragma once

#include "../data/overlap.hpp"
#include "../primitives/offsets.hpp"
#include "../sort/nested.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class Backend>
void execute(const Backend& backend, const ExpandJob& job) {
  const Context& context = backend.context;
  const Index size = job.indices.size;
  const Ids indices = ids_of(job.indices.columns[0]);
  const Ids rows = ids_of(job.rows);
  if (rows) require_offsets_for(context.call, job.offsets.size, job.rows);
  require_same_items(context.call, job.payloads, job.payloads_out);
  require_fits(context.call, "the rows", rows, job.offsets.size - 2);
  require_fits(context.call, "the columns", job.cols, largest_id(job.indices.columns[0]));

  // An output that is the very same view as its input needs no copy.
  Operands inputs{{"the offsets", job.offsets.column(), job.offsets.size},
                  {"the indices", indices.column(), size}};
  inputs.add("an input payload", job.payloads, size);
  Operands outputs{{"the rows", job.rows.column, size}};
  const bool copies_indices = job.cols && !same_column(indices.column(), job.cols.column());
  if (copies_indices) outputs.push_back({"the columns", job.cols.column(), size});
  for (int i = 0; i < job.payloads.count; ++i) {
    if (!same_column(job.payloads[i], job.payloads_out[i])) {
      outputs.push_back({"an output payload", job.payloads_out[i], size});
    }
  }
  require_operands(context.call, inputs, outputs);
  check_offsets(backend, job.offsets, size);
  inspect_ids(backend, job.indices);
  if (context.dry_run != nullptr || !rows) return;

  fill_rows(backend, RowOfEntry{job.offsets, job.offsets.size - 1}, rows, size);
  if (copies_indices) copy_ids(backend, indices, job.cols, size);
  for (int i = 0; i < job.payloads.count; ++i) {
    if (!same_column(job.payloads[i], job.payloads_out[i])) {
      copy_items(backend, job.payloads[i], job.payloads_out[i], size);
    }
  }
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
