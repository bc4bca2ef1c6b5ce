// The first rows of an edge list, split at its separator.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>

#include "../file/request.hpp"
#include "../text/fields.hpp"
#include "../text/lines.hpp"

namespace zipstride::detail::files {

struct Row {
  Line line;              // With the further lines that a quoted field takes.
  Line next;              // Where the text after it starts.
  Fields fields;          // They point into `line`, so a row must not move.
  std::size_t width = 0;  // With the empty fields at the end.
};

struct Sample {
  Sample() = default;
  Sample(Sample&&) = default;
  Sample& operator=(Sample&&) = default;

  std::string separator;
  std::deque<Row> rows;        // Those that are neither empty nor comments.
  std::vector<Line> comments;  // The first and the last comment above them.
  Line start, end;
  bool complete = false;  // The file has no more rows.

  std::size_t top = 0;     // The rows above this one are titles.
  bool named = false;      // The top row names a source and a target, or the caller's columns.
  std::size_t margin = 0;  // Columns before this one are empty on every row.
  std::array<std::size_t, 2> ids{0, 1};  // Columns, from 0.

  bool by_blanks() const { return separator == " "; }
  std::string_view id(const Row& row, int side) const { return field_text(row.fields, ids[side]); }
  bool has_integer_ids(const Row& row) const;
};

Sample take_sample(Source& source, Index offset, const std::string& separator,
                   const ReadRequest& request);

// The sample at the separator that suits the file. Refuses a file that several suit equally.
Sample choose_separator(Source& source, Index offset, std::string_view file_name,
                        const ReadRequest& request);

// The separator that a name such as "x.csv" promises, or nothing.
std::string_view separator_of_name(std::string_view file_name);

// Whether the rows from `first` on are a list in an order that `zipstride sort` writes.
bool is_sorted_list(const Sample& sample, std::size_t first);

}  // namespace zipstride::detail::files
