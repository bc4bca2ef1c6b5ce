#include <vector>
#include <zipstride/reduce.hpp>

namespace zs = zipstride;

void misuse([[maybe_unused]] zs::HostView<float, 2> reals,
            [[maybe_unused]] zs::HostView<int, 1> integers,
            [[maybe_unused]] zs::DeviceView<float, 1> device) {
#if defined(CASE_DEVICE_OUTPUT_ON_HOST)  // expect: spaces do not mix
  zs::reduce(zs::Host{}, reals, 0, device);
#elif defined(CASE_REALS_INTO_INTEGERS)  // expect: reals cannot be reduced into integers
  zs::reduce(zs::Host{}, reals, 0, integers);
#elif defined(CASE_TEMPORARY_VECTOR)     // expect: give the array a name
  zs::reduce(zs::Host{}, reals, 0, std::vector<float>(2));
#endif
}
