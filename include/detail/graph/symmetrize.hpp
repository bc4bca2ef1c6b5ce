// Makes a graph symmetric: write each entry with its mirror image, and coalesce them.
//
// A mirror image follows its entry, so the runs of (i, j) and (j, i) hold the same values in the
// same order, and any reducer gives a result that is symmetric to the bit.
#pragma once

#include <vector>

#include "coalesce.hpp"
#include "filter.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Writes entry i and its mirror image, with the payloads of one narrow value.
struct WriteBothWays {
  static constexpr int capacity = 4;
  Ids row, col, row_out, col_out;
  NarrowColumn from[capacity], to[capacity];
  int payloads;
  Index first;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    i += first;
    const Index u = row[i], v = col[i];
    Word values[capacity] = {};
    for (int p = 0; p < capacity && p < payloads; ++p) values[p] = read_item(from[p], i);
    row_out.set(2 * i, u), row_out.set(2 * i + 1, v);
    col_out.set(2 * i, v), col_out.set(2 * i + 1, u);
    for (int p = 0; p < capacity && p < payloads; ++p)
      write_item(to[p], 2 * i, values[p]), write_item(to[p], 2 * i + 1, values[p]);
  }
};

template <class Backend>
void mirror_entries(const Backend& backend, const SymmetrizeJob& job, Index first, Index size) {
  const auto ids = [](const KeySet& keys, int k) { return ids_of(keys.columns[k]); };
  WriteBothWays write{
      ids(job.ids, 0), ids(job.ids, 1), ids(job.ids_out, 0), ids(job.ids_out, 1), {}, {}, 0, first};
  for (int p = 0; p < job.payloads.count; ++p) {
    const Column &from = job.payloads[p], &to = job.payloads_out[p];
    if (write.payloads < write.capacity && from.cells == 1 && to.cells == 1 && from.width <= 8) {
      write.from[write.payloads] = narrow_column(from);
      write.to[write.payloads++] = narrow_column(to);
      continue;
    }
    for (const int side : {1, 0}) {
      Column every_other = to.from(2 * first + side);
      every_other.stride *= 2;
      if (every_other.data != from.at(first))
        copy_items(backend, from.from(first), every_other, size);
    }
  }
  backend.for_each(size, write);
}

// An input that is the front of the output is spread from the back, each half into free space.
template <class Backend>
void mirror_entries(const Backend& backend, const SymmetrizeJob& job) {
  bool in_place = false;
  for (int k = 0; k < 2; ++k)
    in_place |= same_column(job.ids.columns[k].column, job.ids_out.columns[k].column);
  for (int p = 0; p < job.payloads.count; ++p)
    in_place |= same_column(job.payloads[p], job.payloads_out[p]);
  for (Index end = job.ids.size, begin = 0; end > 0; end = begin) {
    begin = in_place && end > 1 ? ceil_div(end, 2) : 0;
    mirror_entries(backend, job, begin, end - begin);
  }
}

inline void check(const Context& context, const SymmetrizeJob& job) {
  const char* const call = context.call;
  const Span<Key> in = job.ids.columns, out = job.ids_out.columns;
  const Indices<2> shape{in[0].extent, in[1].extent}, shape_out{out[0].extent, out[1].extent};
  if (shape != shape_out || shape[0] != shape[1]) {
    fail<InvalidArgument>(call, "the input's shape is ", shape, ", and the output's ", shape_out,
                          "; they must be the same, and square");
  }
  if (job.loops == SelfLoops::remove && (job.merging.counts || job.merging.entry_map))
    fail<InvalidArgument>(call, "DuplicateCounts and EntryMap do not go with SelfLoops::remove");
  require_length(call, "the output", job.ids_out.size, 2 * job.ids.size);
  require_same_items(call, job.payloads, job.payloads_out);
  Operands inputs, outputs;
  const auto add_input = [&](const char* name, const Column& column, const Column& its_output) {
    require_length(call, "an input column", column.size, job.ids.size);
    if (!same_column(column, its_output)) inputs.push_back({name, column, job.ids.size});
  };
  for (int k = 0; k < 2; ++k) {
    require_fits(call, "the output's rows", ids_of(out[0]), largest_id(in[k]));
    require_fits(call, "the output's columns", ids_of(out[1]), largest_id(in[k]));
    add_input("the input's ids", in[k].column, out[k].column);
  }
  for (int p = 0; p < job.payloads.count; ++p)
    add_input("an input payload", job.payloads[p], job.payloads_out[p]);
  outputs.add("a column of the entries", job.ids_out);
  outputs.add("a column of the entries", job.payloads_out, job.ids_out.size);
  add_outputs(call, job.merging, job.ids_out.size, outputs);
  require_operands(call, inputs, outputs);
}

// Stops after carving if the arena only measures.
template <class Backend>
const Index* run(const Backend& backend, const SymmetrizeJob& job, const KeyedPlan& /*plan*/,
                 Arena& arena) {
  const Index size = job.ids_out.size;
  const Ids row = ids_of(job.ids_out.columns[0]), col = ids_of(job.ids_out.columns[1]);
  std::vector<Column> columns;
  Index* const merged = arena.take<Index>(1);
  Selection kept;
  Compaction without_loops;
  Arena filtering = arena;
  if (job.loops == SelfLoops::remove) {
    columns = {row.column(), col.column()};
    columns.insert(columns.end(), job.payloads_out.begin(), job.payloads_out.end());
    kept = take_selection(backend, filtering, size);
    without_loops = take_compaction(backend, filtering, span_of(std::as_const(columns)), size);
  }
  Coalescer coalescer(backend, {job.ids_out, job.payloads_out}, job.merging, false, arena);
  arena.cover(filtering);
  if (arena.measures()) return nullptr;

  mirror_entries(backend, job);
  if (job.loops == SelfLoops::keep) return coalescer.run(row, col);
  if (job.loops == SelfLoops::mirror) return coalescer.run();
  backend.copy_bytes(merged, coalescer.run(), sizeof *merged);
  select_and_compact(backend, kept, OffDiagonal{row, col, merged}, without_loops);
  return kept.total;
}

template <class Backend>
KeyedPlan plan(const Backend& backend, const SymmetrizeJob& job) {
  return {{measure([&](Arena& arena) { run(backend, job, {}, arena); })}};
}

// Both columns of the output will hold the ids of both columns of the input.
template <class Backend>
void inspect(const Backend& /*backend*/, const SymmetrizeJob& job, KeyedPlan& plan,
             Findings<Backend>& findings) {
  inspect_keys(findings, {job.ids}, plan);
  for (Key& out : job.ids_out.columns) {
    const KeyRange rows = key_for_copy(ids_of(out), job.ids.columns[0]).range;
    const KeyRange cols = key_for_copy(ids_of(out), job.ids.columns[1]).range;
    out.range = {min_of(rows.min, cols.min), max_of(rows.max, cols.max)};
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
