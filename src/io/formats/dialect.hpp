// How an edge list is written, and the rules that find that out from its first lines.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../file/reading.hpp"
#include "../text/fields.hpp"
#include "../text/lines.hpp"

namespace zipstride::detail::files {

struct Sample {
  std::vector<Line> rows;      // The first records that are neither empty nor comments.
  std::vector<Line> comments;  // The last of those before them.
  bool complete = false;       // The file has no more rows.
  Line end;                    // Where reading stopped.
};

Sample take_sample(Source& source, Index offset, Index skip_lines);

// All that is needed to parse any range of lines. Columns count from 0.
struct Dialect {
  static constexpr std::size_t no_rest = static_cast<std::size_t>(-1);

  std::string separator = " ";
  bool padded = false;  // Blanks around an id show that those around other cells mean nothing.

  bool has_header = false;
  std::vector<std::string> names;  // Of the file's columns: its header, or a comment that fits.
  Line first_edge;

  std::vector<std::size_t> columns{0, 1};  // Source, target and further columns.
  std::size_t rest = 2;                    // Columns from this one on follow them.
  std::size_t margin = 0;                  // Columns before this one are empty on every line.
  bool has_further = false;                // On the first edge, and not just the row's label.
  bool may_have_weights = true;

  bool text_ids = false;

  bool has_titles = false;  // Or comments, before the first edge.
  // DIMACS: a letter starts each line, and the problem line gives these.
  std::optional<std::pair<Index, Index>> vertices_and_edges;

  // The file's column for item `i` of source, target and further columns.
  std::size_t column(std::size_t i) const {
    return i < columns.size() ? columns[i] : rest + i - columns.size();
  }
};

inline Fields split(const Line& line, std::string_view separator) {
  Fields fields;
  split_record(line.text, separator, fields);
  return fields;
}

// Warns of each choice that the file leaves open.
Dialect choose_dialect(const Sample& sample, Collector& collector);

// The dialect of a DIMACS file, if this is one.
std::optional<Dialect> dimacs_dialect(Source& source, Index offset);

// Warns where the rows suggest another reading than `dialect`, and refuses METIS.
void voice_doubts(const Sample& sample, const Dialect& dialect, std::string_view file_name,
                  Collector& collector);
// Warns if the first edge looks like the file's own counts, now that those are known.
void doubt_first_edge(const Sample& sample, const Dialect& dialect, Index entries,
                      Collector& collector);

}  // namespace zipstride::detail::files
