#include "vertex_names.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "../file/unite.hpp"
#include "../text/cursor.hpp"

namespace zipstride::detail::files {
namespace {

// Names that are all digits come first, in numeric order, so that ids of 2^63 and more keep theirs.
std::pair<std::size_t, std::string_view> sort_key(const std::string& name) {
  const bool digits = std::all_of(name.begin(), name.end(), is_digit);
  return {digits ? name.size() : std::numeric_limits<std::size_t>::max(), name};
}

bool precedes(const std::string& a, const std::string& b) { return sort_key(a) < sort_key(b); }

}  // namespace

Index VertexNames::id(const Field& name) {
  const std::string_view text = trim(name.text);
  key_.clear();
  for (std::size_t i = 0; i < text.size(); ++i) {
    key_ += text[i];
    if (name.quoted && text[i] == '"') ++i;
  }
  return ids_.try_emplace(key_, static_cast<Index>(ids_.size())).first->second;
}

void VertexNames::finish(const Team& team, io::Graph& graph) {
  std::vector<const std::pair<const std::string, Index>*> sorted;
  sorted.reserve(ids_.size());
  for (const auto& entry : ids_) sorted.push_back(&entry);
  std::sort(sorted.begin(), sorted.end(),
            [](const auto* a, const auto* b) { return precedes(a->first, b->first); });

  std::vector<Index> final_id(sorted.size());
  graph.names.reserve(sorted.size());
  for (const auto* entry : sorted) {
    final_id[entry->second] = static_cast<Index>(graph.names.size());
    graph.names.push_back(entry->first);
  }
  if (team.size > 1) {
    const std::vector<Index> places = unite(graph.names, team, precedes);
    for (Index& id : final_id) id = places[id];
  }
  for (Index& id : graph.rows) id = final_id[id];
  for (Index& id : graph.cols) id = final_id[id];
}

}  // namespace zipstride::detail::files
