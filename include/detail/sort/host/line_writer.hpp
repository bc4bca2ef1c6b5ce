// Scatters to a spare column a whole cache line at a time.
//
// A plain store first reads the line that it will overwrite. Here each bucket's items collect in a
// line of their own, which is then written past the cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../../runtime/host/streaming.hpp"
#include "../buffers.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct LineWriter {
  static constexpr Index line = cache_line;

  NarrowColumn column;
  char* lines;          // One for each bucket.
  const Index* starts;  // Each bucket's first item. The line before may be another writer's.

  static bool suits(const NarrowColumn& column) {
    return can_stream && column.width >= 4 && column.stride == column.width &&
           reinterpret_cast<std::uintptr_t>(column.data) % line == 0;
  }

  // Sets item targets[i], which is the next of bucket digits[i], to values[i].
  void write(Index count, const unsigned* digits, const Index* targets, const Word* values) const {
    if (column.width == 4) return write_as<std::uint32_t>(count, digits, targets, values);
    write_as<Word>(count, digits, targets, values);
  }

  // Writes each bucket's last line, and makes all of them visible to other threads.
  void finish(Index buckets, const Index* ends) const {
    for (Index d = 0; d < buckets; ++d) write_part(d, ends[d]);
    end_streaming();
  }

 private:
  template <class T>
  void write_as(Index count, const unsigned* digits, const Index* targets,
                const Word* values) const {
    constexpr Index width = sizeof(T), items = line / width;
    char* const own = lines;
    for (Index i = 0; i < count; ++i) {
      const Index d = digits[i], target = targets[i], slot = target & (items - 1);
      // A line leaves only when the next begins: read at once, it would wait for its last store.
      if (__builtin_expect(slot == 0, 0)) {
        if (target - items >= starts[d]) {
          stream_line(own + d * line, column.data + (target - items) * width);
        } else {
          write_part(d, target);
        }
      }
      store_as(own + d * line + slot * width, static_cast<T>(values[i]));
    }
  }

  // Writes what bucket d has of the line that holds item end - 1.
  void write_part(Index d, Index end) const {
    if (end == starts[d]) return;
    const Index from = max_of((end - 1) * column.width / line * line, starts[d] * column.width);
    std::memcpy(column.data + from, lines + d * line + from % line, end * column.width - from);
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
