// The C++ part of docs/tutorial.md: from a CSV to a CSR, a sample and an aggregation.
#include <iostream>
#include <variant>
#include <vector>
#include <zipstride/io.hpp>
#include <zipstride/zipstride.hpp>

namespace zs = zipstride;

int main(int argc, char** argv) try {
  const char* const path = argc > 1 ? argv[1] : "examples/data/payments.csv";

  zs::io::Graph file = zs::io::read(path);
  const auto source = zs::host_view(file.rows), target = zs::host_view(file.cols);
  const auto amount = zs::host_view(std::get<zs::io::Column<double>>(file.values));

  const zs::Host exec;
  std::vector<zs::Index> row(source.size()), col(source.size()), account(2 * source.size());
  const auto ids = zs::zip(zs::host_view(row), zs::host_view(col));
  const zs::Index n = zs::renumber(exec, zs::zip(source, target), ids, zs::host_view(account));

  const auto edges = zs::coo(zs::host_view(row), zs::host_view(col), {n, n}, amount);
  const auto graph = zs::to_csr(exec, edges, zs::Sum{});
  std::cout << graph.view().offsets() << '\n';  // [0 2 3 4 5]

  const std::vector<zs::Index> seeds{1};
  const auto batch = zs::sample_subgraph(exec, graph, zs::host_view(seeds), {2, 2}, /*seed=*/7);
  std::cout << batch.vertices() << '\n';  // [1 3 0]

  const std::vector<double> risk{0, 1, 0.5, 0};
  zs::HostArray<double, 1> exposure(exec, {n});
  zs::aggregate(exec, graph.view(), zs::host_view(risk), exposure.view());
  std::cout << exposure.view() << '\n';  // [3.5   0   0   0]

  const bool is_right = zs::to_string(exec, graph.view().offsets()) == "[0 2 3 4 5]" &&
                        zs::to_string(exec, batch.vertices()) == "[1 3 0]" && exposure(0) == 3.5;
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
