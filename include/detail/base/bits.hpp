// Integers, and a user's values as unsigned integers. CUDA and its hosts are little-endian.
#pragma once

#include <cuda/std/bit>

#include <cstdint>
#include <cstring>

#include "../../zipstride/types.hpp"
#include "config.hpp"

namespace zipstride::detail {

using Word = std::uint64_t;

using ::cuda::std::countr_zero;
using ::cuda::std::popcount;

template <class T>
ZIPSTRIDE_HOST_DEVICE constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}

template <class T>
ZIPSTRIDE_HOST_DEVICE constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

// libcu++'s forms of these take neither mixed nor signed types.
ZIPSTRIDE_HOST_DEVICE constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
ZIPSTRIDE_HOST_DEVICE constexpr int bit_width(Word value) { return ::cuda::std::bit_width(value); }
ZIPSTRIDE_HOST_DEVICE constexpr Index bit_ceil(Word value) { return ::cuda::std::bit_ceil(value); }

// The lowest `bits` bits set, for 0 to 64 bits.
ZIPSTRIDE_HOST_DEVICE constexpr Word low_mask(int bits) {
  return bits >= 64 ? ~Word{0} : (Word{1} << bits) - 1;
}

// The output function of Steele, Lea and Flood's SplitMix64: number `i` of the stream `key`.
ZIPSTRIDE_HOST_DEVICE inline Word random_word(Word key, Word i) {
  Word x = key + (i + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// On the device `at` must be aligned for T; on the host it may be any address.
template <class T>
ZIPSTRIDE_HOST_DEVICE T load_as(const char* at) {
#if defined(__CUDA_ARCH__)
  return *reinterpret_cast<const T*>(at);
#else
  alignas(T) char bytes[sizeof(T)];
  return *static_cast<const T*>(std::memcpy(bytes, at, sizeof bytes));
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
