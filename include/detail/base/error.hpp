// Builds error messages of the form "zipstride::call: what was seen; the fix".
#pragma once

#include <sstream>
#include <string>

#include "../../zipstride/error.hpp"

namespace zipstride::detail {

template <class... Parts>
std::string message(const char* call, const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << "zipstride::" << call << ": ";
  (text << ... << parts);
  return text.str();
}

template <class Error, class... Parts>
[[noreturn]] void fail(const char* call, const Parts&... parts) {
  throw Error(message(call, parts...));
}

}  // namespace zipstride::detail
