#include "edge_list.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "../file/unite.hpp"
#include "../text/cursor.hpp"
#include "../text/fields.hpp"
#include "../text/numbers.hpp"
#include "../text/scan.hpp"

namespace zipstride::detail::files {
namespace {

// Takes "0,5" for a half, but not "1,500", which may be fifteen hundred.
std::optional<double> parse_decimal_comma(std::string_view field) {
  const std::size_t comma = field.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  const std::string_view whole = field.substr(0, comma);
  if (field.size() == comma + 4 && comma <= 4 && parse_int64(whole).value_or(0) != 0) {
    return std::nullopt;
  }
  std::string respelled(field);
  respelled[comma] = '.';
  return parse_real(respelled);
}

class LineParser {
 public:
  LineParser(const EdgeLayout& layout, bool parse_weights, VertexNames* names, Chunk& chunk,
             io::Graph& graph)
      : layout_(layout),
        parse_weights_(parse_weights),
        names_(names),
        chunk_(chunk),
        graph_(graph),
        slot_(chunk.first_slot) {}

  void parse() {
    const bool ids_lead =
        names_ == nullptr && layout_.columns == std::vector<std::size_t>{0, 1} && layout_.rest == 2;
    for (Cursor cursor(chunk_.text, chunk_.first_line); !cursor.done();) {
      line_ = cursor.line();
      const char* const after_ids = ids_lead ? take_plain_ids(cursor) : nullptr;
      const std::string_view line = cursor.next_line();
      if (after_ids != nullptr) {
        const std::string_view rest = line.substr(after_ids - line.data());
        further_.clear();
        if (!rest.empty()) split_fields(rest.substr(1), layout_.separator, further_);
      } else if (holds_no_entry(line)) {
        if (names_ != nullptr && names_->doubtful_comment == 0 && may_start_with_a_tag(line)) {
          names_->doubtful_comment = line_;
        }
        continue;
      } else {
        take_any_ids(line);
      }
      if (!further_.empty() || graph_.values.index() != 0) take_further_columns();
      ++slot_;
    }
    chunk_.entries = slot_ - chunk_.first_slot;
    if (!chunk_.further_text.empty()) pad_further_offsets(chunk_.entries);
  }

 private:
  bool separates(char c) const {
    return layout_.separator == ' ' ? is_blank(c) : c == layout_.separator;
  }

  bool may_start_with_a_tag(std::string_view line) {
    split_fields(line, layout_.separator, fields_);
    const std::string_view name = field_text(fields_, 0);
    return fields_.size() > 1 && name.size() > 1 && is_comment_mark(name[0]) &&
           !is_blank(name[1]) && !is_comment_mark(name[1]);
  }

  // The common line: digits, one separator, digits. Returns their end, or null for any other line.
  const char* take_plain_ids(Cursor& cursor) {
    const char* const end = cursor.end();
    const auto source = scan(cursor.position(), end, graph_.rows[slot_]);
    if (source.ec != std::errc() || source.ptr == end || !separates(*source.ptr)) return nullptr;
    const auto target = scan(source.ptr + 1, end, graph_.cols[slot_]);
    if (target.ec != std::errc()) return nullptr;
    if (target.ptr != end && !is_line_end(*target.ptr) && !separates(*target.ptr)) return nullptr;
    cursor.move_to(target.ptr);
    return target.ptr;
  }

  std::optional<Index> integer_id(std::size_t which) const {
    return parse_whole_number(trim(field_text(fields_, layout_.columns[which])));
  }

  void take_any_ids(std::string_view line) {
    split_fields(line, layout_.separator, fields_);
    // A file of tabs may have lines that were typed with spaces, or aligned with several tabs.
    if (layout_.separator == '\t' && names_ == nullptr && layout_.rest == 2 &&
        !(integer_id(0) && integer_id(1)) && !lacks_a_cell()) {
      split_fields(line, ' ', fields_);
    }
    for (std::size_t column = 0; column < layout_.margin; ++column) {
      if (!field_text(fields_, column).empty()) {
        refuse_line(line_, "column ", column + 1, " is filled here, but empty on the first lines");
      }
    }
    graph_.rows[slot_] = id(0, "source", line);
    graph_.cols[slot_] = id(1, "target", line);

    further_.clear();
    for (std::size_t i = 2; i < layout_.columns.size(); ++i) {
      const std::size_t column = layout_.columns[i];
      further_.push_back(column < fields_.size() ? fields_[column] : Field());
    }
    for (std::size_t i = layout_.rest; i < fields_.size(); ++i) further_.push_back(fields_[i]);
    while (!further_.empty() && further_.back().text.empty()) further_.pop_back();
  }

