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

// Appends a row of a table, and treats its formulas as the request says.
void append_row(const Fields& cells, io::Format format, const WriteRequest& request,
                std::string& out);

class TextWriter {
 public:
  // The batches that follow have the columns of `outline`.
  TextWriter(const io::Graph& outline, io::Format format, const WriteRequest& request,
             OutputFile& out, std::string_view size_line = {});

  void write(const io::Graph& batch, const io::Progress& progress);
  void finish();

 private:
  using Block = io::Column<char>;

  void format(const io::Graph& graph, Index first, Index last, Block& block) const;
  void format_cells(const io::Graph& graph, Index first, Index last, Block& block) const;
  void flush();

  io::Format format_;
  const WriteRequest& request_;
  OutputFile& out_;
  Index base_;
  std::vector<std::size_t>
      order_;               // For a table: which of the graph's columns each one is, if they move.
  std::size_t filled_ = 0;  // Short rows are filled up to this many cells.
  Block head_;              // Comments and the header, until they are written.
  std::vector<Block> ready_;
  std::string part_;  // In a team, its place in the file is known only once all are formatted.
};

}  // namespace zipstride::detail::files
