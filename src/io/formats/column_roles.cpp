#include "column_roles.hpp"

#include <algorithm>

#include "../text/cursor.hpp"
#include "../text/numbers.hpp"

namespace zipstride::detail::files {
namespace {

// "Source ID", "source_id" and ":SOURCE_ID(Person)" all become "sourceid".
std::string plain_word(std::string_view text) {
  std::string word = lower_case(text.substr(0, text.find('(')));
  const auto is_mark = [](char c) {
    return std::string_view(" _-.:#%").find(c) != std::string::npos;
  };
  word.erase(std::remove_if(word.begin(), word.end(), is_mark), word.end());
  return word;
}

// The one column whose name is a stem, followed by nothing or by words such as "node" and "id".
std::optional<std::size_t> find_role(const Fields& header,
                                     std::initializer_list<std::string_view> stems) {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string word = plain_word(header[column].text);
    std::string_view stem = word;
    for (const std::string_view suffix : {"id", "name", "node", "vertex"}) {
      if (ends_with(stem, suffix)) stem.remove_suffix(suffix.size());
    }
    const auto matches = [&](std::string_view name) { return name == stem || name == word; };
    if (std::none_of(stems.begin(), stems.end(), matches)) continue;
    if (found) return std::nullopt;
    found = column;
  }
  return found;
}

}  // namespace

std::optional<std::size_t> find_source(const Fields& header) {
  return find_role(header,
                   {"source", "src", "from", "row", "node1", "id1", "startid", "startnode"});
}

std::optional<std::size_t> find_target(const Fields& header) {
  return find_role(header, {"target", "tgt", "dst", "dest", "destination", "to", "col", "column",
                            "node2", "id2", "endid", "endnode"});
}

std::optional<std::array<std::size_t, 2>> find_ids(const Fields& header) {
  if (const auto source = find_source(header), target = find_target(header); source && target)
    return std::array{*source, *target};
  // A knowledge graph leads from head to tail, and an arc from tail to head; both write the source
  // first.
  const auto one = find_role(header, {"head", "subject"}),
             other = find_role(header, {"tail", "object"});
  if (!one || !other) return std::nullopt;
  return std::array{std::min(*one, *other), std::max(*one, *other)};
}

std::optional<std::size_t> column_named(const Fields& header, const std::string& name) {
  if (looks_like_integer(name)) {
    const Index number = parse_int64(name).value_or(0);
    if (number < 1 || number > Index{max_cells})
      fail<InvalidArgument>("io::read", "there is no column ", name, "; columns count from 1");
    return number - 1;
  }
  const auto matches = [&](const Field& f) { return lower_case(f.text) == lower_case(name); };
  const auto found = std::find_if(header.begin(), header.end(), matches);
  if (found == header.end()) return std::nullopt;
  if (std::any_of(found + 1, header.end(), matches))
    refuse("several columns are named ", excerpt(name), "; give their numbers instead");
  return found - header.begin();
}

std::optional<std::vector<std::size_t>> find_columns(const Fields& header,
                                                     const std::vector<std::string>& names) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    const auto column = column_named(header, name);
    if (!column) return std::nullopt;
    columns.push_back(*column);
  }
  return columns;
}

bool picks_by_name(const std::vector<std::string>& names) {
  return !std::all_of(names.begin(), names.end(), looks_like_integer);
}

std::optional<std::size_t> find_weight(const Fields& header) {
  return find_role(header, {"weight", "value"});
}

bool names_a_time(const Field& name) {
  const std::string word = plain_word(name.text.substr(0, name.text.find(':', 1)));
  for (const std::string_view ending :
       {"date", "time", "timestamp", "epoch", "year", "unixts", "createdat", "updatedat"}) {
    if (ends_with(word, ending)) return true;
  }
  return word == "t" || word == "ts" || word == "day" || word == "when" || word == "since" ||
         starts_with(word, "timestamp");
}

bool names_no_vertex(const Field& name) {
  const std::string word = plain_word(name.text);
  for (const std::string_view ending : {"weight", "value", "rating", "date", "time", "timestamp"}) {
    if (ends_with(word, ending)) return true;
  }
  return word == "id" || word == "index" || word == "edge" || word == "edgeid";
}

}  // namespace zipstride::detail::files
