#include "text_writer.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

namespace zipstride::detail::files {
namespace {

constexpr Index number_bytes = 32;  // Any integer or double, and the separator before it.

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

// The ids and the value of an entry.
template <class Values>
char* put_numbers(char* at, char separator, const io::Graph& graph,
                  [[maybe_unused]] const Values& values, Index base, Index i) {
  at = put(at, separator, graph.rows[i] + base);
  *at++ = separator;
  at = put(at, separator, graph.cols[i] + base);
  if constexpr (!std::is_same_v<Values, std::monostate>) {
    *at++ = separator;
    at = put(at, separator, values[i]);
  }
  return at;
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

void TableSpeller::append_row(const Fields& cells, std::string& out) {
  for (const Field& cell : cells) {
    const bool runs = is_formula(cell.text);
    if (runs && escapes_) {
      append_cell({"'" + std::string(cell.text), cell.quoted}, separator, out);
    } else {
      if (runs && formula.empty()) formula = cell.text;
      append_cell(cell, separator, out);
    }
    out += separator;
  }
  out.back() = '\n';
}

void warn_of_formula(const std::string& formula, const WriteRequest& request, OutputFile& out) {
  for (const std::string& first : gather_lines(out.team(), {formula})) {
    if (first.empty()) continue;
    out.warnings.push_back(concat("the cell ", excerpt(first),
                                  " would run as a formula in a spreadsheet; ",
                                  request.spelled.escape_formulas, " prevents that"));
    return;
  }
}

TextWriter::TextWriter(const io::Graph& outline, io::Format format, const WriteRequest& request,
                       OutputFile& out)
    : format_(format),
      request_(request),
      out_(out),
      base_(format == io::Format::matrix_market ? 1 : outline.id_base),
      speller_(format, request.escape_formulas) {
  if (!is_table(format)) return;
  const std::vector<io::Heading> headings = headings_of(outline);
  order_.resize(headings.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::stable_sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
    return headings[a].place < headings[b].place;
  });
  Fields names;
  for (const std::size_t column : order_) names.push_back({headings[column].name});
  std::string header;
  speller_.append_row(names, header);
  out.write_once(header);
}

void TextWriter::format(const io::Graph& graph, Index first, Index last, Block& block) const {
  const bool table = is_table(format_), matrix = format_ == io::Format::matrix_market;
  const bool with_text = !matrix && !graph.text_offsets.empty();
  if ((!matrix && request_.row_names != nullptr) ||
      (table && (with_text || order_.size() != number_columns(graph) ||
                 !std::is_sorted(order_.begin(), order_.end())))) {
    return format_cells(graph, first, last, block);
  }
  io::Column<char>& lines = block.lines;
  lines.resize(lines.capacity());
  std::visit(
      [&, separator = table ? speller_.separator : ' ', base = base_](const auto& values) {
        Index used = 0;
        for (Index i = first; i < last; ++i) {
          const std::string_view text = with_text ? further_columns(graph, i) : "";
          const std::size_t needed = used + 4 * number_bytes + text.size();
          if (needed > lines.size()) lines.resize(needed + needed / 2);
          char* at = put_numbers(lines.data() + used, separator, graph, values, base, i);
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
  TableSpeller speller = speller_;
  Fields columns, further, row;
  std::string lines;
  for (Index i = first; i < last; ++i) {
    char numbers[4 * number_bytes];
    const char* const end = std::visit(
        [&](const auto& values) { return put_numbers(numbers, ' ', graph, values, base_, i); },
        graph.values);
    split_fields({numbers, static_cast<std::size_t>(end - numbers)}, " ", columns);
    if (request_.row_names != nullptr) {
      columns[0].text = (*request_.row_names)[graph.rows[i]];
      columns[1].text = (*request_.col_names)[graph.cols[i]];
    }
    const std::string_view text = further_columns(graph, i);
    if (!is_table(format_)) {
      for (const Field& column : columns) {
        append_name(column.text, lines);
        lines += ' ';
      }
      if (text.empty()) lines.pop_back();
      lines.append(text) += '\n';
      continue;
    }
    split_fields(text, " ", further);
    columns.insert(columns.end(), further.begin(), further.end());
    columns.resize(std::max(columns.size(), order_.size()));
    row = columns;
    for (std::size_t c = 0; c < order_.size(); ++c) row[c] = columns[order_[c]];
    speller.append_row(row, lines);
  }
  block.lines.assign(lines.begin(), lines.end());
  block.formula = speller.formula;
}

void TextWriter::flush() {
  for (const Block& block : ready_) {
    if (out_.team().size == 1) {
      out_.write(bytes_of(block.lines));
    } else {
      part_ += bytes_of(block.lines);
    }
  }
}

// In each round one task writes the blocks of the round before, while the others format.
void TextWriter::write(const io::Graph& batch, const io::Progress& progress) {
  const Index entries = length_of(batch.rows);
  const Index blocks = 8 * Index{thread_count(request_.threads)};
  const Index block_bytes = std::min<Index>(request_.buffer_bytes / 4 / blocks, 1 << 19);
  const auto bytes_of_entry = [&](Index i) {
    Index bytes = 2 * number_bytes + length_of(order_) + length_of(further_columns(batch, i));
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
      if (uneven) formatting[task - 1].lines = io::Column<char>();
      format(batch, cuts[task - 1], cuts[task], formatting[task - 1]);
    });
    for (const Block& block : formatting) {
      if (speller_.formula.empty()) speller_.formula = block.formula;
    }
    ready_.swap(formatting);
    if (progress) progress(static_cast<double>(cuts.back()) / static_cast<double>(entries));
  }
}

void TextWriter::finish() {
  flush();
  if (out_.team().size > 1) out_.write(part_);
  warn_of_formula(speller_.formula, request_, out_);
}

}  // namespace zipstride::detail::files
