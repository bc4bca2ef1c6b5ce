// Parses the lines of an edge list, in a given dialect.
#pragma once

#include "../text/chunks.hpp"
#include "dialect.hpp"

namespace zipstride::detail::files {

// The first further column goes to the chunk's values, if it has any. It may throw NeedsWider.
void parse_edge_lines(const Dialect& dialect, const ReadRequest& request, Chunk& chunk);

// Whether the line has something in the place of a weight.
bool has_weight(const Dialect& dialect, const Line& line);

}  // namespace zipstride::detail::files
