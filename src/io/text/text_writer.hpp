// Writes entries as lines of text.
#pragma once

#include <string>
#include <zipstride/io.hpp>

namespace zipstride::detail::files {

class OutputFile;

// The banner and size line of a general matrix with the shape and value type of `graph`.
std::string matrix_market_header(const io::Graph& graph, Index entries);

// Replaces `lines` with entries [first, last), in Matrix Market or edge list form.
void format_entries(const io::Graph& graph, io::Format format, Index first, Index last,
                    io::Column<char>& lines);

void write_text(const io::Graph& graph, io::Format format, const io::WriteOptions& options,
                OutputFile& out);

}  // namespace zipstride::detail::files
