#include "edge_lines.hpp"

#include <algorithm>

#include "../text/numbers.hpp"
#include "../text/scan.hpp"
#include "comment_or_edge.hpp"
#include "networkx_attributes.hpp"

namespace zipstride::detail::files {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// "007", "+7" and "-0".
bool is_padded(std::string_view digits) {
  return digits[0] == '+' ||
         (digits.size() > 1 &&
          (digits[0] == '0' ? is_digit(digits[1]) : digits[0] == '-' && digits[1] == '0'));
}

class LineParser {
 public:
  LineParser(const Dialect& dialect, const ReadRequest& request, Chunk& chunk)
      : dialect_(dialect),
        request_(request),
        chunk_(chunk),
        part_(chunk.part),
        parses_weights_(request.parse_weights && dialect.may_have_weights),
        to_table_(request.cells == ReadRequest::Cells::to_table),
        keeps_padding_(to_table_ && !dialect.padded && (dialect.text_ids || !dialect.padded_ids)),
        takes_any_spelling_(request.ids == io::IdKind::integer || dialect.vertices_and_edges),
        mark_(dialect.separator[0]) {}

  void parse() {
    const bool dimacs = dialect_.vertices_and_edges.has_value();
    const bool ids_lead = !dialect_.text_ids && dialect_.separator.size() == 1 &&
                          dialect_.columns.size() == 2 && dialect_.columns[0] == (dimacs ? 1 : 0) &&
                          dialect_.rest == dialect_.columns[0] + 2 &&
                          dialect_.columns[1] == dialect_.columns[0] + 1;
    const bool only_ids = ids_lead && !dimacs && !dialect_.has_further;
    const char* const stop = chunk_.text.data() + std::max<Index>(chunk_.stop, 0);
    Cursor cursor(chunk_.text, 1);
    while (cursor.position() < stop) {
      if (only_ids)
        slot_ +=
            scan_pairs(cursor, stop, mark_, part_.rows.data() + slot_, part_.cols.data() + slot_);
      if (cursor.position() >= stop) break;
      const Cursor start = cursor;
      line_ = cursor.line();
      const char* const after_ids = ids_lead ? take_plain_ids(cursor, dimacs) : nullptr;
      if (after_ids != nullptr && !dimacs && take_last_weight(cursor)) continue;
      const std::string_view line = cursor.next_line();
      if (after_ids == nullptr || !take_rest(line.substr(after_ids - line.data()))) {
        if (skips(line)) continue;
        if (!split_whole_record(line, cursor)) {
          cursor = start;
          break;
        }
        if (is_empty_row(fields_) || ((!dialect_.text_ids || width_ == 1) && holds_only_blanks()))
          continue;
        take_any_ids(line);
      }
      if (dimacs) {
        if (std::min(part_.rows[slot_], part_.cols[slot_]) < 1)
          refuse_line(line_, "DIMACS counts its vertices from 1");
        --part_.rows[slot_];
        --part_.cols[slot_];
      }
      if (!further_.empty() || part_.values.index() != 0) take_further_columns();
      ++slot_;
    }
    chunk_.entries = slot_;
    chunk_.used = cursor.position() - chunk_.text.data();
    chunk_.lines = cursor.line() - 1;
    if (!chunk_.further_text.empty()) pad_further_offsets();
  }

 private:
  bool separates(char c) const { return mark_ == ' ' ? is_blank(c) : c == mark_; }

  // The common line: digits, one separator, digits. Returns their end, or null for any other line.
  const char* take_plain_ids(Cursor& cursor, bool dimacs) {
    const char *first = cursor.position(), *const end = cursor.end();
    if (dimacs) {
      if (!starts_with(cursor.rest(), "a ")) return nullptr;
      first += 2;
    }
    const auto take = [&](const char* at, Index& id) -> const char* {
      const bool quoted = at != end && *at == '"';
      const char* const digits = quoted ? at + 1 : at;
      const auto [last, error] = scan(digits, end, id);
      if (error != std::errc() || (quoted && (last == end || *last != '"'))) return nullptr;
      if (*digits <= '0' && !takes_any_spelling_ &&
          is_padded({digits, static_cast<std::size_t>(last - digits)}))
        return nullptr;
      return quoted ? last + 1 : last;
    };
    const char* const source = take(first, part_.rows[slot_]);
    if (source == nullptr || source == end || !separates(*source)) return nullptr;
    const char* const target = take(source + 1, part_.cols[slot_]);
    if (target == nullptr || (target != end && !is_line_end(*target) && !separates(*target)))
      return nullptr;
    cursor.move_to(target);
    return target;
  }

