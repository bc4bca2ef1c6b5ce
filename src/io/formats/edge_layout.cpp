// The rule throughout: a line is dropped as a title or header only if it cannot be a damaged
// edge, and the user is told of every choice that the file leaves open.
#include "edge_layout.hpp"

#include <algorithm>
#include <optional>

#include "../../../include/detail/base/error.hpp"
#include "../text/cursor.hpp"
#include "../text/fields.hpp"
#include "../text/numbers.hpp"
#include "column_roles.hpp"

namespace zipstride::detail::files {
namespace {

constexpr std::size_t sample_lines = 64;
constexpr std::size_t max_title_lines = 8;

// Those that are least likely to occur inside a field come first.
constexpr char separators[] = {'\t', ';', '|', ',', ' '};

struct Line {
  std::string_view text;
  Index number;
};

Fields split(const Line& line, char separator) {
  Fields fields;
  split_fields(line.text, separator, fields);
  return fields;
}

class Detector {
 public:
  Detector(std::string_view text, const io::ReadOptions& options,
           std::vector<std::string>& warnings)
      : text_(text), options_(options), warnings_(warnings) {
    if (options.columns.size() == 1 || options.skip_lines < 0) {
      fail<InvalidArgument>("io::read", options.skip_lines < 0
                                            ? "skip_lines is negative"
                                            : "the columns must include a source and a target");
    }
    take_sample();
  }

  EdgeLayout detect() {
    if (sample_.empty()) return layout_;
    const bool by_name = !std::all_of(options_.columns.begin(), options_.columns.end(),
                                      [](const std::string& c) { return looks_like_integer(c); });
    if (!by_name) choose_columns({});
    if (by_name && comment_) sample_.insert(sample_.begin(), *comment_);

    for (std::size_t i = 0; i < std::min(sample_.size(), max_title_lines + 2); ++i) {
      if (!by_name && try_integer_edge(i)) return start_at(i);
      if (try_header(i, by_name)) return start_at(i + 1);
    }
    if (by_name) refuse_column_names();
    return start_at(find_named_edges());
  }

 private:
  void take_sample() {
    Cursor cursor(text_, 1);
    while (!cursor.done() && sample_.size() < sample_lines) {
      const Index number = cursor.line();
      const std::string_view line = cursor.next_line();
      if (number <= options_.skip_lines) continue;
      if (!holds_no_entry(line)) {
        sample_.push_back({line, number});
      } else if (sample_.empty()) {
        read_comment({trim(line), number});
      }
    }
  }

  // KONECT gives the kind of graph in a comment. SNAP and NumPy put the header in the last one.
  void read_comment(const Line& line) {
    if (line.text.empty() || !is_comment_mark(line.text[0])) return;
    comment_ = {trim(line.text.substr(1)), line.number};
    Cursor words(line.text, line.number);
    const std::string_view kind = words.word() == "%" ? words.word() : "";
    if (kind == "sym") {
      warn(line, "the graph is marked as undirected; edges are read as stored, and --symmetrize ",
           "adds the other direction");
    } else if (kind == "bip" && options_.allow_names) {
      warn(line, "the graph is marked as bipartite, but equal ids in both columns get one number");
    }
  }

  template <class... Parts>
  void warn(const Line& line, const Parts&... parts) {
    warnings_.push_back(concat("line ", line.number, ": ", parts...));
  }

  // The first two columns are taken for the ids. Says so if the line above them suggests others.
  void warn_of_other_roles(std::size_t i, std::size_t columns) {
    if (!options_.columns.empty() || layout_.rest != 2) return;
    const Line above = i > 0 ? sample_[i - 1] : comment_.value_or(Line{});
    const Fields names = split(above, layout_.separator);
    if (names.size() != columns || columns < 2) return;
    if (find_source(names).value_or(0) != 0 || find_target(names).value_or(1) != 1 ||
        (columns > 2 && (names_no_vertex(names[0]) || names_no_vertex(names[1])))) {
      warn(above, "the columns ", excerpt(names[0].text), " and ", excerpt(names[1].text),
           " were read as source and target; --columns picks others");
    }
  }

