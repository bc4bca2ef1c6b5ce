// Reads text with one edge per line: chooses the dialect, parses, and numbers any names.
#include <algorithm>

#include "../text/numbers.hpp"
#include "../text/text_writer.hpp"
#include "edge_lines.hpp"
#include "formats.hpp"
#include "vertex_names.hpp"

namespace zipstride::detail::files {
namespace {

class EdgeListReader {
 public:
  EdgeListReader(Source& source, Collector& collector)
      : source_(source),
        collector_(collector),
        request_(collector.request),
        team_(request_.team),
        reading_(collector.reading),
        graph_(reading_.graph) {}

  void read(Index offset, std::string_view file_name) {
    const bool plain = request_.skip_lines == 0 && request_.separator.empty() && !request_.header &&
                       request_.ids != io::IdKind::text;
    if (const auto dimacs = plain ? dimacs_dialect(source_, offset, request_) : std::nullopt) {
      dialect_ = *dimacs;
      graph_.id_base = 1;
      parse();
    } else {
      sample_ = choose_separator(source_, offset, file_name, request_);
      read_rows(file_name);
    }
    if (notes_.grouped_line != 0 && notes_.decimal_commas > 0) {
      refuse_line(
          notes_.grouped_line, "the weight ", excerpt(notes_.grouped),
          " is ambiguous, since others have a decimal comma; save the file without digit grouping");
    }
    if (dialect_.text_ids) number_names();
    collector_.fit_shape();
    if (dialect_.vertices_and_edges) follow_problem_line(*dialect_.vertices_and_edges);
    name_columns();
    if (request_.keeps_comments) reading_.comments = comments_above_start() + notes_.comments;

    graph_.undirected = dialect_.undirected;
    reading_.has_problem_line = dialect_.vertices_and_edges.has_value();
    reading_.left_cells = notes_.left_cells;
    const auto number = [&](std::size_t i) { return static_cast<Index>(dialect_.column(i)) + 1; };
    reading_.has_further = notes_.width > 0;
    reading_.dialect = {
        dialect_.separator, dialect_.has_header,
        dialect_.text_ids,  number(0),
        number(1),          dialect_.has_further && dialect_.may_have_weights ? number(2) : 0};
  }

 private:
  VertexNames& names(int side) { return names_[request_.bipartite ? side : 0]; }

  Index stored_entries() const {
    return team_.sum(reading_.entries) - notes_.triangles.above - notes_.triangles.below;
  }

  // Only the whole file shows whether the names of the top row recur, which makes it an edge.
  void read_rows(std::string_view file_name) {
    const auto read_with = [&](std::optional<bool> header) {
      dialect_ = choose_dialect(sample_, file_name, header, request_);
      refuse_ambiguities(sample_, dialect_, file_name, request_);
      parse();
    };
    read_with(request_.header);
    refuse_counts(sample_, dialect_, stored_entries(), request_);
    if (!dialect_.text_ids) return;
    const OptionNames& spelled = request_.spelled;
    const bool recurs = dialect_.unsettled && top_names_recur();
    if (recurs && dialect_.has_header) read_with(false);
    if (dialect_.has_header || sample_.rows.empty()) return;
    const Line &first = sample_.rows[0].line, &top = sample_.rows[sample_.top].line;
    if (sample_.top > 0) {
      refuse_line(first.number, excerpt(first.text),
                  " may be a title, or an edge without a target; ", spelled.skip_lines, " ",
                  top.number - 1, " drops it");
    }
    if (dialect_.unsettled && !recurs) {
      refuse_line(top.number, excerpt(top.text), " may be a header or an edge; ", spelled.header,
                  " or ", spelled.no_header, " says which, and ", spelled.skip_lines,
                  " drops a title");
    }
  }

  bool top_names_recur() {
    if (too_many_names_) return !dialect_.has_header;  // The file is refused anyway.
    Fields cells;
    split_record(sample_.rows[sample_.top].line.text, dialect_.separator, cells,
                 keeps_padded_names(dialect_, request_));
    Index uses = 0;
    for (const int side : {0, 1}) {
      std::string name;
      if (dialect_.columns[side] < cells.size()) append_value(cells[dialect_.columns[side]], name);
      uses += names(side).uses(name);
    }
    return team_.sum(uses) > (dialect_.has_header ? 0 : 2);
  }

  // Each new start widens the ids or the weights, and nearly always follows the very first line.
  void parse() {
    const bool weighted = request_.parse_weights && dialect_.may_have_weights &&
                          has_weight(dialect_, dialect_.first_edge);
    bool mirrors = dialect_.undirected && request_.mirrors_undirected;
    TextBody body{source_, dialect_.start.offset, dialect_.start.number,
                  weighted ? ValueKind::int64 : ValueKind::none,
                  [&](Chunk& chunk) { parse_edge_lines(dialect_, request_, chunk); }};
    body.restart = [&] {
      names_[0] = names_[1] = {};
      too_many_names_ = false;
      reading_.name_bytes = 0;
      reading_.named = dialect_.text_ids;
    };
    body.accept = [&](Chunk& chunk) {
      look_up_names(chunk);
      if (mirrors) mirror_chunk(Symmetry::symmetric, chunk);
    };
    for (;;) {
      try {
        notes_ = parse_text(body, collector_);
        if (!notes_.triangles.were_already_mirrored()) return;
        mirrors = false;  // Some files list both directions.
      } catch (const NeedsWider& wider) {
        if (wider.kind != ValueKind::none) {
          body.kind = wider.kind;
        } else {
          dialect_.text_ids = true;
          if (wider.line != 0) reading_.first_name = concat("line ", wider.line, ": ", wider.cause);
        }
      }
    }
  }

