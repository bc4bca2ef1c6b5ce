// Copies the entries at a list of positions, whose length may be known only to the device.
#pragma once

#include "../primitives/prefix_sum.hpp"
#include "entries.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct TakeIds {
  Ids positions, cols, cols_out, edge_ids;
  Ids rows, rows_out;  // The first has a row for each position.

  const void* address(Index i) const { return cols.address(positions[i]); }
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Index position = positions[i], col = cols[position];
    if (rows) rows_out.set(i, rows[i]);
    cols_out.set(i, col);
    if (edge_ids) edge_ids.set(i, position);
  }
};

inline Ids take_positions(Arena& arena, const Entries& from, Index count) {
  return take_ids(arena, count, max_of(id_width(from.size), 4));
}

template <class Backend>
void take_payloads(const Backend& backend, const Entries& from, const Ids& positions,
                   const LateCount& count, const EntriesOut& out) {
  for (int i = 0; i < from.payloads.count; ++i)
    copy_items(backend, from.payloads[i], out.payloads[i], count, {positions, {}});
}

// Writes the columns, the edge ids and the payloads; and the rows, if they wait in `rows`.
template <class Backend>
void take_entries(const Backend& backend, const Entries& from, const Ids& positions,
                  const LateCount& count, const EntriesOut& out, const Ids& rows = {}) {
  backend.for_each_counted(count, TakeIds{positions, ids_of(from.col), ids_of(out.col),
                                          out.edge_ids, rows, ids_of(out.row)});
  take_payloads(backend, from, positions, count, out);
}

// A row's entries. Whatever the offsets hold, they lie within the matrix.
struct RowSpan {
  Index begin, end;

  ZIPSTRIDE_HOST_DEVICE Index size() const { return end - begin; }
};

struct RowSpans {
  Ids offsets;
  Index entries;

  ZIPSTRIDE_HOST_DEVICE RowSpan operator()(Index row) const {
    if (row < 0 || row >= offsets.size - 1) return {0, 0};
    const Index begin = min_of(max_of<Index>(offsets[row], 0), entries);
    return {begin, max_of(begin, min_of(offsets[row + 1], entries))};
  }
};

struct ConfineCount {
  Index* count;
  Index most;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index /*i*/) const { *count = min_of(*count, most); }
};

// Rows whose offsets were not checked may overlap, and so add up to more than was written.
template <class Backend>
const Index* confined(const Backend& backend, Index* count, Index most) {
  if (!backend.context.checked) backend.for_each(1, ConfineCount{count, most});
  return count;
}

struct LookUp {
  Ids table, ids;

  const void* address(Index i) const { return table.address(ids[i]); }
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    if (const Index id = ids[i]; id >= 0 && id < table.size) ids.set(i, table[id]);
  }
};

template <class Backend>
void run(const Backend& backend, const LookUpJob& job, const Plan& /*plan*/, Arena& /*arena*/) {
  backend.for_each(job.ids.size, LookUp{job.table, job.ids});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