  // Applies the caller's choice of columns. False if the header lacks one of the names.
  bool choose_columns(const Fields& header) {
    if (options_.columns.empty()) return true;
    std::vector<std::size_t> columns;
    for (const std::string& name : options_.columns) {
      if (looks_like_integer(name)) {
        const Index number = parse_int64(name).value_or(0);
        if (number < 1 || number > max_line_bytes) {
          fail<InvalidArgument>("io::read", "there is no column ", name, "; columns count from 1");
        }
        columns.push_back(number - 1);
        continue;
      }
      const auto matches = [&](const Field& f) { return lower_case(f.text) == lower_case(name); };
      const auto found = std::find_if(header.begin(), header.end(), matches);
      if (found == header.end()) return false;
      if (std::any_of(found + 1, header.end(), matches)) {
        refuse("several columns are named ", excerpt(name), "; give --columns their numbers");
      }
      columns.push_back(found - header.begin());
    }
    layout_.columns = columns;
    layout_.rest = EdgeLayout::no_rest;
    return true;
  }

  [[noreturn]] void refuse_column_names() const {
    std::string names;
    for (const std::string& name : options_.columns) names += (names.empty() ? "" : ",") + name;
    const Line& first = sample_[comment_ ? 1 : 0];
    refuse_line(first.number, "no header row has the columns ", excerpt(names),
                "; the file starts with ", excerpt(first.text));
  }

  bool has_integer_ids(const Fields& fields, std::size_t margin = 0) const {
    const auto is_id = [&](std::size_t column) {
      const std::string_view field = trim(field_text(fields, margin + column));
      return looks_like_integer(field) || parse_whole_number(field);
    };
    return is_id(layout_.columns[0]) && is_id(layout_.columns[1]);
  }

  // The number of leading columns that are empty from line `i` on, as when a table starts in a
  // spreadsheet's second column.
  std::size_t margin(std::size_t i, char separator) const {
    if (!options_.columns.empty()) return 0;
    std::size_t least = EdgeLayout::no_rest;
    for (; i < sample_.size() && least > 0; ++i) {
      const Fields fields = split(sample_[i], separator);
      const auto filled = [](const Field& field) { return !field.text.empty(); };
      least = std::min<std::size_t>(
          least, std::find_if(fields.begin(), fields.end(), filled) - fields.begin());
    }
    return least == EdgeLayout::no_rest ? 0 : least;
  }

  void skip_columns(std::size_t count) {
    layout_.columns = {count, count + 1};
    layout_.rest = count + 2;
  }

  // pandas and R number the rows in a first column that has no name.
  static bool has_row_labels(const Fields& header, const Fields& row) {
    if (header.size() < 2 || row.size() < 3 || row[0].text.empty()) return false;
    if (header[0].text.empty()) return header.size() >= 3;
    return header.size() + 1 == row.size() && header[0].quoted && row[0].quoted && !row[1].quoted;
  }

  void skip_row_labels(const Line& header) {
    skip_columns(1);
    warn(header, "the first column has no name, and was left out as row labels; --columns picks ",
         "others");
  }

  // Whether line `i` is an edge between integers, and all before it are titles or a header.
  bool try_integer_edge(std::size_t i) {
    for (const char separator : separators) {
      const Fields fields = split(sample_[i], separator);
      const std::size_t empty = margin(i, separator);
      if (!has_integer_ids(fields, empty)) continue;
      // Tabs that only indent or align are blanks like any others.
      if (separator == '\t' && empty > 0 && options_.columns.empty()) continue;
      layout_.separator = separator;
      layout_.margin = empty;
      if (empty > 0) skip_columns(empty);
      if (i > 0) accept_preamble(i, fields);
      return true;
    }
    return false;
  }

