// Ties the memory spaces to Thrust's systems.
#pragma once

#include <thrust/iterator/iterator_traits.h>

#include <type_traits>

#include "../zipstride/types.hpp"

// Declared here because a host-only build has no header for it. `thrust::device_system_tag` will
// not do: when that is a CPU system, Thrust would read device memory on the host.
THRUST_NAMESPACE_BEGIN
namespace cuda_cub {
struct tag;
}
THRUST_NAMESPACE_END

namespace zipstride::detail {

template <class Space>
struct SystemOf {
  using type = std::conditional_t<std::is_same_v<Space, DeviceSpace>, thrust::cuda_cub::tag,
                                  thrust::host_system_tag>;
};

template <class Iterator>
inline constexpr bool is_cuda_iterator =
    std::is_same_v<typename thrust::iterator_system<Iterator>::type, thrust::cuda_cub::tag>;

}  // namespace zipstride::detail
