// Shares tasks out among threads, each with space of its own.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../scratch.hpp"
#include "backend.hpp"
#include "streaming.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// The loops are templates on the back end, so that a file which calls only Cuda compiles none.
template <class Backend>
using IfHost = std::enable_if_t<std::is_same_v<Backend, HostBackend>, int>;

// A larger output would not stay in the cache anyway, so it is streamed.
inline constexpr Index cached_bytes = 16 << 20;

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
}  // namespace zipstride::detail
