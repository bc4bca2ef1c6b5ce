// Writes entries as lines of text: an edge list, the body of a matrix, or a table.
#pragma once

#include <string>
#include <vector>

#include "../file/output_file.hpp"
#include "../file/reading.hpp"
#include "fields.hpp"

namespace zipstride::detail::files {

inline bool is_table(io::Format format) {
  return format == io::Format::csv || format == io::Format::tsv;
}

// The headings of a graph, and default ones for the rest of its first `count` columns.
std::vector<io::Heading> headings_of(const io::Graph& graph, std::size_t count = 0);

// Spells the rows of a table, and remembers the first cell that a spreadsheet would run.
class TableSpeller {
 public:
  TableSpeller(io::Format format, bool escape_formulas)
      : separator(format == io::Format::csv ? ',' : '\t'), escapes_(escape_formulas) {}

  void append_row(const Fields& cells, std::string& out);

  char separator;
  std::string formula;

 private:
  bool escapes_;
};

// Tells the user of `formula`, if there is one.
void warn_of_formula(const std::string& formula, const WriteRequest& request, OutputFile& out);

class TextWriter {
 public:
  // Writes a table's header. The batches that follow have the columns of `outline`.
  TextWriter(const io::Graph& outline, io::Format format, const WriteRequest& request,
             OutputFile& out);

  void write(const io::Graph& batch, const io::Progress& progress);
  void finish();

 private:
  struct Block {
    io::Column<char> lines;
    std::string formula;
  };

  void format(const io::Graph& graph, Index first, Index last, Block& block) const;
  void format_cells(const io::Graph& graph, Index first, Index last, Block& block) const;
  void flush();

  io::Format format_;
  const WriteRequest& request_;
  OutputFile& out_;
  Index base_;
  TableSpeller speller_;
  std::vector<std::size_t> order_;  // For a table: which of the graph's columns each one is.
  std::vector<Block> ready_;
  std::string part_;  // In a team, its place in the file is known only once all are formatted.
};

}  // namespace zipstride::detail::files
