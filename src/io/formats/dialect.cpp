// Decides what the top row is, and what each column holds.
#include "dialect.hpp"

#include <algorithm>

#include "../text/numbers.hpp"
#include "column_roles.hpp"

namespace zipstride::detail::files {
namespace {

// pandas and R number the rows in a first column that has no name.
bool has_row_labels(const Fields& header, const Fields& row) {
  if (header.size() < 2 || row.size() < 3 || row[0].text.empty()) return false;
  if (header[0].text.empty()) return header.size() >= 3;
  return header.size() + 1 == row.size() && header[0].quoted && row[0].quoted && !row[1].quoted &&
         looks_like_integer(row[0].text) && !looks_like_number(header[0].text);
}

class Rules {
 public:
  Rules(const Sample& sample, const ReadRequest& request)
      : sample_(sample), rows_(sample.rows), request_(request) {}

  Dialect apply(std::string_view file_name, std::optional<bool> header) {
    dialect_.separator = sample_.separator;
    dialect_.is_table = !sample_.by_blanks() || !separator_of_name(file_name).empty();
    dialect_.text_ids = request_.ids == io::IdKind::text;
    dialect_.start = sample_.start;
    dialect_.first_edge = sample_.end;
    for (const Line& comment : sample_.comments)
      dialect_.undirected |= starts_with(comment.text + ' ', "% sym ");
    if (rows_.empty()) return dialect_;
    choose_header(header);
    choose_columns();
    note_padding();
    name_columns();
    return dialect_;
  }

 private:
  const Row& top() const { return rows_[sample_.top]; }
  auto below() const { return rows_.begin() + static_cast<Index>(sample_.top) + 1; }
  Fields fields(std::size_t i) const { return i < rows_.size() ? rows_[i].fields : Fields(); }

  bool has_words_over_numbers() const {
    for (std::size_t column = 0; column < top().fields.size(); ++column) {
      const auto is_number = [&](const Row& row) {
        return looks_like_number(field_text(row.fields, column));
      };
      if (!top().fields[column].text.empty() && !is_number(top()) &&
          2 * std::count_if(below(), rows_.end(), is_number) > rows_.end() - below())
        return true;
    }
    return false;
  }

  // Every id has a digit in it, as in "n17 n4".
  bool is_list_of_codes() const {
    const auto is_code = [](std::string_view id) {
      return std::any_of(id.begin(), id.end(), is_digit);
    };
    return sample_.by_blanks() && std::all_of(below() - 1, rows_.end(), [&](const Row& row) {
             return is_code(sample_.id(row, 0)) && is_code(sample_.id(row, 1));
           });
  }

  // The rules for a top row that names no source and target, in order.
  bool top_is_a_header() {
    const std::string_view source = sample_.id(top(), 0), target = sample_.id(top(), 1);
    if (request_.columns.empty() && has_row_labels(top().fields, fields(sample_.top + 1)))
      return true;
    const int numbers = int{looks_like_number(source)} + int{looks_like_number(target)};
    const auto shares_an_id = [&](const Row& row) {
      const std::string_view a = sample_.id(row, 0), b = sample_.id(row, 1);
      return a == source || a == target || b == source || b == target;
    };
    if (numbers == 2 || std::any_of(below(), rows_.end(), shares_an_id)) return false;
    const bool words = has_words_over_numbers();
    if (!words && (numbers == 1 || is_sorted_list(sample_, sample_.top) || is_list_of_codes()))
      return false;
    dialect_.unsettled = true;
    return words && numbers == 0;
  }

  // A header that was typed in above integers need not use their separator.
  Fields header_in_last_title() const {
    if (sample_.top == 0 || sample_.named || !sample_.has_integer_ids(top())) return {};
    for (const char* separator : {"\t", ";", "|", ",", " "}) {
      Fields names = split(rows_[sample_.top - 1].line, separator);
      if (find_ids(names)) return names;
    }
    return {};
  }

