// Copies, converts and fills columns, on either back end.
#pragma once

#include "../data/ids.hpp"
#include "host/copy.hpp"

#if defined(__CUDACC__)
#include "cuda/copy.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct NumberItem {
  NarrowColumn column;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { write_item(column, i, i); }
};

struct ClearId {
  Ids ids;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { ids.set(i, 0); }
};

struct ConvertIds {
  Ids from, to;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { to.set(i, from[i]); }
};

template <class Backend>
void copy_ids(const Backend& backend, const Ids& from, const Ids& to, Index size) {
  if (from.width == to.width) return copy_items(backend, from.column(), to.column(), size);
  backend.for_each(size, ConvertIds{from, to});
}

template <class Backend>
Index read_id(const Backend& backend, const Ids& ids, Index i) {
  char bytes[sizeof(Word)] = {};
  backend.read(bytes, ids.from(i).data, ids.width);
  return Ids{bytes, 0, ids.width, ids.sign}[0];
}

// Copies a few descriptors into a back end's memory.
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

// Sets a flag that many threads may set. Reading it first spares them each other's writes.
ZIPSTRIDE_HOST_DEVICE inline void raise_flag(std::uint32_t* flag) {
#if defined(__CUDA_ARCH__)
  if (*static_cast<volatile std::uint32_t*>(flag) == 0) atomicOr(flag, 1U);
#else
  if (__atomic_load_n(flag, __ATOMIC_RELAXED) == 0) __atomic_store_n(flag, 1U, __ATOMIC_RELAXED);
#endif
}

template <class T>
ZIPSTRIDE_HOST_DEVICE void add_atomically(T* counter, T amount) {
#if defined(__CUDA_ARCH__)
  atomicAdd(counter, amount);
#else
  __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
#endif
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
