// Reads a matrix, merges its duplicates, and prints it as an edge list.
#include <iostream>
#include <variant>
#include <zipstride/coalesce.hpp>
#include <zipstride/io.hpp>

namespace zs = zipstride;

int main() try {
  zs::io::Graph graph = zs::io::read("examples/data/harbours.mtx");
  auto& hours = std::get<zs::io::Column<double>>(graph.values);
  const auto edges = zs::coo(zs::host_view(graph.rows), zs::host_view(graph.cols),
                             {graph.num_rows, graph.num_cols}, zs::host_view(hours));
  const zs::Index kept = zs::coalesce(zs::Host{}, edges, zs::Min{});
  graph.rows.resize(kept);
  graph.cols.resize(kept);
  hours.resize(kept);
  zs::io::write(graph, "-", zs::io::Format::edges);
  return kept == 13 && hours[2] == 1.5 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
