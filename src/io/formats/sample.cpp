#include "sample.hpp"

#include <algorithm>

#include "../text/numbers.hpp"
#include "column_roles.hpp"
#include "vertex_names.hpp"

namespace zipstride::detail::files {
namespace {

constexpr std::size_t sample_rows = 64, least_sample_rows = 3, most_titles = 8;
constexpr Index sample_bytes = 1 << 17;

void split_row(Row& row, std::string_view separator) {
  row.width = split_record(row.line.text, separator, row.fields);
}

// Takes in further lines while a quote is open. The parser refuses one that never closes.
void complete_row(Row& row, Lines& lines, const Sample& sample) {
  split_row(row, sample.separator);
  while (!sample.by_blanks() && any_unclosed(row.fields) &&
         length_of(row.line.text) <= max_line_bytes) {
    const std::string line_end = lines.last_end();
    const std::optional<Line> more = lines.next();
    if (!more) break;
    row.line.text.append(line_end).append(more->text);
    if (closing_quote('"' + more->text, 0) != std::string::npos) split_row(row, sample.separator);
  }
  split_row(row, sample.separator);
  row.next = {"", lines.number(), lines.offset()};
}

// In a table, "#tag,x" has the form of a row, and "# a remark" has not.
bool looks_like_a_row(const Row& row, const Sample& sample) {
  const std::string_view text = trim(row.line.text);
  return !sample.by_blanks() && text.size() > 1 && !is_blank(text[1]) && row.width > 1;
}

void read_rows(Source& source, Index offset, const ReadRequest& request, Sample& sample) {
  Lines lines(source, offset);
  while (lines.number() <= request.skip_lines && lines.next()) {
  }
  sample.start = {"", lines.number(), lines.offset()};
  const bool by_name = picks_by_name(request.columns);
  for (Index bytes = 0;
       sample.rows.size() < (bytes < sample_bytes ? sample_rows : least_sample_rows);) {
    lines.skip_empty();
    std::optional<Line> line = lines.next();
    sample.complete = !line;
    if (!line) break;
    Row& row = sample.rows.emplace_back();
    row.line = std::move(*line);
    const bool is_first = sample.rows.size() == 1;
    bool kept = request.comments == false || !is_comment(row.line.text);
    if (!kept && is_first && by_name) {  // SNAP and NumPy put the header in a comment.
      const std::string whole =
          std::exchange(row.line.text, std::string(trim(row.line.text).substr(1)));
      split_row(row, sample.separator);
      kept = find_columns(row.fields, request.columns).has_value();
      if (!kept) row.line.text = whole;
    }
    if (!kept && request.comments != true) {
      split_row(row, sample.separator);
      kept = (!sample.by_blanks() && any_unclosed(row.fields)) ||
             (looks_like_a_row(row, sample) &&
              (is_first ? request.header != false && find_ids(row.fields)
                        : row.width == sample.rows[0].width));
    }
    if (kept) {
      complete_row(row, lines, sample);
    } else if (is_first) {
      sample.comments.resize(std::min<std::size_t>(sample.comments.size(), 1));
      sample.comments.push_back({std::string(trim(row.line.text)), row.line.number});
    }
    if (!kept || is_empty_row(row.fields)) {
      sample.rows.pop_back();
    } else {
      bytes += length_of(row.line.text);
    }
  }
  sample.end = {"", lines.number(), lines.offset()};
}

bool has_a_number(const Row& row) {
  return std::any_of(row.fields.begin(), row.fields.end(),
                     [](const Field& field) { return looks_like_number(field.text); });
}

// The columns of the ids, if row `i` is a header that names them.
std::optional<std::array<std::size_t, 2>> named_ids(const Sample& sample, std::size_t i,
                                                    const ReadRequest& request) {
  const std::deque<Row>& rows = sample.rows;
  if (picks_by_name(request.columns)) {
    const auto columns = find_columns(rows[i].fields, request.columns);
    return columns ? std::optional(std::array{(*columns)[0], (*columns)[1]}) : std::nullopt;
  }
  const auto ids = find_ids(rows[i].fields);
  if (!ids) return std::nullopt;
  // Between blanks, any sentence or further columns may hold the words "from" and "to".
  if (sample.by_blanks() && i + 1 < rows.size()) {
    const auto as_wide = [&](const Row& row) { return row.width >= rows[i].width; };
    if (std::none_of(rows.begin() + static_cast<Index>(i) + 1, rows.end(), as_wide) ||
        (i > 0 && !has_a_number(rows[i + 1])))
      return std::nullopt;
  }
  return request.columns.empty() ? *ids : sample.ids;
}

// A title is a row of one cell, or a row above a clear header that has another number of cells.
void find_top(const ReadRequest& request, Sample& sample) {
  const std::deque<Row>& rows = sample.rows;
  const bool by_name = picks_by_name(request.columns);
  if (request.header == false && !by_name) return;
  for (std::size_t i = 0; i < std::min(rows.size(), most_titles + 1); ++i) {
    if (!by_name && sample.has_integer_ids(rows[i])) break;
    const auto alike = [&](const Row& row) {
      return row.fields.size() == rows[i].fields.size() ||
             (row.width == rows[i].width && row.fields.size() > 1);
    };
    if (!by_name && std::any_of(rows.begin(), rows.begin() + static_cast<Index>(i), alike))
      continue;
    const auto ids = named_ids(sample, i, request);
    const bool heads_integers = i > 0 && i + 1 < rows.size() && !has_a_number(rows[i]) &&
                                alike(rows[i + 1]) && sample.has_integer_ids(rows[i + 1]);
    if (!ids && !heads_integers) continue;
    sample.top = i;
    sample.named = ids.has_value();
    sample.ids = ids.value_or(sample.ids);
    return;
  }
  const auto is_title = [](const Row& row) { return row.fields.size() == 1 && !has_a_number(row); };
  while (sample.top < most_titles && sample.top + 1 < rows.size() && is_title(rows[sample.top]))
    ++sample.top;
}

// A table may start in a spreadsheet's second column.
void find_margin(Sample& sample) {
  const auto filled = [](const Field& field) { return !field.text.empty(); };
  for (std::size_t i = sample.top; i < sample.rows.size(); ++i) {
    Fields fields;
    split_record(sample.rows[i].line.text, sample.separator, fields, /*keep_padding=*/true);
    const std::size_t empty = std::find_if(fields.begin(), fields.end(), filled) - fields.begin();
    sample.margin = i == sample.top ? empty : std::min(sample.margin, empty);
  }
  sample.ids = {sample.margin, sample.margin + 1};
}

}  // namespace

bool Sample::has_integer_ids(const Row& row) const {
  const auto is_integer = [](std::string_view text) {
    return looks_like_integer(text) || parse_whole_number(text);
  };
  return is_integer(trim(id(row, 0))) && is_integer(trim(id(row, 1)));
}

Sample take_sample(Source& source, Index offset, const std::string& separator,
                   const ReadRequest& request) {
  Sample sample;
  sample.separator = separator;
  read_rows(source, offset, request, sample);
  if (const auto columns = find_columns({}, request.columns); columns && !columns->empty())
    sample.ids = {(*columns)[0], (*columns)[1]};
  find_top(request, sample);
  if (!sample.named && request.columns.empty()) find_margin(sample);
  return sample;
}

bool is_sorted_list(const Sample& sample, std::size_t first) {
  const auto precedes = [](std::string_view a, std::string_view b) {
    const auto x = parse_int64(a), y = parse_int64(b);
    return x && y ? *x < *y : name_precedes(a, b);
  };
  const auto sorted_by = [&](int side) {
    return std::is_sorted(sample.rows.begin() + static_cast<Index>(first), sample.rows.end(),
                          [&](const Row& a, const Row& b) {
                            const int by =
                                sample.id(a, side) == sample.id(b, side) ? 1 - side : side;
                            return precedes(sample.id(a, by), sample.id(b, by));
                          });
  };
  return sample.by_blanks() && (sorted_by(0) || sorted_by(1));
}

}  // namespace zipstride::detail::files
