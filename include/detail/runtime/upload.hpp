// Copies a few descriptors into a back end's memory.
#pragma once

#include "../data/column.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class T>
struct UploadBatch {
  static constexpr int capacity = 8;
  T values[capacity];
  T* to;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { to[i] = values[i]; }
};

// They travel as kernel arguments, because a captured memcpy would read the caller's stack at
// every replay.
template <class Backend, class T>
void upload(const Backend& backend, Span<T> values, T* to) {
  for (int first = 0; first < values.count; first += UploadBatch<T>::capacity) {
    UploadBatch<T> batch{{}, to + first};
    const int count = min_of(values.count - first, int{UploadBatch<T>::capacity});
    for (int i = 0; i < count; ++i) batch.values[i] = values[first + i];
    backend.for_each(count, batch);
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
