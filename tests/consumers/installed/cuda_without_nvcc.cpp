#include <zipstride/zipstride.hpp>

#include "../on_device.hpp"

namespace zs = zipstride;

int main() try {
  return sort_on_device([](const zs::Cuda& gpu, const zs::DeviceView<int, 2>& ids) {
    zs::sort_coo(gpu,
                 zs::coo(ids.select(0, 0), ids.select(0, 1), {Edges::vertices, Edges::vertices}));
  });
} catch (const std::exception&) {
  return 2;
}
