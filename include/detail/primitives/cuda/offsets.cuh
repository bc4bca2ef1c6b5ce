// Between a CSR's offsets and its rows, on the device. host/offsets.hpp has the same functions.
#pragma once

#include "../../data/ids.hpp"
#include "../../runtime/cuda/backend.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Searches give every thread the same work, however long the rows or the gaps between them.
struct FindOffset {
  Ids rows;
  Index size;
  Ids offsets;
  __device__ void operator()(Index row) const { offsets.set(row, rows.count_up_to(row - 1, size)); }
};

// Sets offsets[r], for r up to `extent`, to the number of sorted `rows` below r.
template <class Backend, IfCuda<Backend> = 0>
void fill_offsets(const Backend& backend, Ids rows, Index size, Ids offsets, Index extent) {
  backend.for_each(extent + 1, FindOffset{rows, size, offsets});
}

struct FindRow {
  RowOfEntry row_of;
  Ids rows;
  __device__ void operator()(Index entry) const { rows.set(entry, row_of(entry)); }
};

// Writes the row of each of `size` entries.
template <class Backend, IfCuda<Backend> = 0>
void fill_rows(const Backend& backend, RowOfEntry row_of, Ids rows, Index size) {
  backend.for_each(size, FindRow{row_of, rows});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
