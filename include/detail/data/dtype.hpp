// Number types and operators that are known either at compile time or only at run time. `visit`
// takes both kinds, so that one body serves a typed host loop and a precompiled kernel.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../base/config.hpp"

namespace zipstride::detail::nd {

template <class T>
inline constexpr bool is_number = (std::is_integral_v<T> && sizeof(T) <= 8) ||
                                  std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T>
struct TypeTag {
  using type = T;
};

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class T, class F>
ZIPSTRIDE_HOST_DEVICE void visit(TypeTag<T> known, const F& f) {
  f(known);
}

struct AnyNumber {
  enum class Kind { i8, i16, i32, i64, u8, u16, u32, u64, f32, f64 };
  Kind kind = Kind::u8;

  AnyNumber() = default;

  template <class T>
  AnyNumber(TypeTag<T> /*type*/) {
    static_assert(is_number<T>, "zipstride: this call needs integers, floats or doubles");
    constexpr int log_size = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    kind = std::is_integral_v<T> ? static_cast<Kind>(log_size + (std::is_signed_v<T> ? 0 : 4))
           : sizeof(T) == 4      ? Kind::f32
                                 : Kind::f64;
  }

  bool is_real() const { return kind == Kind::f32 || kind == Kind::f64; }
  unsigned width() const {
    return is_real() ? (kind == Kind::f32 ? 4 : 8) : 1U << static_cast<int>(kind) % 4;
  }
};

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class F>
ZIPSTRIDE_HOST_DEVICE void visit(AnyNumber number, const F& f) {
  using Kind = AnyNumber::Kind;
  switch (number.kind) {
    case Kind::f32:
      return f(TypeTag<float>{});
    case Kind::f64:
      return f(TypeTag<double>{});
    case Kind::i8:
      return f(TypeTag<std::int8_t>{});
    case Kind::i16:
      return f(TypeTag<std::int16_t>{});
    case Kind::i32:
      return f(TypeTag<std::int32_t>{});
    case Kind::i64:
      return f(TypeTag<std::int64_t>{});
    case Kind::u8:
      return f(TypeTag<std::uint8_t>{});
    case Kind::u16:
      return f(TypeTag<std::uint16_t>{});
    case Kind::u32:
      return f(TypeTag<std::uint32_t>{});
    case Kind::u64:
      return f(TypeTag<std::uint64_t>{});
  }
}

// Calls f(TypeTag<T>) for the unsigned integer type of `width` bytes.
ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class F>
ZIPSTRIDE_HOST_DEVICE void visit_width(int width, const F& f) {
  if (width == 4) return f(TypeTag<std::uint32_t>{});
  if (width == 8) return f(TypeTag<std::uint64_t>{});
  if (width == 2) return f(TypeTag<std::uint16_t>{});
  f(TypeTag<std::uint8_t>{});
}

}  // namespace zipstride::detail::nd
