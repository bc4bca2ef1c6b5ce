// An allocator for vectors that several threads are about to fill.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include "../runtime/host/resource.hpp"

namespace zipstride::detail {

// Leaves new elements uninitialised, so `resize` touches no page and costs no serial pass.
template <class T>
struct BulkAllocator {
  using value_type = T;

  BulkAllocator() = default;
  template <class U>
  BulkAllocator(const BulkAllocator<U>&) noexcept {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(HostResource::allocate(nullptr, count * sizeof(T), nullptr));
  }
  void deallocate(T* block, std::size_t count) noexcept {
    HostResource::deallocate(nullptr, block, count * sizeof(T), nullptr);
  }

  template <class U>
  void construct(U* where) noexcept {
    ::new (static_cast<void*>(where)) U;
  }

  friend bool operator==(BulkAllocator, BulkAllocator) { return true; }
  friend bool operator!=(BulkAllocator, BulkAllocator) { return false; }
};

}  // namespace zipstride::detail
