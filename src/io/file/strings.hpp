// Small tests of text, and messages about a file's contents. `io::read` puts the path in front.
#pragma once

#include <string>
#include <string_view>
#include <zipstride/io.hpp>

#include "../../../include/detail/base/error.hpp"

namespace zipstride::detail::files {

inline constexpr std::ptrdiff_t max_line_bytes = 1 << 20;
inline constexpr std::string_view npy_magic = "\x93NUMPY";

inline bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

inline bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

// Unlike std::tolower, independent of the caller's locale.
inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

// A piece of the file, in quotes, cut short and safe to print on a terminal.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 40;
  std::string result = "'";
  for (const char c : text.substr(0, most)) {
    result += static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? (c == '\t' ? ' ' : '?') : c;
  }
  return result + (text.size() > most ? "...'" : "'");
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw io::FileError(concat(parts...));
}

template <class... Parts>
[[noreturn, gnu::noinline]] void refuse_line(Index line, const Parts&... parts) {
  throw io::FileError(concat("line ", line, ": ", parts...), line);
}

}  // namespace zipstride::detail::files
