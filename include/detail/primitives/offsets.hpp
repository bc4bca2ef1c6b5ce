// Checks a CSR's offsets, and converts between them and rows, on either back end.
#pragma once

#include "../runtime/findings.hpp"
#include "copy.hpp"
#include "host/offsets.hpp"

#if defined(__CUDACC__)
#include "cuda/offsets.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline void require_offsets(const char* call, Index count) {
  if (count > 0) return;
  fail<InvalidArgument>(call, "there are no offsets, but even no segments need one, which is 0");
}

template <class Backend>
[[noreturn]] void report_bad_offset(const Backend& backend, const Ids& offsets, Index size,
                                    Index bad) {
  fail<InvalidArgument>(backend.context.call, "offset ", bad, " is ",
                        read_id(backend, offsets, bad),
                        ", but the offsets must ascend from 0 to the number of entries, ", size);
}

// Checks that offsets, if they are given, ascend from 0 to `size`.
template <class Backend>
class OffsetsCheck {
 public:
  OffsetsCheck(Findings<Backend>& findings, const Ids& offsets, Index size)
      : findings_(findings), offsets_(offsets), size_(size) {
    if (offsets && findings.backend.context.checked)
      first_bad_ = findings.find_first(offsets.size, IsBadOffset{offsets, size});
  }

  // Once the findings have been read.
  void raise() const {
    if (findings_.has(first_bad_))
      report_bad_offset(findings_.backend, offsets_, size_, findings_[first_bad_]);
  }

 private:
  const Findings<Backend>& findings_;
  Ids offsets_;
  Index size_;
  const Word* first_bad_ = nullptr;
};

inline void require_offsets_for(const char* call, Index offsets, const Key& key) {
  if (offsets - 1 != key.extent) {
    fail<InvalidArgument>(call, "there are ", offsets, " offsets, but ", key.extent, " ", key.name,
                          "s need one more than that number");
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
