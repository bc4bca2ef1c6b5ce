// Argument checks for code that runs on the host and on the device.
#pragma once

#include "config.hpp"
#include "error.hpp"

// Throws `Error` with a message built by `fail`. Device code cannot throw, so there it traps, and
// the message's parts are not evaluated.
#if defined(__CUDA_ARCH__)
#define ZIPSTRIDE_DETAIL_CHECK(condition, Error, ...) ((condition) ? void() : __trap())
#else
#define ZIPSTRIDE_DETAIL_CHECK(condition, Error, ...) \
  ((condition) ? void() : ::zipstride::detail::fail<Error>(__VA_ARGS__))
#endif
