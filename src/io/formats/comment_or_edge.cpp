#include "comment_or_edge.hpp"

#include "../text/numbers.hpp"
#include "column_roles.hpp"

namespace zipstride::detail::files {

bool is_edge_despite_mark(const Dialect& dialect, const ReadRequest& request, std::string_view text,
                          Index line) {
  if (request.comments) return !*request.comments;
  Fields fields;
  const std::size_t width = split_fields(text, dialect.separator, fields, dialect.text_ids);
  const bool by_blanks = dialect.separator == " ";
  const bool headed = dialect.has_header && !by_blanks;
  const auto refuse_it = [&] {
    refuse_line(line, excerpt(text), " may be a comment or an edge; ", request.spelled.comments,
                " skips such lines, and ", request.spelled.no_comments, " reads them");
  };
  if (!by_blanks && any_unclosed(fields)) {  // It would go on in the next line.
    if (!headed) refuse_it();
    return true;
  }
  const std::string_view source = field_text(fields, dialect.columns[0]),
                         target = field_text(fields, dialect.columns[1]), tag = trim(text);
  if (source.empty() || target.empty() || dialect.vertices_and_edges) return false;
  if (headed && dialect.text_ids) return true;

  const bool spaced = tag.size() < 2 || is_blank(tag[1]) || is_comment_mark(tag[1]);
  const int integers = int{looks_like_integer(source)} + int{looks_like_integer(target)};
  if (!by_blanks && width != dialect.width) return false;
  if (headed) return !spaced || integers > 0;
  const bool may_be_an_edge = dialect.text_ids ? !(by_blanks && spaced) && !find_ids(fields)
                                               : !spaced && integers >= (by_blanks ? 2 : 1);
  if (may_be_an_edge) refuse_it();
  return false;
}

}  // namespace zipstride::detail::files
