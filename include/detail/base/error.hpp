// Builds error messages of the form "zipstride::call: what was seen; the fix".
#pragma once

#include <sstream>
#include <string>

#include "../../zipstride/error.hpp"
#include "config.hpp"

namespace zipstride::detail {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class Error, class... Parts>
[[noreturn]] void fail(const char* call, const Parts&... parts) {
  throw Error(concat("zipstride::", call, ": ", parts...));
}

}  // namespace zipstride::detail

// Throws `Error` with a message built by `fail`. Device code cannot throw, so there it traps, and
// the message's parts are not evaluated.
#if defined(__CUDA_ARCH__)
#define ZIPSTRIDE_DETAIL_CHECK(condition, Error, ...) ((condition) ? void() : __trap())
#else
#define ZIPSTRIDE_DETAIL_CHECK(condition, Error, ...) \
  ((condition) ? void() : ::zipstride::detail::fail<Error>(__VA_ARGS__))
#endif
