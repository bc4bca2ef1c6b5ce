// Compiler-dependent macros.
#pragma once

#include "../../zipstride/version.hpp"

#if defined(__CUDACC__)
#define ZIPSTRIDE_HOST_DEVICE __host__ __device__
#else
#define ZIPSTRIDE_HOST_DEVICE
#endif

// Lets the next host-and-device template be instantiated with host-only types.
#if defined(__NVCC__)
#define ZIPSTRIDE_EXEC_CHECK_DISABLE _Pragma("nv_exec_check_disable")
#else
#define ZIPSTRIDE_EXEC_CHECK_DISABLE
#endif

// For a class that refers to arrays. Assigning makes it refer to others, and copies no element. On
// a temporary that would do nothing, where the writer surely meant a copy, so it does not compile.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a class's name.
#define ZIPSTRIDE_DETAIL_REBINDS_BY_NAME(Class) \
  Class(const Class&) = default;                \
  Class(Class&&) = default;                     \
  Class& operator=(const Class&)& = default;    \
  Class& operator=(Class&&)& = default
// NOLINTEND(bugprone-macro-parentheses)

// Keeps a function's large arrays out of its callers' stack frames.
#define ZIPSTRIDE_NOINLINE __attribute__((noinline))

// Kernels are hidden so that each shared library launches the copy that it registered.
#define ZIPSTRIDE_HIDDEN __attribute__((visibility("hidden")))
#if defined(__NVCC__)
#pragma nv_diag_suppress 1407  // Says that an instance for a file's own type is hidden already.
#endif

#if defined(__CUDA_ARCH_LIST__)
#define ZIPSTRIDE_DETAIL_COMPILER nvcc, __CUDA_ARCH_LIST__
#elif defined(__CUDACC__)
#define ZIPSTRIDE_DETAIL_COMPILER cuda
#else
#define ZIPSTRIDE_DETAIL_COMPILER cxx
#endif

#if defined(_OPENMP)
#define ZIPSTRIDE_DETAIL_THREADS omp
#else
#define ZIPSTRIDE_DETAIL_THREADS serial
#endif

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define ZIPSTRIDE_DETAIL_PER_THREAD true
#define ZIPSTRIDE_DETAIL_STREAM perthread
#else
#define ZIPSTRIDE_DETAIL_PER_THREAD false
#define ZIPSTRIDE_DETAIL_STREAM
#endif

// The second is set while the precompiled library itself is built.
#if defined(ZIPSTRIDE_COMPILED)
#define ZIPSTRIDE_DETAIL_LINKAGE linked
#elif defined(ZIPSTRIDE_DETAIL_BUILDING)
#define ZIPSTRIDE_DETAIL_LINKAGE library
#else
#define ZIPSTRIDE_DETAIL_LINKAGE headers
#endif

#define ZIPSTRIDE_DETAIL_PASTE(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, ...) \
  v##a##_##b##_##c##d##e##f##g##h##i##j##k##l##m##n##o##p##q##r##s##t
#define ZIPSTRIDE_DETAIL_JOIN(...) \
  ZIPSTRIDE_DETAIL_PASTE(__VA_ARGS__, , , , , , , , , , , , , , , , , , )

// Names the inline namespace of the precompiled entry points.
#define ZIPSTRIDE_RELEASE \
  ZIPSTRIDE_DETAIL_JOIN(ZIPSTRIDE_VERSION_MAJOR, ZIPSTRIDE_VERSION_MINOR, ZIPSTRIDE_VERSION_PATCH)

// Names the inline namespace of all code whose body depends on how the file is compiled, so that
// the linker never swaps one variant for another. Data types and executors stay outside it.
#define ZIPSTRIDE_ABI                                                                              \
  ZIPSTRIDE_DETAIL_JOIN(ZIPSTRIDE_VERSION_MAJOR, ZIPSTRIDE_VERSION_MINOR, ZIPSTRIDE_VERSION_PATCH, \
                        ZIPSTRIDE_DETAIL_LINKAGE, ZIPSTRIDE_DETAIL_THREADS,                        \
                        ZIPSTRIDE_DETAIL_STREAM, ZIPSTRIDE_DETAIL_COMPILER)
