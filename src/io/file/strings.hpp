// Small tests of text, and messages about a file's contents. `io::read` puts the path in front.
#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <zipstride/io.hpp>

#include "../../../include/detail/base/error.hpp"

namespace zipstride::detail::files {

inline constexpr std::ptrdiff_t max_line_bytes = 1 << 20, max_comment_bytes = 1 << 20;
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

inline std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

inline std::string last_error() { return std::generic_category().message(errno); }

template <class Vector>
Index length_of(const Vector& vector) {
  return static_cast<Index>(vector.size());
}

template <class Vector>
std::string_view bytes_of(const Vector& vector) {
  return {reinterpret_cast<const char*>(vector.data()), vector.size() * sizeof(vector[0])};
}

// Fields of a binary record, each given as {value, bytes}.
inline std::string little_endian(std::initializer_list<std::pair<std::uint64_t, int>> fields) {
  std::string bytes;
  for (const auto& [value, width] : fields) {
    for (int i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i) & 255);
  }
  return bytes;
}

// Safe to print on a terminal.
inline std::string printable_text(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    c = static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? (c == '\t' ? ' ' : '?') : c;
  return result;
}

// A piece of the file, in quotes and cut short.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 40;
  return "'" + printable_text(text.substr(0, most)) + (text.size() > most ? "...'" : "'");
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
