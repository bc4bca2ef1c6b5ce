#include <zipstride/sort_coo.hpp>

namespace zs = zipstride;

void misuse([[maybe_unused]] zs::HostView<int, 1> host,
            [[maybe_unused]] zs::DeviceView<int, 1> device) {
#if defined(CASE_HOST_VIEW_ON_CUDA)  // expect: spaces do not mix
  zs::sort(zs::Cuda{}, host);
#endif
#if defined(CASE_DEVICE_VIEW_ON_HOST)  // expect: spaces do not mix
  zs::sort_coo(zs::Host{}, zs::coo(device, device, {1, 1}));
#endif
#if defined(CASE_CONST_KEYS)  // expect: writes to a view of const elements
  zs::sort(zs::Host{}, zs::HostView<const int, 1>(host));
#endif
#if defined(CASE_CUDA_WITHOUT_NVCC)  // expect: link the target zipstride::compiled
  zs::sort(zs::Cuda{}, device);
#endif
}
