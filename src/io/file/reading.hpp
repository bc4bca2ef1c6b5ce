// What a reader makes of a file: entries, which arrive window by window, and facts about it.
#pragma once

#include <string>
#include <vector>

#include "request.hpp"
#include "strings.hpp"

namespace zipstride::detail::files {

// The alternatives of io::Values, in order.
enum class ValueKind { none, int64, uint64, real, complex };

io::Values make_values(ValueKind kind);

// Calls `action` on the column of values, if there is one.
template <class Values, class Action>
void visit_values(Values& values, Action&& action) {
  std::visit(
      [&](auto& column) {
        if constexpr (!std::is_same_v<std::decay_t<decltype(column)>, std::monostate>)
          action(column);
      },
      values);
}

// Calls `action` on each column that has an item for every entry.
template <class Graph, class Action>
void visit_columns(Graph& graph, const Action& action) {
  action(graph.rows);
  action(graph.cols);
  visit_values(graph.values, action);
  if (!graph.text.empty()) action(graph.text_offsets);
}

// Frees the entries, and keeps all else.
void clear_entries(io::Graph& graph);

// The further columns of an entry, without their newline.
inline std::string_view text_at(const io::Column<char>& text, Index offset) {
  const std::string_view rest(text.data() + offset, text.size() - offset);
  return rest.substr(0, rest.find('\n'));
}

// How an edge list was taken, in words.
struct DialectReport {
  std::string separator;
  bool header = false, text_ids = false;
  Index source = 0, target = 0, weight = 0;  // Columns from 1, or 0 for none.
};

struct Reading {
  io::Graph graph;              // The entries that no sink has taken.
  Index entries = 0;            // All that this member has read.
  Index largest[2] = {-1, -1};  // Row and column.

  // Names have provisional ids until all are known. The reader replaces those in `graph`.
  bool named = false;
  Index name_bytes = 0;
  std::vector<Index> final_ids[2];
  std::vector<std::string> col_names;  // Of a bipartite graph; `graph.names` has the rows'.

  std::optional<DialectReport> dialect;
  std::string first_name;  // Where and why the ids became names.
  std::string comments;    // Lines, if the request keeps them. Titles have become comments.
  bool has_problem_line = false;
  bool left_cells = false;   // Some filled cells are in columns that were not asked for.
  bool has_further = false;  // Columns beside the ids and the values, even if they were not kept.
  bool has_values = false;
  bool in_archive = false;
};

// Replaces the provisional ids of a piece.
void settle_names(const Reading& reading, io::Graph& piece);

// Takes the entries piece by piece, where they do not fit in memory together.
class Sink {
 public:
  virtual ~Sink() = default;
  // The share of its memory that a piece like `reading.graph`, but of these sizes, would take.
  virtual double load(const Reading& reading, Index entries, Index text_bytes) const = 0;
  // Leaves `reading.graph` without entries.
  virtual void take(Reading& reading) = 0;
  // The reader starts again, with wider ids or values.
  virtual void restart() = 0;
};

class Collector {
 public:
  Collector(const ReadRequest& asked, Sink* sink) : request(asked), sink_(sink) {}

  void restart(ValueKind kind);
  // Makes room for more entries and text at the end, and returns the first of those entries. With
  // them, `share` of the input is read.
  Index grow(Index entries, Index text_bytes, double share);
  // Notes the largest ids from entry `first` on.
  void measure(Index first);
  // Sets the shape to the least that holds those.
  void fit_shape();

  const ReadRequest& request;
  Reading reading;

 private:
  Sink* sink_;
};

}  // namespace zipstride::detail::files