  // In a table with weights, "1<tab><tab>5" has lost its target; it is not the edge (1, 5).
  bool lacks_a_cell() const {
    return layout_.has_further_columns &&
           (field_text(fields_, 0).empty() || (fields_.size() > 2 && fields_[1].text.empty()));
  }

  Index id(std::size_t which, const char* role, std::string_view line) {
    const std::size_t column = layout_.columns[which];
    if (trim(field_text(fields_, column)).empty()) {
      const bool lone_count = line_ == layout_.first_line && looks_like_integer(trim(line));
      refuse_line(line_, "the ", role, " (column ", column + 1, ") is missing from ", excerpt(line),
                  lone_count ? concat("; if this is a count, --skip-lines ", line_, " drops it")
                             : std::string());
    }
    if (names_ != nullptr) {
      check_closed(fields_[column]);
      return names_->id(fields_[column]);
    }
    const auto value = integer_id(which);
    if (!value) throw NeedsNames{line_, std::string(trim(fields_[column].text)), role};
    return *value;
  }

  void check_closed(const Field& field) const {
    if (field.unclosed) {
      refuse_line(line_, "the quote that opens ", excerpt(field.text),
                  " is not closed; a field cannot span lines");
    }
  }

  std::string column_advice() const {
    return concat("; --columns ", layout_.columns[0] + 1, ",", layout_.columns[1] + 1,
                  " keeps the ids alone, and a third number picks the weight");
  }

  void take_further_columns() {
    std::size_t first = 0;
    if (parse_weights_) {
      const std::string_view weight = trim(field_text(further_, first++));
      if (weight.empty() != (graph_.values.index() == 0)) {
        refuse_line(line_,
                    weight.empty() ? "the weight is missing"
                                   : "this line has a weight, but the first edge has none",
                    column_advice());
      }
      visit_values(graph_.values, [&](auto& values) { take_weight(weight, values[slot_]); });
    }
    if (first >= further_.size()) return;

    pad_further_offsets(slot_ - chunk_.first_slot);
    std::string& text = chunk_.further_text;
    chunk_.further_offsets.push_back(static_cast<std::uint32_t>(text.size()));
    for (std::size_t i = first; i < further_.size(); ++i) {
      check_closed(further_[i]);
      append_field(further_[i], text);
      text += i + 1 < further_.size() ? ' ' : '\n';
    }
  }

  // Entries with no further columns point to a newline at the start of the text.
  void pad_further_offsets(Index entries) {
    if (chunk_.further_text.empty()) chunk_.further_text = "\n";
    chunk_.further_offsets.resize(entries, 0);
  }

  static void take_weight(std::string_view field, std::int64_t& weight) {
    const auto value = parse_int64(field);
    if (!value) throw NeedsWiderValues{parse_uint64(field) ? ValueKind::uint64 : ValueKind::real};
    weight = *value;
  }

  static void take_weight(std::string_view field, std::uint64_t& weight) {
    const auto value = parse_uint64(field);
    if (!value) throw NeedsWiderValues{ValueKind::real};
    weight = *value;
  }

  template <class Real>
  void take_weight(std::string_view field, Real& weight) const {
    auto value = parse_real(field);
    if (!value) value = parse_decimal_comma(field);
    if (!value) {
      refuse_line(line_, "the weight ", excerpt(field), " ", why_not_real(field), column_advice());
    }
    weight = *value;
  }

