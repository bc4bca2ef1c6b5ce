// Between a CSR's offsets and its rows, on the host. cuda/offsets.cuh has the same functions.
#pragma once

#include <utility>

#include "../../runtime/findings.hpp"
#include "../../runtime/host/backend.hpp"
#include "../path.hpp"
#include "copy.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Makes the offset after each row that occurs in [begin, end) the end of its entries. One store per
// entry is cheaper than a mispredicted branch per row.
template <class Row, class Offset>
void store_row_ends(Ids rows, Index begin, Index end, Ids offsets, Word first, Word count) {
  for (Index next = begin + 1; next <= end; ++next) {
    const Word row = load_as<typename Row::type>(rows.from(next - 1).data);
    if (row - first >= count) continue;  // Only rows that were not checked do this.
    store_as(offsets.from(row + 1).data, static_cast<typename Offset::type>(next));
  }
}

// Sets offsets[r], for r up to `extent`, to the number of sorted `rows` below r.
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
          store_row_ends<decltype(row), decltype(offset)>(rows, begin, end, offsets, first,
                                                          last - first);
        });
      });
      for (Index row = first, so_far = begin; row < last; ++row) {
        so_far = max_of(so_far, offsets[row + 1]);
        offsets.set(row + 1, so_far);
      }
    }
  });
}

// Calls f(from, to) on each thread, with the ends of its stretch of the path.
template <class F>
void for_stretches(const HostBackend& backend, const Path& path, const F& f, Index weight = 1) {
  const auto point_before = [&](Index step) { return path.point_before(step, BinarySearch{}); };
  backend.for_ranges(
      path.length(), [&](Index begin, Index end) { f(point_before(begin), point_before(end)); },
      weight);
}

// Calls f(row, begin, end) for what each row has of the entries between two points.
template <class F>
void for_rows_between(const Path path, PathPoint from, PathPoint to, const F& f) {
  Index begin = from.entry;
  for (Index row = max_of<Index>(from.row - 1, 0); row < to.row && begin < to.entry; ++row) {
    const Index end = row + 1 == to.row ? to.entry : min_of(path.offsets[row + 1], to.entry);
    if (end > begin) f(row, std::exchange(begin, end), end);
  }
}

// Writes the row of each entry.
inline void fill_rows(const HostBackend& backend, const Path& path, Ids rows) {
  for_stretches(backend, path, [&](PathPoint from, PathPoint to) {
    visit_width(rows.width, [&](auto type) {
      using T = typename decltype(type)::type;
      for_rows_between(path, from, to, [rows](Index row, Index begin, Index end) {
        for (; begin < end; ++begin) store_as(rows.data + begin * rows.stride, static_cast<T>(row));
      });
    });
  });
}

inline void find_row_faults(const HostBackend& backend, const RowRules& rules, Word* faults) {
  const Path& path = rules.path;
  backend.for_each(path.rows + 1, NoteFirst<IsBadOffset>{{path.offsets, path.entries},
                                                         faults + RowRules::bad_offset});
  if (faults[RowRules::bad_offset] != not_found) return;
  for_stretches(backend, path, [&](PathPoint from, PathPoint to) {
    visit_width(rules.indices.width, [&, rules](auto type) {
      const auto index = [ids = rules.indices](Index i) -> Word {
        return load_as<typename decltype(type)::type>(ids.data + i * ids.stride);
      };
      for_rows_between(path, from, to, [&](Index row, Index begin, Index end) {
        const bool continues = begin == from.entry && path.offsets[row] < begin;
        Word least = continues ? index(begin - 1) + rules.least_step : 0;
        for (Index i = begin; i < end; least = index(i++) + rules.least_step) {
          if (index(i) >= rules.columns) lower_to(faults + RowRules::outside, i);
          if (index(i) < least) lower_to(faults + RowRules::out_of_order, i);
        }
      });
    });
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
