// What the tool tells the user, all of it on standard error.
#pragma once

#include <chrono>
#include <exception>
#include <stdexcept>
#include <string>
#include <zipstride/io.hpp>

#include "../io/file/strings.hpp"

namespace zipstride::tool {

using detail::concat;
using detail::files::length_of;

template <class... Parts>
[[noreturn]] void stop(const Parts&... parts) {
  throw std::runtime_error(concat(parts...));
}

// The cause of a failure, in the tool's words.
std::string describe(const std::exception& error);

class Console {
 public:
  // Of several ranks, all but one are `silent`.
  explicit Console(const char* program, bool silent = false) : program_(program), silent_(silent) {}

  // Starts a stage of the work. Once the run has become long, a terminal shows how far it is.
  io::Progress stage(const char* name);

  // Prints a line that stays.
  void say(const std::string& line);
  void warn(const std::string& line) { say("warning: " + line); }
  void clear_progress();

  double seconds() const;

 private:
  void show(const std::string& text);

  const char* program_;
  bool silent_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string shown_;
};

}  // namespace zipstride::tool
