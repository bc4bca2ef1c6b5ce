// Reads Matrix Market coordinate files.
#include <algorithm>
#include <limits>

#include "../text/chunks.hpp"
#include "../text/lines.hpp"
#include "../text/numbers.hpp"
#include "../text/scan.hpp"
#include "formats.hpp"

namespace zipstride::detail::files {
namespace {

// The banner and the size line: all that is needed to parse any range of entry lines.
struct MatrixHeader {
  ValueKind kind = ValueKind::none;
  Symmetry symmetry = Symmetry::general;
  Index num_rows = 0, num_cols = 0, entries = 0;
  Index size_line = 0;
  bool keeps_comments = false;
};

// The words that follow "%%MatrixMarket", in lower case.
std::optional<std::string> find_banner(Lines& lines) {
  constexpr std::string_view keyword = "matrixmarket";
  while (const std::optional<Line> next = lines.next()) {
    const std::string_view line = trim(next->text);
    if (line.empty()) continue;
    // A spreadsheet may have quoted the line. It is still no edge list.
    const std::size_t mark = line[0] == '"' ? 1 : 0;
    if (mark == line.size() || !is_comment_mark(line[mark])) break;
    const std::size_t first = std::min(line.find_first_not_of("%\" \t"), line.size());
    const std::string words = lower_case(line.substr(first));
    if (!starts_with(words, keyword)) continue;
    // "% MatrixMarket export" is an ordinary comment.
    const std::string_view rest = trim(std::string_view(words).substr(keyword.size()));
    if (line[first - 1] == '%' || starts_with(rest, "matrix")) return std::string(rest);
  }
  return std::nullopt;
}

void parse_banner(std::string_view banner, Index line, MatrixHeader& header) {
  Cursor words(banner, line);
  const auto choose = [&](const char* what, std::initializer_list<std::string_view> choices) {
    const std::string_view word = words.word();
    const auto* const found = std::find(choices.begin(), choices.end(), word);
    if (found != choices.end()) return found - choices.begin();
    std::string list;
    for (const std::string_view choice : choices) list += concat(list.empty() ? "" : ", ", choice);
    refuse_line(line, "the banner's ", what, " is ", word.empty() ? "missing" : excerpt(word),
                "; zipstride reads ", list);
  };
  choose("object", {"matrix"});
  choose("format", {"coordinate"});
  constexpr ValueKind kinds[] = {ValueKind::real, ValueKind::int64, ValueKind::complex,
                                 ValueKind::none, ValueKind::real,  ValueKind::uint64};
  header.kind = kinds[choose(
      "field", {"real", "integer", "complex", "pattern", "double", "unsigned-integer"})];
  header.symmetry = static_cast<Symmetry>(
      choose("symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"}));
  if (header.symmetry == Symmetry::skew &&
      (header.kind == ValueKind::none || header.kind == ValueKind::uint64)) {
    refuse_line(line, "a skew-symmetric matrix needs values that can be negated");
  }
}

// Nothing but a comment may follow the last field.
bool at_last_field(Cursor& cursor) {
  cursor.skip_blanks();
  return cursor.at_line_end() || is_comment_mark(cursor.peek());
}

void parse_size_line(Lines& lines, MatrixHeader& header) {
  std::optional<Line> next = lines.next();
  for (; next && (trim(next->text).empty() || is_comment_mark(trim(next->text)[0]));
       next = lines.next()) {
  }
  if (!next) refuse_line(lines.number(), "the size line (rows, columns, entries) is missing");
  Cursor cursor(next->text, header.size_line = next->number);
  bool valid = true;
  for (Index* size : {&header.num_rows, &header.num_cols, &header.entries}) {
    *size = parse_whole_number(cursor.word()).value_or(-1);
    valid = valid && *size >= 0;
  }
  valid = valid && at_last_field(cursor);
  const std::string_view line = cursor.next_line();
  if (!valid) {
    refuse_line(header.size_line, "expected the size line, three counts (rows, columns, entries) ",
                "separated by blanks, but found ", excerpt(line));
  }
  if (header.symmetry != Symmetry::general && header.num_rows != header.num_cols) {
    refuse_line(header.size_line, "a matrix with a symmetry must be square, but this one is ",
                header.num_rows, " x ", header.num_cols);
  }
}

// Takes the next word if it is a number in the plainest spelling, as nearly all are.
template <class T>
bool take_plain(Cursor& cursor, T& value) {
  cursor.skip_blanks();
  const char* const first = cursor.position();
  const auto [end, error] = scan(first, cursor.end(), value);
  cursor.move_to(end);
  if (error == std::errc() && cursor.at_word_end()) return true;
  cursor.move_to(first);
  return false;
}

[[gnu::noinline]] std::string_view required_word(Cursor& cursor, const char* what) {
  const std::string_view word = cursor.word();
  if (word.empty()) refuse_line(cursor.line(), "the ", what, " is missing");
  return word;
}

[[gnu::noinline]] Index whole_number(std::string_view word, Index line, const char* what) {
  const auto value = parse_whole_number(word);
  if (!value) refuse_line(line, "the ", what, " ", excerpt(word), " ", why_not_whole(word));
  return *value;
}

inline Index take_id(Cursor& cursor, Index extent, const char* what) {
  Index id = 0;
  if (!take_plain(cursor, id)) id = whole_number(required_word(cursor, what), cursor.line(), what);
  if (id < 1 || id > extent) {
    refuse_line(cursor.line(), "the ", what, " ", id, " lies outside 1..", extent,
                id == 0 ? "; Matrix Market counts from 1" : "");
  }
  return id - 1;
}

void take_value(Cursor& cursor, const MatrixHeader& header, std::int64_t& value) {
  const bool skew = header.symmetry == Symmetry::skew;
  if (!take_plain(cursor, value)) {
    const std::string_view word = required_word(cursor, "value");
    if (!skew && !parse_int64(word) && parse_uint64(word)) {
      throw NeedsWider{ValueKind::uint64, 0, {}};
    }
    if (parse_real(word) && !looks_like_integer(word) && !parse_whole_number(word)) {
      refuse_line(cursor.line(), "the value ", excerpt(word),
                  " is not an integer; if it is right, change the banner's field to real");
    }
    value = whole_number(word, cursor.line(), "value");
  }
  if (skew && value == std::numeric_limits<std::int64_t>::min()) {
    refuse_line(cursor.line(), "the mirror image of ", value, " does not fit 64 bits");
  }
}

void take_value(Cursor& cursor, const MatrixHeader&, std::uint64_t& value) {
  if (take_plain(cursor, value)) return;
  const std::string_view word = required_word(cursor, "value");
  const auto parsed = parse_uint64(word);
  if (!parsed) {
    refuse_line(cursor.line(), "the value ", excerpt(word), " is not an unsigned 64-bit integer, ",
                "which the banner or a value of 2^63 or more calls for");
  }
  value = *parsed;
}

void take_value(Cursor& cursor, const MatrixHeader&, double& value) {
  if (take_plain(cursor, value)) return;
  const std::string_view word = required_word(cursor, "value");
  const auto parsed = parse_real(word);
  if (!parsed) refuse_line(cursor.line(), "the value ", excerpt(word), " ", why_not_real(word));
  value = *parsed;
}

void take_value(Cursor& cursor, const MatrixHeader& header, std::complex<double>& value) {
  double real = 0;
  double imaginary = 0;
  take_value(cursor, header, real);
  if (at_last_field(cursor)) refuse_line(cursor.line(), "the imaginary part is missing");
  take_value(cursor, header, imaginary);
  value = {real, imaginary};
}

// Takes plain lines of a pattern. False, with none taken, if an id lies outside the shape.
bool take_pairs(const MatrixHeader& header, Cursor& cursor, const char* stop, io::Graph& graph,
                Index& slot) {
  Cursor ahead = cursor;
  Index *const rows = graph.rows.data() + slot, *const cols = graph.cols.data() + slot;
  const Index count = scan_pairs(ahead, stop, ' ', rows, cols), last_row = header.num_rows - 1,
              last_col = header.num_cols - 1;
  Index signs = 0;
  for (Index i = 0; i < count; ++i) {
    const Index row = --rows[i], col = --cols[i];
    signs |= row | col | (last_row - row) | (last_col - col);
  }
  if (signs < 0) return false;
  cursor = ahead;
  slot += count;
  return true;
}

template <class Values>
[[gnu::flatten]] void parse_lines(const MatrixHeader& header, Chunk& chunk,
                                  [[maybe_unused]] Values& values) {
  io::Graph& graph = chunk.part;
  Cursor cursor(chunk.text, 1);
  const char* const stop = chunk.text.data() + chunk.stop;
  Index slot = 0;
  [[maybe_unused]] bool hurries = true;
  const auto keep_comment = [&] {
    if (header.keeps_comments && !cursor.at_line_end())
      chunk.notes.keep_comment(cursor.rest().substr(0, cursor.rest().find_first_of("\r\n")));
  };
  for (; cursor.position() < stop; cursor.next_line()) {
    if constexpr (std::is_same_v<Values, std::monostate>) {
      if (hurries) hurries = take_pairs(header, cursor, stop, graph, slot);
      if (cursor.position() >= stop) break;
    }
    if (at_last_field(cursor)) {
      keep_comment();
      continue;
    }
    graph.rows[slot] = take_id(cursor, header.num_rows, "row");
    graph.cols[slot] = take_id(cursor, header.num_cols, "column");
    if constexpr (!std::is_same_v<Values, std::monostate>) take_value(cursor, header, values[slot]);
    if (!at_last_field(cursor)) {
      refuse_line(cursor.line(), "the field ", excerpt(cursor.word()),
                  " is one more than the banner allows");
    }
    keep_comment();
    ++slot;
  }
  chunk.entries = slot;
  chunk.used = cursor.position() - chunk.text.data();
  chunk.lines = cursor.line() - 1;
}

[[noreturn]] void refuse_count(const MatrixHeader& header, Index found) {
  refuse_line(header.size_line, "the size line declares ", header.entries,
              " entries, but the file holds ", found,
              found < header.entries ? "; it may be cut short, or have no size line" : "");
}

}  // namespace

