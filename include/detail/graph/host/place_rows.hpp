// A counting sort by row, straight into a CSR, whose offsets serve as its counters. It takes no
// scratch. A thread owns a range of rows and walks all entries in order, which keeps it stable.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstring>
#include <numeric>
#include <utility>

#include "../../primitives/copy.hpp"
#include "../../primitives/host/offsets.hpp"
#include "../../runtime/host/tasks.hpp"
#include "../jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Whether counting would stay in the cache, and leave only short rows to sort. Each thread reads
// all rows, so the engine wins on many threads. It does on two as well, unless neighbouring entries
// lie in nearby rows, so that a thread can predict which are its own.
inline bool counting_is_faster(const HostBackend& backend, const CompressJob& job) {
  constexpr Index samples = 16, window = 1024, longest_row = 256;
  const Index size = job.keys.size, extent = job.offsets.size - 1;
  if (size < 4 * samples * window || backend.threads_for(size) > 2) return false;
  if (job.keys.ordering_count == 2 && size > longest_row * extent) return false;
  Index rows[window], distinct = 0;
  double spreads = 0, lowest = double(extent), highest = 0;
  for (Index sample = 0; sample < samples; ++sample) {
    read_ids(ids_of(job.keys.columns[0]), share_begin(size, sample, samples), window, rows);
    std::bitset<4 * window> seen;
    for (const Index row : rows) seen.set(random_word(0, row / 4) % seen.size());
    distinct += static_cast<Index>(seen.count());
    const auto [low, high] = std::minmax_element(rows, rows + window);
    spreads += double(*high) - double(*low);
    lowest = min_of(lowest, double(*low)), highest = max_of(highest, double(*high));
  }
  if (backend.threads_for(size) == 2 && spreads / samples >= (highest - lowest) / 4) return false;
  return distinct < samples * window / 4;
}

// Some neighbouring entries, less those whose row another thread owns.
class OwnedEntries {
 public:
  static constexpr Index capacity = 256;

  // Takes the entries from `first` whose rows lie in [low, high). With `all`, every row does.
  OwnedEntries(const Ids& major, Index first, Index size, Index low, Index high, bool all)
      : first_(first), size_(size), count_(all ? size : 0) {
    read_ids(major, first, size, places_);
    for (Index k = 0; k < size && !all; ++k) {
      const Index row = places_[k];
      picks_[count_] = static_cast<std::uint8_t>(k);
      places_[count_] = row;
      count_ += static_cast<Word>(row - low) < static_cast<Word>(high - low);
    }
  }

  // Replaces each row by its cursor, and advances that.
  void advance(const Ids& cursors, bool scattered) {
    for (Index k = 0; k < count_ && scattered; ++k)
      prefetch(cursors.data, places_[k] * cursors.stride);
    visit_width(cursors.width, [this, data = cursors.data, stride = cursors.stride](auto type) {
      using T = typename decltype(type)::type;
      Index* __restrict__ const places = places_;
      for (Index k = 0, count = count_; k < count; ++k) {
        char* const cursor = data + places[k] * stride;
        const T place = load_as<T>(cursor);
        store_as(cursor, static_cast<T>(place + 1));
        places[k] = static_cast<Index>(place);
      }
    });
  }

  // Copies the entries' items to their places. `from` begins with the first of them all, and may be
  // wider than `to`, which then takes the low bytes.
  void copy(const Column& from, const Column& to, bool scattered) const {
    for (Index k = 0; k < count_ && scattered; ++k) prefetch(to.data, places_[k] * to.stride);
    with_size(to.width, [this, from, to](auto width) {
      const Index* __restrict__ const places = places_;
      if (count_ == size_) {
        for (Index k = 0, count = count_; k < count; ++k)
          std::memcpy(to.at(places[k]), from.at(k), width);
      } else {
        for (Index k = 0, count = count_; k < count; ++k)
          std::memcpy(to.at(places[k]), from.at(picks_[k]), width);
      }
    });
  }

  Index first() const { return first_; }
  Index size() const { return size_; }

 private:
  Index first_, size_, count_;
  Index places_[capacity];
  std::uint8_t picks_[capacity];
};

// The usual job, in one loop with its types known: dense ids of one type, and at most one dense
// payload. It suits places that stay in the cache.
template <class Id, class Value>
class DensePlacer {
 public:
  explicit DensePlacer(const CompressJob& job) : job_(job) {}

  void count(Index low, Index high) const {
    walk(low, high, [](const auto& place, Index size) {
      for (Index i = 0; i < size; ++i) place(i, [](Index /*to*/) {});
    });
  }

  void place(Index low, Index high) const {
    constexpr bool has_value = !std::is_void_v<Value>;
    const char* const values = has_value ? job_.payloads[0].data : nullptr;
    char *const indices = job_.indices.data, *const values_out =
                                                 has_value ? job_.payloads_out[0].data : nullptr;
    const auto move = [=](Index from, Id minor) {
      return [=](Index to) {
        // The rows that are being filled move forward through the output.
        prefetch(indices, (to + 512) * sizeof(Id));
        if constexpr (has_value) prefetch(values_out, (to + 512) * sizeof(Value));
        store_as(indices + to * sizeof(Id), minor);
        if constexpr (has_value)
          store_as(values_out + to * sizeof(Value), load_as<Value>(values + from * sizeof(Value)));
      };
    };
    walk(low, high, [&, source = job_.source](const auto& place, Index size) {
      if (!source) {
        const char* const minors = job_.keys.columns[1].column.data;
        for (Index i = 0; i < size; ++i) place(i, move(i, load_as<Id>(minors + i * sizeof(Id))));
      }
      for (Index row = 0, i = 0; source && i < size; ++row) {
        for (const Index end = source[row + 1]; i < end; ++i)
          place(i, move(i, static_cast<Id>(row)));
      }
    });
  }

