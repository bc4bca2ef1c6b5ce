// An element's type as data, and the ways from such data back to types.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../base/bits.hpp"
#include "../base/short_float.hpp"

namespace zipstride::detail {

template <class T>
inline constexpr bool is_real_number =
    std::is_same_v<Widened<T>, float> || std::is_same_v<T, double>;
template <class T>
inline constexpr bool is_number = (std::is_integral_v<T> && sizeof(T) <= 8) || is_real_number<T>;

struct DType {
  enum class Kind { opaque, unsigned_integer, signed_integer, real, brain_real };

  Kind kind = Kind::opaque;
  int width = 0;

  template <class T>
  ZIPSTRIDE_HOST_DEVICE static constexpr DType of() {
    return {!is_number<T>         ? Kind::opaque
            : is_brain_float<T>   ? Kind::brain_real
            : is_real_number<T>   ? Kind::real
            : std::is_signed_v<T> ? Kind::signed_integer
                                  : Kind::unsigned_integer,
            sizeof(T)};
  }

  ZIPSTRIDE_HOST_DEVICE constexpr bool is_real() const { return kind >= Kind::real; }
  ZIPSTRIDE_HOST_DEVICE constexpr bool is_brain() const { return kind == Kind::brain_real; }
  bool operator==(const DType& other) const { return kind == other.kind && width == other.width; }

  // Whether `visit` knows it.
  bool is_known() const {
    if (kind == Kind::opaque || width > 8 || (width & (width - 1)) != 0) return false;
    return is_brain() ? width == 2 : width >= (is_real() ? 2 : 1);
  }

  // The sign bit of a signed integer, else 0.
  ZIPSTRIDE_HOST_DEVICE Word sign() const {
    return kind == Kind::signed_integer ? Word{1} << (8 * width - 1) : 0;
  }

  // Of an integer.
  Word largest() const { return sign() != 0 ? sign() - 1 : low_mask(8 * width); }
};

template <class T>
struct TypeTag {
  using type = T;
};

struct alignas(16) DoubleWord {
  Word low, high;
};

// Calls f(TypeTag<T>) for the unsigned type of `width` bytes, a power of two up to `Widest`.
ZIPSTRIDE_EXEC_CHECK_DISABLE
template <int Widest = 8, class F>
ZIPSTRIDE_HOST_DEVICE void visit_width(Index width, const F& f) {
  if (width == 4) return f(TypeTag<std::uint32_t>{});
  if (width == 8) return f(TypeTag<std::uint64_t>{});
  if constexpr (Widest == 16) {
    if (width == 16) return f(TypeTag<DoubleWord>{});
  }
  if (width == 2) return f(TypeTag<std::uint16_t>{});
  f(TypeTag<std::uint8_t>{});
}

// Calls f with `size` as a constant if it is one of those widths, so that memcpy becomes one move.
template <class F>
void with_size(Index size, const F& f) {
  if (size == 0 || size > 16 || (size & (size - 1)) != 0) return f(size);
  visit_width<16>(size, [&](auto tag) {
    f(std::integral_constant<Index, sizeof(typename decltype(tag)::type)>{});
  });
}

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class F>
ZIPSTRIDE_HOST_DEVICE void visit_real(DType type, const F& f) {
  if (type.width != 2) return type.width == 4 ? f(TypeTag<float>{}) : f(TypeTag<double>{});
  type.is_brain() ? f(TypeTag<ShortFloat<true>>{}) : f(TypeTag<ShortFloat<false>>{});
}

// Calls f(TypeTag<T>) for a number's type. It takes a tag too, so that one body serves a typed host
// loop and a precompiled kernel.
ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class F>
ZIPSTRIDE_HOST_DEVICE void visit(DType type, const F& f) {
  if (type.is_real()) return visit_real(type, f);
  if (type.kind == DType::Kind::unsigned_integer) return visit_width(type.width, f);
  if (type.width == 4) return f(TypeTag<std::int32_t>{});
  if (type.width == 8) return f(TypeTag<std::int64_t>{});
  type.width == 2 ? f(TypeTag<std::int16_t>{}) : f(TypeTag<std::int8_t>{});
}

ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class T, class F>
ZIPSTRIDE_HOST_DEVICE void visit(TypeTag<T> tag, const F& f) {
  f(tag);
}

}  // namespace zipstride::detail
