// Sorts a few 32-bit items in vector registers, with Batcher's bitonic network.
//
// Item i is in lane i / Count of register i % Count, so that the many short-range steps compare
// whole registers and need no shuffle.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "../../base/bits.hpp"
#include "../../runtime/host/vectors.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

#if defined(ZIPSTRIDE_DETAIL_VECTORS)
using EightLanes = std::uint32_t __attribute__((vector_size(32)));
using SixteenLanes = std::uint32_t __attribute__((vector_size(64)));

template <int Lanes, int Count>
class Network {
 public:
  // Reads and writes all Lanes * Count places, of which the first `size` count. Where there are
  // several registers, that is more than half.
  static void sort(const std::uint32_t* from, std::uint32_t* to, int size) {
    const auto last = static_cast<std::uint32_t>(size - 1);
    Vector v[Count], numbers;
    number(numbers, lanes);
    unrolled<Count>([&](auto r) {
      std::memcpy(&v[r], from + r * Lanes, sizeof(Vector));
      if (2 * r >= Count - 1) v[r] |= 0 - ((last - numbers - r * Lanes) >> 31);
    });
    unrolled<bit_width(Lanes * Count) - 1>([&](auto phase) { merge<2 << phase>(v); });
    unrolled<bit_width(Count) - 1>([&](auto /*round*/) { interleave(v); });
    unrolled<Count>([&](auto r) {
      if (2 * r >= Count - 1) {
        Vector held;
        std::memcpy(&held, to + r * Lanes, sizeof held);
        v[r] ^= (v[r] ^ held) & (0 - ((last - numbers - r * Lanes) >> 31));
      }
      std::memcpy(to + r * Lanes, &v[r], sizeof(Vector));
    });
  }

 private:
  using Vector = std::conditional_t<Lanes == 8, EightLanes, SixteenLanes>;
  static constexpr std::make_integer_sequence<int, Lanes> lanes{};

  template <int... I>
  static void number(Vector& to, std::integer_sequence<int, I...>) {
    to = Vector{I...};
  }

  // Lanes from `Lanes` up are those of `b`.
  template <int... From>
  static void shuffle(Vector& to, const Vector& a, const Vector& b) {
#if defined(__clang__)
    to = __builtin_shufflevector(a, b, From...);
#else
    to = __builtin_shuffle(a, b, Vector{From...});
#endif
  }

  static void order(Vector& low, Vector& high) {
    const Vector a = low, b = high;
    low = a < b ? a : b;
    high = a < b ? b : a;
  }

  // Orders lane i of `a` with lane i ^ Flip of `b`. The lesser goes to the lower lane.
  template <int Flip, int... I>
  static void order_lanes(Vector& a, Vector& b, std::integer_sequence<int, I...>) {
    constexpr int top = 1 << (bit_width(Flip) - 1);
    Vector low = a, high;
    shuffle<(I ^ Flip)...>(high, b, b);
    order(low, high);
    shuffle<((I & top) != 0 ? I : I + Lanes)...>(b, low, high);
    shuffle<(I ^ Flip)...>(b, b, b);
    shuffle<((I & top) != 0 ? I + Lanes : I)...>(a, low, high);
  }

  // Orders each item i with item i ^ Flip.
  template <int Flip>
  static void step(Vector (&v)[Count]) {
    unrolled<Count>([&](auto r) {
      constexpr int other = r ^ Flip % Count;
      if constexpr (Flip < Count && r < other) order(v[r], v[other]);
      if constexpr (Flip >= Count && r <= other) order_lanes<Flip / Count>(v[r], v[other], lanes);
    });
  }

  // Merges the sorted halves of each `Block` items.
  template <int Block>
  static void merge(Vector (&v)[Count]) {
    step<Block - 1>(v);
    unrolled<bit_width(Block) - 2>([&](auto k) { step<(Block / 4 >> k)>(v); });
  }

  template <int... I>
  static void zip(Vector* to, const Vector& a, const Vector& b, std::integer_sequence<int, I...>) {
    shuffle<(I / 2 + I % 2 * Lanes)...>(to[0], a, b);
    shuffle<(I / 2 + I % 2 * Lanes + Lanes / 2)...>(to[1], a, b);
  }

  // Each round moves one bit of the register's number into the lane's.
  static void interleave(Vector (&v)[Count]) {
    Vector next[Count];
    unrolled<Count / 2>([&](auto r) { zip(next + 2 * r, v[r], v[r + Count / 2], lanes); });
    unrolled<Count>([&](auto r) { v[r] = next[r]; });
  }
};
#endif

inline constexpr int network_bits = 8;
inline constexpr int network_items = 1 << network_bits;

inline bool has_networks() {
#if defined(ZIPSTRIDE_DETAIL_VECTORS)
  return vector_lanes != 0;
#else
  return false;
#endif
}

// Sorts up to `network_items` items. It may read that many places, and rewrite them. @pre
// has_networks().
ZIPSTRIDE_NOINLINE inline void network_sort([[maybe_unused]] const std::uint32_t* from,
                                            [[maybe_unused]] std::uint32_t* to,
                                            [[maybe_unused]] int size) {
#if defined(ZIPSTRIDE_DETAIL_VECTORS)
  const auto sort = [&](auto items) {
    constexpr int count = decltype(items)::value;
    if constexpr (count >= 16) {
      if (vector_lanes == 16)
        return with_avx512([=] { Network<16, count / 16>::sort(from, to, size); });
    }
    with_avx2([=] { Network<8, count / 8>::sort(from, to, size); });
  };
  if (size > 128) return sort(std::integral_constant<int, 256>{});
  if (size > 64) return sort(std::integral_constant<int, 128>{});
  if (size > 32) return sort(std::integral_constant<int, 64>{});
  if (size > 16) return sort(std::integral_constant<int, 32>{});
  size > 8 ? sort(std::integral_constant<int, 16>{}) : sort(std::integral_constant<int, 8>{});
#endif
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
