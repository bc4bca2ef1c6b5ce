// What an executor carries, as plain data that crosses into the precompiled library.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../zipstride/types.hpp"
#include "../base/config.hpp"
#include "resource_ref.hpp"

namespace zipstride::detail {

inline constexpr std::size_t no_limit = SIZE_MAX;

// cudaStreamLegacy and cudaStreamPerThread, without the CUDA headers.
// NOLINTBEGIN(performance-no-int-to-ptr)
inline Stream legacy_stream() { return reinterpret_cast<Stream>(0x1); }
inline Stream per_thread_stream() { return reinterpret_cast<Stream>(0x2); }
// NOLINTEND(performance-no-int-to-ptr)

struct Context {
  Stream stream = nullptr;
  int threads = 0;        // 0 is OpenMP's default.
  bool checked = true;    // The call reads the data, to refuse what is wrong with it.
  bool waits = true;      // The host may wait for the back end, as it must to check or to count.
  bool trusting = false;  // Set by unchecked(): queries leave out their checks.
  bool nested = false;    // A step of another job, which waits for it and marks it for profilers.
  ResourceRef resource;
  std::size_t limit = no_limit;
  std::size_t* dry_run = nullptr;  // Set by scratch_bytes: record the need here, and run nothing.
  const char* call = "";           // The public function, for messages and profiler ranges.
};

// A number of items that may be known only to the back end, and the most that it can be.
struct LateCount {
  const Index* count;  // In the back end's memory. Without it, the number is `most`.
  Index most;

  ZIPSTRIDE_HOST_DEVICE Index get() const {
    return count != nullptr && *count < most ? *count : most;
  }
};

// A copy whose jobs only queue their work, as under nosync().
inline Context queuing(Context context) {
  context.checked = context.waits = false;
  return context;
}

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

// The same for a read-only query on a sorted graph, whose checks unchecked() turns off.
template <class Exec>
Context query_context_of(const Exec& exec, const char* call) {
  Context context = context_of(exec, call);
  if (context.trusting) context.checked = false;
  return context;
}

}  // namespace zipstride::detail
