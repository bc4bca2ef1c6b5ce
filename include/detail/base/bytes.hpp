// Reads and writes a user's values as unsigned integers. CUDA and its hosts are little-endian.
#pragma once

#include <cstdint>
#include <cstring>

#include "config.hpp"

namespace zipstride::detail {

using Word = std::uint64_t;

// On the device `at` must be aligned for T; on the host it may be any address.
template <class T>
ZIPSTRIDE_HOST_DEVICE T load_as(const char* at) {
#if defined(__CUDA_ARCH__)
  return *reinterpret_cast<const T*>(at);
#else
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
#endif
}

template <class T>
ZIPSTRIDE_HOST_DEVICE void store_as(char* at, T value) {
#if defined(__CUDA_ARCH__)
  *reinterpret_cast<T*>(at) = value;
#else
  std::memcpy(at, &value, sizeof value);
#endif
}

// Up to 8 bytes at any address. Rarely used, so kept small.
ZIPSTRIDE_HOST_DEVICE inline Word read_bytes(const char* at, int width) {
  Word value = 0;
#if defined(__CUDA_ARCH__)
#pragma unroll 1
#endif
  for (int i = width - 1; i >= 0; --i) value = value << 8 | static_cast<unsigned char>(at[i]);
  return value;
}

ZIPSTRIDE_HOST_DEVICE inline void write_bytes(char* at, int width, Word value) {
#if defined(__CUDA_ARCH__)
#pragma unroll 1
#endif
  for (int i = 0; i < width; ++i, value >>= 8) at[i] = static_cast<char>(value);
}

}  // namespace zipstride::detail
