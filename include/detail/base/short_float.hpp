// The two 16-bit floats, without CUDA's headers, and conversions between all numbers.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "config.hpp"

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's, without its headers.
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace zipstride::detail {

template <class To, class From>
ZIPSTRIDE_HOST_DEVICE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to{};
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// IEEE's half or, if `Brain`, bfloat16. Conversions round once, to nearest even. They choose
// without branching, so that the host's loops vectorise.
template <bool Brain>
struct ShortFloat {
  std::uint16_t bits;

  ShortFloat() = default;

  ZIPSTRIDE_HOST_DEVICE explicit ShortFloat(float value) : bits(narrowed(value)) {}

  // Rounding to odd on the way keeps the second rounding right.
  ZIPSTRIDE_HOST_DEVICE explicit ShortFloat(double value) {
    const auto near = static_cast<float>(value);
    const bool beyond = value > 0 ? near > value : near < value;
    const std::uint32_t inexact = near < value || near > value;
    bits = narrowed(bit_cast<float>((bit_cast<std::uint32_t>(near) - beyond) | inexact));
  }

  ZIPSTRIDE_HOST_DEVICE operator float() const {
    if constexpr (Brain) {
      return bit_cast<float>(std::uint32_t{bits} << 16);
    } else {
#if defined(__CUDA_ARCH__)
      float wide;
      asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
      return wide;
#else
      const std::uint32_t shifted = (bits & 0x7fffU) << 13, exponent = shifted & 0x0f800000;
      const std::uint32_t normal =
          shifted + (112 << 23) + (mask(exponent == 0x0f800000) & 112 << 23);
      const auto tiny = bit_cast<std::uint32_t>(bit_cast<float>(shifted + (113 << 23)) - 0x1p-14F);
      return bit_cast<float>(pick(exponent == 0, tiny, normal) | (bits & 0x8000U) << 16);
#endif
    }
  }

 private:
  ZIPSTRIDE_HOST_DEVICE static std::uint32_t mask(bool condition) {
    return -std::uint32_t{condition};
  }
  ZIPSTRIDE_HOST_DEVICE static std::uint32_t pick(bool first, std::uint32_t a, std::uint32_t b) {
    return b ^ ((a ^ b) & mask(first));
  }

  ZIPSTRIDE_HOST_DEVICE static std::uint16_t narrowed(float value) {
    [[maybe_unused]] const auto all = bit_cast<std::uint32_t>(value);
    [[maybe_unused]] const auto size = static_cast<std::int32_t>(all & 0x7fffffff);
    if constexpr (Brain) {
      return static_cast<std::uint16_t>(
          pick(size > 0x7f800000, 0x7fff, (all + 0x7fff + (all >> 16 & 1)) >> 16));
    } else {
#if defined(__CUDA_ARCH__)
      std::uint16_t half;
      asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
      return half;
#else
      const std::uint32_t normal = (size + 0xc8000fff + (size >> 13 & 1)) >> 13;
      const std::uint32_t tiny = bit_cast<std::uint32_t>(bit_cast<float>(size) + 0.5F) - 0x3f000000;
      const std::uint32_t finite =
          pick(size >= 0x47800000, 0x7c00, pick(size < 0x38800000, tiny, normal));
      return static_cast<std::uint16_t>(
          pick(size > 0x7f800000, 0x7fff, finite | (all >> 16 & 0x8000)));
#endif
    }
  }
};

template <class T>
inline constexpr bool is_brain_float =
    std::is_same_v<T, __nv_bfloat16> || std::is_same_v<T, ShortFloat<true>>;
template <class T>
inline constexpr bool is_short_float =
    is_brain_float<T> || std::is_same_v<T, __half> || std::is_same_v<T, ShortFloat<false>>;

// The type in which T is computed.
template <class T>
using Widened = std::conditional_t<is_short_float<T>, float, T>;

// `static_cast`, which PyTorch turns off for 16-bit floats. Where that is undefined, a real
// saturates at 64 bits and then wraps, and NaN becomes 0.
ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class To, class From>
ZIPSTRIDE_HOST_DEVICE To convert(const From& value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_short_float<From>) {
    return convert<To>(static_cast<float>(bit_cast<ShortFloat<is_brain_float<From>>>(value)));
  } else if constexpr (is_short_float<To> && std::is_arithmetic_v<From>) {
    using Exact =
        std::conditional_t<sizeof(From) <= 2 || std::is_same_v<From, float>, float, double>;
    return bit_cast<To>(ShortFloat<is_brain_float<To>>(static_cast<Exact>(value)));
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                       !std::is_same_v<To, bool>) {
    constexpr From limit = 0x1p63;
    if (value >= limit)
      return static_cast<To>(value < 2 * limit ? static_cast<std::uint64_t>(value) : UINT64_MAX);
    return static_cast<To>(value > -limit ? static_cast<std::int64_t>(value)
                           : value < 0    ? INT64_MIN
                                          : 0);
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number.
  }
}

}  // namespace zipstride::detail
