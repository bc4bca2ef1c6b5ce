// Checks a CSR's offsets, and converts between them and rows, on either back end.
#pragma once

#include "host/offsets.hpp"
#include "select.hpp"

#if defined(__CUDACC__)
#include "cuda/offsets.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline void require_offsets(const char* call, Index count) {
  if (count > 0) return;
  fail<InvalidArgument>(call, "there are no offsets, but even no segments need one, which is 0");
}

struct IsBadOffset {
  Ids offsets;
  Index size;
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index row) const {
    const Index offset = offsets[row];
    if (row + 1 == offsets.size && offset != size) return true;
    return row == 0 ? offset != 0 : offset < offsets[row - 1] || offset > size;
  }
};

template <class Backend>
void check_offsets(const Backend& backend, const Ids& offsets, Index size) {
  if (!backend.context.checked) return;
  const Index bad = find_first(backend, offsets.size, IsBadOffset{offsets, size});
  if (bad == offsets.size) return;
  fail<InvalidArgument>(backend.context.call, "offset ", bad, " is ",
                        read_id(backend, offsets, bad),
                        ", but the offsets must ascend from 0 to the number of entries, ", size);
}

struct IsLongerSegment {
  Ids offsets;
  Index length;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    return offsets[i + 1] - offsets[i] > length;
  }
};

// The first segment of more than `length` items, or their number. For checked calls only.
template <class Backend>
Index first_longer(const Backend& backend, const Ids& offsets, Index length) {
  return find_first(backend, offsets.size - 1, IsLongerSegment{offsets, length});
}

inline void require_offsets_for(const char* call, Index offsets, const Key& key) {
  if (offsets - 1 != key.extent) {
    fail<InvalidArgument>(call, "there are ", offsets, " offsets, but ", key.extent, " ", key.name,
                          "s need one more than that number");
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