  void look_up_names(Chunk& chunk) {
    std::string_view rest = chunk.names;
    for (Index i = 0; !rest.empty(); ++i) {
      const std::size_t end = rest.find('\n');
      (i % 2 == 0 ? chunk.part.rows : chunk.part.cols)[i / 2] =
          names(static_cast<int>(i % 2)).id(rest.substr(0, end));
      rest.remove_prefix(end + 1);
    }
    if (!too_many_names_) reading_.name_bytes = names_[0].bytes() + names_[1].bytes();
    too_many_names_ = reading_.name_bytes > request_.name_bytes;
    if (!too_many_names_) return;
    // The rest is read only to say how much memory would do.
    for (VertexNames& table : names_) table.give_up();
    chunk.entries = 0;
    chunk.further_text.clear();
  }

  void number_names() {
    if (too_many_names_) throw TooManyVertices(names_[0].bytes() + names_[1].bytes());
    reading_.final_ids[0] = names(0).finish(team_, graph_.names);
    reading_.final_ids[1] =
        request_.bipartite ? names(1).finish(team_, reading_.col_names) : reading_.final_ids[0];
    settle_names(reading_, graph_);
    reading_.largest[0] = team_.sum(length_of(graph_.names)) - 1;
    reading_.largest[1] = team_.sum(length_of(reading_.col_names)) - 1;
  }

  std::string comments_above_start() const {
    Notes above;
    const auto header = static_cast<Index>(dialect_.first_row) - 1;
    const Index end =
        dialect_.has_header ? sample_.rows[header].line.number : dialect_.start.number;
    for (Lines lines(source_, sample_.start.offset); const auto line = lines.next();) {
      if (line->number + sample_.start.number > end) break;
      if (is_empty_row(split(*line, dialect_.separator))) continue;
      above.keep_comment(is_comment(line->text) ? line->text : "# " + line->text);
    }
    return above.comments;
  }

  // Some files count both directions of an edge that they list once, or the other way round.
  void follow_problem_line(const std::pair<Index, Index>& counts) {
    const auto [vertices, edges] = counts;
    const Index entries = stored_entries();
    if (entries != edges &&
        !(dialect_.undirected && (2 * entries == edges || entries - edges == edges))) {
      refuse("the problem line declares ", edges, " edges, but the file holds ", entries,
             entries < edges ? "; it may be cut short" : "; correct that line");
    }
    const Index largest = std::max(graph_.num_rows, graph_.num_cols);
    if (largest > vertices)
      refuse("the problem line declares ", vertices, " vertices, but there is a vertex ", largest);
    graph_.num_rows = graph_.num_cols = vertices;
  }

  // A table has the headings of its top row. A list gets one for each column of its widest line.
  void name_columns() {
    const std::size_t listed = dialect_.columns.size();
    std::size_t count =
        listed + (dialect_.width > dialect_.rest ? dialect_.width - dialect_.rest : 0);
    if (!dialect_.is_table)
      count = std::max<std::size_t>(count, 2 + notes_.width + (graph_.values.index() != 0 ? 1 : 0));
    graph_.with_header = !dialect_.is_table || dialect_.has_header ||
                         (!dialect_.names.empty() && !request_.keeps_comments);
    graph_.headings = headings_of(graph_, count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t column = dialect_.rest == Dialect::no_rest
                                     ? dialect_.columns[std::min(i, dialect_.columns.size() - 1)]
                                     : dialect_.column(i);
      io::Heading& heading = graph_.headings[i];
      heading.place = static_cast<Index>(column);
      if (column < dialect_.names.size()) heading.name = dialect_.names[column];
    }
  }

  Source& source_;
  Collector& collector_;
  const ReadRequest& request_;
  const Team& team_;
  Reading& reading_;
  io::Graph& graph_;
  Sample sample_;
  Dialect dialect_;
  Notes notes_;
  VertexNames names_[2];
  bool too_many_names_ = false;
};

}  // namespace

void read_edge_list(Source& source, Index offset, std::string_view file_name,
                    Collector& collector) {
  const ReadRequest& request = collector.request;
  if (request.columns.size() == 1)
    fail<InvalidArgument>("io::read", "the columns must include a source and a target");
  if (request.skip_lines < 0) fail<InvalidArgument>("io::read", "skip_lines is negative");
  if (request.separator.find_first_of("\"\r\n0123456789") != std::string::npos)
    fail<InvalidArgument>("io::read", "a separator holds no quote, digit or line end");
  EdgeListReader(source, collector).read(offset, file_name);
}

}  // namespace zipstride::detail::files