  // Ends the entry, if all that follows its ids is a weight in the plainest spelling.
  bool take_last_weight(Cursor& cursor) {
    if (cursor.at_line_end()) return false;
    std::from_chars_result weight{nullptr, std::errc::invalid_argument};
    auto* const reals = std::get_if<io::Column<double>>(&part_.values);
    if (reals != nullptr) {
      weight = scan(cursor.position() + 1, cursor.end(), (*reals)[slot_]);
    } else if (auto* const integers = std::get_if<io::Column<Index>>(&part_.values)) {
      weight = scan(cursor.position() + 1, cursor.end(), (*integers)[slot_]);
    }
    if (weight.ec != std::errc() || weight.ptr == cursor.end() || !is_line_end(*weight.ptr))
      return false;
    const std::string_view text(cursor.position() + 1, weight.ptr - cursor.position() - 1);
    if (reals != nullptr) check_real(text, (*reals)[slot_]);
    if (keeps_spelling(text)) {
      start_further_text();
      chunk_.further_text.append(1, spelling_mark).append(text).append({spelling_mark, '\n'});
    }
    cursor.move_to(weight.ptr);
    cursor.next_line();
    ++slot_;
    return true;
  }

  // False if the record goes on in the next line.
  bool take_rest(std::string_view rest) {
    further_.clear();
    if (rest.empty()) return true;
    const std::size_t count =
        split_fields(rest.substr(1), dialect_.separator, further_, keeps_padding_);
    check_width(count + 2);
    if (to_table_ && mark_ != ' ') further_.resize(std::max<std::size_t>(count, 1));
    return !any_unclosed(further_);
  }

  void check_width(std::size_t cells) const {
    if (cells > max_cells) refuse_line(line_, "has more than the limit of ", max_cells, " cells");
  }

  bool holds_only_blanks() const {
    return std::all_of(fields_.begin(), fields_.end(),
                       [](const Field& field) { return trim(field.text).empty(); });
  }

  bool skips(std::string_view line) {
    bool skipped = is_comment(line) && !is_edge_despite_mark(dialect_, request_, line, line_);
    if (!skipped && dialect_.vertices_and_edges) {
      const std::string_view kind = Cursor(line, line_).word();
      skipped = kind == "c" || kind == "n";  // The second describes a vertex.
      if (!skipped && !kind.empty() && kind != "a" && kind != "e")
        refuse_line(line_, "a DIMACS line starts with a, e, c or n, but this is ", excerpt(line));
    }
    if (skipped && request_.keeps_comments) chunk_.notes.keep_comment(line);
    return skipped;
  }

  // Takes in further lines while a quote is open. False if the window ends first.
  bool split_whole_record(std::string_view record, Cursor& cursor) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it reaches beyond the record.
    const std::string_view rest(record.data(), cursor.end() - record.data());
    const std::size_t first_line = record.size();
    for (;;) {
      width_ = split_record(record, dialect_.separator, fields_, keeps_padding_);
      check_width(width_);
      const auto open =
          std::find_if(fields_.begin(), fields_.end(), [](const Field& f) { return f.unclosed; });
      if (open == fields_.end() || mark_ == ' ') break;
      const std::size_t close =
          closing_quote(rest.substr(0, max_line_bytes), trim(open->text).data() - rest.data());
      if (close == nowhere && !chunk_.ends_input && length_of(rest) <= max_line_bytes) return false;
      if (close == nowhere)
        refuse_line(line_, "the quote that opens ", excerpt(open->text), " is never closed");
      while (cursor.position() <= rest.data() + close) {
        const std::string_view next = cursor.next_line();
        record = rest.substr(0, next.data() + next.size() - rest.data());
      }
    }
    if (record.size() == first_line) return true;
    for (const Field& field : fields_) {
      if (!field.quoted && field.text.find_first_of("\r\n") != nowhere)
        refuse_line(line_, "the quote that opens ", excerpt(field.text),
                    " does not close at the end of a field");
    }
    return true;
  }

  std::optional<Index> integer_id(const Fields& fields, std::size_t which) const {
    return parse_whole_number(trim(field_text(fields, dialect_.columns[which])));
  }

  void take_any_ids(std::string_view line) {
    // A file of tabs may have lines that were typed with spaces, or aligned with several tabs.
    if (mark_ == '\t' && !dialect_.text_ids && dialect_.rest == 2 && request_.separator.empty() &&
        !(integer_id(fields_, 0) && integer_id(fields_, 1)) && !lacks_a_cell() &&
        line.find('"') == nowhere && trim(field_text(fields_, 1)).empty()) {
      Fields words;
      const std::size_t count = split_record(line, " ", words);
      if (integer_id(words, 0) && integer_id(words, 1))
        std::tie(fields_, width_) = std::tie(words, count);
    }
    for (std::size_t column = 0; column < dialect_.margin; ++column) {
      if (!trim(field_text(fields_, column)).empty())
        refuse_line(line_, "column ", column + 1, " is filled here, but empty on the first lines");
    }
    part_.rows[slot_] = id(0, "source", line);
    part_.cols[slot_] = id(1, "target", line);
    further_.clear();
    for (std::size_t i = 2; i < dialect_.columns.size(); ++i) {
      const std::size_t column = dialect_.columns[i];
      further_.push_back(column < fields_.size() ? fields_[column] : Field());
    }
    if (to_table_) fields_.resize(width_);
    for (std::size_t i = dialect_.rest; i < fields_.size(); ++i) further_.push_back(fields_[i]);
    if (request_.keeps_comments) note_cells_left_out();
    if (to_table_) return;
    while (!further_.empty() && further_.back().text.empty()) further_.pop_back();
  }

