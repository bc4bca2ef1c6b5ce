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
  const char* comments = "ReadOptions::comments = true";
  const char* no_comments = "ReadOptions::comments = false";
  const char* integer_ids = "IdKind::integer";
  const char* text_ids = "IdKind::text";
  const char* names = "ReadOptions::allow_names";
  const char* member = "ReadOptions::member";
  const char* renumber = "renumbering";
  const char* bipartite = "renumbering each column alone";
  const char* table = "leaving the column out";
  const char* escape_formulas = "Formulas::escape";
  const char* keep_formulas = "Formulas::keep";
};

struct ReadRequest : io::ReadOptions {
  // Where the further columns go, which decides what they may hold.
  enum class Cells { to_lines, to_table, nowhere };

  Cells cells = Cells::to_lines;
  bool keep_names = false;     // Accepts names, even without allow_names.
  bool bipartite = false;      // Sources and targets are different vertices.
  bool joins_sides = false;    // It will matter whether a source and a target are one vertex.
  bool only_reorders = false;  // The rows go to a table, and no step asks whether ids are equal.
  bool sums_weights = false;
  bool weight_comes_first = false;  // Among the further columns, even as text.
  bool keeps_weight_spelling = false;
  bool keeps_comments = false;
  bool mirrors_undirected = false;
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
  std::string comments;          // Lines to put above the entries of a text format.
  Index buffer_bytes = 1 << 30;  // About the most text to hold before writing it.
  bool bounded = false;  // Whether that must hold for long lines too, which costs measuring each.
  OptionNames spelled;
};

}  // namespace zipstride::detail::files
