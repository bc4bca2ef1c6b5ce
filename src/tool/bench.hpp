// `zipstride bench`: is the sort right on this machine, and is it faster than its peers?
#pragma once

#include "command_line.hpp"
#include "console.hpp"

namespace zipstride::tool {

// Returns the exit status: 1 if any result differs from the peer's.
int run_bench(const Options& options, Console& console);

}  // namespace zipstride::tool
