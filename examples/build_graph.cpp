// Builds a CSR from a weighted edge list on the host, in place.
#include <iostream>
#include <tuple>
#include <vector>
#include <zipstride/coalesce.hpp>
#include <zipstride/csr.hpp>

namespace zs = zipstride;

int main() try {
  std::vector<int> rows = {2, 0, 2, 1, 0}, cols = {0, 1, 0, 1, 1}, days = {3, 9, 5, 2, 4};
  std::vector<float> weights = {1, 2, 3, 4, 5};
  std::vector<zs::Index> offsets(4), counts(5);
  const zs::Host host;

  const auto edges = zs::coo(zs::host_view(rows), zs::host_view(cols), {3, 3},
                             zs::host_view(weights), zs::host_view(days));
  const zs::Index kept = zs::coalesce(host, edges, std::tuple{zs::Sum{}, zs::Max{}},
                                      zs::DuplicateCounts{zs::host_view(counts)});
  const auto merged = edges.first(kept);
  zs::offsets_from_sorted(host, merged.row(), zs::host_view(offsets));
  const auto matrix = zs::csr(zs::host_view(offsets), merged.col(), merged.payload<0>());

  for (zs::Index row = 0; row < matrix.num_rows(); ++row) {
    for (zs::Index e = offsets[row]; e < offsets[row + 1]; ++e) {
      std::cout << row << " -> " << matrix.indices()[e] << ": weight " << matrix.payload<0>()[e]
                << " from " << counts[e] << " edges, last on day " << days[e] << '\n';
    }
  }
  return kept == 3 && weights[0] == 7 && days[2] == 5 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
