// Numbers as programs and spreadsheets spell them. Each function takes a whole field.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "../../../include/zipstride/types.hpp"

namespace zipstride::detail::files {

// Digits with an optional sign.
std::optional<std::int64_t> parse_int64(std::string_view field);
std::optional<std::uint64_t> parse_uint64(std::string_view field);

// Also takes an integer that was written as a float, such as 7.0 or 1e+05, if no digit can have
// been lost and no other reading is likely.
std::optional<std::int64_t> parse_whole_number(std::string_view field);

// Also takes a leading plus and Fortran's D exponent.
std::optional<double> parse_real(std::string_view field);

// Also takes "0,5" for a half, but not "1,500", which may be fifteen hundred.
std::optional<double> parse_weight(std::string_view field);

// Whether a number such as "1.500" would be fifteen hundred, in a column with decimal commas.
inline bool may_be_grouped(std::string_view field) {
  return field.size() >= 5 && field.size() <= 8 && field[field.size() - 4] == '.' &&
         field[0] != '0';
}

// Whether the field is an integer that `value`, which was parsed from it, does not equal.
bool is_rounded(std::string_view field, double value);

// Whether the value is written as the field spells it.
bool is_plain_spelling(std::string_view field, double value);

// Whether the field is digits with an optional sign, however many.
bool looks_like_integer(std::string_view field);

// Whether the field is made of digits and the marks that numbers hold in some locale.
bool looks_like_number(std::string_view field);

// Why `parse_whole_number` or `parse_real` declined the field, to follow it in a message.
const char* why_not_whole(std::string_view field);
const char* why_not_real(std::string_view field);

}  // namespace zipstride::detail::files