  const EdgeLayout& layout_;
  bool parse_weights_;
  VertexNames* names_;
  Chunk& chunk_;
  io::Graph& graph_;
  Index slot_;
  Index line_ = 0;
  Fields fields_;
  Fields further_;
};

// Many programs start a file with "vertices edges", or "rows columns entries".
void warn_of_count_line(const EdgeLayout& layout, const Team& team, io::Graph& graph) {
  const Index others = team.sum(static_cast<Index>(graph.rows.size())) - 1;
  if (others < 1 || layout.has_header) return;
  Fields fields;
  split_fields(Cursor(layout.body, layout.first_line).next_line(), layout.separator, fields);
  const Index a = parse_int64(field_text(fields, 0)).value_or(-1);
  const Index b = parse_int64(field_text(fields, 1)).value_or(-1);
  const bool three = fields.size() == 3 && parse_int64(fields[2].text) == others;
  if (!three && (fields.size() != 2 || (a != others && b != others))) return;

  const Index vertices = three ? std::max(a, b) : (b == others ? a : b);
  const int skipped = team.leads() ? 1 : 0;
  const auto beyond = [&](const io::Column<Index>& ids) {
    return std::any_of(ids.begin() + skipped, ids.end(), [&](Index id) { return id > vertices; });
  };
  bool plausible = !team.any(beyond(graph.rows) || beyond(graph.cols));
  if (!plausible && vertices > 0 && vertices <= 2 * others) {  // The ids may have gaps.
    std::vector<Index> ids(graph.rows.begin() + skipped, graph.rows.end());
    ids.insert(ids.end(), graph.cols.begin() + skipped, graph.cols.end());
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    if (team.size > 1) unite(ids, team);
    plausible = team.sum(static_cast<Index>(ids.size())) == vertices;
  }
  if (plausible) {
    graph.warnings.push_back(concat("line ", layout.first_line, " was read as an edge, but looks ",
                                    "like the file's own counts; --skip-lines ", layout.first_line,
                                    " drops it"));
  }
}

// Nothing marks a header above names, so say so if the first edge could be one.
void warn_of_unmarked_header(const EdgeLayout& layout, const Team& team, io::Graph& graph) {
  if (layout.has_header || team.sum(static_cast<Index>(graph.rows.size())) < 2) return;
  const Index source = team.max(team.leads() ? graph.rows[0] : 0);
  const Index target = team.max(team.leads() ? graph.cols[0] : 0);
  const auto recur = [&](const io::Column<Index>& ids) {
    return std::any_of(ids.begin() + (team.leads() ? 1 : 0), ids.end(),
                       [&](Index id) { return id == source || id == target; });
  };
  if (!team.any(recur(graph.rows) || recur(graph.cols))) {
    graph.warnings.push_back(concat("line ", layout.first_line, " was read as an edge, but its ",
                                    "names occur nowhere else; if it is a header, --skip-lines ",
                                    layout.first_line, " drops it"));
  }
}

// The least of the members' line numbers, where 0 stands for none.
Index earliest(Index line, const Team& team) {
  Index least = 0;
  for (const Index other : team.gather(line)) {
    if (other != 0 && (least == 0 || other < least)) least = other;
  }
  return least;
}

std::string cause_of(const NeedsNames& name) {
  return concat("the ", name.role, " ", excerpt(name.field), " ", why_not_whole(name.field));
}

void warn_of_stray_name(const EdgeLayout& layout, const NeedsNames& name, io::Graph& graph) {
  if (name.line != layout.first_line ||
      (looks_like_number(name.field) && !looks_like_integer(name.field))) {
    graph.warnings.push_back(
        concat("line ", name.line, ": ", cause_of(name), ", so all ids were read as names"));
  }
}

}  // namespace

void parse_edge_lines(const EdgeLayout& layout, bool parse_weights, VertexNames* names,
                      Chunk& chunk, io::Graph& graph) {
  LineParser(layout, parse_weights, names, chunk, graph).parse();
}

io::Graph read_edge_list(std::string_view text, const io::ReadOptions& options, const Team& team) {
  io::Graph graph;
  const EdgeLayout layout = detect_edge_layout(text, options, graph.warnings);
  ValueKind kind =
      options.parse_weights && layout.has_further_columns ? ValueKind::int64 : ValueKind::none;
  std::optional<VertexNames> names;

  // Each new start widens the ids or the weights, and nearly always follows the very first line.
  for (;;) {
    const auto parse = [&](Chunk& chunk, io::Graph& into) {
      parse_edge_lines(layout, options.parse_weights, names ? &*names : nullptr, chunk, into);
    };
    ValueKind needed = kind;
    NeedsNames name{};
    try {
      parse_chunks(layout.body, layout.first_line, kind, names ? 1 : options.threads,
                   options.progress, parse, team, graph);
    } catch (const NeedsWiderValues& wider) {
      needed = wider.kind;
    } catch (const NeedsNames& found) {
      name = found;
    }
    // A member that stopped at a weight has not looked for names beyond it.
    needed = widest(needed, team);
    if (std::exchange(kind, needed) != needed) continue;
    const Index first_name = earliest(name.line, team);
    if (first_name == 0) break;
    if (name.line == first_name) {
      if (!options.allow_names) {
        refuse_line(name.line, cause_of(name),
                    "; if the vertices have names, --renumber numbers them");
      }
      warn_of_stray_name(layout, name, graph);
    }
    names.emplace();
  }

  if (names) {
    names->finish(team, graph);
    warn_of_unmarked_header(layout, team, graph);
    if (const Index line = earliest(names->doubtful_comment, team); line != 0) {
      graph.warnings.push_back(concat("line ", line, " and any like it were read as comments; ",
                                      "a name that starts with # or % needs quotes"));
    }
  } else {
    warn_of_count_line(layout, team, graph);
  }
  fit_shape(graph, options.threads, team);
  return graph;
}

}  // namespace zipstride::detail::files
