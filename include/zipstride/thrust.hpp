/// @file
/// Executors from Thrust's execution policies.
#pragma once

#include <cstddef>
#include <type_traits>

#include "../detail/view/thrust_internals.hpp"
#include "executor.hpp"

namespace zipstride {
namespace detail {

// A resource made of a policy's own `get_temporary_buffer` and `return_temporary_buffer`.
template <class Policy>
struct PolicyResource {
  static auto buffer(void* policy, std::size_t bytes) {
    return get_temporary_buffer<char>(detail::entry(*static_cast<Policy*>(policy)),
                                      static_cast<std::ptrdiff_t>(bytes));
  }

  static void* allocate(void* policy, std::size_t bytes, Stream stream) {
    const auto [block, granted] = buffer(policy, bytes);
    if (static_cast<std::size_t>(granted) >= bytes) return block.get();
    if (block.get() != nullptr) deallocate(policy, block.get(), granted, stream);
    return nullptr;
  }

  static void deallocate(void* policy, void* block, std::size_t bytes, Stream /*stream*/) {
    using Pointer = decltype(buffer(policy, bytes).first);
    return_temporary_buffer(detail::entry(*static_cast<Policy*>(policy)),
                            Pointer(static_cast<char*>(block)), static_cast<std::ptrdiff_t>(bytes));
  }
};

template <class Policy>
auto bare_executor([[maybe_unused]] Policy& policy) {
  if constexpr (is_cpu_policy<Policy>) {
    return Host{is_threaded_policy<Policy> ? 0 : 1};
  } else if constexpr (is_nosync_policy<Policy>) {
    return Cuda{detail::stream_of(policy)}.nosync();
  } else {
    return Cuda{detail::stream_of(policy)};
  }
}

}  // namespace detail

/// The executor that does what a Thrust policy does.
///
/// | Policy | Result |
/// |---|---|
/// | `thrust::cuda::par`, with or without a stream | `Cuda` on that stream |
/// | `thrust::cuda::par_nosync` | `CudaNosync` |
/// | `thrust::omp::par`, `thrust::tbb::par` | `Host{}` |
/// | `thrust::seq`, `thrust::cpp::par` | `Host{1}` |
///
/// Scratch comes from the policy's allocator if it has one, which must outlive the executor.
template <class Policy>
auto make_executor(const thrust::execution_policy<Policy>& policy) {
  static_assert(detail::is_cpu_policy<Policy> || detail::is_cuda_policy<Policy>,
                "zipstride::make_executor: the policy belongs to no CPU or CUDA system");
  // Thrust does the same: policies are passed as constants, yet allocate.
  auto& derived = const_cast<Policy&>(static_cast<const Policy&>(policy));
  auto exec = detail::bare_executor(derived);
  if constexpr (detail::policy_memory<Policy> == detail::PolicyMemory::overloads) {
    using Calls = detail::PolicyResource<Policy>;
    detail::ExecutorAccess::context(exec).resource = {&derived, Calls::allocate, Calls::deallocate};
  } else if constexpr (detail::policy_memory<Policy> != detail::PolicyMemory::unspecified) {
    exec = exec.with(derived.get_allocator());
  }
  return exec;
}

template <class Policy>
auto make_executor(const thrust::execution_policy<Policy>&& policy) {
  static_assert(detail::policy_memory<Policy> == detail::PolicyMemory::unspecified ||
                    detail::policy_memory<Policy> == detail::PolicyMemory::borrowed_allocator,
                "zipstride::make_executor: this policy owns its allocator; keep it in a variable");
  return make_executor(policy);
}

}  // namespace zipstride
