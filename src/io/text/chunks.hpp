// Cuts text into runs of whole lines, and parses them in parallel into one Graph.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>
#include <zipstride/io.hpp>

#include "../file/team.hpp"

namespace zipstride::detail::files {

// The alternatives of io::Values, in order.
enum class ValueKind { none, int64, uint64, real, complex };

// Thrown by a line parser that meets a value of a wider kind; the caller starts again.
struct NeedsWiderValues {
  ValueKind kind;
};

inline ValueKind widest(ValueKind kind, const Team& team) {
  return static_cast<ValueKind>(team.max(static_cast<Index>(kind)));
}

// A run of whole lines, the slots that its entries go to, and what parsing it found.
struct Chunk {
  std::string_view text;
  Index first_line = 0;
  Index first_slot = 0;  // The graph's columns have one slot for each line of the chunk.
  Index entries = 0;

  // Further columns, each entry's ended by a newline; empty if no entry has any.
  std::string further_text;
  std::vector<std::uint32_t> further_offsets;
};

// Fills the slots of one chunk, from the first, and sets `entries`.
using ChunkParser = std::function<void(Chunk&, io::Graph&)>;

// The number of line ends in `text`.
Index count_line_ends(std::string_view text);

// Replaces the columns of `graph` with the entries of this member's share of `text`, which starts
// at `first_line`. If chunks throw, the exception of the earliest is passed on, so that errors are
// repeatable.
void parse_chunks(std::string_view text, Index first_line, ValueKind kind, int threads,
                  const io::Progress& progress, const ChunkParser& parse, const Team& team,
                  io::Graph& graph);

// Calls `action` on the column of values, if there is one.
template <class Values, class Action>
void visit_values(Values& values, Action&& action) {
  std::visit(
      [&](auto& column) {
        if constexpr (!std::is_same_v<std::decay_t<decltype(column)>, std::monostate>) {
          action(column);
        }
      },
      values);
}

// Sets the shape to the least square that holds the largest id.
void fit_shape(io::Graph& graph, int threads, const Team& team);

}  // namespace zipstride::detail::files
