// Numbers the vertices that the members of a team have seen, without any member holding them all.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "team.hpp"

namespace zipstride::detail::files {

// `keys` ascend and are distinct. Returns the place of each among the distinct keys of all members,
// and replaces them with this member's stretch of that list.
template <class Keys, class Less = std::less<>>
std::vector<Index> unite(Keys& keys, const Team& team, const Less& less = {}) {
  const auto sorted_union = [&](const std::vector<std::string>& messages) {
    Keys all;
    for (const std::string& message : messages) unpack(message, all);
    std::sort(all.begin(), all.end(), less);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  };
  const auto quantile = [&](const Keys& list, int member) -> const auto& {
    return list[list.size() * member / team.size];
  };

  std::string own_sample;
  for (int member = 0; member < team.size && !keys.empty(); ++member) {
    pack(quantile(keys, member), own_sample);
  }
  const Keys sample = sorted_union(team.exchange(std::vector(team.size, own_sample)));

  std::vector<std::string> messages(team.size);
  int owner = 0;
  for (const auto& key : keys) {
    while (owner + 1 < team.size && !less(key, quantile(sample, owner + 1))) ++owner;
    pack(key, messages[owner]);
  }
  messages = team.exchange(std::move(messages));
  keys = sorted_union(messages);

  const Index first = team.sum_before(static_cast<Index>(keys.size()));
  for (std::string& message : messages) {
    Keys asked;
    unpack(message, asked);
    message.clear();
    for (const auto& key : asked) {
      pack(first + (std::lower_bound(keys.begin(), keys.end(), key, less) - keys.begin()), message);
    }
  }
  std::vector<Index> places;
  for (const std::string& reply : team.exchange(std::move(messages))) unpack(reply, places);
  return places;
}

}  // namespace zipstride::detail::files
