// COO to CSR without duplicates: compress the entries, merge them, and renumber the offsets.
#pragma once

#include "compress.hpp"
#include "duplicates.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct SelectRowStart {
  Ids offsets;
  Selection heads;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index row) const {
    const Index first = offsets[row];
    if (first >= 0 && first < heads.size && first < offsets[row + 1])
      set_atomically(heads.words + (first >> 6), Word{1} << (first & 63));
  }
};

// Sets an offset to the number of heads before its row, from the sorted `rows` or from the offset.
struct CountHeadsBefore {
  Selection heads;
  Ids rows, offsets;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index row) const {
    const Word first = rows ? rows.count_up_to(row - 1, heads.size) : offsets[row];
    offsets.set(row, heads.rank(static_cast<Index>(min_of<Word>(first, heads.size))));
  }
};

inline void check(const Context& context, const CompressDistinctJob& job) {
  Operands inputs, outputs;
  add_operands(context.call, job.compress, inputs, outputs);
  add_outputs(context.call, job.merging, job.compress.keys.size, outputs);
  require_operands(context.call, inputs, outputs);
}

// Stops after carving if the arena only measures.
template <class Backend>
const Index* run(const Backend& backend, const CompressDistinctJob& job, const CompressPlan& plan,
                 Arena& arena) {
  CompressJob compress = job.compress;
  const Index size = compress.keys.size, extent = compress.offsets.size - 1;
  const Column indices = compress.indices.column();
  compress.edge_ids = take_permutation(arena, job.merging, size);
  Compressor compressor(backend, compress, plan, arena);
  Arena merging = plan.way == CompressPlan::Way::copy ? arena : compressor.after();
  const Duplicates duplicates(backend, merging, size, {&indices, 1}, compress.payloads_out,
                              job.merging);
  arena.cover(merging);
  if (arena.measures()) return nullptr;

  compressor.write_entries();
  const Selection& heads = duplicates.heads();
  Ids rows = compressor.rows();
  Key keys[] = {key_between(rows, 0, 0), key_between(compress.indices, 0, 0)};
  if (rows) {
    duplicates.merge(StartsRun(KeySet{{keys, 2}}), compress.edge_ids);
  } else {
    select(backend, heads, StartsRun(KeySet{{keys + 1, 1}}));
    backend.for_each(extent, SelectRowStart{compress.offsets, heads});
    duplicates.merge(IsSelected{heads.words}, compress.edge_ids);
  }

  // The host finds offsets faster in a pass than by searches.
  if (rows && !Backend::has_own_memory)
    fill_offsets(backend, std::exchange(rows, {}), size, compress.offsets, extent);
  backend.for_each(extent + 1, CountHeadsBefore{heads, rows, compress.offsets}, /*weight=*/2);
  return heads.total;
}

template <class Backend>
CompressPlan plan(const Backend& backend, const CompressDistinctJob& job) {
  return plan_batches(backend, job.compress,
                      [&](const Backend& trial, const CompressPlan& plan, Arena& arena) {
                        run(trial, job, plan, arena);
                      });
}

template <class Backend>
void inspect(const Backend& backend, const CompressDistinctJob& job, CompressPlan& plan,
             Findings<Backend>& findings) {
  CompressJob compress = job.compress;
  Arena held;
  compress.edge_ids = take_permutation(held, job.merging, compress.keys.size);
  choose_way(backend, compress, plan, findings, room_in(held, backend.context));
  if (plan.sorted) plan.bytes = measure([&](Arena& arena) { run(backend, job, plan, arena); });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
