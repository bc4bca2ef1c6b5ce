// Chooses the host's vector instructions at run time, so that a plain x86-64 build gets them.
#pragma once

#include <type_traits>
#include <utility>

#include "../../base/config.hpp"

// nvcc's front end does not know the vector built-ins.
#if defined(__x86_64__) && !defined(__CUDACC__)
#define ZIPSTRIDE_DETAIL_VECTORS
#endif

// At -O2, GCC vectorises hardly any loop. It would also fuse products with sums where the file is
// built for a CPU that can, and so change their bits.
#if defined(__OPTIMIZE__) && !defined(__clang__)
#define ZIPSTRIDE_DETAIL_TARGET(features) \
  __attribute__((target(features), flatten, optimize("O3", "fp-contract=off")))
#else
#define ZIPSTRIDE_DETAIL_TARGET(features) __attribute__((target(features), flatten))
#endif

#if defined(_OPENMP)
#define ZIPSTRIDE_DETAIL_SIMD _Pragma("omp simd")
#else
#define ZIPSTRIDE_DETAIL_SIMD
#endif

namespace zipstride::detail {

// Calls f(i) for each constant i below `Times`, at any level of optimisation.
template <class F, int... I>
void unrolled([[maybe_unused]] const F& f, std::integer_sequence<int, I...>) {
  (f(std::integral_constant<int, I>{}), ...);
}
template <int Times, class F>
void unrolled(const F& f) {
  unrolled(f, std::make_integer_sequence<int, Times>{});
}

#if defined(ZIPSTRIDE_DETAIL_VECTORS)
// Of 32 bits: 16 with AVX-512, 8 with AVX2, else 0. Tests lower it.
inline int vector_lanes = [] {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return 0;
  return __builtin_cpu_supports("avx512f") ? 16 : 8;
}();

// Each compiles `f`, and all that it calls, for its instructions.
template <class F>
ZIPSTRIDE_DETAIL_TARGET("avx2,bmi2")
void with_avx2(const F f) {
  f();
}

template <class F>
ZIPSTRIDE_DETAIL_TARGET("avx512f,bmi2")
void with_avx512(const F& f) {
  f();
}
#endif

inline namespace ZIPSTRIDE_ABI {

// Runs a loop that gains from wider vectors. AVX-512 adds little to those that wait for memory.
template <class F>
void vectorised(const F& f) {
#if defined(ZIPSTRIDE_DETAIL_VECTORS)
  if (vector_lanes != 0) return with_avx2(f);
#endif
  f();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
