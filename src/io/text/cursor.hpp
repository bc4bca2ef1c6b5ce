// Walks over lines of text that end in LF, CRLF or CR.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "../file/strings.hpp"

namespace zipstride::detail::files {

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }
inline bool is_comment_mark(char c) { return c == '#' || c == '%'; }

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

[[noreturn]] inline void refuse_long_line(Index line) {
  refuse_line(line, "longer than the limit of ", max_line_bytes,
              " bytes; each edge needs a line of its own");
}

class Cursor {
 public:
  Cursor(std::string_view text, Index first_line)
      : start_(text.data()), at_(start_), end_(start_ + text.size()), line_(first_line) {}

  Index line() const { return line_; }
  bool done() const { return at_ == end_; }
  bool at_line_end() const { return at_ == end_ || is_line_end(*at_); }
  bool at_word_end() const { return at_line_end() || is_blank(*at_); }
  char peek() const { return *at_; }
  const char* position() const { return at_; }
  const char* end() const { return end_; }
  std::string_view rest() const { return {at_, static_cast<std::size_t>(end_ - at_)}; }

  // `position` must lie within the current line.
  void move_to(const char* position) { at_ = position; }

  void skip_blanks() {
    while (at_ != end_ && is_blank(*at_)) ++at_;
  }

  // The next run of characters that are not blanks; empty at the end of the line.
  std::string_view word() {
    skip_blanks();
    const char* const first = at_;
    while (!at_word_end()) ++at_;
    if (at_ - start_ > max_line_bytes) refuse_long_line(line_);
    return {first, static_cast<std::size_t>(at_ - first)};
  }

  // Moves to the start of the next line, and returns the whole of the one it leaves.
  std::string_view next_line() {
    for (; !at_line_end(); ++at_) {
      if (at_ - start_ > max_line_bytes) break;
      if (*at_ == '\0') refuse_line(line_, "holds a zero byte; save the file as UTF-8 text");
    }
    if (at_ - start_ > max_line_bytes) refuse_long_line(line_);
    const std::string_view line(start_, static_cast<std::size_t>(at_ - start_));
    if (at_ != end_) at_ += end_ - at_ > 1 && at_[0] == '\r' && at_[1] == '\n' ? 2 : 1;
    start_ = at_;
    ++line_;
    return line;
  }

 private:
  const char* start_;  // Of the current line.
  const char* at_;
  const char* end_;
  Index line_;
};

}  // namespace zipstride::detail::files
