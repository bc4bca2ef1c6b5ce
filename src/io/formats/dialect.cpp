// Five rules choose the dialect, in order. An option overrides the rule for its part.
#include "dialect.hpp"

#include <algorithm>

#include "../text/numbers.hpp"
#include "column_roles.hpp"

namespace zipstride::detail::files {
namespace {

constexpr std::size_t most_titles = 8;

bool is_integer_id(std::string_view field) {
  return looks_like_integer(trim(field)) || parse_whole_number(trim(field));
}

// A name, as opposed to a damaged integer. Addresses and dates are names.
bool is_word(std::string_view field) {
  return !field.empty() &&
         (!looks_like_number(field) || std::count(field.begin(), field.end(), '.') == 3 ||
          std::count(field.begin(), field.end(), '-') >= 2);
}

// pandas and R number the rows in a first column that has no name.
bool has_row_labels(const Fields& header, const Fields& row) {
  if (header.size() < 2 || row.size() < 3 || row[0].text.empty()) return false;
  if (header[0].text.empty()) return header.size() >= 3;
  return header.size() + 1 == row.size() && header[0].quoted && row[0].quoted && !row[1].quoted;
}

// Whether words stand above numbers: only words, since a row of data may have "NA" for one.
bool heads_numbers(const Fields& header, const Fields& row) {
  const auto numeric = [](const Field& field) { return looks_like_number(field.text); };
  if (std::any_of(header.begin(), header.end(), numeric)) return false;
  return std::any_of(row.begin(), row.begin() + std::min(length_of(row), length_of(header)),
                     numeric);
}

class Rules {
 public:
  Rules(const Sample& sample, Collector& collector)
      : sample_(sample), rows_(sample.rows), request_(collector.request), collector_(collector) {
    by_name_ = !std::all_of(request_.columns.begin(), request_.columns.end(),
                            [](const std::string& c) { return looks_like_integer(c); });
    if (!by_name_) pick_columns({});
    if (!request_.separator.empty()) separators_ = {request_.separator};
    // SNAP and NumPy put the header in the last comment.
    if (!sample.comments.empty())
      comment_ = {std::string(trim(sample.comments.back().text.substr(1))),
                  sample.comments.back().number};
    header_may_be_comment_ = by_name_ && comment_ && !rows_.empty();
    if (header_may_be_comment_) rows_.insert(rows_.begin(), *comment_);
  }

  Dialect apply() {
    dialect_.separator = separators_.back();
    dialect_.text_ids = request_.ids == io::IdKind::text;
    if (!rows_.empty()) {
      find_clue();
      choose_separator();
      choose_header();
      choose_columns();
      choose_ids();
    }
    dialect_.first_edge = first_ < rows_.size() ? rows_[first_] : sample_.end;
    Fields cells;
    split_record(dialect_.first_edge.text, dialect_.separator, cells, /*keep_padding=*/true);
    for (const std::size_t column : {dialect_.columns[0], dialect_.columns[1]}) {
      dialect_.padded |= column < cells.size() && !cells[column].quoted &&
                         trim(cells[column].text) != cells[column].text;
    }
    dialect_.has_titles = !sample_.comments.empty() || request_.skip_lines > 0 ||
                          first_ > (dialect_.has_header ? 1 : 0);
    return dialect_;
  }

 private:
  enum class Clue { none, edge, header };

  template <class... Parts>
  void warn(const Line& line, const Parts&... parts) {
    collector_.warn("line ", line.number, ": ", parts...);
  }

  Fields row(std::size_t i) const {
    return i < rows_.size() ? split(rows_[i], dialect_.separator) : Fields();
  }

  bool has_integer_ids(const Fields& fields, std::size_t margin = 0) const {
    return is_integer_id(field_text(fields, margin + dialect_.columns[0])) &&
           is_integer_id(field_text(fields, margin + dialect_.columns[1]));
  }

  bool has_a_name(const Fields& fields) const {
    return is_word(field_text(fields, dialect_.columns[0])) ||
           is_word(field_text(fields, dialect_.columns[1]));
  }

  // The leading columns that are empty from row `i` on, as when a table starts in a spreadsheet's
  // second column.
  std::size_t margin(std::size_t i, std::string_view separator) const {
    std::size_t least = request_.columns.empty() ? Dialect::no_rest : 0;
    for (; i < rows_.size() && least > 0; ++i) {
      const Fields fields = split(rows_[i], separator);
      const auto filled = [](const Field& field) { return !field.text.empty(); };
      least = std::min<std::size_t>(
          least, std::find_if(fields.begin(), fields.end(), filled) - fields.begin());
    }
    return least == Dialect::no_rest ? 0 : least;
  }

