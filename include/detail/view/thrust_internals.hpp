// Everything that depends on Thrust's unpublished names, or differs between CCCL 2.8 and 3.5.
//
// Views include this header, so it declares Thrust's CUDA policies instead of including them: that
// would double the cost of a view, and cannot be done at all in a host-only build. Thrust's
// functions are called by ADL for the same reason. A caller who has a policy has their headers.
#pragma once

#include <thrust/detail/execution_policy.h>
#include <thrust/detail/type_traits.h>
#include <thrust/iterator/iterator_traits.h>
#include <thrust/version.h>

#if defined(__CUDACC__)
#include <thrust/detail/seq.h>
#endif

#include <cstddef>
#include <type_traits>
#include <utility>

#include "../../zipstride/types.hpp"
#include "../base/config.hpp"

namespace zipstride {
template <class A, class B>
struct PairRef;
}

THRUST_NAMESPACE_BEGIN

#if THRUST_VERSION < 300000
template <class T>
struct less;
template <class T>
struct greater;
#endif

namespace cuda_cub {
template <class Derived>
struct execution_policy;
struct tag;
struct par_nosync_t;
struct execute_on_stream_nosync;
template <class Derived>
struct execute_on_stream_nosync_base;
}  // namespace cuda_cub

namespace system::detail::sequential {
template <class Derived>
struct execution_policy;
}

namespace system::omp::detail {
struct tag;
}

namespace system::tbb::detail {
struct tag;
}

namespace detail {

template <class Allocator, template <class> class BaseSystem>
struct execute_with_allocator;

// Without this, Thrust takes the address of a temporary PairRef for that of an element.
#if THRUST_VERSION >= 300100
template <class A, class B>
inline constexpr bool is_proxy_reference_v<zipstride::PairRef<A, B>> = true;
#else
template <class A, class B>
struct is_proxy_reference<zipstride::PairRef<A, B>> : true_type {};
#endif

}  // namespace detail

THRUST_NAMESPACE_END

// A program may wrap Thrust in a namespace of its own.
#if defined(THRUST_WRAPPED_NAMESPACE) || defined(THRUST_CUB_WRAPPED_NAMESPACE)
namespace zipstride {
namespace thrust = THRUST_NS_QUALIFIER;
}
#endif

namespace zipstride::detail {

// Not `thrust::device_system_tag`: when that is a CPU system, it would read device memory.
template <class Space>
struct SystemOf {
  using type = std::conditional_t<std::is_same_v<Space, DeviceSpace>, thrust::cuda_cub::tag,
                                  thrust::host_system_tag>;
};

template <class Iterator>
inline constexpr bool is_cuda_iterator =
    std::is_same_v<typename thrust::iterator_system<Iterator>::type, thrust::cuda_cub::tag>;

// `Policy` is the type that Thrust dispatches on: `P` for anything derived from
// `thrust::execution_policy<P>`. An overload that takes `Policy&` beats each of Thrust's own.
template <class Policy>
inline constexpr bool is_policy = std::is_convertible_v<Policy*, thrust::execution_policy<Policy>*>;

template <class Policy, class Tag, class = void>
inline constexpr bool has_tag = false;
template <class Policy, class Tag>
inline constexpr bool has_tag<Policy, Tag, std::void_t<typename Policy::tag_type>> =
    std::is_same_v<typename Policy::tag_type, Tag>;

template <class Policy>
inline constexpr bool is_cuda_policy = has_tag<Policy, thrust::cuda_cub::tag>;

template <class Policy>
inline constexpr bool is_cpu_policy =
    std::is_base_of_v<thrust::system::detail::sequential::execution_policy<Policy>, Policy>;

template <class Policy>
inline constexpr bool is_threaded_policy = has_tag<Policy, thrust::system::omp::detail::tag> ||
                                           has_tag<Policy, thrust::system::tbb::detail::tag>;

template <class Policy>
inline constexpr bool is_nosync_policy =
    std::is_same_v<Policy, thrust::cuda_cub::par_nosync_t> ||
    std::is_base_of_v<thrust::cuda_cub::execute_on_stream_nosync_base<Policy>, Policy>;

// A call with this as its first argument finds Thrust's public function and none of its back ends.
template <class Policy>
ZIPSTRIDE_HOST_DEVICE const thrust::execution_policy<Policy>& entry(const Policy& policy) {
  return policy;
}

// A call with this finds the CUDA back end's function, and none of our overloads.
template <class Policy>
ZIPSTRIDE_HOST_DEVICE thrust::cuda_cub::execution_policy<Policy>& cuda_back_end(Policy& policy) {
  return policy;
}

template <class Policy>
auto stream_of(Policy& policy) {
  return stream(policy);
}

// Since CCCL 3.0 these are other names for libcu++'s, and later deprecated ones.
#if THRUST_VERSION < 300000
namespace thrust_comparators = thrust;
#else
namespace thrust_comparators = ::cuda::std;
#endif

// Where a policy's scratch comes from.
enum class PolicyMemory {
  unspecified,
  borrowed_allocator,  // `par(allocator)`, which holds a reference.
  owned_allocator,     // `par(Allocator{})`, `par(&resource)`, RMM's policy.
  overloads,           // A policy with a `get_temporary_buffer` of its own.
};

// As general as Thrust's fallback, so it is chosen only if the policy has nothing better.
template <class T, class Policy>
void get_temporary_buffer(thrust::execution_policy<Policy>&, std::ptrdiff_t);

template <class Policy>
inline constexpr PolicyMemory policy_memory =
    std::is_void_v<decltype(get_temporary_buffer<char>(std::declval<Policy&>(), 0))> ||
            std::is_same_v<Policy, thrust::cuda_cub::par_nosync_t> ||
            std::is_same_v<Policy, thrust::cuda_cub::execute_on_stream_nosync>
        ? PolicyMemory::unspecified
        : PolicyMemory::overloads;

template <class Allocator, template <class> class BaseSystem>
inline constexpr PolicyMemory
    policy_memory<thrust::detail::execute_with_allocator<Allocator, BaseSystem>> =
        std::is_reference_v<Allocator> ? PolicyMemory::borrowed_allocator
                                       : PolicyMemory::owned_allocator;

}  // namespace zipstride::detail
