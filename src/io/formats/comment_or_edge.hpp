// Decides what a line is that starts with # or %.
#pragma once

#include "dialect.hpp"

namespace zipstride::detail::files {

// Whether a line that starts with a comment's mark is an edge, from a name such as "#tag". Refuses
// one that could be either.
bool is_edge_despite_mark(const Dialect& dialect, const ReadRequest& request, std::string_view text,
                          Index line);

}  // namespace zipstride::detail::files
