// Copies the entries at a list of positions, whose length may be known only to the device.
#pragma once

#include "entries.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct TakeId {
  Ids positions, from, to, edge_ids;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Index position = positions[i];
    if (to) to.set(i, from[position]);
    if (edge_ids) edge_ids.set(i, position);
  }
};

inline Ids take_positions(Arena& arena, const Entries& from, Index count) {
  return take_ids(arena, count, max_of(id_width(from.size), 4));
}

// Copies the payloads and the edge ids, and the columns to `cols` if that is given. There are
// `*count` entries, and at most `most`.
template <class Backend>
void take_entries(const Backend& backend, const Entries& from, const Ids& positions,
                  const Index* count, Index most, const Ids& cols, const EntriesOut& out) {
  if (cols || out.edge_ids)
    backend.for_each_counted({count, most},
                             TakeId{positions, ids_of(from.col), cols, out.edge_ids});
  for (int i = 0; i < from.payloads.count; ++i) {
    gather_counted(backend, from.payloads[i], out.payloads[i], {count, most},
                   narrow_column(positions.column()));
  }
  report_count(backend, count, out.count);
  backend.finish();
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
    const Index begin = max_of<Index>(offsets[row], 0);
    return {begin, max_of(begin, min_of(offsets[row + 1], entries))};
  }
};

// Where the output of each of some rows starts, if each gives up to `most` of its entries. The
// total comes last.
struct RowStarts {
  RowSpans spans;
  Ids rows;  // Without them, every row in turn.
  Index count, most;
  Index* starts = nullptr;
  void* scan_space = nullptr;

  template <class Backend>
  void take(const Backend& backend, Arena& arena) {
    starts = arena.take<Index>(count + 1);
    scan_space = arena.take(static_cast<Index>(scan_bytes(backend, count)));
  }

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    starts[i] = min_of(spans(rows ? rows[i] : i).size(), most);
  }

  // Returns the total, or `bound` if the call may not wait for it.
  template <class Backend>
  Index fill(const Backend& backend, Index bound) const {
    backend.for_each(count, *this);
    scan_counts(backend, starts, count, scan_space);
    return backend.context.checked ? read_id(backend, single_index(total()), 0) : bound;
  }

  ZIPSTRIDE_HOST_DEVICE Index* total() const { return starts + count; }
};

// a * b, or the largest Index.
inline Index saturated_product(Index a, Index b) {
  return b != 0 && a > INT64_MAX / b ? INT64_MAX : a * b;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