  void choose_header(std::optional<bool> given) {
    if (picks_by_name(request_.columns) && !sample_.named) {
      std::string names;
      for (const std::string& name : request_.columns) names += (names.empty() ? "" : ",") + name;
      refuse_line(rows_[0].line.number, "no header row has the columns ", excerpt(names),
                  "; the file starts with ", excerpt(rows_[0].line.text));
    }
    header_ = header_in_last_title();
    const bool heads = header_.empty() && (sample_.named || (given ? *given : top_is_a_header()));
    if (heads) header_ = top().fields;
    const std::size_t first = dialect_.first_row = sample_.top + (heads ? 1 : 0);
    dialect_.has_header = !header_.empty();
    dialect_.width = top().width;
    if (first > 0) dialect_.start = rows_[first - 1].next;
    if (first < rows_.size()) dialect_.first_edge = rows_[first].line;
  }

  // The ids are the columns that were asked for, or that the header names, or else the first two
  // after any row labels.
  void choose_columns() {
    const Fields first = fields(dialect_.first_row);
    const bool labelled = has_row_labels(header_, first) && sample_.margin == 0;
    if (labelled && !header_[0].text.empty() && request_.columns.empty()) {
      header_.emplace(header_.begin());
      ++dialect_.width;
    }
    const auto ids = find_ids(header_);
    if (!request_.columns.empty()) {
      dialect_.columns = find_columns(header_, request_.columns).value_or(dialect_.columns);
      dialect_.rest = Dialect::no_rest;
      check_columns_exist();
    } else if (ids) {
      follow_header((*ids)[0], (*ids)[1]);
    } else {
      const std::size_t skipped = labelled ? 1 : sample_.margin;
      dialect_.columns = {skipped, skipped + 1};
      dialect_.rest = skipped + 2;
      dialect_.margin = sample_.margin;
    }
    if (!request_.weight.empty()) lead_with(column_named(header_, request_.weight));
    dialect_.has_further = dialect_.columns.size() > 2 || first.size() > dialect_.rest;
    if (request_.columns.empty() && request_.cells == ReadRequest::Cells::to_table)
      keep_leading_columns();

    const auto has_a_name = [&](const Row& row) {
      const std::string_view a = field_text(row.fields, dialect_.columns[0]),
                             b = field_text(row.fields, dialect_.columns[1]);
      return is_word(a) || is_word(b);
    };
    dialect_.expects_names =
        ids || std::any_of(rows_.begin() + static_cast<Index>(dialect_.first_row), rows_.end(),
                           has_a_name);
  }

  // Puts source, target and weight first. Where the ids lead, nothing moves without need.
  void follow_header(std::size_t source, std::size_t target) {
    const auto weight = find_weight(header_);
    const bool moves_weight = request_.weight.empty() && weight.value_or(2) != 2 &&
                              (request_.parse_weights || request_.weight_comes_first);
    if (source == 0 && target == 1 && !moves_weight) return;
    dialect_.columns = {source, target};
    dialect_.rest = header_.size();
    for (std::size_t column = 0; column < header_.size(); ++column) {
      const bool row_labels = column < std::min(source, target) && header_[column].text.empty();
      if (!row_labels && column != source && column != target) dialect_.columns.push_back(column);
    }
    if (weight) lead_with(weight);
  }

  // Makes `weight` the first further column.
  void lead_with(std::optional<std::size_t> weight) {
    std::vector<std::size_t>& columns = dialect_.columns;
    if (!weight && header_.empty() && lower_case(request_.weight) == "weight") return;
    for (; weight && dialect_.rest <= *weight; ++dialect_.rest) columns.push_back(dialect_.rest);
    const auto found = std::find(columns.begin() + 2, columns.end(), weight);
    if (found == columns.end())
      refuse("there is no column ", excerpt(request_.weight), " to reduce, other than the ids");
    std::rotate(columns.begin() + 2, found, found + 1);
  }

  // A table keeps its row labels and its margin. They go last, so that neither is the weight.
  void keep_leading_columns() {
    std::vector<std::size_t>& columns = dialect_.columns;
    for (std::size_t column = 0; column < std::min(columns[0], columns[1]); ++column) {
      if (std::count(columns.begin(), columns.end(), column) != 0) continue;
      for (; dialect_.rest < dialect_.width; ++dialect_.rest) columns.push_back(dialect_.rest);
      dialect_.may_have_weights = dialect_.has_further;
      columns.push_back(column);
    }
  }

  void check_columns_exist() const {
    if (dialect_.has_header || !sample_.complete) return;
    std::size_t widest = 0;
    for (const Row& row : rows_) widest = std::max(widest, row.width);
    const std::size_t last = *std::max_element(dialect_.columns.begin(), dialect_.columns.end());
    if (last < widest) return;
    refuse_line(top().line.number, request_.spelled.columns, " asks for column ", last + 1,
                ", but no line has more than ", widest);
  }

