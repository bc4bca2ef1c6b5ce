// This only has to compile, with Thrust and CUB inside the namespace `mine`.
#include <thrust/sort.h>

#include <zipstride/zipstride.hpp>

#if defined(THRUST_CUB_WRAPPED_NAMESPACE)
namespace theirs = mine::thrust;
#else
namespace theirs = thrust;
#endif

void sort_pairs(zipstride::DeviceView<int, 1> a, zipstride::DeviceView<int, 1> b) {
  const auto pairs = zipstride::zip(a, b);
  theirs::sort(pairs.begin(), pairs.end());
}
