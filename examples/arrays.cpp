// Fixed arrays, views and owning arrays on the host.
#include <algorithm>
#include <iostream>
#include <numeric>
#include <vector>
#include <zipstride/zipstride.hpp>

namespace zs = zipstride;

int main() try {
  zs::FixedArray<int, 2, 3> stencil{1, 2, 3, 4, 5, 6};
  zs::FixedArray<int, 3, 2> turned = zs::transpose(stencil);
  zs::FixedFortranArray<float, zs::Bounds<-1, 1>, zs::Bounds<4>> halo{};
  halo(-1, 4) = 0.5F;
  std::cout << turned << '\n' << halo << '\n';

  std::vector<float> samples(24);
  std::iota(samples.begin(), samples.end(), 0.0F);
  auto cube = zs::host_view(samples, 2, 3, 4);              // HostView<float, 3>
  auto plane = cube.select(/*axis=*/0, 1).permute({1, 0});  // 4 x 3, no copy
  auto odd_rows = plane.slice(/*axis=*/0, 1, 4, /*step=*/2);
  std::cout << odd_rows << '\n';  // [[13 17 21]
                                  //  [15 19 23]]

  zs::HostArray<float, 2> grid(zs::Host{}, {2, 3});  // Uninitialised.
  std::copy(odd_rows.begin(), odd_rows.end(), grid.begin());
  auto backup = grid.clone(zs::Host{});
  grid(0, 0) = 0;

  return turned(2, 0) == 3 && backup(0, 0) == 13 && grid(1, 2) == 23 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
