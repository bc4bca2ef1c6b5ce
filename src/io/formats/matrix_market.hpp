// Reads Matrix Market coordinate files.
#pragma once

#include <string_view>

#include "../text/chunks.hpp"

namespace zipstride::detail::files {

enum class Symmetry { general, symmetric, skew, hermitian };

// The banner and the size line: all that is needed to parse any range of entry lines.
struct MatrixHeader {
  ValueKind kind = ValueKind::none;
  Symmetry symmetry = Symmetry::general;
  Index num_rows = 0;
  Index num_cols = 0;
  Index entries = 0;
  Index size_line = 0;
  std::string_view body;  // The text after the size line.
};

// Whether a banner stands among the comments and blank lines that `text` starts with.
bool has_matrix_banner(std::string_view text);

MatrixHeader parse_matrix_header(std::string_view text);

// May throw NeedsWiderValues, if `header.kind` is int64.
void parse_matrix_lines(const MatrixHeader& header, Chunk& chunk, io::Graph& graph);

// How many entries lie on each side of the diagonal.
struct Triangles {
  Index above = 0;
  Index below = 0;
};

// Follows every entry that is off the diagonal with its mirror image. So (i, j) and (j, i) get the
// same values in the same order, however the file is split. Returns what was there before.
Triangles mirror_entries(Symmetry symmetry, io::Graph& graph);

io::Graph read_matrix_market(std::string_view text, const io::ReadOptions& options,
                             const Team& team);

}  // namespace zipstride::detail::files
