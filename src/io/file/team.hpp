// The processes that read or write one file together, each its own part. Usually there is one.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>
#include <zipstride/io.hpp>

#include "parallel.hpp"

namespace zipstride::detail::files {

struct Team {
  int rank = 0;
  int size = 1;

  // Every member's value, in rank order. It throws if another member has failed, so a reader or
  // writer may throw anywhere without leaving the others waiting.
  std::function<std::vector<Index>(Index)> gather = [](Index value) {
    return std::vector<Index>{value};
  };

  // Sends message `i` to member `i`, and returns the message from each. It throws like `gather`.
  std::function<std::vector<std::string>(std::vector<std::string>)> exchange =
      [](std::vector<std::string> messages) { return messages; };

  bool leads() const { return rank == 0; }
  void meet() const { gather(0); }

  Index max(Index value) const {
    const std::vector<Index> all = gather(value);
    return *std::max_element(all.begin(), all.end());
  }
  bool any(bool condition) const { return max(condition ? 1 : 0) != 0; }
  Index sum(Index value) const { return sum_below(size, value); }
  Index sum_before(Index value) const { return sum_below(rank, value); }

  // Where the share of member `member` begins, of `total` things.
  Index share_begin(Index total, int member) const {
    return detail::share_begin(total, member, size);
  }

 private:
  Index sum_below(int end, Index value) const {
    const std::vector<Index> all = gather(value);
    return std::accumulate(all.begin(), all.begin() + end, Index{0});
  }
};

// A message holds numbers, or lines of text.
inline void pack(Index number, std::string& message) {
  message.append(reinterpret_cast<const char*>(&number), sizeof number);
}

inline void pack(std::string_view line, std::string& message) { message.append(line) += '\n'; }

template <class Allocator>
void unpack(std::string_view message, std::vector<Index, Allocator>& numbers) {
  const std::size_t size = numbers.size();
  numbers.resize(size + message.size() / sizeof(Index));
  if (!message.empty()) std::memcpy(numbers.data() + size, message.data(), message.size());
}

inline void unpack(std::string_view message, std::vector<std::string>& lines) {
  while (!message.empty()) {
    message.remove_prefix(lines.emplace_back(message.substr(0, message.find('\n'))).size() + 1);
  }
}

// The lines of all members, in rank order.
inline std::vector<std::string> gather_lines(const Team& team,
                                             const std::vector<std::string>& lines) {
  std::string own;
  for (const std::string& line : lines) pack(line, own);
  std::vector<std::string> all;
  for (const std::string& message : team.exchange(std::vector(team.size, own)))
    unpack(message, all);
  return all;
}

}  // namespace zipstride::detail::files