  bool is_edge(std::size_t i, std::string_view separator) const {
    const std::size_t empty = margin(i, separator);
    // Tabs that only indent or align are blanks like any others.
    if (separator == "\t" && empty > 0 && separators_.size() > 1) return false;
    return has_integer_ids(split(rows_[i], separator), empty);
  }

  bool is_header(std::size_t i, std::string_view separator) {
    const Fields names = split(rows_[i], separator);
    if (by_name_) return pick_columns(names);
    if (!find_ids(names)) return false;
    if (separator != " " || i + 1 == rows_.size()) return true;
    // A title such as "Links from pages to pages" has more words than the table has columns.
    return !find_ids(split(rows_[i + 1], " ")) &&
           std::any_of(rows_.begin() + static_cast<Index>(i) + 1, rows_.end(),
                       [&](const Line& line) { return split(line, " ").size() >= names.size(); });
  }

  // 1. The clue is the first row that joins two integers, or that names a source and a target.
  void find_clue() {
    for (at_ = 0; at_ < std::min(rows_.size(), most_titles + 2); ++at_) {
      for (const Clue clue : {Clue::edge, Clue::header}) {
        if (clue == Clue::edge ? by_name_ : request_.header == false && !by_name_) continue;
        for (const std::string& separator : separators_) {
          if (clue == Clue::edge ? !is_edge(at_, separator) : !is_header(at_, separator)) continue;
          clue_ = clue;
          dialect_.separator = header_separator_ = separator;
          return;
        }
      }
    }
    if (!by_name_) return;
    std::string names;
    for (const std::string& name : request_.columns) names += (names.empty() ? "" : ",") + name;
    const Line& first = sample_.rows[0];
    refuse_line(first.number, "no header row has the columns ", excerpt(names),
                "; the file starts with ", excerpt(first.text));
  }

  // 2. The separator is the clue's, or else the first that splits most rows.
  void choose_separator() {
    if (clue_ == Clue::edge ||
        (clue_ == Clue::header && (at_ + 1 == rows_.size() || has_integer_ids(row(at_ + 1)))))
      return;
    for (const std::string& separator : separators_) {
      const auto splits = [&](Line line) {
        if (const Fields words = split(line, " "); words.size() == 3 && words[2].braced)
          line.text.resize(line.text.find('{'));
        const Fields fields = split(line, separator);
        return !field_text(fields, dialect_.columns[0]).empty() &&
               !field_text(fields, dialect_.columns[1]).empty();
      };
      // A header that was typed in by hand need not use the separator of the data.
      if (clue_ == Clue::header
              ? !has_integer_ids(split(rows_[at_ + 1], separator))
              : 2 * std::count_if(rows_.begin(), rows_.end(), splits) <= length_of(rows_))
        continue;
      dialect_.separator = separator;
      break;
    }
    if (clue_ == Clue::none) header_separator_ = dialect_.separator;
  }

  // 3. The row above the first edge is the header, and those above it are titles. A row is dropped
  // only if it cannot be a damaged edge.
  void choose_header() {
    if (clue_ == Clue::edge) dialect_.margin = margin(at_, dialect_.separator);
    if (request_.header == false && !by_name_) return;
    if (clue_ == Clue::header) {
      first_ = at_ + 1;
    } else if (clue_ == Clue::edge && at_ > 0 && !names_precede_integers()) {
      first_ = first_possible_edge();
    } else {
      const auto is_title = [&](const Fields& f) {
        return f.size() == 1 && dialect_.separator != " " && !looks_like_number(f[0].text);
      };
      while (first_ < most_titles && first_ + 1 < rows_.size() && is_title(row(first_))) ++first_;
      const Fields top = row(first_), next = row(first_ + 1);
      const bool heads = request_.header.value_or(
          clue_ == Clue::none &&
          ((request_.columns.empty() && has_row_labels(top, next)) || heads_numbers(top, next)));
      dialect_.has_header = heads;
      first_ += heads ? 1 : 0;
      if (first_ > (request_.header == true ? 1 : 0)) warn_skipped();
      return;
    }
    if (request_.header == true) first_ = std::max(first_, at_);
    dialect_.has_header = first_ >= at_;
    // Say so if what was dropped has the form of the table.
    const std::size_t width = split(rows_[at_], header_separator_).size();
    Index alike = 0;
    for (std::size_t i = header_may_be_comment_ ? 1 : 0; i < first_; ++i)
      alike += split(rows_[i], header_separator_).size() == width;
    const bool sure = clue_ == Clue::header || request_.header == true || !request_.allow_names;
    if (dialect_.has_header && alike > (sure ? 1 : 0)) warn_skipped();
  }

