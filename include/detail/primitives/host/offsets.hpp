// Between a CSR's offsets and its rows, on the host. cuda/offsets.cuh has the same functions.
#pragma once

#include "../../data/ids.hpp"
#include "../../runtime/host/backend.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Makes the offset after each row that occurs in [begin, end) the end of its entries. One store per
// entry is cheaper than a mispredicted branch per row.
template <class Row, class Offset>
void store_row_ends(Ids rows, Index begin, Index end, Ids offsets) {
  for (Index next = begin + 1; next <= end; ++next) {
    const Index row = load_as<typename Row::type>(rows.from(next - 1).data);
    store_as(offsets.from(row + 1).data, static_cast<typename Offset::type>(next));
  }
}

// Sets offsets[r], for r up to `extent`, to the number of sorted `rows` below r. The rows have been
// checked.
inline void fill_offsets(const HostBackend& backend, Ids rows, Index size, Ids offsets,
                         Index extent) {
  constexpr Index block = 4096;  // Rows whose offsets stay in the cache for all three steps.
  offsets.set(0, 0);
  const int parts = backend.threads_for(size + extent);
  HostBackend::parallel(parts, [=](int part) {
    for (Index first = part * block; first < extent; first += parts * block) {
      const Index last = min_of(first + block, extent);
      const Index begin = rows.count_up_to(first - 1, size), end = rows.count_up_to(last - 1, size);
      if (end - begin > 32 * (last - first)) {  // Searches spare a hub's entries the reading.
        for (Index row = first; row < last; ++row)
          offsets.set(row + 1, begin + rows.from(begin).count_up_to(row, end - begin));
        continue;
      }
      for (Index row = first; row < last; ++row) offsets.set(row + 1, 0);
      visit_width(rows.width, [&](auto row) {
        visit_width(offsets.width, [&](auto offset) {
          store_row_ends<decltype(row), decltype(offset)>(rows, begin, end, offsets);
        });
      });
      for (Index row = first, so_far = begin; row < last; ++row) {
        so_far = max_of(so_far, offsets[row + 1]);
        offsets.set(row + 1, so_far);
      }
    }
  });
}

// Writes the row of each of `size` entries. The offsets have been checked.
inline void fill_rows(const HostBackend& backend, RowOfEntry row_of, Ids rows, Index size) {
  if (size == 0) return;
  backend.for_ranges(size, [=](Index entry, Index end) {
    for (Index row = row_of(entry); entry < end; ++row) {
      const Index stop = min_of(end, row_of.offsets[row + 1]);
      for (; entry < stop; ++entry) rows.set(entry, row);
    }
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
