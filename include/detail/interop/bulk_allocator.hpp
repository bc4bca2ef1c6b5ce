// An allocator for vectors that several threads are about to fill.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace zipstride::detail {

// Defined in zipstride::io. The block is released with `::operator delete`.
void* allocate_bulk(std::size_t bytes);

// Leaves new elements uninitialised, so `resize` touches no page and costs no serial pass.
template <class T>
struct BulkAllocator {
  using value_type = T;

  BulkAllocator() = default;
  template <class U>
  BulkAllocator(const BulkAllocator<U>&) noexcept {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_bulk(count * sizeof(T))); }
  void deallocate(T* block, std::size_t) noexcept { ::operator delete(block); }

  template <class U>
  void construct(U* where) noexcept {
    ::new (static_cast<void*>(where)) U;
  }

  friend bool operator==(BulkAllocator, BulkAllocator) { return true; }
  friend bool operator!=(BulkAllocator, BulkAllocator) { return false; }
};

}  // namespace zipstride::detail
