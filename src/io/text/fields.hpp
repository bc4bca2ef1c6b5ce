// Splits a record into fields, and spells fields for the two kinds of text output.
//
// Between reading and writing, further columns are one line of fields that are separated by blanks.
// A line feed inside a field is then held as a zero byte, which no input may have.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace zipstride::detail::files {

struct Field {
  std::string_view text;  // Without the surrounding blanks and quotes; inner quotes stay doubled.
  bool quoted = false;
  bool unclosed = false;  // It starts with a quote that the record does not close.
  bool braced = false;    // NetworkX's attributes, such as {'weight': 3}, which end the line.
};
using Fields = std::vector<Field>;

// A separator of " " stands for any run of blanks and tabs. Empty fields at the end are dropped.
void split_fields(std::string_view record, std::string_view separator, Fields& fields,
                  bool keep_padding = false);

// The same for a whole record, which a spreadsheet may have taken for one cell and put in quotes.
void split_record(std::string_view record, std::string_view separator, Fields& fields,
                  bool keep_padding = false);

// Where the quote that opens at `opening` closes, or npos.
std::size_t closing_quote(std::string_view text, std::size_t opening);

// The text of a field, or nothing if the line is too short.
inline std::string_view field_text(const Fields& fields, std::size_t column) {
  return column < fields.size() ? fields[column].text : std::string_view();
}

// Appends what the field stands for: quotes single, and line feeds as zero bytes.
void append_value(const Field& field, std::string& out);

// Whether the line is a comment, or holds nothing but separators and quotes.
bool holds_no_entry(std::string_view line);
// Which of the two such a line is.
bool is_comment(std::string_view line);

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
