// std::from_chars, with a short cut for the ids that make up most of a graph file.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>

#include "cursor.hpp"

namespace zipstride::detail::files {

// The digits that eight characters start with, found without a branch on their number.
struct Digits {
  int count;
  std::int64_t value;

  static Digits at(const char* text) {
    constexpr std::uint64_t each = 0x0101010101010101;
    std::uint64_t word = 0;
    std::memcpy(&word, text, sizeof word);
    word ^= '0' * each;
    // A carry out of one byte spoils only later ones, and comes from a byte that is no digit.
    const std::uint64_t others = ((word + (0x80 - 10) * each) | word) & 0x80 * each;
    const int count = others == 0 ? 8 : __builtin_ctzll(others) / 8;
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    return {count, static_cast<std::int64_t>((word * 10000 + (word >> 32)) & 0xffffffff)};
  }
};

template <class T>
std::from_chars_result scan(const char* first, const char* last, T& value) {
  return std::from_chars(first, last, value);
}

[[gnu::always_inline]] inline std::from_chars_result scan(const char* first, const char* last,
                                                          std::int64_t& value) {
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && last - first >= 16) {
    const Digits high = Digits::at(first);
    if (high.count > 0 && high.count < 8) {
      value = high.value;
      return {first + high.count, {}};
    }
    if (const Digits low = Digits::at(first + 8); high.count == 8 && low.count < 8) {
      constexpr std::int64_t powers[] = {1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000};
      value = high.value * powers[low.count] + low.value;
      return {first + 8 + low.count, {}};
    }
  }
  return std::from_chars(first, last, value);
}

// Takes the commonest lines of all, up to the first that starts at `stop` or is of another form:
// two short ids in plain digits, and a line feed. Returns their number.
inline Index scan_pairs(Cursor& cursor, const char* stop, char separator, Index* rows,
                        Index* cols) {
  constexpr Index reach = 40;
  const char *at = cursor.position(), *const end = cursor.end();
  if (end - at <= reach) return 0;
  stop = std::min(stop, end - reach);
  Index count = 0;
  for (; at < stop; ++count) {
    const char* const first_end = scan(at, at + 16, rows[count]).ptr;
    if (*first_end != separator || !is_digit(*at) || (*at == '0' && first_end != at + 1)) break;
    const char *const second = first_end + 1, *const second_end =
                                                  scan(second, second + 16, cols[count]).ptr;
    if (*second_end != '\n' || !is_digit(*second) || (*second == '0' && second_end != second + 1))
      break;
    at = second_end + 1;
  }
  cursor = Cursor({at, static_cast<std::size_t>(end - at)}, cursor.line() + count);
  return count;
}

}  // namespace zipstride::detail::files
