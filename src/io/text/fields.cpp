#include "fields.hpp"

#include <algorithm>

#include "cursor.hpp"
#include "numbers.hpp"

namespace zipstride::detail::files {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::size_t closing_quote(std::string_view line, std::size_t opening) {
  std::size_t at = line.find('"', opening + 1);
  while (at != npos && at + 1 < line.size() && line[at + 1] == '"') at = line.find('"', at + 2);
  return at;
}

// What a spreadsheet saves for a formula that failed. It stands where an id should.
bool starts_with_error_value(std::string_view line) {
  constexpr std::string_view errors[] = {"#N/A",  "#DIV/0!", "#NAME?",  "#NULL!", "#NUM!",
                                         "#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!"};
  return std::any_of(std::begin(errors), std::end(errors),
                     [&](std::string_view error) { return starts_with(line, error); });
}

}  // namespace

void split_fields(std::string_view line, char separator, Fields& fields) {
  const bool blanks = separator == ' ';
  const auto separates = [&](char c) { return blanks ? is_blank(c) : c == separator; };
  const auto skip_padding = [&](std::size_t at) {
    while (at < line.size() && is_blank(line[at]) && (blanks || line[at] != separator)) ++at;
    return at;
  };

  fields.clear();
  for (std::size_t at = skip_padding(0); at < line.size(); at = skip_padding(at + 1)) {
    Field& field = fields.emplace_back();
    if (line[at] == '"') {
      const std::size_t close = closing_quote(line, at);
      field.unclosed = close == npos;
      if (close != npos) {
        const std::size_t after = blanks ? close + 1 : skip_padding(close + 1);
        // Otherwise the quotes are part of the text, as in {"weight": 2, "kind": 1}.
        if (after == line.size() || separates(line[after])) {
          field.text = line.substr(at + 1, close - at - 1);
          field.quoted = true;
          at = after;
          continue;
        }
      }
    }
    const std::size_t first = at;
    while (at < line.size() && !separates(line[at])) ++at;
    field.text = trim(line.substr(first, at - first));
  }
  while (!fields.empty() && fields.back().text.empty()) fields.pop_back();

  // A spreadsheet that took each line for one cell has put the whole line in quotes.
  if (fields.size() == 1 && fields[0].quoted && fields[0].text.find('"') == npos) {
    Fields inner;
    split_fields(fields[0].text, separator, inner);
    if (looks_like_integer(field_text(inner, 0)) && looks_like_integer(field_text(inner, 1))) {
      fields = inner;
    }
  }
}

bool holds_no_entry(std::string_view line) {
  line = trim(line);
  if (line.empty()) return true;
  if (is_comment_mark(line[0])) return !starts_with_error_value(line);
  if (is_digit(line[0])) return false;
  // A spreadsheet puts a comment in quotes, but "#tag" in quotes is a name.
  return starts_with(line, "\"# ") || starts_with(line, "\"% ") ||
         line.find_first_not_of(" \t,;|\"\x1a") == npos;
}

void append_field(const Field& field, std::string& out) {
  const std::string_view text = field.text;
  const bool needs_quotes = text.empty() || std::any_of(text.begin(), text.end(), is_blank) ||
                            (field.quoted && text.find('"') != npos);
  if (!needs_quotes) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) out.append(c == '"' && !field.quoted ? 2 : 1, c);
  out += '"';
}

}  // namespace zipstride::detail::files