  void note_padding() {
    Fields cells;
    const auto is_padded = [&](const Row& row) {
      const std::string& text = row.line.text;
      const auto follows_a_blank = [&](const Field& field) {
        const Index before = field.text.data() - text.data() - (field.quoted ? 2 : 1);
        return field.text.empty() ||
               (before >= 0 && is_blank(text[before]) && text[before] != sample_.separator[0]);
      };
      return row.fields.size() > 1 &&
             std::all_of(row.fields.begin() + 1, row.fields.end(), follows_a_blank);
    };
    dialect_.padded = std::all_of(below() - 1, rows_.end(), is_padded);
    split_record(dialect_.first_edge.text, dialect_.separator, cells, /*keep_padding=*/true);
    for (const std::size_t column : {dialect_.columns[0], dialect_.columns[1]}) {
      dialect_.padded_ids |= column < cells.size() && !cells[column].quoted &&
                             !trim(cells[column].text).empty() &&
                             trim(cells[column].text) != cells[column].text;
    }
  }

  // A comment names the columns if it has as many cells, and names a source and a target.
  void name_columns() {
    Fields names = header_;
    if (dialect_.first_row > sample_.top) {
      const std::size_t labels = header_.size() - top().fields.size();
      split_record(top().line.text, dialect_.separator, names, !dialect_.padded);
      names.insert(names.begin(), labels, {});
      names.resize(dialect_.width);
    }
    const Line comment{sample_.comments.empty() ? "" : sample_.comments.back().text.substr(1)};
    if (const Fields cells = split(comment, dialect_.separator);
        !dialect_.has_header && cells.size() == top().fields.size() && find_ids(cells))
      names = cells;
    for (const Field& name : names) append_value(name, dialect_.names.emplace_back());
  }

  const Sample& sample_;
  const std::deque<Row>& rows_;
  const ReadRequest& request_;
  Fields header_;
  Dialect dialect_;
};

}  // namespace

Dialect choose_dialect(const Sample& sample, std::string_view file_name, std::optional<bool> header,
                       const ReadRequest& request) {
  return Rules(sample, request).apply(file_name, header);
}

std::optional<Dialect> dimacs_dialect(Source& source, Index offset, const ReadRequest& request) {
  Lines lines(source, offset);
  std::optional<Line> line;
  Fields words;
  while ((words.empty() || words[0].text == "c") && (line = lines.next()))
    words = split(*line, " ");
  if (!line || words[0].text != "p" || words.size() != 4) return std::nullopt;
  const std::string_view problem = words[1].text;
  const auto is_one_of = [&](std::initializer_list<std::string_view> problems) {
    return std::count(problems.begin(), problems.end(), problem) != 0;
  };
  const Index vertices = parse_int64(words[2].text).value_or(-1),
              edges = parse_int64(words[3].text).value_or(-1);
  Dialect dialect;
  dialect.undirected = is_one_of({"edge", "edges", "col"});
  if ((!dialect.undirected && !is_one_of({"sp", "max", "min", "asn", "mat"})) || vertices < 0 ||
      edges < 0)
    return std::nullopt;
  if (problem == "min" && request.columns.empty()) {
    refuse_line(line->number, "this is a DIMACS min-cost flow problem, whose arcs have a lower ",
                "bound, a capacity and a cost; ", request.spelled.columns,
                " 2,3,6 takes the cost, and 2,3,5 the capacity");
  }

  const auto columns = find_columns({}, request.columns);
  if (!columns) refuse("a DIMACS file has no header; give the columns by number");
  dialect.columns = columns->empty() ? std::vector<std::size_t>{1, 2} : *columns;
  dialect.rest = columns->empty() ? 3 : Dialect::no_rest;
  dialect.vertices_and_edges = {vertices, edges};
  dialect.start = {"", lines.number(), lines.offset()};
  while ((line = lines.next())) {
    words = split(*line, " ");
    if (field_text(words, 0) != "a" && field_text(words, 0) != "e") continue;
    dialect.has_further = dialect.columns.size() > 2 || words.size() > dialect.rest;
    break;
  }
  return dialect;
}

}  // namespace zipstride::detail::files
