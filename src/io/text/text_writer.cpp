#include "text_writer.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "cursor.hpp"
#include "numbers.hpp"

namespace zipstride::detail::files {
namespace {

constexpr Index number_bytes = 32;  // Any integer or double, and the separator before it.

// Filling up the rows below a wider header could multiply the size of a file by thousands.
constexpr std::size_t most_filled_columns = 64;

// A double gets the fewest digits that read back to the same bits.
template <class T>
char* put(char* at, char /*separator*/, T value) {
  return std::to_chars(at, at + number_bytes, value).ptr;
}

char* put(char* at, char separator, std::complex<double> value) {
  at = put(at, separator, value.real());
  *at++ = separator;
  return put(at, separator, value.imag());
}

std::string_view further_columns(const io::Graph& graph, Index entry) {
  if (graph.text_offsets.empty()) return {};
  // Sorting scattered the offsets, so every one of them misses the cache.
  constexpr Index ahead = 16;
  const auto soon = static_cast<std::size_t>(
      graph.text_offsets[std::min(entry + ahead, length_of(graph.rows) - 1)]);
  if (soon < graph.text.size()) __builtin_prefetch(&graph.text[soon]);
  if (static_cast<std::size_t>(graph.text_offsets[entry]) >= graph.text.size()) {
    fail<InvalidArgument>("io::write", "the text offset of entry ", entry, " is out of range");
  }
  return text_at(graph.text, graph.text_offsets[entry]);
}

// Whether a weight still has the value that was read from this spelling.
template <class T>
bool spells(std::string_view spelling, const T& value) {
  if constexpr (std::is_same_v<T, double>) {
    const auto read = parse_weight(spelling);
    return read && (*read == value || (std::isnan(*read) && std::isnan(value)));
  } else if constexpr (std::is_integral_v<T>) {
    return parse_int64(spelling) == static_cast<Index>(value);
  }
  return false;
}

// The ids and the value of an entry.
template <class Values>
char* put_numbers(char* at, char separator, const io::Graph& graph,
                  [[maybe_unused]] const Values& values, Index base, Index i,
                  [[maybe_unused]] std::string_view spelling) {
  at = put(at, separator, graph.rows[i] + base);
  *at++ = separator;
  at = put(at, separator, graph.cols[i] + base);
  if constexpr (!std::is_same_v<Values, std::monostate>) {
    *at++ = separator;
    at = !spelling.empty() && spells(spelling, values[i])
             ? std::copy(spelling.begin(), spelling.end(), at)
             : put(at, separator, values[i]);
  }
  return at;
}

char separator_of(io::Format format) {
  return format == io::Format::csv ? ',' : format == io::Format::tsv ? '\t' : ' ';
}

// Matrix Market knows only one mark.
std::string comments_for(io::Format format, std::string_view comments) {
  std::string lines;
  for (Cursor cursor(comments, 1); !cursor.done();) {
    const std::string_view line = cursor.next_line();
    if (format == io::Format::matrix_market && !starts_with(line, "%")) lines += '%';
    lines.append(line) += '\n';
  }
  return lines;
}

std::size_t number_columns(const io::Graph& graph) {
  const auto kind = static_cast<ValueKind>(graph.values.index());
  return kind == ValueKind::none ? 2 : kind == ValueKind::complex ? 4 : 3;
}

}  // namespace

std::vector<io::Heading> headings_of(const io::Graph& graph, std::size_t count) {
  std::vector<io::Heading> headings = graph.headings;
  const std::size_t numbers = number_columns(graph);
  const char* const names[] = {"source", "target", numbers == 4 ? "real" : "weight", "imaginary"};
  Index place = -1;
  for (const io::Heading& heading : headings) place = std::max(place, heading.place);
  for (std::size_t i = headings.size(); i < std::max(count, numbers); ++i) {
    headings.push_back({i < numbers ? names[i] : concat("column", i + 1), ++place});
  }
  return headings;
}

void append_row(const Fields& cells, io::Format format, const WriteRequest& request,
                std::string& out) {
  const char separator = separator_of(format);
  for (const Field& cell : cells) {
    if (request.formulas == io::Formulas::keep || !is_formula(cell.text)) {
      append_cell(cell, separator, out);
    } else if (request.formulas == io::Formulas::escape) {
      append_cell({"'" + std::string(cell.text), cell.quoted}, separator, out);
    } else {
      refuse("the cell ", excerpt(cell.text), " would run as a formula in a spreadsheet; ",
             request.spelled.escape_formulas, " puts ' before such cells, and ",
             request.spelled.keep_formulas, " writes them as they are");
    }
    out += separator;
  }
  out.back() = '\n';
}

TextWriter::TextWriter(const io::Graph& outline, io::Format format, const WriteRequest& request,
                       OutputFile& out, std::string_view size_line)
    : format_(format),
      request_(request),
      out_(out),
      base_(format == io::Format::matrix_market ? 1 : outline.id_base) {
  std::string head = comments_for(format, request.comments).append(size_line);
  if (is_table(format)) {
    const std::vector<io::Heading> headings = headings_of(outline);
    order_.resize(headings.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::stable_sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
      return headings[a].place < headings[b].place;
    });
    Fields names;
    for (const std::size_t column : order_) names.push_back({headings[column].name});
    if (outline.with_header) append_row(names, format, request, head);
    filled_ = outline.with_header && order_.size() <= most_filled_columns ? order_.size() : 0;
    if (std::is_sorted(order_.begin(), order_.end())) order_.clear();
  }
  if (out.team().leads()) head_.assign(head.begin(), head.end());
}

