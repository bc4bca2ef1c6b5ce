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

template <class T>
struct alignas(2 * sizeof(T)) Twins {
  T first, second;
};

// Writes (a, b) to `forward` and, if that is given, (b, a) to `backward`.
template <class T>
struct WriteTwins {
  const char *a, *b;
  char *forward, *backward;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const T x = load_as<T>(a + i * sizeof(T)), y = load_as<T>(b + i * sizeof(T));
    store_as(forward + 2 * i * sizeof(T), Twins<T>{x, y});
    if (backward != nullptr) store_as(backward + 2 * i * sizeof(T), Twins<T>{y, x});
  }
};

// Sets items 2i and 2i + 1 of `to[0]` to items i of `from[0]` and `from[1]`, and those of `to[1]`
// the other way round, in one pass. Returns false, and does nothing, unless all are dense.
template <class Backend>
bool try_interleave(const Backend& backend, const Column (&from)[2], const Column (&to)[2],
                    Index size) {
  const Index width = from[0].width;
  for (int k = 0; k < 2; ++k) {
    if (!from[k].is_dense() || !to[k].is_dense() || from[k].width != width ||
        to[k].width != width || from[k].alignment() < width ||
        reinterpret_cast<std::uintptr_t>(to[k].data) % (2 * width) != 0)
      return false;
  }
  const auto write = [&](auto type) {
    using T = typename decltype(type)::type;
    backend.for_each(size, WriteTwins<T>{from[0].data, from[1].data, to[0].data,
                                         to[1].data != to[0].data ? to[1].data : nullptr});
    return true;
  };
  return width == 4 ? write(TypeTag<std::uint32_t>{}) : width == 8 && write(TypeTag<Word>{});
}

template <class Backend>
void mirror_entries(const Backend& backend, const SymmetrizeJob& job, Index first, Index size) {
  // Calls copy(source, target) to fill the even items of `to`, and the odd ones.
  const auto one_by_one = [&](const Column& even, const Column& odd, Column to, const auto& copy) {
    const Index stride = std::exchange(to.stride, 2 * to.stride);
    if (to.data != even.data) copy(even, to);
    to.data += stride;
    copy(odd, to);
  };
  const Column ids[] = {job.ids.columns[0].column.from(first),
                        job.ids.columns[1].column.from(first)};
  const Column ids_out[] = {job.ids_out.columns[0].column.from(2 * first),
                            job.ids_out.columns[1].column.from(2 * first)};
  if (!try_interleave(backend, ids, ids_out, size)) {
    for (int k = 0; k < 2; ++k)
      one_by_one(ids[k], ids[1 - k], ids_out[k], [&](const Column& from, const Column& to) {
        copy_column(backend, from, to, size);
      });
  }
  for (int p = 0; p < job.payloads.count; ++p) {
    const Column values = job.payloads[p].from(first), both = job.payloads_out[p].from(2 * first);
    if (values.item_bytes() != 0 && !try_interleave(backend, {values, values}, {both, both}, size))
      one_by_one(values, values, both, [&](const Column& from, const Column& to) {
        copy_items(backend, from, to, size);
      });
  }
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
