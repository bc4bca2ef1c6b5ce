// Edge lists for the tests, and what a std::map makes of them.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <utility>
#include <vector>
#include <zipstride/coo.hpp>

#include "support/backend.hpp"

using zs::Index;
using Ints = std::vector<int>;
using Longs = std::vector<Index>;

inline Longs count_up(Index size) {
  Longs values(size);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class T>
std::vector<T> head(std::vector<T> values, Index count) {
  values.resize(count);
  return values;
}

// Item i of the result is item order[i] of `values`, where an item is `width` values.
template <class T>
std::vector<T> gather(const std::vector<T>& values, const Longs& order, Index width = 1) {
  std::vector<T> result;
  for (const Index i : order) {
    result.insert(result.end(), values.begin() + i * width, values.begin() + (i + 1) * width);
  }
  return result;
}

// The documented order of a fold: groups of 256 from the start, then groups of their results.
template <class T>
T sum_in_groups(std::vector<T> values) {
  while (values.size() > 1) {
    std::vector<T> sums;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i % 256 == 0) {
        sums.push_back(values[i]);
      } else {
        sums.back() += values[i];
      }
    }
    values = sums;
  }
  return values.empty() ? T{} : values[0];
}

// Of such different sizes that a sum shows the order in which they were added.
inline std::vector<float> random_floats(Index size, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::vector<float> values(size);
  for (float& value : values)
    value = std::ldexp(static_cast<float>(random()) - 0x1p31F, int(random() % 9) - 30);
  return values;
}

struct EdgeList {
  Ints rows, cols;
  Index num_rows, num_cols;

  Index size() const { return static_cast<Index>(rows.size()); }

  // The input positions of each distinct edge.
  std::map<std::pair<int, int>, Longs> runs() const {
    std::map<std::pair<int, int>, Longs> result;
    for (Index i = 0; i < size(); ++i) result[{rows[i], cols[i]}].push_back(i);
    return result;
  }

  Longs sorted_order() const {
    Longs order;
    for (const auto& [edge, run] : runs()) order.insert(order.end(), run.begin(), run.end());
    return order;
  }

  Longs offsets() const {
    Longs result(num_rows + 1);
    for (const int row : rows) ++result[row + 1];
    std::partial_sum(result.begin(), result.end(), result.begin());
    return result;
  }

  EdgeList transposed() const { return {cols, rows, num_cols, num_rows}; }
};

// A third of the edges leave one hub, and a ninth are one and the same.
inline EdgeList random_edges(Index size, Index num_rows, Index num_cols, unsigned seed = 1) {
  std::mt19937 random(seed);
  EdgeList list{Ints(size), Ints(size), num_rows, num_cols};
  for (Index i = 0; i < size; ++i) {
    const auto kind = random() % 9;
    list.rows[i] = static_cast<int>(kind < 3 ? num_rows / 2 : random() % num_rows);
    list.cols[i] = static_cast<int>(kind == 0 ? num_cols / 3 : random() % num_cols);
  }
  return list;
}

// Sizes around those of a word and a tile of the selections, in dense and sparse shapes.
inline std::vector<EdgeList> assorted_edges() {
  std::vector<EdgeList> lists;
  for (const Index size : {0, 1, 2, 63, 64, 65, 256, 257, 1000}) {
    lists.push_back(random_edges(size, 7, 5));
  }
  lists.push_back(random_edges(600, 1, 1));
  lists.push_back(random_edges(3000, 70'000, 90'000));
  lists.push_back(random_edges(50'001, 300, 200));
  return lists;
}

// What coalescing `list` with a sum of `weights` must give.
struct Coalesced {
  EdgeList list;
  std::vector<float> weights;
  Longs counts, entry_map;

  Coalesced(const EdgeList& raw, const std::vector<float>& raw_weights)
      : list{{}, {}, raw.num_rows, raw.num_cols}, entry_map(raw.size()) {
    for (const auto& [edge, run] : raw.runs()) {
      for (const Index i : run) entry_map[i] = list.size();
      list.rows.push_back(edge.first);
      list.cols.push_back(edge.second);
      weights.push_back(sum_in_groups(gather(raw_weights, run)));
      counts.push_back(static_cast<Index>(run.size()));
    }
  }
};

// The entries of a mesh's matrix: each lies near the diagonal, and the rows nearly ascend.
inline EdgeList mesh_edges(Index vertices, unsigned seed = 1) {
  std::mt19937 random(seed);
  EdgeList list{{}, {}, vertices, vertices};
  for (Index i = 0; i < 12 * vertices; ++i) {
    for (Ints* ids : {&list.rows, &list.cols})
      ids->push_back(static_cast<int>((i / 12 + random() % 4) % vertices));
  }
  return list;
}

// An edge list in a back end's memory, with each edge's position as its payload.
template <class Exec>
struct Uploaded {
  explicit Uploaded(const EdgeList& list)
      : row(list.rows),
        col(list.cols),
        id(count_up(list.size())),
        shape{list.num_rows, list.num_cols} {}

  template <class... Payloads>
  auto with(const Payloads&... payloads) const {
    return zs::coo(row.view(), col.view(), shape, payloads...);
  }
  auto coo() const { return with(id.view()); }

  bool holds(const EdgeList& list) const {
    return row.download() == list.rows && col.download() == list.cols &&
           id.download() == count_up(list.size());
  }

  TestBuffer<int, Exec> row, col;
  TestBuffer<Index, Exec> id;
  zs::Indices<2> shape;
};

template <class Exec>
zs::View<Index, 0, typename Exec::space> scalar(const TestBuffer<Index, Exec>& buffer) {
  return buffer.view().select(0, 0);
}

template <class T, class Space>
std::vector<std::remove_const_t<T>> download(const zs::View<T, 1, Space>& view) {
  using Exec = std::conditional_t<std::is_same_v<Space, zs::HostSpace>, zs::Host, zs::Cuda>;
  std::vector<std::remove_const_t<T>> values(view.size());
  Machine<Exec>::copy(values.data(), view.data(), values.size() * sizeof(T));
  return values;
}
