#include "console.hpp"

#include <unistd.h>

#include <cstdio>
#include <new>
#include <string_view>

namespace zipstride::tool {

std::string describe(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return "out of memory; --max-memory and --memory-limit make the sort work in less";
  }
  // The library's messages start with the name of a C++ function.
  std::string_view text = error.what();
  if (text.rfind("zipstride::", 0) == 0) text.remove_prefix(text.find(": ") + 2);
  constexpr std::string_view limit = "the scratch limit";
  return text.rfind(limit, 0) == 0 ? concat("--memory-limit", text.substr(limit.size()))
                                   : std::string(text);
}

io::Progress Console::stage(const char* name) {
  if (silent_ || ::isatty(STDERR_FILENO) == 0) return {};
  show(name);
  return [this, name](double done) { show(concat(name, ' ', static_cast<int>(100 * done), '%')); };
}

void Console::show(const std::string& text) {
  constexpr double patience = 0.25;
  if (text == shown_ || seconds() < patience) return;
  shown_ = text;
  std::fprintf(stderr, "\r\033[K%s: %s", program_, text.c_str());
}

void Console::clear_progress() {
  if (!shown_.empty()) std::fputs("\r\033[K", stderr);
  shown_.clear();
}

void Console::say(const std::string& line) {
  clear_progress();
  if (!silent_) std::fprintf(stderr, "%s: %s\n", program_, line.c_str());
}

double Console::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace zipstride::tool