  void note_cells_left_out() {
    const std::vector<std::size_t>& kept = dialect_.columns;
    for (std::size_t i = 0; i < std::min(fields_.size(), dialect_.rest); ++i) {
      chunk_.notes.left_cells |=
          !fields_[i].text.empty() && std::find(kept.begin(), kept.end(), i) == kept.end();
    }
  }

  // In a table with weights, "1<tab><tab>5" has lost its target; it is not the edge (1, 5).
  bool lacks_a_cell() const {
    return dialect_.has_further &&
           (field_text(fields_, 0).empty() || (fields_.size() > 2 && fields_[1].text.empty()));
  }

  Index id(std::size_t which, const char* role, std::string_view line) {
    const std::size_t column = dialect_.columns[which];
    const std::string_view text = trim(field_text(fields_, column));
    if (field_text(fields_, column).empty()) {
      const bool is_first = line == dialect_.first_edge.text && width_ == 1;
      refuse_line(line_, "the ", role, " (column ", column + 1, ") is missing from ", excerpt(line),
                  is_first
                      ? concat("; if this is a count or a title, ", request_.spelled.skip_lines,
                               " ", dialect_.first_edge.number, " drops it")
                      : std::string());
    }
    if (dialect_.text_ids) {
      check_one_line(fields_[column]);
      const bool trims = !fields_[column].quoted && !keeps_padded_names(dialect_, request_);
      append_value(trims ? Field{text} : fields_[column], chunk_.names);
      chunk_.names += '\n';
      return 0;
    }
    Index plain = 0;
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it may read ahead in the chunk.
    const auto [end, error] = scan(text.data(), chunk_.text.data() + chunk_.text.size(), plain);
    if (error == std::errc() && end == text.data() + text.size() && !is_padded(text)) return plain;
    const auto value = parse_whole_number(text);
    // 7.0 and 1e+05 are how a column of reals holds 7 and 100000.
    const bool was_real = value && !is_padded(text) && text.find_first_of(".+") != nowhere;
    if (value && (takes_any_spelling_ || (was_real && !request_.only_reorders))) return *value;
    found_a_name(text, role, value.has_value());
  }

  bool repeats_header() const {
    const auto is_heading = [&](std::size_t column) {
      return column < dialect_.names.size() &&
             field_text(fields_, column) == dialect_.names[column];
    };
    return is_heading(dialect_.columns[0]) && is_heading(dialect_.columns[1]);
  }

  // Makes all ids names, or refuses the line.
  [[noreturn]] void found_a_name(std::string_view text, const char* role, bool is_whole) const {
    const OptionNames& spelled = request_.spelled;
    const std::string cause = concat(
        "the ", role, " ", excerpt(text), " ",
        is_whole ? concat("is not in plain digits (", spelled.integer_ids, " reads it as a number)")
                 : why_not_whole(text));
    if (request_.ids != io::IdKind::automatic || dialect_.vertices_and_edges)
      refuse_line(line_, cause);
    if (!request_.allow_names && !request_.keep_names)
      refuse_line(line_, cause, "; if the vertices have names, ", spelled.names, " numbers them");
    if (repeats_header() && !request_.only_reorders)
      refuse_line(line_, "this repeats the header; remove it, or if it is an edge, add ",
                  spelled.text_ids);
    if (!is_whole && !looks_like_integer(text) && !is_word(text) && !dialect_.expects_names)
      refuse_line(line_, cause, "; if the vertices have names, ", spelled.text_ids, " keeps them");
    throw NeedsWider{ValueKind::none, line_, cause};
  }

  void check_one_line(const Field& field) const {
    if (field.unclosed)
      refuse_line(line_, "the quote that opens ", excerpt(field.text),
                  " is not closed; between blanks, a field cannot span lines");
    if (request_.cells != ReadRequest::Cells::to_lines || !field.quoted ||
        std::none_of(field.text.begin(), field.text.end(), is_line_end))
      return;
    refuse_line(line_, "the field ", excerpt(field.text),
                " holds a line break, but in a plain edge list a field cannot span lines; ",
                request_.spelled.table, " avoids that");
  }

