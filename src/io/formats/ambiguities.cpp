// Other readings that the first rows of an edge list would bear. Each is refused, with the option
// that settles it.
#include <algorithm>
#include <set>

#include "../text/numbers.hpp"
#include "column_roles.hpp"
#include "comment_or_edge.hpp"
#include "dialect.hpp"

namespace zipstride::detail::files {
namespace {

class Ambiguities {
 public:
  Ambiguities(const Sample& sample, const Dialect& dialect, const ReadRequest& request)
      : sample_(sample),
        dialect_(dialect),
        request_(request),
        spelled_(request.spelled),
        begin_(sample.rows.begin() + static_cast<Index>(dialect.first_row)),
        end_(sample.rows.end()),
        by_place_(request.columns.empty() && dialect.rest == 2 && !sample.named),
        bare_(by_place_ && !dialect.has_header && !request.header) {
    for (const std::string& name : dialect.names) names_.push_back({name});
  }

  void comments() const {
    for (const Line& line : sample_.comments) {
      if (starts_with(line.text + ' ', "% bip ") && request_.joins_sides && !request_.bipartite) {
        refuse_line(line.number, "the graph is marked as bipartite, so equal ids in both columns ",
                    "are different vertices; add ", spelled_.bipartite);
      }
    }
    // The parser sees no comment above a header, but the last of those may be the top row.
    if (sample_.comments.empty() || sample_.named || !dialect_.has_header) return;
    Dialect headless = dialect_;
    headless.has_header = false;
    headless.text_ids = dialect_.expects_names;
    const Line& last = sample_.comments.back();
    if (!is_blank(last.text[1])) is_edge_despite_mark(headless, request_, last.text, last.number);
  }

  // METIS has a line for each vertex, with its neighbours, below the two counts.
  void metis(std::string_view file_name) const {
    if (!ends_with(file_name, ".graph") && !ends_with(file_name, ".metis")) return;
    if (!bare_ || request_.skip_lines > 0 || !request_.separator.empty() || is_sorted()) return;
    const Index vertices = parse_int64(field_text(begin_->fields, 0)).value_or(-1);
    const Index lines = sample_.end.number - begin_->line.number - 1;
    const auto other_width = [&](const Row& row) { return row.width != begin_->width; };
    if (sample_.complete ? vertices < end_ - begin_ - 1 || vertices > lines
                         : vertices < lines / 2 || std::none_of(begin_, end_, other_width))
      return;
    refuse_first("this looks like a METIS file, with a line of neighbours for each vertex, which ",
                 "zipstride does not read; if it is an edge list, ", spelled_.no_header,
                 " says so");
  }

  void tensor(std::string_view file_name) const {
    if (!ends_with(file_name, ".tns") || !by_place_ || begin_->width < 4) return;
    refuse_first("this is a FROSTT tensor with ", begin_->width - 1,
                 " indices, but a graph has two; ", spelled_.columns, " 1,2,", begin_->width,
                 " picks two and the value");
  }

  // The first two columns are the ids by their place, but their names suggest others.
  void roles() const {
    if (!by_place_ || names_.size() < 2) return;
    const auto others = std::count_if(names_.begin(), names_.end(),
                                      [](const Field& name) { return !names_no_vertex(name); });
    if (find_source(names_).value_or(0) == 0 && find_target(names_).value_or(1) == 1 &&
        (others < 2 || (!names_no_vertex(names_[0]) && !names_no_vertex(names_[1]))))
      return;
    refuse_first("the first two columns, ", excerpt(names_[0].text), " and ",
                 excerpt(names_[1].text), ", are not named like a source and a target; ",
                 spelled_.columns, " says which are");
  }

  // A knowledge graph has a relation between its two vertices.
  void triples() const {
    if (!by_place_ || dialect_.has_header || end_ - begin_ < 2) return;
    std::set<std::string_view> seen[3];
    for (auto row = begin_; row != end_; ++row) {
      const Fields& cells = row->fields;
      if (cells.size() != 3 || cells[2].braced || looks_like_number(cells[1].text)) return;
      if (looks_like_number(cells[2].text) && !looks_like_number(cells[0].text)) return;
      for (int c = 0; c < 3; ++c) seen[c].insert(cells[c].text);
    }
    const auto are_sources = [&](int c) {
      return std::any_of(seen[c].begin(), seen[c].end(),
                         [&](std::string_view name) { return seen[0].count(name) != 0; });
    };
    if (are_sources(1) || (!are_sources(2) && (seen[1].size() >= seen[2].size() || is_sorted())))
      return;
    refuse_first("the second column looks like the relation of a triple; ", spelled_.columns,
                 " 1,3,2 takes the third for the target, and 1,2,3 the second");
  }

