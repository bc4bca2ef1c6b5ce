// Sorts short groups on the host.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "../../sort/host/cache_sort.hpp"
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
    rank();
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

  void rank() {
    const int count = size_;
    const DType type = task_.key.type;
    const Word flip = type.sign() ^ (task_.descending ? low_mask(8 * type.width) : 0);
    Word words[capacity], spare[short_group];
    visit_width(type.width, [&](auto tag) {
      using Bits = typename decltype(tag)::type;
      const char* const data = task_.key.column.data;
      for (int i = 0; i < count; ++i) {
        const auto bits = load_as<Bits>(data + keys_[i]);
        words[i] =
            (type.is_real() ? float_ordinal(bits, flip != 0, of_width<Bits>(type)) : bits) ^ flip;
      }
    });
    const CacheSort sort{words, order_, spare};
    const Lookahead none;
    for (int group = 0, first = 0; group < groups_; first += lengths_[group++])
      sort.rank_words(first, lengths_[group], 8 * type.width, none);
  }

  // Where the item that belongs at `place` is.
  int source(int place) const { return static_cast<int>(order_[place] % capacity); }

  void number() const {
    const Ids positions{task_.values.data, 1, static_cast<int>(task_.values.width)};
    for (int group = 0, first = 0; group < groups_; first += lengths_[group++]) {
      for (int i = first; i < first + lengths_[group]; ++i)
        positions.set(values_[i], source(i) - first);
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
            std::memcpy(held + i * size, data + offsets[source(i)], size);
          }
          for (int i = 0; i < count; ++i) std::memcpy(data + offsets[i], held + i * size, size);
        });
      }
    }
  }

  const ShortSort task_;
  Index keys_[capacity], values_[capacity];  // Offsets.
  Word order_[capacity];
  int lengths_[capacity];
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
  const Ids& offsets = segments.segments.offsets;
  backend.for_ranges(segments.size, [&](Index first, Index last) {
    GroupBatch batch(task);
    Index segment = segments.segments.from(first);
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
