#include "fields.hpp"

#include <algorithm>

#include "cursor.hpp"
#include "numbers.hpp"

namespace zipstride::detail::files {
namespace {

constexpr std::size_t npos = std::string_view::npos;

void append_quoted(const Field& field, char line_feed, std::string& out) {
  out += '"';
  for (const char c : field.text) {
    out += c == '\n' || c == '\0' ? line_feed : c;
    if (c == '"' && !field.quoted) out += c;
  }
  out += '"';
}

bool is_line_break(char c) { return is_line_end(c) || c == '\0'; }

}  // namespace

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  // Most fields are too short to repay a call of memchr.
  std::size_t at = opening + 1;
  while (at < text.size() && at < opening + 24 && text[at] != '"') ++at;
  if (at == text.size() || text[at] != '"') at = text.find('"', at);
  while (at != npos && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

std::size_t split_fields(std::string_view record, std::string_view separator, Fields& fields,
                         bool keep_padding) {
  const char mark = separator[0];
  const bool blanks = mark == ' ' && separator.size() == 1;
  const auto separates = [&](std::size_t at) {
    if (blanks) return is_blank(record[at]);
    return record[at] == mark &&
           (separator.size() == 1 || starts_with(record.substr(at), separator));
  };
  const auto skip_padding = [&](std::size_t at) {
    while (at < record.size() && is_blank(record[at]) && (blanks || record[at] != mark)) ++at;
    return at;
  };
  fields.clear();
  if (blanks) record = trim(record);
  std::size_t start = 0;
  for (std::size_t at = 0; start < record.size() && fields.size() <= max_cells + 2;
       start = at + separator.size()) {
    Field& field = fields.emplace_back();
    at = skip_padding(start);
    const char opening = at < record.size() ? record[at] : ' ';
    if (opening == '"') {
      const std::size_t close = closing_quote(record, at);
      field.unclosed = close == npos;
      if (close != npos) {
        const std::size_t after = blanks ? close + 1 : skip_padding(close + 1);
        // Otherwise the quotes are part of the text.
        if (after == record.size() || separates(after)) {
          field.text = record.substr(at + 1, close - at - 1);
          field.quoted = true;
          at = after;
          continue;
        }
      }
    } else if (opening == '{' && blanks && trim(record).back() == '}' &&
               (record[at + 1] == '\'' || record[at + 1] == '"' || record[at + 1] == '}')) {
      field.text = trim(record.substr(at));
      field.braced = true;
      break;
    }
    const std::size_t first = keep_padding && !blanks ? start : at;
    while (at < record.size() && !separates(at)) ++at;
    field.text = record.substr(first, at - first);
    if (!keep_padding) field.text = trim(field.text);
  }
  const std::size_t count = fields.size() + (start == record.size() && start > 0 ? 1 : 0);
  while (!fields.empty() && fields.back().text.empty()) fields.pop_back();
  return count;
}

std::size_t split_record(std::string_view record, std::string_view separator, Fields& fields,
                         bool keep_padding) {
  const std::size_t count = split_fields(record, separator, fields, keep_padding);
  if (count != 1 || fields.empty() || !fields[0].quoted ||
      fields[0].text.find_first_of("\"\r\n") != npos)
    return count;
  Fields inner;
  const std::size_t inner_count = split_fields(fields[0].text, separator, inner, keep_padding);
  if (!looks_like_integer(trim(field_text(inner, 0))) ||
      !looks_like_integer(trim(field_text(inner, 1))))
    return count;
  fields = inner;
  return inner_count;
}

void append_value(const Field& field, std::string& out) {
  const std::string_view text = field.text;
  for (std::size_t i = 0; i < text.size(); ++i) {
    out += text[i] == '\n' ? '\0' : text[i];
    if (field.quoted && text[i] == '"') ++i;
  }
}

bool any_unclosed(const Fields& fields) {
  return std::any_of(fields.begin(), fields.end(), [](const Field& f) { return f.unclosed; });
}

bool is_empty_row(const Fields& fields) {
  return fields.empty() || (fields.size() == 1 && fields[0].text == "\x1a");  // DOS ends files so.
}

bool starts_with_error_value(std::string_view text) {
  constexpr std::string_view errors[] = {"#N/A",  "#DIV/0!", "#NAME?",  "#NULL!", "#NUM!",
                                         "#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!"};
  return std::any_of(std::begin(errors), std::end(errors),
                     [&](std::string_view error) { return starts_with(text, error); });
}

bool is_word(std::string_view field) {
  return !field.empty() && !starts_with_error_value(field) &&
         (!looks_like_number(field) || std::count(field.begin(), field.end(), '.') == 3 ||
          std::count(field.begin(), field.end(), '-') >= 2);
}

bool is_comment(std::string_view line) {
  line = trim(line);
  if (line.empty()) return false;
  if (is_comment_mark(line[0])) return !starts_with_error_value(line);
  // A spreadsheet puts a comment in quotes, but fills no second cell.
  if (!starts_with(line, "\"# ") && !starts_with(line, "\"% ")) return false;
  const std::size_t close = closing_quote(line, 0);
  if (close == npos) return false;
  Fields cells;
  split_fields(line, close + 1 < line.size() ? line.substr(close + 1, 1) : " ", cells);
  return cells.size() == 1 && cells[0].quoted;
}

void append_field(const Field& field, std::string& out, std::string_view marks) {
  const std::string_view text = field.text;
  const auto splits = [](char c) { return is_blank(c) || is_line_break(c); };
  const bool needs_quotes = text.empty() || std::any_of(text.begin(), text.end(), splits) ||
                            (field.quoted && text.find('"') != npos) ||
                            std::count(marks.begin(), marks.end(), text[0]) != 0;
  if (needs_quotes && !field.braced) return append_quoted(field, '\0', out);
  out += text;
}

void append_name(std::string_view name, std::string& out) {
  if (name.find_first_of(",;|") != npos || name.find("::") != npos)
    return append_quoted({name}, '\0', out);
  append_field({name}, out, "#%{\"");
}

void append_cell(const Field& field, char separator, std::string& out) {
  const std::string_view text = field.text;
  const auto special = [=](char c) { return c == separator || c == '"' || is_line_break(c); };
  // Readers, ours among them, trim a bare cell, or take it for a comment.
  const bool fragile =
      !text.empty() && (is_comment_mark(text[0]) || is_blank(text[0]) || is_blank(text.back()));
  if (fragile || std::any_of(text.begin(), text.end(), special))
    return append_quoted(field, '\n', out);
  out += text;
}

bool is_formula(std::string_view cell) {
  cell = trim(cell);
  if (cell.size() < 2 || std::string_view("=+-@").find(cell[0]) == npos) return false;
  return !parse_real(cell) && !(looks_like_number(cell) && cell.find_first_of("+-", 1) == npos);
}

}  // namespace zipstride::detail::files
