// Copies, converts and fills columns, on either back end.
#pragma once

#include "../data/ids.hpp"
#include "host/copy.hpp"

#if defined(__CUDACC__)
#include "cuda/copy.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class Backend>
void copy_items(const Backend& backend, const Column& from, const Column& to, Index size,
                const Route& route = {}) {
  copy_items(backend, from, to, LateCount{nullptr, size}, route);
}

struct NumberItem {
  NarrowColumn column;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { write_item(column, i, i); }
};

// Sets each of `size` ids, if they are given, to its position.
template <class Backend>
void number_items(const Backend& backend, const Ids& ids, Index size) {
  if (ids) backend.for_each(size, NumberItem{narrow_column(ids.column())});
}

struct ClearId {
  Ids ids;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { ids.set(i, 0); }
};

template <class Backend>
void clear_ids(const Backend& backend, const Ids& ids, Index size) {
  if (ids.stride == ids.width && size < (Backend::has_own_memory ? INT64_MAX : 1 << 20))
    return backend.fill_bytes(ids.data, 0, size * ids.width);
  backend.for_each(size, ClearId{ids});
}

struct ConvertId {
  NarrowColumn from, to;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { write_item(to, i, read_item(from, i)); }
};

// Copies a column, unless it is the target itself. Only ids, which are not negative, may differ
// from their target in width.
template <class Backend>
void copy_column(const Backend& backend, const Column& from, const Column& to, Index size) {
  if (same_column(from, to)) return;
  if (from.item_bytes() == to.item_bytes()) return copy_items(backend, from, to, size);
  backend.for_each(size, ConvertId{narrow_column(from), narrow_column(to)});
}

template <class Backend>
Index read_id(const Backend& backend, const Ids& ids, Index i) {
  char bytes[sizeof(Word)] = {};
  backend.read(bytes, ids.from(i).data, ids.width);
  return Ids{bytes, 0, ids.width, ids.sign}[0];
}

template <class T>
struct UploadBatch {
  static constexpr int capacity = 8;
  T values[capacity];
  T* to;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { to[i] = values[i]; }
};

// Sets to[i] to value(i), for a few descriptors. They travel as kernel arguments, because a
// captured memcpy would read the caller's stack at every replay.
template <class Backend, class Value, class T>
void upload(const Backend& backend, int size, const Value& value, T* to) {
  for (int first = 0; first < size; first += UploadBatch<T>::capacity) {
    UploadBatch<T> batch{{}, to + first};
    const int count = min_of(size - first, int{UploadBatch<T>::capacity});
    for (int i = 0; i < count; ++i) batch.values[i] = value(first + i);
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

// Sets some bits of a word, and returns whether any of them was set before.
ZIPSTRIDE_HOST_DEVICE inline bool set_atomically(Word* word, Word bits) {
#if defined(__CUDA_ARCH__)
  return (atomicOr(reinterpret_cast<unsigned long long*>(word), bits) & bits) != 0;
#else
  return (__atomic_fetch_or(word, bits, __ATOMIC_RELAXED) & bits) != 0;
#endif
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
