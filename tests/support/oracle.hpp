// What a stable sort must give, from std::stable_sort on the input.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <vector>
#include <zipstride/memory.hpp>
#include <zipstride/sort_coo.hpp>

#include "backend.hpp"

using Positions = std::vector<zs::Index>;

// Compares two items of a column: negative if the first comes first.
using Compare = std::function<int(zs::Index, zs::Index)>;

template <class T>
Compare by(const std::vector<T>& column, zs::Order order = zs::Order::ascending) {
  return [values = column.data(), order](zs::Index i, zs::Index j) {
    const T a = values[i], b = values[j];
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a) || std::isnan(b)) return int{std::isnan(a)} - int{std::isnan(b)};
    }
    return (int{a > b} - int{a < b}) * (order == zs::Order::ascending ? 1 : -1);
  };
}

inline Positions numbers(zs::Index size) {
  Positions positions(size);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

Positions stable_order(zs::Index size, const std::vector<Compare>& columns);

// Compares bits, so that NaN equals itself and -0 differs from +0.
::testing::AssertionResult items_are(const void* actual, const void* input, std::size_t width,
                                     const Positions& order);

template <class T, class Exec>
::testing::AssertionResult is_permuted(const TestBuffer<T, Exec>& actual,
                                       const std::vector<T>& input, const Positions& order) {
  const std::size_t width = order.empty() ? 0 : sizeof(T) * input.size() / order.size();
  return items_are(actual.download().data(), input.data(), width, order);
}

// `size` values of value(i, random bits).
template <class T, class Value>
std::vector<T> generate(zs::Index size, std::uint64_t seed, const Value& value) {
  std::mt19937_64 random(seed);
  std::vector<T> values(size);
  for (zs::Index i = 0; i < size; ++i) values[i] = static_cast<T>(value(i, random()));
  return values;
}

template <class T>
std::vector<T> random_below(zs::Index size, std::uint64_t bound, std::uint64_t seed) {
  return generate<T>(size, seed, [=](zs::Index, std::uint64_t bits) { return bits % bound; });
}

// Random bits, with one item in three a copy of an earlier one.
template <class T>
std::vector<T> random_bits(zs::Index size, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<T> values(size);
  for (zs::Index i = 0; i < size; ++i) {
    for (std::size_t byte = 0; byte < sizeof(T); ++byte) {
      reinterpret_cast<unsigned char*>(&values[i])[byte] = static_cast<unsigned char>(random());
    }
    if (i > 0 && random() % 3 == 0) values[i] = values[random() % i];
  }
  return values;
}

// Which of the engine's plans a test asks for. Small inputs take the large inputs' kernels when
// the limit rules out the fastest plan, and go in pieces when it halves the scratch again.
enum class Plan { fastest, frugal, pieces };

// The scratch that a sort asks for once it has seen its keys. It is refused, so nothing changes.
template <class Exec, class Call>
std::size_t scratch_asked(const Exec& exec, const Call& call) {
  using Memory = std::conditional_t<std::is_same_v<Exec, zs::Host>, zs::Host, zs::Cuda>;
  TestResource<Memory> refusing{std::is_same_v<Exec, zs::Cuda> ? 1 : 0};  // Findings come first.
  message_of<std::bad_alloc>([&] { call(exec.with(refusing)); });
  return refusing.refused;
}

// Fails unless the limit rules out each faster plan. Input that is in order, or has only a few
// items, has no plan, and the caller must say so.
template <class Exec, class Call>
void run_with(Plan plan, const Exec& exec, const Call& call, bool may_need_no_plan = false) {
  Exec limited = exec;
  for (int step = 0; step < static_cast<int>(plan); ++step) {
    const std::size_t bound = zs::scratch_bytes(limited, call);
    const std::size_t asked = scratch_asked(limited, call);
    if (asked == 0) {  // The call has run.
      EXPECT_TRUE(may_need_no_plan);
      return;
    }
    limited = exec.scratch_limit(step == 0 ? bound - 1 : bound / 2);
    EXPECT_LT(scratch_asked(limited, call), asked);
  }
  call(limited);
}