  void accept_preamble(std::size_t i, const Fields& first_edge) {
    const Fields header = split(sample_[i - 1], layout_.separator);
    const bool labelled = options_.columns.empty() && has_row_labels(header, first_edge);
    std::size_t edge_like = 0;
    for (std::size_t j = 0; j < i; ++j) {
      if (j + 1 == i && labelled) break;
      const Fields fields = split(sample_[j], layout_.separator);
      const std::string_view source = field_text(fields, layout_.columns[0]);
      const std::string_view target = field_text(fields, layout_.columns[1]);
      // "Survey 2024" is a title if a header follows it. Otherwise it is parsed, and refused
      // unless names are allowed.
      const bool numeric = looks_like_number(source) || looks_like_number(target);
      if (numeric && (j + 1 == i || (looks_like_number(source) && fields.size() <= 2))) {
        first_suspect_ = j;
        return;
      }
      edge_like += !source.empty() && !target.empty() && fields.size() == first_edge.size();
    }
    if (options_.allow_names && edge_like > 1) {
      first_suspect_ = 0;
      return;
    }
    layout_.has_header = true;
    if (labelled) skip_row_labels(sample_[i - 1]);
    if (edge_like > 1 || (edge_like == 1 && options_.allow_names)) warn_skipped(i);
  }

  void warn_skipped(std::size_t count) {
    warn(sample_[0], excerpt(sample_[0].text),
         count > 1 ? concat(" and ", count - 1, " more were") : " was",
         " taken for a title or header, not for data");
  }

  // Whether line `i` names the columns that were asked for, or a source and a target.
  bool try_header(std::size_t i, bool by_name) {
    for (const char separator : separators) {
      Fields header = split(sample_[i], separator);
      const auto source = find_source(header);
      const auto target = find_target(header);
      if (by_name ? !choose_columns(header) : !source || !target) continue;
      // A title such as "Links from pages to pages" has more words than the table has columns.
      if (!by_name && separator == ' ' && !table_follows(i, header.size())) continue;

      layout_.separator = separator;
      layout_.has_header = true;
      const Fields row = i + 1 < sample_.size() ? split(sample_[i + 1], separator) : Fields();
      if (options_.columns.empty() && source && target) {
        if (has_row_labels(header, row) && !header[0].text.empty()) header.emplace(header.begin());
        follow_header(sample_[i], header);
      }
      if (i + 1 < sample_.size() && !has_integer_ids(row)) match_separator_to(sample_[i + 1]);
      for (std::size_t j = by_name && comment_ ? 1 : 0; j < i; ++j) {
        if (split(sample_[j], separator).size() == header.size()) {
          warn_skipped(i);
          break;
        }
      }
      return true;
    }
    return false;
  }

  bool table_follows(std::size_t i, std::size_t columns) const {
    if (i + 1 == sample_.size()) return true;
    const Fields next = split(sample_[i + 1], ' ');
    if (find_source(next) && find_target(next)) return false;
    return std::any_of(sample_.begin() + i + 1, sample_.end(),
                       [&](const Line& line) { return split(line, ' ').size() >= columns; });
  }

  // A header that was typed in by hand need not use the separator of the data.
  void match_separator_to(const Line& line) {
    for (const char separator : separators) {
      if (has_integer_ids(split(line, separator))) {
        layout_.separator = separator;
        return;
      }
    }
  }

  // Puts source, target and weight first, wherever the header has them. Where the ids lead,
  // nothing moves unless the weight is needed as a number.
  void follow_header(const Line& line, const Fields& header) {
    const std::size_t source = find_source(header).value_or(0);
    const std::size_t target = find_target(header).value_or(1);
    const auto weight = find_weight(header);
    if (source == 0 && target == 1 && (weight.value_or(2) == 2 || !options_.parse_weights)) return;
    layout_.columns = {source, target};
    layout_.rest = header.size();
    if (weight) layout_.columns.push_back(*weight);
    const std::vector<std::size_t> placed = layout_.columns;
    for (std::size_t column = 0; column < header.size(); ++column) {
      const bool row_labels = column < std::min(source, target) && header[column].text.empty();
      if (!row_labels && std::find(placed.begin(), placed.end(), column) == placed.end()) {
        layout_.columns.push_back(column);
      }
    }
    warn(line, "following the header, the source is column ", source + 1,
         weight ? concat(", the weight column ", *weight + 1) : std::string(),
         " and the target column ", target + 1, "; --columns picks others");
  }