bool has_matrix_banner(Source& source, Index offset) {
  Lines lines(source, offset);
  return find_banner(lines).has_value();
}

void read_matrix_market(Source& source, Index offset, Collector& collector) {
  Lines lines(source, offset);
  const auto banner = find_banner(lines);
  if (!banner) {
    refuse_line(1, "the Matrix Market banner is missing; add one such as ",
                "'%%MatrixMarket matrix coordinate real general', or rename an edge list to .txt");
  }
  MatrixHeader header;
  header.keeps_comments = collector.request.keeps_comments;
  const Index banner_line = lines.number() - 1;
  parse_banner(*banner, banner_line, header);
  parse_size_line(lines, header);
  // No entry is shorter than "1 1\n", so an absurd claim is refused without reading on.
  if (source.access() == Source::Access::parallel && header.entries > max_line_bytes) {
    if (const Index room = (source.size() - lines.offset() + 1) / 4; header.entries > room) {
      refuse_line(header.size_line, "the size line declares ", header.entries,
                  " entries, but the file has room for at most ", room);
    }
  }
  io::Graph& graph = collector.reading.graph;
  graph.num_rows = header.num_rows;
  graph.num_cols = header.num_cols;
  graph.id_base = 1;
  graph.format = io::Format::matrix_market;

  TextBody body{source, lines.offset(), lines.number(), header.kind, [&](Chunk& chunk) {
                  std::visit([&](auto& values) { parse_lines(header, chunk, values); },
                             chunk.part.values);
                  mirror_chunk(header.symmetry, chunk);
                }};
  Notes notes;
  try {
    notes = parse_text(body, collector);
  } catch (const NeedsWider& wider) {
    body.kind = wider.kind;
    notes = parse_text(body, collector);
  }
  const Triangles& triangles = notes.triangles;
  const Index found =
      collector.request.team.sum(collector.reading.entries) - triangles.above - triangles.below;
  if (found != header.entries) refuse_count(header, found);
  if (triangles.were_already_mirrored()) {
    refuse_line(banner_line, "the banner declares a symmetry, but each entry's mirror image is ",
                "stored too; if the file holds the whole matrix, change the banner to 'general'");
  }
  if (!header.keeps_comments) return;
  Notes above;
  for (Lines again(source, offset); const auto line = again.next();) {
    if (line->number == header.size_line) break;
    if (line->number != banner_line && !trim(line->text).empty()) above.keep_comment(line->text);
  }
  collector.reading.comments = above.comments + notes.comments;
}

}  // namespace zipstride::detail::files
