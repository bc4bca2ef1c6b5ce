// Messages about a file's contents. `io::read` puts the path in front.
#pragma once

#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <zipstride/io.hpp>

namespace zipstride::detail::files {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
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
