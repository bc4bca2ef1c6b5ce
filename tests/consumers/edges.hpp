// A small edge list, and the order that std::sort gives it.
#pragma once

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

struct Edges {
  static constexpr int vertices = 500, size = 20'000;
  std::vector<int> ids = std::vector<int>(2 * size);  // The rows, then the columns.

  Edges() {
    std::minstd_rand random(1);
    for (int& id : ids) id = static_cast<int>(random() % vertices);
  }

  std::vector<std::pair<int, int>> pairs() const {
    std::vector<std::pair<int, int>> all(size);
    for (int i = 0; i < size; ++i) all[i] = {ids[i], ids[size + i]};
    return all;
  }

  bool are_sorted() const {
    auto expected = Edges().pairs();
    std::sort(expected.begin(), expected.end());
    return pairs() == expected;
  }
};
