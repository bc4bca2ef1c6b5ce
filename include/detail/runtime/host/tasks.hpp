// What the host loops of the n-d operations share.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "../scratch.hpp"
#include "backend.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

inline constexpr Index cache_line = 64;

// The loops are templates on the back end, so that a file which calls only Cuda compiles none.
template <class Backend>
using IfHost = std::enable_if_t<std::is_same_v<Backend, HostBackend>, int>;

// The address may lie beyond the array, so it is not formed as a pointer.
inline void prefetch(const char* base, Index offset) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(base) + offset;
  __builtin_prefetch(reinterpret_cast<const char*>(address));  // NOLINT(performance-no-int-to-ptr)
}

// A larger output would not stay in the cache anyway, so it is streamed.
inline constexpr Index cached_bytes = 16 << 20;

#if defined(__SSE2__)
// Writes whole cache lines without reading them first. `end_streaming` must follow.
inline void stream_out(const char* from, char* to, Index bytes) {
  const auto head = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % cache_line);
  Index done = min_of(head, bytes);
  if (done != 0) std::memcpy(to, from, done);
  for (; done + cache_line <= bytes; done += cache_line) {
    for (Index i = done; i < done + cache_line; i += 16) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
    }
  }
  if (done != bytes) std::memcpy(to + done, from + done, bytes - done);
}

inline void end_streaming() { _mm_sfence(); }
#else
inline void stream_out(const char* from, char* to, Index bytes) { std::memcpy(to, from, bytes); }

inline void end_streaming() {}
#endif

// Calls f(first, last) on disjoint ranges of `tasks`, which together cover `items` items.
template <class F>
void for_tasks(const HostBackend& backend, Index tasks, Index items, const F& f) {
  const int parts = static_cast<int>(min_of<Index>(backend.threads_for(items), tasks));
  if (parts == 0) return;
  HostBackend::parallel(parts, [&](int part) {
    f(share_begin(tasks, part, parts), share_begin(tasks, part + 1, parts));
  });
}

// Space that each thread has to itself, for `tasks` that together cover `items` items.
template <class T>
class Workspaces {
 public:
  Workspaces(const HostBackend& backend, Arena& arena, Index tasks, Index items, Index size)
      : tasks_(tasks),
        parts_(static_cast<int>(min_of<Index>(backend.threads_for(items), tasks))),
        size_(ceil_div(size, cache_line) * cache_line),
        first_(arena.take<T>(parts_ * size_)) {}

  // Calls f(first, last, space) on disjoint ranges of the tasks.
  template <class F>
  void run(const F& f) const {
    HostBackend::parallel(parts_, [&](int part) {
      f(share_begin(tasks_, part, parts_), share_begin(tasks_, part + 1, parts_),
        first_ + part * size_);
    });
  }

  // Calls f(task, space). Threads take turns, which evens out tasks whose cost drifts.
  template <class F>
  void run_by_turns(const F& f) const {
    HostBackend::parallel(parts_, [&](int part) {
      for (Index task = part; task < tasks_; task += parts_) f(task, first_ + part * size_);
    });
  }

 private:
  Index tasks_;
  int parts_;
  Index size_;
  T* first_;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
