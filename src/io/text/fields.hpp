// Splits a line of an edge list into fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace zipstride::detail::files {

struct Field {
  std::string_view text;  // Without the surrounding blanks and quotes; inner quotes stay doubled.
  bool quoted = false;
  bool unclosed = false;  // It starts with a quote that the line does not close.
};

using Fields = std::vector<Field>;

// A separator of ' ' stands for any run of blanks and tabs. Empty fields at the end are dropped.
void split_fields(std::string_view line, char separator, Fields& fields);

// The text of a field, or nothing if the line is too short.
inline std::string_view field_text(const Fields& fields, std::size_t column) {
  return column < fields.size() ? fields[column].text : std::string_view();
}

// Whether the line is a comment, or holds nothing but separators and quotes.
bool holds_no_entry(std::string_view line);

// Appends a field so that splitting at blanks gives it back.
void append_field(const Field& field, std::string& out);

}  // namespace zipstride::detail::files
