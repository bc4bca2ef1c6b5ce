// Transposes, reductions, scans and sorts of a table of scores, on the host. With device views and
// zs::Cuda in place of zs::Host, the same calls run on a GPU.
#include <iostream>
#include <vector>
#include <zipstride/zipstride.hpp>

namespace zs = zipstride;

int main() try {
  zs::Host exec;
  std::vector<float> data{3, 1, 2, 9, 7, 8};
  auto scores = zs::host_view(data, 2, 3);

  auto turned = zs::transpose(exec, scores);  // A new 3 x 2 array.
  zs::HostArray<float, 1> column_sums(exec, {3});
  zs::reduce(exec, scores, /*axis=*/0, column_sums.view(), zs::Sum{});  // [12 8 10]
  zs::HostArray<int, 2> ranking(exec, {2, 3});
  zs::argsort(exec, scores, /*axis=*/1, ranking.view(), zs::Order::descending);
  std::cout << turned << '\n' << column_sums << '\n' << ranking << '\n';

  zs::Index best = zs::reduce(exec, scores, zs::ArgMax{});  // 3, in row-major order
  double total = zs::reduce<double>(exec, scores);          // Sums floats as doubles.

  // The heaviest edge of each row of a CSR. Row 1 has no edges.
  std::vector<int> offsets{0, 2, 2, 6};
  std::vector<float> heaviest(3);
  zs::segmented_reduce(exec, scores.flat(), zs::host_view(offsets), zs::host_view(heaviest),
                       zs::Max{}, zs::IfEmpty{0});  // [3 0 9]

  zs::segmented_sort(exec, scores.flat(), zs::host_view(offsets));  // [1 3 2 7 8 9]
  zs::inclusive_scan(exec, scores, /*axis=*/1, scores);
  std::cout << scores << '\n';

  const bool right = turned(2, 1) == 8 && column_sums(0) == 12 && ranking(1, 1) == 2 && best == 3 &&
                     total == 30 && heaviest == std::vector<float>{3, 0, 9} &&
                     data == std::vector<float>{1, 4, 6, 7, 15, 24};
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
