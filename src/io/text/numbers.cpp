#include "numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "cursor.hpp"

namespace zipstride::detail::files {
namespace {

std::string_view without_plus(std::string_view field) {
  return field.size() > 1 && field[0] == '+' && field[1] != '-' ? field.substr(1) : field;
}

std::string_view without_sign(std::string_view field) {
  return !field.empty() && (field[0] == '+' || field[0] == '-') ? field.substr(1) : field;
}

bool all_digits(std::string_view text) { return std::all_of(text.begin(), text.end(), is_digit); }

template <class T>
std::errc convert(std::string_view field, T& value) {
  field = without_plus(field);
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  return end == field.data() + field.size() ? error : std::errc::invalid_argument;
}

template <class T>
std::optional<T> parse(std::string_view field) {
  T value{};
  return convert(field, value) == std::errc() ? std::optional<T>(value) : std::nullopt;
}

std::errc convert_real(std::string_view field, double& value) {
  const std::errc error = convert(field, value);
  if (error != std::errc::invalid_argument) return error;
  const std::size_t exponent = field.find_first_of("dD");
  if (exponent == std::string_view::npos) return error;
  std::string respelled(field);
  respelled[exponent] = 'e';
  return convert(respelled, value);
}

}  // namespace

std::optional<std::int64_t> parse_int64(std::string_view field) {
  return parse<std::int64_t>(field);
}

std::optional<std::uint64_t> parse_uint64(std::string_view field) {
  return parse<std::uint64_t>(field);
}

std::optional<std::int64_t> parse_whole_number(std::string_view field) {
  if (const auto plain = parse_int64(field)) return plain;

  const std::size_t exponent = field.find_first_of("eE");
  const std::string_view mantissa = field.substr(0, exponent);
  const std::size_t point = std::min(mantissa.find('.'), mantissa.size());
  const std::string_view whole = mantissa.substr(0, point);
  const std::string_view fraction = mantissa.substr(std::min(point + 1, mantissa.size()));
  if (!looks_like_integer(whole) || !all_digits(fraction)) return std::nullopt;

  std::size_t shift = 0;
  if (exponent != std::string_view::npos) {
    const auto power = parse_uint64(field.substr(exponent + 1));
    if (!power || *power > 18) return std::nullopt;
    shift = *power;
  } else if (fraction.size() == 3 && without_sign(whole).size() <= 3) {
    return std::nullopt;  // 1.000 is a thousand in much of the world.
  }
  if (fraction.find_first_not_of('0', shift) != std::string_view::npos) return std::nullopt;
  // R writes 100000 as 1e+05, but a spreadsheet rounds ids of 12 digits or more to 4.39805E+12.
  if (fraction.size() < shift && (!fraction.empty() || shift > 10)) return std::nullopt;

  std::string digits = std::string(whole).append(fraction.substr(0, shift));
  digits.resize(whole.size() + shift, '0');
  const auto value = parse_int64(digits);
  // It was a double once, and doubles skip integers from 2^53 on.
  constexpr std::int64_t exact = std::int64_t{1} << 53;
  return value && *value > -exact && *value < exact ? value : std::nullopt;
}

std::optional<double> parse_real(std::string_view field) {
  double value = 0;
  return convert_real(field, value) == std::errc() ? std::optional<double>(value) : std::nullopt;
}

std::optional<double> parse_weight(std::string_view field) {
  const std::size_t comma = field.find(',');
  if (comma == std::string_view::npos) return parse_real(field);
  if (field.size() == comma + 4 && comma <= 4 &&
      parse_int64(field.substr(0, comma)).value_or(0) != 0)
    return std::nullopt;
  std::string respelled(field);
  respelled[comma] = '.';
  return parse_real(respelled);
}

bool is_rounded(std::string_view field, double value) {
  if (std::abs(value) < 0x1p53 || !looks_like_integer(field)) return false;
  char digits[320];
  const char* const end =
      std::to_chars(digits, std::end(digits), std::abs(value), std::chars_format::fixed, 0).ptr;
  return field.substr(field.find_first_not_of("+-0")) != std::string_view(digits, end - digits);
}

bool is_plain_spelling(std::string_view field, double value) {
  // Any 15 digits survive the round trip, and numbers of this size get no exponent.
  const std::string_view digits = field.substr(field[0] == '-' ? 1 : 0);
  if (digits.size() <= 15 && std::abs(value) >= 1e-3 && std::abs(value) < 1e5 &&
      digits.find_first_not_of("0123456789.") == std::string_view::npos) {
    const std::size_t point = digits.find('.');
    if (point == std::string_view::npos) return digits[0] != '0';
    return point > 0 && (digits[0] != '0' || point == 1) && digits.back() > '0';
  }
  char shortest[32];
  const char* const end = std::to_chars(shortest, std::end(shortest), value).ptr;
  return field == std::string_view(shortest, end - shortest);
}

bool looks_like_integer(std::string_view field) {
  field = without_sign(field);
  return !field.empty() && all_digits(field);
}

bool looks_like_number(std::string_view field) {
  field = without_sign(field);
  return std::any_of(field.begin(), field.end(), is_digit) && field[0] != 'e' && field[0] != 'E' &&
         field.find_first_not_of("0123456789.,'eE+- ") == std::string_view::npos;
}

const char* why_not_whole(std::string_view field) {
  if (looks_like_integer(field)) return "does not fit a signed 64-bit integer";
  if (looks_like_number(field)) {
    return "is not an exact integer in plain digits (no fraction, rounding or digit grouping)";
  }
  return "is not an integer";
}

const char* why_not_real(std::string_view field) {
  double value = 0;
  if (convert_real(field, value) == std::errc::result_out_of_range) {
    return "lies outside the range of a double";
  }
  if (looks_like_number(field) && field.find_first_of(",' ") != std::string_view::npos) {
    return "is not a number with a decimal point and no digit grouping";
  }
  if (starts_with(field, "\u2212")) return "has the typographic minus, U+2212, in place of '-'";
  return "is not a number";
}

}  // namespace zipstride::detail::files
