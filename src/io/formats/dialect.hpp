// How an edge list is written, and the rules that find that out from its first rows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sample.hpp"

namespace zipstride::detail::files {

// All that is needed to parse any range of lines. Columns count from 0.
struct Dialect {
  static constexpr std::size_t no_rest = static_cast<std::size_t>(-1);

  std::string separator = " ";
  bool is_table = false;
  std::size_t width = 0;    // Of the header, or else of the first edge.
  bool padded = false;      // A blank follows every separator, and belongs to no cell.
  bool padded_ids = false;  // The first edge shows the same, if its ids are integers.

  bool has_header = false;
  bool unsettled = false;          // Whether the first row's ids recur is not known yet.
  std::vector<std::string> names;  // Of the file's columns: its header, or a comment that fits.
  Line start;                      // Of the text to parse.
  Line first_edge;
  std::size_t first_row = 0;  // Its place in the sample.

  std::vector<std::size_t> columns{0, 1};  // Source, target and further columns.
  std::size_t rest = 2;                    // Columns from this one on follow them.
  std::size_t margin = 0;                  // Columns before this one are empty on every line.
  bool has_further = false;                // On the first edge, and not just the row's label.
  bool may_have_weights = true;

  bool text_ids = false;
  bool expects_names = false;  // So an id such as 1.5 is a name too, and no damaged integer.

  bool undirected = false;
  // DIMACS: a letter starts each line, and the problem line gives these.
  std::optional<std::pair<Index, Index>> vertices_and_edges;

  // The file's column for item `i` of source, target and further columns.
  std::size_t column(std::size_t i) const {
    return i < columns.size() ? columns[i] : rest + i - columns.size();
  }
};

// Blanks around a name that has no quotes belong to it only in a table that keeps its names.
inline bool keeps_padded_names(const Dialect& dialect, const ReadRequest& request) {
  return request.cells == ReadRequest::Cells::to_table && !request.allow_names && !dialect.padded;
}

inline Fields split(const Line& line, std::string_view separator) {
  Fields fields;
  split_record(line.text, separator, fields);
  return fields;
}

// `header` says whether the top row is one, if that is known.
Dialect choose_dialect(const Sample& sample, std::string_view file_name, std::optional<bool> header,
                       const ReadRequest& request);

// The dialect of a DIMACS file, if this is one.
std::optional<Dialect> dimacs_dialect(Source& source, Index offset, const ReadRequest& request);

// Refuses a file whose first rows bear another reading than `dialect` just as well.
void refuse_ambiguities(const Sample& sample, const Dialect& dialect, std::string_view file_name,
                        const ReadRequest& request);
// Refuses a first line that may be the file's own counts, now that those are known.
void refuse_counts(const Sample& sample, const Dialect& dialect, Index entries,
                   const ReadRequest& request);

}  // namespace zipstride::detail::files
