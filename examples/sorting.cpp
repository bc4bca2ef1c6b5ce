// Sorts columns and edges on the host, and controls their scratch. Cuda takes the same calls.
#include <cstddef>
#include <iostream>
#include <memory_resource>
#include <vector>
#include <zipstride/memory.hpp>
#include <zipstride/sort_coo.hpp>

namespace zs = zipstride;

namespace {

bool sort_columns(const zs::Host& exec) {
  std::vector<short> years = {2024, 2023, 2024};
  std::vector<double> scores = {0.5, 0.25, 0.75};
  std::vector<char> labels = {'a', 'b', 'c'};
  std::vector<int> positions(3);
  const auto year = zs::host_view(years);
  const auto score = zs::host_view(scores);
  const auto label = zs::host_view(labels);
  const auto order = zs::host_view(positions);

  zs::argsort(exec, score, order);
  zs::sort_by_key(exec, zs::zip(year, score), label, zs::Order::descending);
  bool sorted = zs::is_sorted(exec, year, zs::Order::descending);

  return sorted && positions == std::vector{1, 0, 2} && labels == std::vector{'c', 'a', 'b'};
}

bool sort_edges(const zs::Host& exec) {
  std::vector<zs::Index> ids = {2, 0, 0, 1, 1, 1, 0, 2}, positions(4);
  std::vector<float> features(4 * 16);
  const auto permutation = zs::host_view(positions);

  auto pairs = zs::host_view(ids, 4, 2);  // One edge per row of an E x 2 array.
  auto edges = zs::coo(pairs.select(1, 0), pairs.select(1, 1), {3, 3},
                       zs::host_view(features, 4, 16));  // Sixteen features per edge.
  zs::sort_coo(exec, edges, zs::CooOrder::col_row, permutation);
  const bool by_column = positions == std::vector<zs::Index>{0, 1, 2, 3};

  std::pmr::unsynchronized_pool_resource pool;
  zs::sort_coo(exec.with(pool), edges, permutation);

  std::size_t bytes = zs::scratch_bytes(exec, [&](auto probe) { zs::sort_coo(probe, edges); });
  std::vector<std::byte> buffer(bytes);
  zs::BufferResource workspace(buffer.data(), bytes);
  zs::sort_coo(exec.with(workspace), edges);

  return by_column && positions == std::vector<zs::Index>{1, 3, 2, 0};
}

}  // namespace

int main() try {
  return sort_columns(zs::Host{}) && sort_edges(zs::Host{}) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
