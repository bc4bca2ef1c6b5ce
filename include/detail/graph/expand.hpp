// Operations on a CSR that need the row of each entry.
#pragma once

#include <optional>

#include "../primitives/steps.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct IsBadOffset {
  Offsets offsets;
  Index size;
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index row) const {
    const Index offset = offsets.ids[row];
    if (row == offsets.rows && offset != size) return true;
    return row == 0 ? offset != 0 : offset < offsets.ids[row - 1] || offset > size;
  }
};

template <class Backend>
void check_offsets(const Backend& backend, const Offsets& offsets, Index size) {
  if (!backend.context.checked) return;
  const Index bad = find_first(backend, offsets.rows + 1, IsBadOffset{offsets, size});
  if (bad > offsets.rows) return;
  fail<InvalidArgument>(backend.context.call, "offset ", bad, " is ",
                        read_id(backend, offsets.ids, bad),
                        ", but the offsets must ascend from 0 to the number of entries, ", size);
}

template <class Backend>
void execute(const Backend& backend, const ExpandJob& job) {
  const Context& context = backend.context;
  const Index size = job.indices.size;
  const Ids indices = ids_of(job.indices.columns[0]);
  require_fits(context.call, "the rows", job.rows, job.offsets.rows - 1);
  require_fits(context.call, "the columns", job.cols, largest_id(job.indices.columns[0]));

  // An output that is the very same view as its input needs no copy.
  Regions inputs{{"the offsets", job.offsets.ids.column(), job.offsets.rows + 1},
                 {"the indices", indices.column(), size}};
  add_regions(inputs, "an input payload", job.payloads, size);
  Regions outputs{{"the rows", job.rows.column(), size}};
  const bool copies_indices = job.cols && !same_column(indices.column(), job.cols.column());
  if (copies_indices) outputs.push_back({"the columns", job.cols.column(), size});
  for (int i = 0; i < job.payloads.count; ++i) {
    if (!same_column(job.payloads[i], job.payloads_out[i])) {
      outputs.push_back({"an output payload", job.payloads_out[i], size});
    }
  }
  require_separate(context.call, inputs, outputs);
  check_offsets(backend, job.offsets, size);
  inspect_ids(backend, job.indices);
  if (context.dry_run != nullptr || !job.rows) return;

  fill_rows(backend, RowOfEntry{job.offsets.ids, job.offsets.rows}, job.rows, size);
  if (copies_indices) copy_ids(backend, indices, job.cols, size);
  for (int i = 0; i < job.payloads.count; ++i) {
    if (!same_column(job.payloads[i], job.payloads_out[i])) {
      copy_entries(backend, job.payloads[i], job.payloads_out[i], size);
    }
  }
  backend.finish();
}

template <class Backend>
void execute(const Backend& backend, const SortCsrJob& job) {
  using Space = typename Backend::space;
  const Context& context = backend.context;
  const Index size = job.indices.size;
  Regions outputs{{"the indices", job.indices.columns[0].column, size}};
  add_regions(outputs, "a payload", job.payloads, size);
  require_separate(context.call, {{"the offsets", job.offsets.ids.column(), job.offsets.rows + 1}},
                   outputs);

  Key keys[2];
  const auto take_rows = [&](Arena& arena) {
    const Ids rows = take_ids(arena, size, id_width(job.offsets.rows));
    keys[0] = key_between(rows, 0, max_of<Index>(job.offsets.rows - 1, 0));
    keys[1] = job.indices.columns[0];
    return SortJob{{{keys, 2}, 2, size}, job.payloads, {}};
  };
  struct Plan {
    std::size_t bytes, sort_bytes;
  };
  const Plan plan = plan_or_least(context.limit, [&](std::size_t limit) -> std::optional<Plan> {
    Arena arena;
    const SortJob sort = take_rows(arena);
    const std::size_t room = limit_after(limit, arena.used() + scratch_alignment);
    const auto sort_bytes = scratch_within<Space>(context, room, sort);
    if (!sort_bytes) return std::nullopt;
    arena.take(static_cast<Index>(*sort_bytes));
    if (arena.request() > limit) return std::nullopt;
    return Plan{arena.request(), *sort_bytes};
  });
  check_offsets(backend, job.offsets, size);
  if (!admit(context, plan.bytes)) return;

  const Scratch scratch(backend, plan.bytes);
  Arena arena = scratch.arena();
  const SortJob sort = take_rows(arena);
  const NestedScratch nested(context, arena.take(0), plan.sort_bytes);
  fill_rows(backend, RowOfEntry{job.offsets.ids, job.offsets.rows}, ids_of(keys[0]), size);
  dispatch<Space>(nested.context(), sort);
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
