// The host's default memory resource.
#pragma once

#include <cstddef>
#include <new>

#if defined(__linux__)
#include <sys/mman.h>
#endif

#include "../resource_ref.hpp"

namespace zipstride::detail {

// Large blocks ask for huge pages: faulting fresh scratch in 4 KiB at a time costs as much as a
// radix pass over it.
struct HostResource {
  static constexpr std::size_t huge_page = std::size_t{2} << 20;

  static void* allocate(void* /*object*/, std::size_t bytes, Stream /*stream*/) {
    if (bytes < 2 * huge_page) return ::operator new(bytes);
    void* block = ::operator new(bytes, std::align_val_t{huge_page});
#if defined(MADV_HUGEPAGE)
    ::madvise(block, bytes, MADV_HUGEPAGE);  // Only a hint, so failure is no error.
#endif
    return block;
  }

  static void deallocate(void* /*object*/, void* block, std::size_t bytes, Stream /*stream*/) {
    if (bytes < 2 * huge_page) return ::operator delete(block);
    ::operator delete(block, std::align_val_t{huge_page});
  }

  static ResourceRef ref() { return {nullptr, allocate, deallocate}; }
};

}  // namespace zipstride::detail
