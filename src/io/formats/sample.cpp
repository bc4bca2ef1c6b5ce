// The first lines of an edge list.
#include <algorithm>

#include "../text/numbers.hpp"
#include "dialect.hpp"

namespace zipstride::detail::files {
namespace {

constexpr std::size_t sample_rows = 64, sample_comments = 16, sample_bytes = 2 << 20;

bool leaves_a_quote_open(const Line& line) {
  const auto unclosed = [](const Field& field) { return field.unclosed; };
  for (const char* separator : {"\t", ";", "|", ","}) {
    const Fields fields = split(line, separator);
    if (std::any_of(fields.begin(), fields.end(), unclosed)) return true;
  }
  return false;
}

}  // namespace

Sample take_sample(Source& source, Index offset, Index skip_lines) {
  Sample sample;
  Lines lines(source, offset);
  bool open = false;
  for (std::size_t bytes = 0; bytes < sample_bytes && (open || sample.rows.size() < sample_rows);) {
    const std::optional<Line> line = lines.next();
    sample.complete = !line;
    if (!line) break;
    if (line->number <= skip_lines) continue;
    if (open) {
      sample.rows.back().text.append("\n").append(line->text);
    } else if (!holds_no_entry(line->text)) {
      sample.rows.push_back(*line);
    } else {
      if (!sample.rows.empty() || !is_comment(line->text) ||
          line->text.size() > sample_bytes / sample_comments)
        continue;
      if (sample.comments.size() == sample_comments)
        sample.comments.erase(sample.comments.begin() + 1);
      sample.comments.push_back({std::string(trim(line->text)), line->number});
      continue;
    }
    bytes += line->text.size() + 1;
    if (line->text.find('"') != std::string::npos) open = leaves_a_quote_open(sample.rows.back());
  }
  sample.end = {"", lines.number(), lines.offset()};
  return sample;
}

std::optional<Dialect> dimacs_dialect(Source& source, Index offset) {
  Lines lines(source, offset);
  while (const std::optional<Line> line = lines.next()) {
    const Fields words = split(*line, " ");
    if (words.empty() || words[0].text == "c") continue;
    if (words[0].text != "p" || words.size() != 4) break;
    constexpr std::string_view problems[] = {"sp",  "edge", "edges", "col",
                                             "max", "min",  "asn",   "mat"};
    const Index vertices = parse_int64(words[2].text).value_or(-1),
                edges = parse_int64(words[3].text).value_or(-1);
    if (std::count(std::begin(problems), std::end(problems), words[1].text) == 0 || vertices < 0 ||
        edges < 0)
      break;

    Dialect dialect;
    dialect.columns = {1, 2};
    dialect.rest = 3;
    dialect.has_titles = true;
    dialect.vertices_and_edges = {vertices, edges};
    dialect.first_edge = {"", lines.number(), lines.offset()};
    for (std::optional<Line> next; (next = lines.next());) {
      const Fields fields = split(*next, " ");
      if (field_text(fields, 0) != "a" && field_text(fields, 0) != "e") continue;
      dialect.has_further = fields.size() > 3;
      break;
    }
    return dialect;
  }
  return std::nullopt;
}

}  // namespace zipstride::detail::files