  void two_rows() const {
    if (!bare_ || !sample_.complete || end_ - begin_ != 2 || begin_->width <= 4) return;
    const auto is_whole = [](const Field& field) { return parse_whole_number(field.text); };
    for (auto row = begin_; row != end_; ++row) {
      if (row->fields.size() != begin_->width ||
          !std::all_of(row->fields.begin(), row->fields.end(), is_whole))
        return;
    }
    refuse_first("two rows of ", begin_->width, " integers look like a 2 x E array; save its ",
                 "transpose, or a .npy file. If they are two edges, ", spelled_.no_header,
                 " says so");
  }

  void time_as_weight() const {
    const std::size_t column = dialect_.column(2);
    if (!request_.sums_weights || !request_.columns.empty() || !request_.weight.empty() ||
        !dialect_.may_have_weights || column >= names_.size() || !names_a_time(names_[column]))
      return;
    refuse_first("the column ", excerpt(names_[column].text),
                 " would be summed as the weight, but ", "is headed like a time; ",
                 spelled_.columns, " picks the weight");
  }

  // Many programs start a list with "vertices edges", or "rows columns entries".
  void counts(Index others) const {
    if (others < 2 || dialect_.has_header || dialect_.text_ids || request_.header ||
        !sample_.by_blanks() || is_sorted())
      return;
    const Fields& first = begin_->fields;
    const Index a = parse_int64(field_text(first, 0)).value_or(-1),
                b = parse_int64(field_text(first, 1)).value_or(-1);
    const bool three = first.size() == 3 && parse_int64(first[2].text) == others;
    if (!three && (first.size() != 2 || (a != others && b != others))) return;
    const Index vertices = three ? std::max(a, b) : (b == others ? a : b);
    std::set<Index> ids;
    for (auto row = begin_ + 1; row != end_; ++row) {
      for (const int side : {0, 1})
        ids.insert(parse_whole_number(sample_.id(*row, side)).value_or(0));
    }
    // The ids may have gaps.
    const bool counted = sample_.complete ? length_of(ids) == vertices
                                          : length_of(ids) <= vertices && vertices <= 2 * others;
    if (ids.empty() || (*ids.rbegin() > vertices && !counted)) return;
    refuse_first(excerpt(begin_->line.text), " may be an edge, or the file's own counts; ",
                 spelled_.skip_lines, " ", begin_->line.number, " drops it, and ",
                 spelled_.no_header, " keeps it");
  }

 private:
  bool is_sorted() const { return is_sorted_list(sample_, dialect_.first_row); }

  template <class... Parts>
  [[noreturn]] void refuse_first(const Parts&... parts) const {
    refuse_line(begin_->line.number, parts...);
  }

  const Sample& sample_;
  const Dialect& dialect_;
  const ReadRequest& request_;
  const OptionNames& spelled_;
  std::deque<Row>::const_iterator begin_, end_;  // The edges.
  Fields names_;
  bool by_place_;  // Nothing but their place made the first two columns the ids.
  bool bare_;      // Nor did anything say that the first row is an edge.
};

}  // namespace

void refuse_ambiguities(const Sample& sample, const Dialect& dialect, std::string_view file_name,
                        const ReadRequest& request) {
  const Ambiguities ambiguities(sample, dialect, request);
  ambiguities.comments();
  if (dialect.first_row == sample.rows.size()) return;
  ambiguities.metis(file_name);
  ambiguities.tensor(file_name);
  ambiguities.time_as_weight();
  if (request.only_reorders && dialect.is_table) return;  // It comes out whole by either reading.
  ambiguities.roles();
  ambiguities.triples();
  ambiguities.two_rows();
}

void refuse_counts(const Sample& sample, const Dialect& dialect, Index entries,
                   const ReadRequest& request) {
  if (dialect.first_row < sample.rows.size())
    Ambiguities(sample, dialect, request).counts(entries - 1);
}

}  // namespace zipstride::detail::files
