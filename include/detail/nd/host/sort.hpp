// Sorts short groups on the host.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "../sort_jobs.hpp"
#include "copy.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// Collects groups, and sorts many at once, so that widths are looked up once for them all.
class GroupBatch {
 public:
  explicit GroupBatch(const ShortSort& task) : task_(task) {}

  void add(OffsetPair start, int length) {
    if (size_ + length > capacity) flush();
    const Index key_step = task_.key.column.stride, value_step = task_.values.stride;
    const int first = size_;
    for (int i = 0; i < length; ++i) {
      keys_[first + i] = start.source + i * key_step;
      values_[first + i] = start.target + i * value_step;
    }
    size_ += length;
    lengths_[groups_++] = length;
  }

  void flush() {
    if (task_.key.type.width <= 4) {
      rank<std::int32_t>();
    } else {
      rank<std::int64_t>();
    }
    if (task_.numbers) {
      number();
    } else {
      move(task_.values, values_);
    }
    if (task_.moves_keys) move(task_.key.column, keys_);
    size_ = groups_ = 0;
  }

 private:
  static constexpr int capacity = 4 * short_group;

  // Ranks are signed, since SSE2 compares only those.
  template <class Rank>
  void rank() {
    using Bits = std::make_unsigned_t<Rank>;
    constexpr Bits top = Bits{1} << (8 * sizeof(Rank) - 1);
    const int count = size_;
    const bool descending = task_.descending;
    const Bits flip = (descending ? ~top : top) ^ static_cast<Bits>(task_.key.type.sign());
    Rank ranks[capacity];
    visit_width(task_.key.type.width, [&](auto type) {
      for (int i = 0; i < count; ++i) {
        ranks[i] = static_cast<Rank>(
            load_as<typename decltype(type)::type>(task_.key.column.data + keys_[i]));
      }
    });
    for (int i = 0; i < count && task_.key.type.is_real(); ++i) {
      ranks[i] = static_cast<Rank>(float_ordinal(static_cast<Bits>(ranks[i]), descending));
    }
    for (int i = 0; i < count; ++i) ranks[i] ^= static_cast<Rank>(flip);

    for (int group = 0, first = 0; group < groups_; first += lengths_[group++]) {
      const int length = lengths_[group];
      if (length == 2) {
        rank_group(ranks, first, std::integral_constant<int, 2>{});
      } else if (length == 3) {
        rank_group(ranks, first, std::integral_constant<int, 3>{});
      } else if (length == 4) {
        rank_group(ranks, first, std::integral_constant<int, 4>{});
      } else {
        rank_group(ranks, first, length);
      }
    }
  }

  template <class Rank, class Length>
  void rank_group(const Rank* ranks, int first, Length length) {
    ranks += first;
    for (int i = 0; i < length; ++i) {
      int before = 0;
      for (int j = 0; j < length; ++j) {
        before += (ranks[j] < ranks[i]) | ((ranks[j] == ranks[i]) & (j < i));
      }
      targets_[first + i] = first + before;
    }
  }

  void number() const {
    const Ids positions{task_.values.data, 1, static_cast<int>(task_.values.width)};
    for (int group = 0, first = 0; group < groups_; first += lengths_[group++]) {
      for (int i = 0; i < lengths_[group]; ++i) positions.set(values_[targets_[first + i]], i);
    }
  }

  void move(const Column& column, const Index* offsets) const {
    constexpr Index piece = 16;
    char held[capacity * piece];
    for (Index cell = 0; cell < column.cells; ++cell) {
      for (Index done = 0; done < column.width; done += piece) {
        char* const data = column.data + cell * column.cell_stride + done;
        with_size(min_of(piece, column.width - done), [&, count = size_](auto size) {
          for (int i = 0; i < count; ++i) {
            std::memcpy(held + targets_[i] * size, data + offsets[i], size);
          }
          for (int i = 0; i < count; ++i) std::memcpy(data + offsets[i], held + i * size, size);
        });
      }
    }
  }

  const ShortSort task_;
  Index keys_[capacity], values_[capacity];  // Offsets.
  int targets_[capacity], lengths_[capacity];
  int size_ = 0, groups_ = 0;
};

template <class Backend, IfHost<Backend> = 0>
void sort_short(const Backend& backend, const ShortSort& task, const ShortLanes& lanes) {
  const Axes& starts = lanes.starts;
  for_tasks(backend, starts.size(), starts.size() * lanes.length, [&](Index first, Index last) {
    GroupBatch batch(task);
    starts.for_runs(first, last, [&](OffsetPair at, Index count) {
      for (Index i = 0; i < count; ++i) {
        batch.add({at.source + i * starts[0].source, at.target + i * starts[0].target},
                  static_cast<int>(lanes.length));
      }
    });
    batch.flush();
  });
}

// A thread takes the segments that start in its share of the items.
template <class Backend, IfHost<Backend> = 0>
void sort_short(const Backend& backend, const ShortSort& task, const ShortSegments& segments) {
  const Ids& offsets = segments.offsets;
  backend.for_ranges(segments.size, [&](Index first, Index last) {
    GroupBatch batch(task);
    Index segment = offsets.count_up_to(first - 1, segments.count);
    for (Index begin = offsets[segment], end = 0; begin < last; begin = end) {
      end = offsets[++segment];
      if (end - begin < 2) continue;
      batch.add({begin * task.key.column.stride, begin * task.values.stride},
                static_cast<int>(end - begin));
    }
    batch.flush();
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
