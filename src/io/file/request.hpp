// What a caller asks of the readers and writers. The tool asks for more than the public options
// say.
#pragma once

#include <string>
#include <zipstride/io.hpp>

#include "source.hpp"
#include "team.hpp"

namespace zipstride::detail::files {

// How the caller spells its options, for messages.
struct OptionNames {
  const char* columns = "ReadOptions::columns";
  const char* skip_lines = "ReadOptions::skip_lines";
  const char* separator = "ReadOptions::separator";
  const char* header = "ReadOptions::header = true";
  const char* no_header = "ReadOptions::header = false";
  const char* integer_ids = "IdKind::integer";
  const char* text_ids = "IdKind::text";
  const char* names = "ReadOptions::allow_names";
  const char* member = "ReadOptions::member";
  const char* renumber = "renumbering";
  const char* symmetrize = "symmetrize";
  const char* bipartite = "renumbering each column alone";
  const char* table = "leaving the column out";
  const char* escape_formulas = "a leading apostrophe";
};

struct ReadRequest : io::ReadOptions {
  // Where the further columns go, which decides what they may hold.
  enum class Cells { to_lines, to_table, nowhere };

  Cells cells = Cells::to_lines;
  bool keep_names = false;  // Accepts names if the first lines have them, even without allow_names.
  bool bipartite = false;   // Sources and targets are different vertices.
  bool sums_weights = false;
  std::string weight;            // If given, the column of weights, by name or number.
  Index window_bytes = 8 << 20;  // How much text is parsed at once.
  Index name_bytes = INT64_MAX;  // The most memory for the vertices' names.
  SpoolOptions spool;
  OptionNames spelled;
  Team team;
};

struct WriteRequest : io::WriteOptions {
  // If given, text formats write these in place of the ids.
  const std::vector<std::string>*row_names = nullptr, *col_names = nullptr;
  bool escape_formulas = false;
  Index buffer_bytes = 1 << 30;  // About the most text to hold before writing it.
  bool bounded = false;  // Whether that must hold for long lines too, which costs measuring each.
  OptionNames spelled;
};

}  // namespace zipstride::detail::files
