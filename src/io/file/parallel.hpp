// A parallel loop whose body may throw.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <zipstride/io.hpp>

#include "../../../include/detail/runtime/host/backend.hpp"  // Makes OpenMP safe to fork.

namespace zipstride::detail::files {

// Calls `body(i)` for each i below `count`, on `threads` threads; 0 is OpenMP's default.
// Of several exceptions, the one with the least i is passed on.
template <class Body>
void parallel_for(Index count, [[maybe_unused]] int threads, const Body& body) {
  std::atomic<Index> first_failure{count};
  std::exception_ptr failure;
  std::mutex failure_mutex;
#pragma omp parallel for schedule(dynamic) num_threads(thread_count(threads)) if (count > 1)
  for (Index i = 0; i < count; ++i) {
    if (i > first_failure) continue;
    try {
      body(i);
    } catch (...) {
      const std::lock_guard<std::mutex> lock(failure_mutex);
      if (i < first_failure) {
        first_failure = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace zipstride::detail::files
