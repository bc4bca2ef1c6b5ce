#include "vertex_names.hpp"

#include <algorithm>
#include <tuple>

#include "../file/unite.hpp"
#include "../text/cursor.hpp"

namespace zipstride::detail::files {
namespace {

// Whole numbers such as 7, 007 and 7.0 come first, in numeric order.
std::tuple<std::size_t, std::string_view, std::size_t, std::size_t> sort_key(
    std::string_view name) {
  const std::string_view digits = name.substr(0, name.size() - (ends_with(name, ".0") ? 2 : 0));
  if (!std::all_of(digits.begin(), digits.end(), is_digit)) return {SIZE_MAX, name, 0, 0};
  const std::size_t zeros = std::min(digits.find_first_not_of('0'), digits.size());
  return {digits.size() - zeros, digits.substr(zeros), zeros, name.size()};
}

// A node, its share of the buckets, its place in the lists of `finish`, and a long name's block.
Index bytes_for(std::string_view name) {
  return 176 + (name.size() > 15 ? length_of(name) + 24 : 0);
}

}  // namespace

bool name_precedes(std::string_view a, std::string_view b) { return sort_key(a) < sort_key(b); }

Index VertexNames::id(std::string_view name) {
  if (sample_) {
    sample_->add(std::hash<std::string_view>{}(name), bytes_for(name));
    return 0;
  }
  Vertex& vertex =
      vertices_.try_emplace(key_ = name, Vertex{length_of(vertices_), 0}).first->second;
  if (vertex.uses++ == 0) bytes_ += bytes_for(name);
  return vertex.id;
}

Index VertexNames::uses(const std::string& name) const {
  const auto found = vertices_.find(name);
  return found == vertices_.end() ? 0 : found->second.uses;
}

void VertexNames::give_up() {
  if (sample_) return;
  sample_.emplace();
  for (const auto& vertex : std::exchange(vertices_, {})) id(vertex.first);
}

std::vector<Index> VertexNames::finish(const Team& team, std::vector<std::string>& names) {
  std::vector<std::pair<std::string, Index>> sorted;
  sorted.reserve(vertices_.size());
  while (!vertices_.empty()) {
    auto node = vertices_.extract(vertices_.begin());
    sorted.emplace_back(std::move(node.key()), node.mapped().id);
  }
  std::sort(sorted.begin(), sorted.end(),
            [](const auto& a, const auto& b) { return name_precedes(a.first, b.first); });
  std::vector<Index> final_id(sorted.size());
  names.reserve(sorted.size());
  for (auto& [name, provisional] : sorted) {
    final_id[provisional] = length_of(names);
    names.push_back(std::move(name));
  }
  if (team.size > 1) {
    const std::vector<Index> places = unite(names, team, name_precedes);
    for (Index& id : final_id) id = places[id];
  }
  return final_id;
}

}  // namespace zipstride::detail::files
