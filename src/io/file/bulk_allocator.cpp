#include "../../../include/detail/interop/bulk_allocator.hpp"

#include <sys/mman.h>

#include <memory>

namespace zipstride::detail {

void* allocate_bulk(std::size_t bytes) {
  void* const block = ::operator new(bytes);
#ifdef MADV_HUGEPAGE
  // Filling a fresh column through 4 kB page faults takes about as long as parsing it.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  void* first = block;
  if (std::align(huge_page, huge_page, first, bytes) != nullptr) {
    ::madvise(first, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
  return block;
}

}  // namespace zipstride::detail