void TextWriter::format(const io::Graph& graph, Index first, Index last, Block& block) const {
  const bool table = is_table(format_), matrix = format_ == io::Format::matrix_market;
  const bool with_text = !matrix && !graph.text_offsets.empty();
  if ((!matrix && request_.row_names != nullptr) ||
      (table && (with_text || filled_ > number_columns(graph) || !order_.empty()))) {
    return format_cells(graph, first, last, block);
  }
  Block& lines = block;
  lines.resize(lines.capacity());
  std::visit(
      [&, separator = separator_of(format_), base = base_](const auto& values) {
        Index used = 0;
        for (Index i = first; i < last; ++i) {
          const auto [spelling, text] = split_spelling(with_text ? further_columns(graph, i) : "");
          const std::size_t needed = used + 4 * number_bytes + spelling.size() + text.size();
          if (needed > lines.size()) lines.resize(needed + needed / 2);
          char* at = put_numbers(lines.data() + used, separator, graph, values, base, i, spelling);
          if (!text.empty()) {
            *at++ = ' ';
            at = std::copy(text.begin(), text.end(), at);
          }
          *at++ = '\n';
          used = at - lines.data();
        }
        lines.resize(used);
      },
      graph.values);
}

// The general case: names, or cells to quote and to put in order.
void TextWriter::format_cells(const io::Graph& graph, Index first, Index last, Block& block) const {
  Fields columns, further, row;
  std::string lines, numbers;
  for (Index i = first; i < last; ++i) {
    const auto parts = split_spelling(further_columns(graph, i));
    const std::string_view spelling = parts.first, text = parts.second;
    numbers.resize(4 * number_bytes + spelling.size());
    const char* const end = std::visit(
        [&](const auto& values) {
          return put_numbers(numbers.data(), ' ', graph, values, base_, i, spelling);
        },
        graph.values);
    split_fields({numbers.data(), static_cast<std::size_t>(end - numbers.data())}, " ", columns);
    if (request_.row_names != nullptr) {
      columns[0].text = (*request_.row_names)[graph.rows[i]];
      columns[1].text = (*request_.col_names)[graph.cols[i]];
    }
    if (!is_table(format_)) {
      for (const Field& column : columns) {
        append_name(column.text, lines);
        lines += ' ';
      }
      if (text.empty()) lines.pop_back();
      lines.append(text) += '\n';
      continue;
    }
    further.resize(split_fields(text, " ", further));
    columns.insert(columns.end(), further.begin(), further.end());
    columns.resize(std::max({columns.size(), order_.size(), filled_}));
    row = columns;
    for (std::size_t c = 0; c < order_.size(); ++c) row[c] = columns[order_[c]];
    append_row(row, format_, request_, lines);
  }
  block.assign(lines.begin(), lines.end());
}

void TextWriter::flush() {
  for (const Block& block : ready_) {
    if (out_.team().size == 1) {
      out_.write(bytes_of(block));
    } else {
      part_ += bytes_of(block);
    }
  }
}

// In each round one task writes the blocks of the round before, while the others format.
void TextWriter::write(const io::Graph& batch, const io::Progress& progress) {
  const Index entries = length_of(batch.rows);
  const Index blocks = 8 * Index{thread_count(request_.threads)};
  const Index block_bytes = std::min<Index>(request_.buffer_bytes / 4 / blocks, 1 << 19);
  const auto bytes_of_entry = [&](Index i) {
    Index bytes = 2 * number_bytes + static_cast<Index>(order_.size() + filled_) +
                  length_of(further_columns(batch, i));
    if (request_.row_names != nullptr)
      bytes += length_of((*request_.row_names)[batch.rows[i]]) +
               length_of((*request_.col_names)[batch.cols[i]]);
    return bytes;
  };
  const bool uneven = request_.bounded && (request_.row_names != nullptr || !batch.text.empty());
  std::vector<Block> formatting;
  for (std::vector<Index> cuts{0}; cuts.back() < entries; cuts = {cuts.back()}) {
    for (Index total = 0;
         length_of(cuts) <= blocks && cuts.back() < entries && total < request_.buffer_bytes / 4;) {
      Index end = cuts.back(), bytes = 0;
      if (!uneven) end = std::min(end + block_bytes / (2 * number_bytes) + 1, entries);
      while (uneven && end < entries && bytes <= block_bytes) bytes += bytes_of_entry(end++);
      total += bytes;
      cuts.push_back(end);
    }
    formatting.resize(cuts.size() - 1);
    parallel_for(length_of(cuts), request_.threads, [&](Index task) {
      if (task == 0) return flush();
      if (uneven) formatting[task - 1] = Block();
      format(batch, cuts[task - 1], cuts[task], formatting[task - 1]);
    });
    // The head waits for the first rows, so that a refusal of those leaves a pipe empty.
    if (!head_.empty()) formatting.insert(formatting.begin(), std::exchange(head_, {}));
    ready_.swap(formatting);
    if (progress) progress(static_cast<double>(cuts.back()) / static_cast<double>(entries));
  }
}

void TextWriter::finish() {
  ready_.push_back(head_);
  flush();
  if (out_.team().size > 1) out_.write(part_);
}

}  // namespace zipstride::detail::files
