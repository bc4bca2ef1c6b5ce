// Parses text in parallel. A window of it is cut into chunks at line ends.
//
// A quoted field may hold line ends, so a cut is a guess. A chunk whose last record runs on says
// where it ended, and the next is then parsed again from there. Members of a team do the same.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <string_view>

#include "../file/mirror.hpp"
#include "../file/reading.hpp"

namespace zipstride::detail::files {

// Thrown by a parser that meets a value of a wider kind, or a name. The reader starts again.
struct NeedsWider {
  ValueKind kind = ValueKind::none;  // None for a name.
  Index line = 0;                    // 0 for the other members of a team.
  std::string cause;
};

// What parsing saw on the way.
struct Notes {
  Index grouped_line = 0;  // The first weight such as 1.500.
  std::string grouped;
  Index decimal_commas = 0;
  Triangles triangles;
  Index width = 0;          // The most further columns of an entry.
  bool left_cells = false;  // A line has a filled cell in a column that is not kept.
  std::string comments;     // Lines, if the request keeps them.

  void keep_comment(std::string_view line) {
    if (length_of(comments) <= max_comment_bytes) comments.append(line) += '\n';
  }
  void add(const Notes& later, Index lines_before);
};

struct Chunk {
  std::string_view text;  // Whole lines, up to the end of the window.
  Index stop = 0;         // The chunk has the records that start before this.
  bool ends_input = false;

  io::Graph part;  // It has room for any number of entries that the chunk can hold.
  Index entries = 0;
  Index largest[2] = {};           // Row and column.
  Index slot = 0, text_start = 0;  // Within its window.
  // Further columns, each entry's ended by a newline; empty if no entry has any.
  std::string further_text;
  std::vector<std::uint32_t> further_offsets;
  std::string names;  // Two lines for each entry, if the ids are names.
  Notes notes;
  Index used = 0, lines = 0;  // A parser numbers the lines from 1.
  std::exception_ptr failure;
};

void mirror_chunk(Symmetry symmetry, Chunk& chunk);

struct TextBody {
  Source& source;
  Index offset, first_line;
  ValueKind kind;
  std::function<void(Chunk&)> parse;
  // These two run on one thread. A chunk is accepted once it is known to start at a record.
  std::function<void()> restart = [] {};
  std::function<void(Chunk&)> accept = [](Chunk&) {};
};

// Collects this member's share of the entries. Of several faults the earliest is thrown, and
// NeedsWider on all members.
Notes parse_text(const TextBody& body, Collector& collector);

}  // namespace zipstride::detail::files
