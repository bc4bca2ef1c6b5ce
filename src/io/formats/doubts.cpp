// Other readings that the first lines of an edge list would bear. None changes the dialect.
#include <algorithm>
#include <set>

#include "../text/numbers.hpp"
#include "column_roles.hpp"
#include "dialect.hpp"

namespace zipstride::detail::files {
namespace {

class Doubts {
 public:
  Doubts(const Sample& sample, const Dialect& dialect, Collector& collector)
      : sample_(sample),
        dialect_(dialect),
        collector_(collector),
        request_(collector.request),
        spelled_(request_.spelled) {
    for (const Line& line : sample.rows) {
      if (line.number < dialect.first_edge.number) continue;
      lines_.push_back(&line);
      rows_.push_back(split(line, dialect.separator));
    }
    guessed_ = request_.columns.empty() && dialect.rest == 2;
  }

  // KONECT gives the kind of graph in a comment.
  void comments() const {
    for (const Line& line : sample_.comments) {
      Cursor words(line.text, line.number);
      const std::string_view kind = words.word() == "%" ? words.word() : "";
      if (kind == "sym") {
        warn(line, "the graph is marked as undirected; edges are read as stored, and ",
             spelled_.symmetrize, " adds the other direction");
      } else if (kind == "bip" && request_.allow_names && !request_.bipartite) {
        warn(line,
             "the graph is marked as bipartite, but equal ids in both columns get one number; ",
             spelled_.bipartite, " keeps them apart");
      }
    }
  }

  // It has a line for each vertex, with its neighbours, below the two counts.
  void metis(std::string_view file_name) const {
    if (!ends_with(file_name, ".graph") && !ends_with(file_name, ".metis")) return;
    if (rows_.empty() || !guessed_ || request_.header || request_.skip_lines > 0 ||
        !request_.separator.empty())
      return;
    const Index vertices = parse_int64(field_text(rows_[0], 0)).value_or(-1);
    const auto other_width = [&](const Fields& row) { return row.size() != rows_[0].size(); };
    const Index lines = sample_.end.number - lines_[0]->number - 1;
    if (sample_.complete
            ? vertices < length_of(rows_) - 1 || vertices > lines
            : vertices < lines / 2 || std::none_of(rows_.begin(), rows_.end(), other_width))
      return;
    refuse(
        "this looks like a METIS file, with a line of neighbours for each vertex, which zipstride "
        "does not read; if it is an edge list, ",
        spelled_.no_header, " says so");
  }

  void separator() const {
    const auto even = [&](std::string_view candidate) {
      const std::size_t width = split(*lines_[0], candidate).size();
      return width >= 2 && std::all_of(lines_.begin(), lines_.end(), [&](const Line* line) {
               return split(*line, candidate).size() == width;
             });
    };
    if (!dialect_.text_ids || dialect_.has_header || !request_.separator.empty() || rows_.empty() ||
        even(dialect_.separator))
      return;
    for (const char* other : {"\t", ";", "|", ",", " "}) {
      if (!even(other)) continue;
      return warn(*lines_[0], "the rows were split at ", excerpt(dialect_.separator), ", but ",
                  excerpt(other), " would give each the same number of fields; ",
                  spelled_.separator, " chooses");
    }
  }

  // The first two columns were taken for the ids, though their names suggest others.
  void roles() const {
    if (!guessed_ || rows_.empty() || dialect_.names.size() != rows_[0].size() ||
        dialect_.names.size() < 2)
      return;
    Fields names;
    for (const std::string& name : dialect_.names) names.push_back({name});
    if (find_source(names).value_or(0) != 0 || find_target(names).value_or(1) != 1 ||
        (names.size() > 2 && (names_no_vertex(names[0]) || names_no_vertex(names[1])))) {
      warn(*lines_[0], "the columns ", excerpt(names[0].text), " and ", excerpt(names[1].text),
           " were read as source and target; ", spelled_.columns, " picks others");
    }
  }