  // Whether the rows above the first pair of integers are edges between names.
  bool names_precede_integers() const {
    Index above = 0, below = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Fields fields = row(i);
      (i < at_ ? above : below) += has_a_name(fields) && fields.size() == row(at_).size();
    }
    if (request_.allow_names || dialect_.text_ids) return above > 1;
    return request_.keep_names && below > 0 && 2 * (above + below) > length_of(rows_);
  }

  // "Survey 2024" is a title only if a header follows it.
  std::size_t first_possible_edge() const {
    for (std::size_t i = 0; i < at_; ++i) {
      const Fields fields = row(i);
      if (i + 1 == at_ && request_.columns.empty() && has_row_labels(fields, row(at_))) break;
      const bool source =
          looks_like_number(field_text(fields, dialect_.margin + dialect_.columns[0]));
      const bool target =
          looks_like_number(field_text(fields, dialect_.margin + dialect_.columns[1]));
      if (i + 1 == at_ ? source || target : source && fields.size() <= 2) return i;
    }
    return at_;
  }

  void warn_skipped() {
    const Line& top = sample_.rows[0];
    const std::size_t count = first_ - (header_may_be_comment_ ? 1 : 0);
    warn(top, excerpt(top.text), count > 1 ? concat(" and ", count - 1, " more were") : " was",
         " taken for a title or header, not for data; ", request_.spelled.no_header,
         " reads every line");
  }

  // 4. The ids are the columns that were asked for, or that the header names, or else the first
  // two after any row labels.
  void choose_columns() {
    const Fields first = row(first_);
    Fields header = dialect_.has_header ? split(rows_[first_ - 1], header_separator_) : Fields();
    const bool labelled = has_row_labels(header, first) && dialect_.margin == 0;
    if (labelled && !header[0].text.empty() && request_.columns.empty())
      header.emplace(header.begin());
    const Fields comment = comment_ ? split(*comment_, dialect_.separator) : Fields();
    for (const Field& name :
         dialect_.has_header || comment.size() != first.size() ? header : comment)
      append_value(name, dialect_.names.emplace_back());

    if (const auto ids = find_ids(header); request_.columns.empty() && ids) {
      follow_header(header, ids->first, ids->second);
    } else if (request_.columns.empty() && (labelled || dialect_.margin > 0)) {
      const std::size_t skipped = labelled ? 1 : dialect_.margin;
      dialect_.columns = {skipped, skipped + 1};
      dialect_.rest = skipped + 2;
      if (labelled && !keeps_labels()) {
        warn(rows_[first_ - 1], "the first column has no name, and was left out as row labels; ",
             request_.spelled.columns, " picks others");
      }
    }
    if (!request_.weight.empty()) lead_with(column_named(request_.weight, header), header);
    dialect_.has_further = dialect_.columns.size() > 2 || first.size() > dialect_.rest;
    if (labelled && request_.columns.empty() && keeps_labels() &&
        dialect_.columns[0] * dialect_.columns[1] != 0) {
      for (; dialect_.rest < header.size(); ++dialect_.rest)
        dialect_.columns.push_back(dialect_.rest);
      dialect_.may_have_weights = dialect_.columns.size() > 2;
      dialect_.columns.push_back(0);
    }
    check_columns_exist();
  }

  bool keeps_labels() const { return request_.cells == ReadRequest::Cells::to_table; }

  // Puts source, target and weight first. Where the ids lead, nothing moves unless the weight is
  // needed as a number.
  void follow_header(const Fields& header, std::size_t source, std::size_t target) {
    const auto weight = find_weight(header);
    if (source == 0 && target == 1 &&
        (weight.value_or(2) == 2 || !request_.parse_weights || !request_.weight.empty()))
      return;
    dialect_.columns = {source, target};
    dialect_.rest = header.size();
    for (std::size_t column = 0; column < header.size(); ++column) {
      const bool row_labels = column < std::min(source, target) && header[column].text.empty();
      if (!row_labels && column != source && column != target) dialect_.columns.push_back(column);
    }
    if (weight) lead_with(weight, header);
    warn(rows_[first_ - 1], "following the header, the source is column ", source + 1,
         weight ? concat(", the weight column ", *weight + 1) : std::string(),
         " and the target column ", target + 1, "; ", request_.spelled.columns, " picks others");
  }