  std::string column_advice() const {
    return concat("; ", request_.spelled.columns, " ", dialect_.columns[0] + 1, ",",
                  dialect_.columns[1] + 1,
                  " keeps the ids alone, and a third number picks the weight");
  }

  void take_further_columns() {
    std::size_t first = 0;
    std::string_view spelling;
    if (parses_weights_) {
      std::string_view weight = trim(field_text(further_, first++));
      if (!further_.empty() && further_[0].braced) {
        attributes_.emplace(weight);
        weight = attributes_->weight;
        if (!attributes_->others.empty())
          further_.push_back({attributes_->others, false, false, true});
      }
      if (weight.empty() != (part_.values.index() == 0)) {
        refuse_line(line_,
                    weight.empty() ? "the weight is missing"
                                   : "this line has a weight, but the first edge has none",
                    column_advice());
      }
      visit_values(part_.values, [&](auto& values) { take_weight(weight, values[slot_]); });
      if (!weight.empty() && keeps_spelling(weight)) spelling = weight;
    }
    if (first >= further_.size() && spelling.empty()) return;
    chunk_.notes.width = std::max<Index>(chunk_.notes.width, further_.size() - first);
    if (request_.cells == ReadRequest::Cells::nowhere) return;
    start_further_text();
    std::string& text = chunk_.further_text;
    if (!spelling.empty()) text.append(1, spelling_mark).append(spelling) += spelling_mark;
    for (std::size_t i = first; i < further_.size(); ++i) {
      if (i > first) text += ' ';
      check_one_line(further_[i]);
      append_field(further_[i], text, to_table_ ? "{\"" : "");
    }
    text += '\n';
  }

  // Whether the weight that was just parsed would be written in another way than this.
  bool keeps_spelling(std::string_view weight) const {
    if (!request_.keeps_weight_spelling) return false;
    const auto* const reals = std::get_if<io::Column<double>>(&part_.values);
    return reals != nullptr ? !is_plain_spelling(weight, (*reals)[slot_]) : is_padded(weight);
  }

  void start_further_text() {
    pad_further_offsets();
    chunk_.further_offsets.push_back(static_cast<std::uint32_t>(chunk_.further_text.size()));
  }

  // Entries with no further columns point to a newline at the start of the text.
  void pad_further_offsets() {
    if (chunk_.further_text.empty()) chunk_.further_text = "\n";
    chunk_.further_offsets.resize(slot_, 0);
  }

  static void take_weight(std::string_view field, std::int64_t& weight) {
    const auto value = parse_int64(field);
    if (!value) throw NeedsWider{parse_uint64(field) ? ValueKind::uint64 : ValueKind::real, 0, {}};
    weight = *value;
  }

  static void take_weight(std::string_view field, std::uint64_t& weight) {
    const auto value = parse_uint64(field);
    if (!value) throw NeedsWider{ValueKind::real, 0, {}};
    weight = *value;
  }

  template <class Real>
  void take_weight(std::string_view field, Real& weight) const {
    const auto value = parse_weight(field);
    if (!value)
      refuse_line(line_, "the weight ", excerpt(field), " ", why_not_real(field), column_advice());
    weight = *value;
    chunk_.notes.decimal_commas += std::count(field.begin(), field.end(), ',');
    check_real(field, *value);
  }

  void check_real(std::string_view field, double value) const {
    if (is_rounded(field, value)) {
      refuse_line(line_, "the weight ", excerpt(field), " is an integer that a column of reals ",
                  "cannot hold exactly; write it with '.0' to have it rounded");
    }
    if (chunk_.notes.grouped_line != 0 || !may_be_grouped(field)) return;
    chunk_.notes.grouped_line = line_;
    chunk_.notes.grouped = field;
  }

  const Dialect& dialect_;
  const ReadRequest& request_;
  Chunk& chunk_;
  io::Graph& part_;
  bool parses_weights_, to_table_, keeps_padding_, takes_any_spelling_;
  char mark_;
  Index slot_ = 0, line_ = 0;
  Fields fields_, further_;
  std::size_t width_ = 0;  // Of `fields_`, with the empty ones at the end.
  std::optional<Attributes> attributes_;
};

}  // namespace

void parse_edge_lines(const Dialect& dialect, const ReadRequest& request, Chunk& chunk) {
  LineParser(dialect, request, chunk).parse();
}

bool has_weight(const Dialect& dialect, const Line& line) {
  const Fields fields = split(line, dialect.separator);
  const std::size_t column = dialect.column(2);
  return dialect.has_further && (column >= fields.size() || !fields[column].braced ||
                                 !Attributes(fields[column].text).weight.empty());
}

}  // namespace zipstride::detail::files
