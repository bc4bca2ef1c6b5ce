#include "matrix_market.hpp"

#include <limits>
#include <optional>
#include <utility>

#include "../text/cursor.hpp"
#include "../text/numbers.hpp"
#include "../text/scan.hpp"

namespace zipstride::detail::files {
namespace {

// Moves past comments and blank lines, to the first character of anything else.
bool find_content(Cursor& cursor) {
  while (!cursor.done()) {
    cursor.skip_blanks();
    if (!cursor.at_line_end() && !is_comment_mark(cursor.peek())) return true;
    cursor.next_line();
  }
  return false;
}

// The words that follow "%%MatrixMarket", in lower case. Leaves the cursor on the next line.
std::optional<std::string> find_banner(Cursor& cursor) {
  constexpr std::string_view keyword = "matrixmarket";
  while (!cursor.done()) {
    const std::string_view line = trim(cursor.next_line());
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

void parse_size_line(Cursor& cursor, MatrixHeader& header) {
  if (!find_content(cursor)) {
    refuse_line(cursor.line(), "the size line (rows, columns, entries) is missing");
  }
  header.size_line = cursor.line();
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
      throw NeedsWiderValues{ValueKind::uint64};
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

template <class Values>
[[gnu::flatten]] void parse_lines(const MatrixHeader& header, Chunk& chunk, io::Graph& graph,
                                  [[maybe_unused]] Values& values) {
  Cursor cursor(chunk.text, chunk.first_line);
  Index slot = chunk.first_slot;
  for (; find_content(cursor); cursor.next_line(), ++slot) {
    graph.rows[slot] = take_id(cursor, header.num_rows, "row");
    graph.cols[slot] = take_id(cursor, header.num_cols, "column");
    if constexpr (!std::is_same_v<Values, std::monostate>) take_value(cursor, header, values[slot]);
    if (!at_last_field(cursor)) {
      refuse_line(cursor.line(), "the field ", excerpt(cursor.word()),
                  " is one more than the banner allows");
    }
  }
  chunk.entries = slot - chunk.first_slot;
}

[[noreturn]] void refuse_count(const MatrixHeader& header, Index found) {
  refuse_line(header.size_line, "the size line declares ", header.entries,
              " entries, but the file holds ", found,
              found < header.entries ? "; it may be cut short, or have no size line" : "");
}

template <class T>
T mirrored(T value, Symmetry symmetry) {
  if constexpr (std::is_same_v<T, std::complex<double>>) {
    if (symmetry == Symmetry::hermitian) return std::conj(value);
  }
  return symmetry == Symmetry::skew ? -value : value;
}

}  // namespace

bool has_matrix_banner(std::string_view text) {
  Cursor cursor(text, 1);
  return find_banner(cursor).has_value();
}

MatrixHeader parse_matrix_header(std::string_view text) {
  Cursor cursor(text, 1);
  const auto banner = find_banner(cursor);
  if (!banner) {
    refuse_line(1, "the Matrix Market banner is missing; add one such as ",
                "'%%MatrixMarket matrix coordinate real general', or rename an edge list to .txt");
  }
  MatrixHeader header;
  parse_banner(*banner, cursor.line() - 1, header);
  parse_size_line(cursor, header);
  header.body = cursor.rest();
  return header;
}

void parse_matrix_lines(const MatrixHeader& header, Chunk& chunk, io::Graph& graph) {
  std::visit([&](auto& values) { parse_lines(header, chunk, graph, values); }, graph.values);
}

Triangles mirror_entries(Symmetry symmetry, io::Graph& graph) {
  if (symmetry == Symmetry::general) return {};
  const io::Column<Index> rows = std::move(graph.rows), cols = std::move(graph.cols);
  Triangles stored;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    stored.above += rows[i] < cols[i];
    stored.below += rows[i] > cols[i];
  }

  const auto doubled = [&](const auto& column, const auto& image) {
    std::decay_t<decltype(column)> result(rows.size() + stored.above + stored.below);
    auto* next = result.data();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      *next++ = column[i];
      if (rows[i] != cols[i]) *next++ = image(i);
    }
    return result;
  };
  visit_values(graph.values, [&](auto& values) {
    values = doubled(values, [&](std::size_t i) { return mirrored(values[i], symmetry); });
  });
  if (auto& offsets = graph.text_offsets; !offsets.empty()) {
    offsets = doubled(offsets, [&](std::size_t i) { return offsets[i]; });
  }
  graph.rows = doubled(rows, [&](std::size_t i) { return cols[i]; });
  graph.cols = doubled(cols, [&](std::size_t i) { return rows[i]; });
  return stored;
}

io::Graph read_matrix_market(std::string_view text, const io::ReadOptions& options,
                             const Team& team) {
  MatrixHeader header = parse_matrix_header(text);
  // No entry is shorter than "1 1\n", so an absurd claim is refused without reading on.
  const Index room = static_cast<Index>(header.body.size() + 1) / 4;
  if (header.entries > room && header.entries > max_line_bytes) {
    refuse_line(header.size_line, "the size line declares ", header.entries,
                " entries, but the file has room for at most ", room);
  }

  io::Graph graph;
  const auto parse = [&] {
    parse_chunks(
        header.body, header.size_line + 1, header.kind, options.threads, options.progress,
        [&](Chunk& chunk, io::Graph& into) { parse_matrix_lines(header, chunk, into); }, team,
        graph);
  };
  ValueKind needed = header.kind;
  try {
    parse();
  } catch (const NeedsWiderValues& wider) {
    needed = wider.kind;
  }
  needed = widest(needed, team);
  if (std::exchange(header.kind, needed) != needed) parse();
  const Index found = team.sum(static_cast<Index>(graph.rows.size()));
  if (found != header.entries) refuse_count(header, found);

  if (const Triangles stored = mirror_entries(header.symmetry, graph);
      team.any(stored.above > 0) && team.any(stored.below > 0)) {
    graph.warnings.emplace_back(
        "the banner declares a symmetry, but both triangles hold entries; all were mirrored");
  }
  graph.num_rows = header.num_rows;
  graph.num_cols = header.num_cols;
  graph.id_base = 1;
  graph.format = io::Format::matrix_market;
  return graph;
}

}  // namespace zipstride::detail::files
