// Defines the entry points that `dispatch` calls. Each .cpp file here is built twice: as C++ for
// the host, and as CUDA for the device.
#pragma once

#include "../../include/detail/runtime/dispatch.hpp"

namespace zipstride::detail::compiled {
inline namespace ZIPSTRIDE_RELEASE {

template <class Space, class Job>
typename Job::Result run(const Context& context, const Job& job) {
  return run_here<Space>(context, job);
}

#if defined(__CUDACC__)
using BuiltSpace = DeviceSpace;
#else
using BuiltSpace = HostSpace;
#endif

}  // namespace ZIPSTRIDE_RELEASE
}  // namespace zipstride::detail::compiled

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are type names.
#define ZIPSTRIDE_PRECOMPILE(Job)                                           \
  template zipstride::detail::Job::Result zipstride::detail::compiled::run< \
      zipstride::detail::compiled::BuiltSpace, zipstride::detail::Job>(     \
      const zipstride::detail::Context&, const zipstride::detail::Job&)
#define ZIPSTRIDE_PRECOMPILE_FOR_NUMBERS(Job)                             \
  ZIPSTRIDE_PRECOMPILE(Job<zipstride::detail::NumberRule<float>>);        \
  ZIPSTRIDE_PRECOMPILE(Job<zipstride::detail::NumberRule<double>>);       \
  ZIPSTRIDE_PRECOMPILE(Job<zipstride::detail::NumberRule<std::int32_t>>); \
  ZIPSTRIDE_PRECOMPILE(Job<zipstride::detail::NumberRule<std::int64_t>>)
// NOLINTEND(bugprone-macro-parentheses)
