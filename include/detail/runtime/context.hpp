// What an executor carries, as plain data that crosses into the precompiled library.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../zipstride/types.hpp"
#include "resource_ref.hpp"

namespace zipstride::detail {

inline constexpr std::size_t no_limit = SIZE_MAX;

struct Context {
  Stream stream = nullptr;
  int threads = 0;  // 0 is OpenMP's default.
  bool checked = true;
  bool nested = false;  // A step of another job, which has seen to the limit and the profiler.
  ResourceRef resource;
  std::size_t limit = no_limit;
  std::size_t* dry_run = nullptr;  // Set by scratch_bytes: record the need here, and run nothing.
  Index* pieces = nullptr;  // If given, receives a sort's plan: 0 for the fastest, else its pieces.
  const char* call = "";    // The public function, for messages and profiler ranges.
};

// A number of items that is in the back end's memory, and the most that it can be.
struct LateCount {
  const Index* count;
  Index most;
};

// A copy that runs nothing, and raises `bytes` to what each job needs, whatever the limit says.
inline Context probing(Context context, std::size_t& bytes) {
  context.dry_run = &bytes;
  context.nested = true;
  return context;
}

// The only door into an executor.
struct ExecutorAccess {
  template <class Exec>
  static auto& context(Exec& exec) {
    return exec.context_;
  }
};

template <class Exec>
Context context_of(const Exec& exec, const char* call) {
  Context context = ExecutorAccess::context(exec);
  context.call = call;
  return context;
}

}  // namespace zipstride::detail