  // No early line joins two integers, so the vertices have names. Returns the first line of data.
  std::size_t find_named_edges() {
    const auto has_ids = [&](const Line& line, char separator) {
      const Fields fields = split(line, separator);
      return !field_text(fields, layout_.columns[0]).empty() &&
             !field_text(fields, layout_.columns[1]).empty();
    };
    for (const char separator : separators) {
      layout_.separator = separator;
      const auto splits = [&](const Line& line) { return has_ids(line, separator); };
      const std::size_t count = std::count_if(sample_.begin(), sample_.end(), splits);
      if (2 * count > sample_.size()) break;
    }

    std::size_t first = 0;
    const auto is_title = [&](const Line& line) {
      const Fields fields = split(line, layout_.separator);
      return fields.size() == 1 && layout_.separator != ' ' && !looks_like_number(fields[0].text);
    };
    while (first < max_title_lines && first + 1 < sample_.size() && is_title(sample_[first])) {
      ++first;
    }
    if (first + 1 < sample_.size()) {
      const Fields header = split(sample_[first], layout_.separator);
      const Fields row = split(sample_[first + 1], layout_.separator);
      if (options_.columns.empty() && has_row_labels(header, row)) {
        skip_row_labels(sample_[first++]);
      } else if (heads_numbers(header, row)) {
        ++first;
      }
    }
    if (first > 0) warn_skipped(first);
    return first;
  }

  // Whether words stand above numbers: only words, since a row of data may have "NA" for one.
  static bool heads_numbers(const Fields& header, const Fields& row) {
    const auto numeric = [](const Field& field) { return looks_like_number(field.text); };
    if (std::any_of(header.begin(), header.end(), numeric)) return false;
    return std::any_of(row.begin(), row.begin() + std::min(row.size(), header.size()), numeric);
  }

  EdgeLayout start_at(std::size_t i) {
    i = first_suspect_.value_or(i);
    if (i == sample_.size()) return layout_;
    layout_.body = text_.substr(sample_[i].text.data() - text_.data());
    layout_.first_line = sample_[i].number;
    const Fields fields = split(sample_[i], layout_.separator);
    layout_.has_further_columns = layout_.columns.size() > 2 || fields.size() > layout_.rest;
    check_columns_exist(i);
    warn_of_other_roles(i, fields.size());
    return layout_;
  }

  void check_columns_exist(std::size_t first) const {
    if (options_.columns.empty() || layout_.has_header) return;
    std::size_t widest = 0;
    for (std::size_t i = first; i < sample_.size(); ++i) {
      widest = std::max(widest, split(sample_[i], layout_.separator).size());
    }
    const std::size_t last = *std::max_element(layout_.columns.begin(), layout_.columns.end());
    if (last >= widest && sample_.size() < sample_lines) {
      refuse_line(sample_[first].number, "--columns asks for column ", last + 1,
                  ", but no line has more than ", widest);
    }
  }

  std::string_view text_;
  const io::ReadOptions& options_;
  std::vector<std::string>& warnings_;
  std::vector<Line> sample_;     // The first lines that are neither empty nor comments.
  std::optional<Line> comment_;  // The last one before them, without its mark.
  std::optional<std::size_t> first_suspect_;  // A line of the preamble that may be data.
  EdgeLayout layout_;
};

}  // namespace

EdgeLayout detect_edge_layout(std::string_view text, const io::ReadOptions& options,
                              std::vector<std::string>& warnings) {
  return Detector(text, options, warnings).detect();
}

}  // namespace zipstride::detail::files
