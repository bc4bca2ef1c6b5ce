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
  NarrowColumn column;
  Index line;           // Bytes. Several cache lines make the unpredictable branch rarer.
  char* lines;          // One for each bucket.
  const Index* starts;  // Each bucket's first item. The line before may be another writer's.

  static bool suits(const NarrowColumn& column) {
    return can_stream && column.width >= 4 && column.stride == column.width &&
           reinterpret_cast<std::uintptr_t>(column.data) % cache_line == 0;
  }

  // Sets item target(i), which is the next of bucket digits[i], to values[i].
  template <class Target>
  void write(Index count, const unsigned* digits, const Target& target, const Word* values,
             const Lookahead& ahead) const {
    vectorised([=, *this] {
      if (column.width == 4) return write_as<std::uint32_t>(count, digits, target, values, ahead);
      write_as<Word>(count, digits, target, values, ahead);
    });
  }

  // Writes each bucket's last line, and makes all of them visible to other threads.
  void finish(Index buckets, const Index* ends) const {
    for (Index d = 0; d < buckets; ++d) write_part(d, ends[d]);
    end_streaming();
  }

 private:
  template <class T, class Target>
  void write_as(Index count, const unsigned* digits, const Target target_of, const Word* values,
                const Lookahead& ahead) const {
    constexpr Index width = sizeof(T);
    const Index items = line / width;
    T* const own = reinterpret_cast<T*>(lines);
    ahead.along(count, [this, digits, target_of, values, items, own](Index i) {
      const Index d = digits[i], target = target_of(i, d), slot = target & (items - 1);
      // A line leaves only when the next begins: read at once, it would wait for its last store.
      if (__builtin_expect(slot == 0, 0)) write_line(d, target);
      own[d * items + slot] = static_cast<T>(values[i]);
    });
  }

  ZIPSTRIDE_NOINLINE void write_line(Index d, Index end) const {
    const Index first = end * column.width - line;
    if (first < starts[d] * column.width) return write_part(d, end);
    const char* const from = lines + d * line;
    char* const to = column.data + first;
    for (Index at = 0, bytes = line; at < bytes; at += cache_line) stream_line(from + at, to + at);
  }

  // Writes what bucket d has of the line that holds item end - 1.
  void write_part(Index d, Index end) const {
    if (end == starts[d]) return;
    const Index from = max_of((end - 1) * column.width & -line, starts[d] * column.width);
    std::memcpy(column.data + from, lines + d * line + (from & (line - 1)),
                end * column.width - from);
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
