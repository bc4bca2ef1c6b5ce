// Integer helpers for host and device code.
#pragma once

#include <cstdint>

#include "../../zipstride/types.hpp"
#include "config.hpp"

namespace zipstride::detail {

template <class T>
ZIPSTRIDE_HOST_DEVICE constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}

template <class T>
ZIPSTRIDE_HOST_DEVICE constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

ZIPSTRIDE_HOST_DEVICE constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

// The number of bits needed to write `value`; 0 for 0.
ZIPSTRIDE_HOST_DEVICE inline int bit_width(std::uint64_t value) {
#if defined(__CUDA_ARCH__)
  return 64 - __clzll(static_cast<long long>(value));
#else
  return value == 0 ? 0 : 64 - __builtin_clzll(value);
#endif
}

// The lowest `bits` bits set, for 0 to 64 bits.
ZIPSTRIDE_HOST_DEVICE constexpr std::uint64_t low_mask(int bits) {
  return bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
}

}  // namespace zipstride::detail
