#include "column_roles.hpp"

#include <algorithm>

#include "../text/cursor.hpp"

namespace zipstride::detail::files {
namespace {

// "Source ID", "source_id" and ":SOURCE_ID" all become "sourceid".
std::string plain_word(std::string_view text) {
  std::string word = lower_case(text);
  const auto is_mark = [](char c) {
    return std::string_view(" _-.:").find(c) != std::string::npos;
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
    if (std::find(stems.begin(), stems.end(), stem) == stems.end()) continue;
    if (found) return std::nullopt;
    found = column;
  }
  return found;
}

}  // namespace

std::optional<std::size_t> find_source(const Fields& header) {
  return find_role(header, {"source", "src", "from", "row", "node1", "id1"});
}

std::optional<std::size_t> find_target(const Fields& header) {
  return find_role(header, {"target", "tgt", "dst", "dest", "destination", "to", "col", "column",
                            "node2", "id2"});
}

std::optional<std::size_t> find_weight(const Fields& header) {
  return find_role(header, {"weight", "value"});
}

bool names_no_vertex(const Field& name) {
  const std::string word = plain_word(name.text);
  for (const std::string_view ending : {"weight", "value", "rating", "date", "time", "timestamp"}) {
    if (ends_with(word, ending)) return true;
  }
  return word == "id" || word == "index" || word == "edge" || word == "edgeid";
}

}  // namespace zipstride::detail::files
