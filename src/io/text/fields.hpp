// Splits a record into fields, and spells fields for the two kinds of text output.
//
// Between reading and writing, further columns are one line of fields that are separated by blanks.
// A line feed inside a field is then held as a zero byte, which no input may have.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace zipstride::detail::files {

struct Field {
  std::string_view text;  // Without the surrounding blanks and quotes; inner quotes stay doubled.
  bool quoted = false;
  bool unclosed = false;  // It starts with a quote that the record does not close.
  bool braced = false;    // NetworkX's attributes, such as {'weight': 3}, which end the line.
};
using Fields = std::vector<Field>;

inline constexpr std::size_t max_cells = 16384;

// A separator of " " stands for any run of blanks and tabs. Empty fields at the end are dropped,
// but count in the number that is returned. It stops soon after `max_cells`.
std::size_t split_fields(std::string_view record, std::string_view separator, Fields& fields,
                         bool keep_padding = false);

// The same for a whole record, which a spreadsheet may have taken for one cell and put in quotes.
std::size_t split_record(std::string_view record, std::string_view separator, Fields& fields,
                         bool keep_padding = false);

// Where the quote that opens at `opening` closes, or npos.
std::size_t closing_quote(std::string_view text, std::size_t opening);

// The text of a field, or nothing if the line is too short.
inline std::string_view field_text(const Fields& fields, std::size_t column) {
  return column < fields.size() ? fields[column].text : std::string_view();
}

// Appends what the field stands for: quotes single, and line feeds as zero bytes.
void append_value(const Field& field, std::string& out);

bool any_unclosed(const Fields& fields);
bool is_empty_row(const Fields& fields);

// Whether the line starts as a comment does.
bool is_comment(std::string_view line);
// What a spreadsheet saves for a formula that failed, such as #N/A.
bool starts_with_error_value(std::string_view text);

// A name, as opposed to a damaged integer. Addresses and dates are names.
bool is_word(std::string_view field);

// A weight's spelling may go before the further columns, between carriage returns. Returns both.
inline constexpr char spelling_mark = '\r';
inline std::pair<std::string_view, std::string_view> split_spelling(std::string_view text) {
  if (text.empty() || text[0] != spelling_mark) return {{}, text};
  const std::size_t end = text.find(spelling_mark, 1);
  return {text.substr(1, end - 1), text.substr(end + 1)};
}

// Appends a field so that splitting at blanks gives it back. With `marks` it is quoted also if it
// starts with one of those.
void append_field(const Field& field, std::string& out, std::string_view marks = {});
// The same for a vertex's name, which must not be taken for a comment, or for two fields.
void append_name(std::string_view name, std::string& out);

// Appends a cell of an RFC 4180 table.
void append_cell(const Field& field, char separator, std::string& out);

// Whether a spreadsheet would run the cell.
bool is_formula(std::string_view cell);

}  // namespace zipstride::detail::files
