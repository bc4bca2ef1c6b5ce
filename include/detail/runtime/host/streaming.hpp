// Stores that write whole cache lines past the cache, without reading them first.
#pragma once

#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "../../base/bits.hpp"
#include "vectors.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline constexpr Index cache_line = 64;

// The address may lie beyond the array, so it is not formed as a pointer. A `Locality` of 1
// stops at the second-level cache, which can wait for more lines at once.
template <int Locality = 3>
void prefetch(const char* base, Index offset) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(base) + offset;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const char*>(address), 0, Locality);
}

// Columns that a loop over items asks for as it goes. All at once, they would stall it.
struct Lookahead {
  static constexpr int capacity = 3;
  static constexpr Index step = 8;  // Items from one call to the next.
  const char* data[capacity] = {};
  Index widths[capacity] = {};
  int count = 0;

  void add(const char* first, Index stride) {
    if (count == capacity || stride <= 0 || stride * step > cache_line) return;
    for (int k = count++; k < capacity; ++k) data[k] = first, widths[k] = stride;
  }

  void operator()(Index item) const {
    if (count != 0) unrolled<capacity>([&](int k) { prefetch(data[k], item * widths[k]); });
  }

  // Calls f(i) for i from 0 to size - 1.
  template <class F>
  void along(Index size, const F f) const {
    Index i = 0;
    for (; i + step <= size; i += step) {
      (*this)(i);
      unrolled<step>([&](int k) { f(i + k); });
    }
    for (; i < size; ++i) f(i);
  }
};

// `to` starts a line. `end_streaming` must follow, before another thread reads it.
#if defined(__SSE2__)
inline constexpr bool can_stream = true;
inline void stream_line(const char* from, char* to) {
  for (Index i = 0; i < cache_line; i += 16) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
  }
}
inline void end_streaming() { _mm_sfence(); }
#else
inline constexpr bool can_stream = false;
inline void stream_line(const char* from, char* to) { std::memcpy(to, from, cache_line); }
inline void end_streaming() {}
#endif

inline void stream_out(const char* from, char* to, Index bytes) {
  const auto head = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % cache_line);
  Index done = min_of(head, bytes);
  if (done != 0) std::memcpy(to, from, done);
  for (; done + cache_line <= bytes; done += cache_line) stream_line(from + done, to + done);
  if (done != bytes) std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
