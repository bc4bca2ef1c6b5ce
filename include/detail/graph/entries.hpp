// The checks that the operations on sets of edges share.
#pragma once

#include "../data/overlap.hpp"
#include "../primitives/offsets.hpp"
#include "../sort/nested.hpp"
#include "set_jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline Indices<2> shape_of(const Entries& graph) { return {graph.row.extent, graph.col.extent}; }

inline Operands operands_of(const char* name, const Entries& graph) {
  Operands operands{{name, graph.row.column, graph.size},
                    {name, graph.col.column, graph.size},
                    {name, graph.offsets.column(), max_of<Index>(graph.offsets.size, 0)}};
  operands.add(name, graph.payloads, graph.size);
  return operands;
}

// `out` must be able to take the payloads and positions of `in`, and lie apart from it and from
// the other inputs.
inline void require_output(const char* call, const Entries& in, const EntriesOut& out,
                           const Operands& others) {
  if (in.offsets) require_offsets(call, in.offsets.size);
  if (out.col.type.width != 0) require_same_items(call, in.payloads, out.payloads);
  require_fits(call, "the edge ids", out.edge_ids, in.size - 1);
  Operands inputs = operands_of("an array of the input", in);
  inputs.insert(inputs.end(), others.begin(), others.end());
  Operands outputs = operands_of("an array of the output", out);
  outputs.push_back({"the edge ids", out.edge_ids.column(), max_of<Index>(out.edge_ids.size, 0)});
  require_operands(call, inputs, outputs);
}

// The shape and the types of `out` must hold the ids of `row` and `col`.
inline void require_ids_fit(const char* call, const Key& row, const Key& col, const Entries& out) {
  if (out.col.type.width == 0) return;
  if (out.row.extent < row.extent || out.col.extent < col.extent) {
    fail<InvalidArgument>(call, "the output's shape is ", shape_of(out), ", but the result needs ",
                          Indices<2>{row.extent, col.extent});
  }
  const auto largest = [](const Key& id) {
    return id.type.width != 0 ? largest_id(id) : id.extent - 1;
  };
  require_fits(call, "the output's rows", ids_of(out.row), largest(row));
  require_fits(call, "the output's columns", ids_of(out.col), largest(col));
}

inline Index room_of(const EntriesOut& out) {
  return out.edge_ids ? min_of(out.size, out.edge_ids.size) : out.size;
}

// A checked call knows its count before the first write. Otherwise `count` is the most possible.
inline void require_room(const Context& context, const EntriesOut& out, Index count) {
  if (out.col.type.width != 0 && count > room_of(out)) {
    fail<InvalidArgument>(context.call, "the result ", context.checked ? "has " : "may have ",
                          count, " entries, but the output has room for ", room_of(out));
  }
}

// In a checked call, checks the ids and offsets. Returns whether the ids are in order.
template <class Backend>
bool check_entries(const Backend& backend, const Entries& graph) {
  Key ids[] = {graph.row, graph.col};
  const int count = graph.offsets ? 1 : 2;
  if (graph.offsets) check_offsets(backend, graph.offsets, graph.size);
  return inspect_ids(backend, {{ids + 2 - count, count}, count, graph.size});
}

struct IsOutOfOrder {
  Ids row, col, offsets;
  bool strict;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    if (i == 0) return false;
    if (row && row[i - 1] != row[i]) return row[i - 1] > row[i];
    if (col[i - 1] < col[i] || (col[i - 1] == col[i] && !strict)) return false;
    return !offsets || offsets[RowOfEntry{offsets, offsets.size - 1}(i)] != i;
  }
};

// The same, and refuses entries that are out of order or, if `strict`, repeated.
template <class Backend>
void check_sorted(const Backend& backend, const char* name, const Entries& graph, bool strict) {
  if (!backend.context.checked || (check_entries(backend, graph) && !strict)) return;
  const Index bad =
      find_first(backend, graph.size,
                 IsOutOfOrder{ids_of(graph.row), ids_of(graph.col), graph.offsets, strict});
  if (bad == graph.size) return;
  fail<InvalidArgument>(backend.context.call, name, " is not ", strict ? "coalesced" : "sorted",
                        ": entry ", bad, " does not come after entry ", bad - 1);
}

// The rows of a graph's entries: its own, or a place for those of a CSR.
inline Ids take_rows(Arena& arena, const Entries& graph) {
  if (!graph.offsets) return ids_of(graph.row);
  return take_ids(arena, graph.size, max_of(id_width(graph.row.extent), 4));
}

template <class Backend>
void expand_rows(const Backend& backend, const Entries& graph, const Ids& rows) {
  if (graph.offsets)
    fill_rows(backend, RowOfEntry{graph.offsets, graph.row.extent}, rows, graph.size);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