  // Makes `weight` the first further column.
  void lead_with(std::optional<std::size_t> weight, const Fields& header) {
    std::vector<std::size_t>& columns = dialect_.columns;
    if (!weight && header.empty() && lower_case(request_.weight) == "weight") return;
    for (; weight && dialect_.rest <= *weight; ++dialect_.rest) columns.push_back(dialect_.rest);
    const auto found = std::find(columns.begin() + 2, columns.end(), weight);
    if (found == columns.end())
      refuse("there is no column ", excerpt(request_.weight), " to reduce, other than the ids");
    std::rotate(columns.begin() + 2, found, found + 1);
  }

  std::optional<std::size_t> column_named(const std::string& name, const Fields& header) const {
    if (looks_like_integer(name)) {
      const Index number = parse_int64(name).value_or(0);
      if (number < 1 || number > max_line_bytes)
        fail<InvalidArgument>("io::read", "there is no column ", name, "; columns count from 1");
      return number - 1;
    }
    const auto matches = [&](const Field& f) { return lower_case(f.text) == lower_case(name); };
    const auto found = std::find_if(header.begin(), header.end(), matches);
    if (found == header.end()) return std::nullopt;
    if (std::any_of(found + 1, header.end(), matches))
      refuse("several columns are named ", excerpt(name), "; give their numbers instead");
    return found - header.begin();
  }

  // Applies the caller's choice. False if the header lacks one of the names.
  bool pick_columns(const Fields& header) {
    std::vector<std::size_t> columns;
    for (const std::string& name : request_.columns) {
      const auto column = column_named(name, header);
      if (!column) return false;
      columns.push_back(*column);
    }
    if (columns.empty()) return true;
    dialect_.columns = columns;
    dialect_.rest = Dialect::no_rest;
    return true;
  }

  void check_columns_exist() const {
    if (request_.columns.empty() || dialect_.has_header || !sample_.complete ||
        first_ == rows_.size())
      return;
    std::size_t widest = 0;
    for (std::size_t i = first_; i < rows_.size(); ++i) widest = std::max(widest, row(i).size());
    const std::size_t last = *std::max_element(dialect_.columns.begin(), dialect_.columns.end());
    if (last < widest) return;
    refuse_line(rows_[first_].number, request_.spelled.columns, " asks for column ", last + 1,
                ", but no line has more than ", widest);
  }

  // 5. The ids are names if most rows have one, and the caller takes names.
  void choose_ids() {
    if (request_.ids != io::IdKind::automatic || !(request_.allow_names || request_.keep_names))
      return;
    std::size_t named = 0;
    for (std::size_t i = first_; i < rows_.size(); ++i) named += has_a_name(row(i));
    dialect_.text_ids = 2 * named > rows_.size() - first_;
  }

  const Sample& sample_;
  std::vector<Line> rows_;
  const ReadRequest& request_;
  Collector& collector_;
  // Those that are least likely to occur inside a field come first.
  std::vector<std::string> separators_{"\t", ";", "|", ",", "::", " "};
  bool by_name_ = false, header_may_be_comment_ = false;
  std::optional<Line> comment_;  // Without its mark.

  Clue clue_ = Clue::none;
  std::size_t at_ = 0;     // The clue's row.
  std::size_t first_ = 0;  // The first edge's.
  std::string header_separator_;
  Dialect dialect_;
};

}  // namespace

Dialect choose_dialect(const Sample& sample, Collector& collector) {
  const ReadRequest& request = collector.request;
  if (request.columns.size() == 1)
    fail<InvalidArgument>("io::read", "the columns must include a source and a target");
  if (request.skip_lines < 0) fail<InvalidArgument>("io::read", "skip_lines is negative");
  if (request.separator.find_first_of("\"\r\n0123456789") != std::string::npos) {
    fail<InvalidArgument>("io::read", "a separator holds no quote, digit or line end");
  }
  return Rules(sample, collector).apply();
}

}  // namespace zipstride::detail::files
