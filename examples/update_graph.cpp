// A graph that takes batches of insertions and deletions, and stays coalesced.
#include <iostream>
#include <zipstride/zipstride.hpp>

namespace zs = zipstride;

// Room for some edges of a graph with four vertices.
struct Edges {
  std::vector<int> row, col;
  std::vector<float> weight;

  auto coo() {
    return zs::coo(zs::host_view(row), zs::host_view(col), {4, 4}, zs::host_view(weight));
  }
};

int main() try {
  const zs::Host host;
  Edges graph{std::vector<int>(8), std::vector<int>(8), std::vector<float>(8)}, spare = graph;
  zs::Index size = 0;

  // Each batch is sorted alone, and then merged in one pass over the graph.
  const auto update = [&](Edges inserted, Edges deleted) {
    const auto added = inserted.coo().first(zs::coalesce(host, inserted.coo()));
    const auto gone = deleted.coo().first(zs::coalesce(host, deleted.coo()));
    size = zs::merge(host, graph.coo().first(size), added, spare.coo(), zs::Sum{});
    size = zs::difference(host, spare.coo().first(size), gone, graph.coo());
  };
  update({{2, 0, 1}, {3, 1, 2}, {1, 2, 3}}, {});
  update({{0, 3}, {1, 0}, {10, 4}}, {{1}, {2}, {0}});

  for (zs::Index i = 0; i < size; ++i)
    std::cout << graph.row[i] << " -> " << graph.col[i] << ": " << graph.weight[i] << '\n';
  return size == 3 && graph.weight[0] == 12 && graph.row[1] == 2 && graph.row[2] == 3 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
