// A counting sort by row, straight into a CSR, whose offsets serve as its counters. It takes no
// scratch. A thread owns a range of rows and walks all entries in order, which keeps it stable.
#pragma once

#include <cstring>
#include <utility>

#include "../../primitives/copy.hpp"
#include "../../runtime/host/tasks.hpp"
#include "../jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Calls f(entries, rows, count) for batches of the entries whose row lies in [first, last).
template <class F>
void for_owned_entries(const Ids& major, Index size, Index first, Index last, const F& f) {
  constexpr Index batch = 256;
  Index entries[batch], rows[batch];
  for (Index i = 0; i < size;) {
    Index count = 0;
    for (const Ids ids = major; i < size && count < batch; ++i) {
      entries[count] = i;
      rows[count] = ids[i];
      count += static_cast<Word>(rows[count] - first) < static_cast<Word>(last - first);
    }
    f(entries, rows, count);
  }
}

inline void place_rows(const HostBackend& backend, const CompressJob& job) {
  constexpr int most_threads = 32;  // Each reads all rows.
  const Ids major = ids_of(job.keys.columns[0]), cursors = job.offsets.from(1);
  const Index size = job.keys.size, extent = job.offsets.size - 1;
  const int threads = min_of(backend.threads_for(size), most_threads);
  // Replaces each row by its cursor, and advances that.
  const auto advance = [cursors](Index* rows, Index count) {
    for (Index k = 0; k < count; ++k) prefetch(cursors.data, rows[k] * cursors.stride);
    for (Index k = 0; k < count; ++k) {
      const Index place = cursors[rows[k]];
      cursors.set(std::exchange(rows[k], place), place + 1);
    }
  };
  backend.for_each(extent + 1, ClearId{job.offsets});
  HostBackend::parallel(threads, [&](int t) {
    for_owned_entries(
        major, size, share_begin(extent, t, threads), share_begin(extent, t + 1, threads),
        [&](const Index* /*entries*/, Index* rows, Index count) { advance(rows, count); });
  });
  for (Index row = 0, sum = 0; row < extent; ++row)
    cursors.set(row, std::exchange(sum, sum + cursors[row]));

  Index bounds[most_threads + 1];
  for (int t = 0; t <= threads; ++t)
    bounds[t] = cursors.count_up_to(share_begin(size, t, threads) - 1, extent);
  HostBackend::parallel(threads, [&](int t) {
    Index source_row = 0;
    for_owned_entries(major, size, bounds[t], bounds[t + 1],
                      [&](const Index* entries, Index* places, Index count) {
                        advance(places, count);
                        const auto write = [&](const Column& column, const auto& set) {
                          for (Index k = 0; k < count; ++k)
                            prefetch(column.data, places[k] * column.stride);
                          for (Index k = 0; k < count; ++k) set(entries[k], places[k]);
                        };
                        write(job.indices.column(),
                              [&, minor = job.source ? Ids{} : ids_of(job.keys.columns[1])](
                                  Index entry, Index place) {
                                while (!minor && job.source[source_row + 1] <= entry) ++source_row;
                                job.indices.set(place, minor ? minor[entry] : source_row);
                              });
                        if (job.edge_ids)
                          write(job.edge_ids.column(),
                                [&](Index entry, Index place) { job.edge_ids.set(place, entry); });
                        for (int i = 0; i < job.payloads.count; ++i) {
                          for_cells(job.payloads[i], job.payloads_out[i],
                                    [&](const Column& from, const Column& to) {
                                      with_size(from.width, [&](auto width) {
                                        write(to, [&](Index entry, Index place) {
                                          std::memcpy(to.at(place), from.at(entry), width);
                                        });
                                      });
                                    });
                        }
                      });
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