  // A knowledge graph has a relation between its two vertices.
  void triples() const {
    if (!guessed_ || !dialect_.text_ids || dialect_.has_header || rows_.size() < 2) return;
    std::set<std::string_view> seen[3];
    for (const Fields& row : rows_) {
      if (row.size() != 3 || row[2].braced || looks_like_number(row[1].text)) return;
      if (looks_like_number(row[2].text) && !looks_like_number(row[0].text)) return;
      for (int c = 0; c < 3; ++c) seen[c].insert(row[c].text);
    }
    const auto are_sources = [&](int c) {
      return std::any_of(seen[c].begin(), seen[c].end(),
                         [&](std::string_view name) { return seen[0].count(name) != 0; });
    };
    if (are_sources(1) || (!are_sources(2) && seen[1].size() >= seen[2].size())) return;
    warn(*lines_[0],
         "the second column was read as the target, but looks like the relation of a triple; ",
         spelled_.columns, " 1,3,2 takes the third");
  }

  void two_rows() const {
    if (!guessed_ || dialect_.has_header || !sample_.complete || rows_.size() != 2 ||
        rows_[0].size() != rows_[1].size() || rows_[0].size() <= 4)
      return;
    for (const Fields& row : rows_) {
      if (!std::all_of(row.begin(), row.end(),
                       [](const Field& f) { return parse_whole_number(f.text); }))
        return;
    }
    warn(*lines_[0], "two rows of ", rows_[0].size(),
         " integers were read as two edges, but look like a 2 x E array; save its transpose, or a "
         ".npy file, or confirm with ",
         spelled_.columns);
  }

  void time_as_weight() const {
    const std::size_t column = dialect_.column(2);
    if (!request_.sums_weights || !request_.columns.empty() || !request_.weight.empty() ||
        rows_.empty())
      return;
    if (!dialect_.may_have_weights || column >= dialect_.names.size() ||
        !names_a_time({dialect_.names[column]}))
      return;
    warn(*lines_[0], "the column ", excerpt(dialect_.names[column]),
         " was summed as the weight, but is headed like a time; ", spelled_.columns,
         " picks another");
  }

  // Many programs start a file with "vertices edges", or "rows columns entries".
  void count_line(Index others) const {
    if (others < 1 || dialect_.has_header || dialect_.text_ids || rows_.empty() || request_.header)
      return;
    const Fields& first = rows_[0];
    const Index a = parse_int64(field_text(first, 0)).value_or(-1),
                b = parse_int64(field_text(first, 1)).value_or(-1);
    const bool three = first.size() == 3 && parse_int64(first[2].text) == others;
    if (!three && (first.size() != 2 || (a != others && b != others))) return;
    const Index vertices = three ? std::max(a, b) : (b == others ? a : b);
    std::set<Index> ids;
    for (std::size_t i = 1; i < rows_.size(); ++i) {
      for (int k = 0; k < 2; ++k)
        ids.insert(parse_whole_number(field_text(rows_[i], dialect_.columns[k])).value_or(0));
    }
    // The ids may have gaps.
    const bool counted = sample_.complete ? length_of(ids) == vertices
                                          : length_of(ids) <= vertices && vertices <= 2 * others;
    if (ids.empty() || (*ids.rbegin() > vertices && !counted)) return;
    const Index line = lines_[0]->number;
    collector_.warn("line ", line, " was read as an edge, but looks like the file's own counts; ",
                    spelled_.skip_lines, " ", line, " drops it");
  }

 private:
  template <class... Parts>
  void warn(const Line& line, const Parts&... parts) const {
    collector_.warn("line ", line.number, ": ", parts...);
  }

  const Sample& sample_;
  const Dialect& dialect_;
  Collector& collector_;
  const ReadRequest& request_;
  const OptionNames& spelled_;
  std::vector<const Line*> lines_;  // From the first edge on.
  std::vector<Fields> rows_;
  bool guessed_;  // Nothing but their place made the first two columns the ids.
};

}  // namespace

void voice_doubts(const Sample& sample, const Dialect& dialect, std::string_view file_name,
                  Collector& collector) {
  const Doubts doubts(sample, dialect, collector);
  doubts.metis(file_name);
  doubts.comments();
  doubts.separator();
  doubts.roles();
  doubts.triples();
  doubts.two_rows();
  doubts.time_as_weight();
}

void doubt_first_edge(const Sample& sample, const Dialect& dialect, Index entries,
                      Collector& collector) {
  Doubts(sample, dialect, collector).count_line(entries - 1);
}

}  // namespace zipstride::detail::files
