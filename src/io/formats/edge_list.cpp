// Reads text with one edge per line: chooses the dialect, parses, and numbers any names.
#include <algorithm>

#include "../text/numbers.hpp"
#include "../text/text_writer.hpp"
#include "column_roles.hpp"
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
    const bool plain = request_.columns.empty() && request_.skip_lines == 0 &&
                       request_.separator.empty() && !request_.header &&
                       request_.ids != io::IdKind::text;
    if (const auto dimacs = plain ? dimacs_dialect(source_, offset) : std::nullopt) {
      dialect_ = *dimacs;
      graph_.id_base = 1;
    } else {
      sample_ = take_sample(source_, offset, request_.skip_lines);
      dialect_ = choose_dialect(sample_, collector_);
      voice_doubts(sample_, dialect_, file_name, collector_);
    }
    const Notes notes = parse();
    const Index entries = team_.sum(reading_.entries);
    warn_of(notes, entries);
    doubt_first_edge(sample_, dialect_, entries, collector_);
    if (dialect_.text_ids) number_names(entries);
    collector_.fit_shape();
    if (dialect_.vertices_and_edges) follow_problem_line(*dialect_.vertices_and_edges, entries);
    name_columns(notes.width);

    const auto number = [&](std::size_t i) { return static_cast<Index>(dialect_.column(i)) + 1; };
    reading_.has_comments = dialect_.has_titles || notes.comments > 0;
    reading_.has_further = notes.width > 0;
    reading_.dialect = {
        dialect_.separator, dialect_.has_header,
        dialect_.text_ids,  number(0),
        number(1),          dialect_.has_further && dialect_.may_have_weights ? number(2) : 0};
  }

 private:
  VertexNames& names(int side) { return names_[request_.bipartite ? side : 0]; }

  // Each new start widens the ids or the weights, and nearly always follows the very first line.
  Notes parse() {
    const bool weighted = request_.parse_weights && dialect_.may_have_weights &&
                          has_weight(dialect_, dialect_.first_edge);
    TextBody body{source_, dialect_.first_edge.offset, dialect_.first_edge.number,
                  weighted ? ValueKind::int64 : ValueKind::none,
                  [&](Chunk& chunk) { parse_edge_lines(dialect_, request_, chunk); }};
    body.restart = [&] {
      names_[0] = names_[1] = {};
      reading_.name_bytes = 0;
      reading_.named = dialect_.text_ids;
    };
    body.accept = [&](Chunk& chunk) { look_up_names(chunk); };
    for (;;) {
      try {
        return parse_text(body, collector_);
      } catch (const NeedsWider& wider) {
        if (wider.kind != ValueKind::none) {
          body.kind = wider.kind;
          continue;
        }
        dialect_.text_ids = true;
        if (!wider.cause.empty())
          collector_.warn("line ", wider.line, ": ", wider.cause,
                          ", so all ids were read as names; ", request_.spelled.text_ids, " or ",
                          request_.spelled.integer_ids, " decides");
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

  void number_names(Index entries) {
    if (too_many_names_) throw TooManyVertices(names_[0].bytes() + names_[1].bytes());
    doubt_unmarked_header(entries);
    reading_.final_ids[0] = names(0).finish(team_, graph_.names);
    reading_.final_ids[1] =
        request_.bipartite ? names(1).finish(team_, reading_.col_names) : reading_.final_ids[0];
    settle_names(reading_, graph_);
    reading_.largest[0] = team_.sum(length_of(graph_.names)) - 1;
    reading_.largest[1] = team_.sum(length_of(reading_.col_names)) - 1;
  }

  // Nothing marks a header above names, so say so if the first edge could be one.
  void doubt_unmarked_header(Index entries) {
    if (dialect_.has_header || request_.header || entries < 2) return;
    const Fields first = split(dialect_.first_edge, dialect_.separator);
    Index uses = 0;
    for (int side = 0; side < 2; ++side) {
      std::string name;
      if (dialect_.columns[side] < first.size()) append_value(first[dialect_.columns[side]], name);
      uses += looks_like_number(name) ? 2 : names(side).uses(name);
    }
    if (team_.sum(uses) > 2) return;
    collector_.warn("line ", dialect_.first_edge.number,
                    " was read as an edge, but its names occur nowhere else; if it is a header, ",
                    request_.spelled.header, " says so");
  }

  void warn_of(Notes notes, Index entries) {
    for (const Line& line : sample_.comments) {
      if (!may_be_an_edge(dialect_, line.text) || is_blank(line.text[1]) ||
          find_ids(split({line.text.substr(1)}, dialect_.separator)))
        continue;
      notes.first[Notes::tagged] = {line.number, ""};
      break;
    }
    if (notes.exponents == 2 * entries)
      notes.first[Notes::exponent] = {};  // As NumPy writes all ids.
    const auto say = [&](Notes::Remark remark, const auto&... parts) {
      if (notes.first[remark].line != 0)
        collector_.warn("line ", notes.first[remark].line, parts...);
    };
    say(Notes::tagged,
        " and any like it were read as comments; a field that starts a line with # or % needs "
        "quotes");
    for (const Notes::Remark remark : {Notes::respelled, Notes::exponent}) {
      say(remark, ": ids such as ", excerpt(notes.first[remark].text),
          " were read as numbers, and are written in plain digits; ", request_.spelled.text_ids,
          " keeps their spelling, and ", request_.spelled.integer_ids, " confirms this");
    }
    if (const Notes::First& point = notes.first[Notes::grouped];
        point.line != 0 && notes.decimal_commas > 0) {
      refuse_line(
          point.line, "the weight ", excerpt(point.text),
          " is ambiguous, since others have a decimal comma; save the file without digit grouping");
    }
    say(Notes::swallowed,
        ": a quoted field spans lines that look like edges; if the quote is a stray one, remove "
        "it");
    say(Notes::ignored, " and any like it describe a vertex, and were left out");
  }

  // Some colourings list each edge once, but count both directions.
  void follow_problem_line(const std::pair<Index, Index>& counts, Index entries) {
    const auto [vertices, edges] = counts;
    if (entries < edges && 2 * entries != edges)
      refuse("the problem line declares ", edges, " edges, but the file holds ", entries,
             "; it may be cut short");
    if (entries != edges)
      collector_.warn("the problem line declares ", edges, " edges, but the file holds ", entries);
    const Index largest = std::max(graph_.num_rows, graph_.num_cols);
    if (largest > vertices)
      refuse("the problem line declares ", vertices, " vertices, but there is a vertex ", largest);
    graph_.num_rows = graph_.num_cols = vertices;
  }

  void name_columns(Index further) {
    std::size_t count = 2 + further + (graph_.values.index() != 0 ? 1 : 0);
    count = std::max(count, dialect_.columns.size());
    if (dialect_.has_header && dialect_.names.size() > dialect_.rest)
      count = std::max(count, dialect_.columns.size() + dialect_.names.size() - dialect_.rest);
    Fields names;
    for (const std::string& name : dialect_.names) names.push_back({name});
    graph_.headings = headings_of(graph_, count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t column = dialect_.rest == Dialect::no_rest
                                     ? dialect_.columns[std::min(i, dialect_.columns.size() - 1)]
                                     : dialect_.column(i);
      io::Heading& heading = graph_.headings[i];
      heading.place = static_cast<Index>(column);
      if (column < names.size() && (dialect_.has_header || find_ids(names)))
        heading.name = dialect_.names[column];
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
  VertexNames names_[2];
  bool too_many_names_ = false;
};

}  // namespace

void read_edge_list(Source& source, Index offset, std::string_view file_name,
                    Collector& collector) {
  EdgeListReader(source, collector).read(offset, file_name);
}

}  // namespace zipstride::detail::files
