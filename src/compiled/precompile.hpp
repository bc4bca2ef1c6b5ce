// Defines the entry points that `dispatch` calls. Each .cpp file here instantiates jobs for
// HostSpace, and each .cu file for DeviceSpace.
#pragma once

#include "../../include/detail/runtime/dispatch.hpp"

namespace zipstride::detail::compiled {
inline namespace ZIPSTRIDE_RELEASE {

template <class Space, class Job>
typename Job::Result run(const Context& context, const Job& job) {
  return run_here<Space>(context, job);
}

}  // namespace ZIPSTRIDE_RELEASE
}  // namespace zipstride::detail::compiled

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are type names.
#define ZIPSTRIDE_PRECOMPILE(Space, Job)                                      \
  template zipstride::detail::Job::Result                                     \
  zipstride::detail::compiled::run<zipstride::Space, zipstride::detail::Job>( \
      const zipstride::detail::Context&, const zipstride::detail::Job&)
// NOLINTEND(bugprone-macro-parentheses)