 private:
  // Gives `loop` a function place(i, write), which calls write(to) if entry i's row is in [low,
  // high).
  template <class Loop>
  void walk(Index low, Index high, const Loop& loop) const {
    loop(
        [=, majors = job_.keys.columns[0].column.data, cursors = job_.offsets.from(1).data](
            Index i, const auto& write) {
          const Word row = load_as<Id>(majors + i * sizeof(Id));
          if (row - low >= static_cast<Word>(high - low)) return;
          const Id to = load_as<Id>(cursors + row * sizeof(Id));
          store_as(cursors + row * sizeof(Id), static_cast<Id>(to + 1));
          write(to);
        },
        job_.keys.size);
  }

  const CompressJob& job_;
};

// Calls f(placer) and returns true, if the job suits a DensePlacer.
template <class F>
bool with_dense_placer(const CompressJob& job, const F& f) {
  const Index width = job.indices.width;
  const auto is_dense = [](const Column& column, Index bytes) {
    return column.is_dense() && column.width == bytes;
  };
  bool suits = (width == 4 || width == 8) && !job.edge_ids && job.payloads.count <= 1 &&
               is_dense(job.indices.column(), width) && is_dense(job.offsets.column(), width);
  for (const Key& key : job.keys.columns) suits = suits && is_dense(key.column, width);
  const auto has_values_of = [&](Index bytes) {
    return is_dense(job.payloads[0], bytes) && is_dense(job.payloads_out[0], bytes);
  };
  const auto with_ids = [&](auto id) {
    using Id = decltype(id);
    if (job.payloads.count == 0) return f(DensePlacer<Id, void>(job)), true;
    if (has_values_of(4)) return f(DensePlacer<Id, std::uint32_t>(job)), true;
    return has_values_of(8) && (f(DensePlacer<Id, Word>(job)), true);
  };
  return suits && (width == 4 ? with_ids(std::uint32_t{}) : with_ids(Word{}));
}

class RowPlacer {
 public:
  RowPlacer(const HostBackend& backend, const CompressJob& job)
      : job_(job),
        cursors_(job.offsets.from(1)),
        size_(job.keys.size),
        extent_(job.offsets.size - 1),
        threads_(min_of(backend.threads_for(size_), most_threads)),
        scattered_(!counting_is_faster(backend, job)) {}

  void count() const {
    HostBackend::parallel(threads_, [&](int t) {
      const Index low = share_begin(extent_, t, threads_),
                  high = share_begin(extent_, t + 1, threads_);
      if (scattered_ ||
          !with_dense_placer(job_, [&](const auto& dense) { dense.count(low, high); }))
        for_batches(low, high, [](OwnedEntries&) {});
    });
    for (Index row = 0, sum = 0; row < extent_; ++row)
      cursors_.set(row, std::exchange(sum, sum + cursors_[row]));
  }

  // Each thread takes rows with an equal share of the entries.
  void place() const {
    Index bounds[most_threads + 1];
    for (int t = 0; t <= threads_; ++t)
      bounds[t] = cursors_.count_up_to(share_begin(size_, t, threads_) - 1, extent_);
    HostBackend::parallel(threads_, [&](int t) {
      const auto place = [&](const auto& dense) { dense.place(bounds[t], bounds[t + 1]); };
      if (!scattered_ && with_dense_placer(job_, place)) return;
      Index source_row = 0;
      for_batches(bounds[t], bounds[t + 1],
                  [&](OwnedEntries& entries) { copy(entries, source_row); });
    });
  }

 private:
  static constexpr int most_threads = 32;

  template <class F>
  void for_batches(Index low, Index high, const F& f) const {
    for (Index first = 0; first < size_; first += OwnedEntries::capacity) {
      OwnedEntries entries(ids_of(job_.keys.columns[0]), first,
                           min_of(size_ - first, Index{OwnedEntries::capacity}), low, high,
                           threads_ == 1);
      entries.advance(cursors_, scattered_);
      f(entries);
    }
  }

  // `source_row` is that of the entry before these, if the input is a CSR.
  void copy(const OwnedEntries& entries, Index& source_row) const {
    const Index first = entries.first(), size = entries.size();
    Index numbers[OwnedEntries::capacity];
    const Column numbered = dense_column(numbers, sizeof(Index));
    for (Index k = 0; job_.source && k < size;) {
      const Index stop = min_of(job_.source[source_row + 1] - first, size);
      for (; k < stop; ++k) numbers[k] = source_row;
      if (k < size) ++source_row;
    }
    if (!job_.source) read_ids(ids_of(job_.keys.columns[1]), first, size, numbers);
    entries.copy(numbered, job_.indices.column(), scattered_);
    if (job_.edge_ids) {
      std::iota(numbers, numbers + size, first);
      entries.copy(numbered, job_.edge_ids.column(), scattered_);
    }
    for (int i = 0; i < job_.payloads.count; ++i) {
      for_cells(job_.payloads[i].from(first), job_.payloads_out[i],
                [&](const Column& from, const Column& to) { entries.copy(from, to, scattered_); });
    }
  }

  const CompressJob& job_;
  Ids cursors_;
  Index size_, extent_;
  int threads_;
  bool scattered_;  // The places lie all over memory, so they are asked for ahead of time.
};

inline void place_rows(const HostBackend& backend, const CompressJob& job) {
  clear_ids(backend, job.offsets, job.offsets.size);
  const RowPlacer placer(backend, job);
  placer.count();
  placer.place();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
