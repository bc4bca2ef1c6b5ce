// Reads a source line by line, for the lines before the entries.
#pragma once

#include <optional>
#include <string>

#include "../file/source.hpp"
#include "cursor.hpp"

namespace zipstride::detail::files {

struct Line {
  std::string text;
  Index number = 0;
  Index offset = 0;
};

class Lines {
 public:
  Lines(Source& source, Index offset) : source_(source), offset_(offset) {}

  // Those of the next line.
  Index offset() const { return offset_; }
  Index number() const { return number_; }

  // What ended the line before.
  const std::string& last_end() const { return last_end_; }

  std::optional<Line> next() {
    while (!ended_ && length_of(rest()) <= max_line_bytes + 2 && !holds_a_line()) {
      constexpr Index block = 1 << 14;
      buffer_.erase(0, std::exchange(start_, 0));
      const std::string more =
          source_.peek(std::max(block, length_of(buffer_)), offset_ + length_of(buffer_));
      ended_ = more.empty();
      buffer_ += more;
    }
    if (rest().empty()) return std::nullopt;
    Cursor cursor(rest(), number_);
    Line line{std::string(cursor.next_line()), number_++, offset_};
    const Index size = cursor.position() - rest().data();
    last_end_ = rest().substr(line.text.size(), size - line.text.size());
    start_ += size;
    offset_ += size;
    return line;
  }

  // Passes over the empty lines that are at hand, far faster than `next` would.
  void skip_empty() {
    const Index count = length_of(rest().substr(0, rest().find_first_not_of('\n')));
    start_ += count;
    offset_ += count;
    number_ += count;
  }

 private:
  std::string_view rest() const { return std::string_view(buffer_).substr(start_); }
  // A line feed may follow the line's carriage return.
  bool holds_a_line() const {
    const std::string_view text = rest();
    return std::find_if(text.begin(), text.end(), is_line_end) - text.begin() + 1 < length_of(text);
  }

  Source& source_;
  std::string buffer_, last_end_;
  Index start_ = 0, offset_, number_ = 1;
  bool ended_ = false;
};

}  // namespace zipstride::detail::files
