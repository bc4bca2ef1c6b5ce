// The host back end's primitives. CudaBackend has the same ones, for code that both share.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>
#include <exception>
#include <type_traits>
#include <utility>

#if defined(_OPENMP)
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#endif

#include "../../base/bits.hpp"
#include "../../base/config.hpp"
#include "../context.hpp"
#include "resource.hpp"

namespace zipstride::detail {

inline bool threads_were_lost_in_a_fork = false;

#if defined(_OPENMP) && defined(_LIBGOMP_OMP_LOCK_DEFINED)
// A forked child has none of the threads that GCC's OpenMP keeps, and would wait for them for ever.
// So the forking thread ends its own first. Any library may have started them, so this cannot wait
// for our first call. The runtime that PyTorch 2.5 loads lacks the function, so it is found by
// name, and without it a child keeps to one thread.
inline const auto end_threads =
    reinterpret_cast<int (*)(omp_pause_resource_t)>(dlsym(RTLD_DEFAULT, "omp_pause_resource_all"));
inline const int fork_handler =
    end_threads ? pthread_atfork([] { end_threads(omp_pause_soft); }, nullptr, nullptr)
                : pthread_atfork(nullptr, nullptr, [] { threads_were_lost_in_a_fork = true; });
#endif

inline namespace ZIPSTRIDE_ABI {

// Where share `part` of `parts` nearly equal shares of `size` items begins.
constexpr Index share_begin(Index size, Index part, Index parts) {
  return size / parts * part + min_of(part, size % parts);
}

// 0 asks for OpenMP's default.
inline int thread_count([[maybe_unused]] int requested) {
#if defined(_OPENMP)
  if (threads_were_lost_in_a_fork) return 1;
  return requested > 0 ? requested : omp_get_max_threads();
#else
  return 1;
#endif
}

// A step of a loop may name, in `address(i)`, the memory far away that step i will need.
template <class F, class = void>
inline constexpr bool names_address = false;
template <class F>
inline constexpr bool names_address<F, std::void_t<decltype(std::declval<const F&>().address(0))>> =
    true;

struct HostBackend {
  using space = HostSpace;
  static constexpr bool has_own_memory = false;

  // Below this many items a thread costs more to wake than it saves.
  static constexpr Index grain = 1 << 14;
  static constexpr Index steps_ahead = 32;  // How early a loop asks for memory that is far away.
  static constexpr Index cached_items = 1 << 16;

  Context context;

  static ResourceRef default_resource() { return HostResource::ref(); }

  // How many threads to use on `items` items.
  int threads_for(Index items) const {
    return items < 2 * grain
               ? 1
               : static_cast<int>(min_of<Index>(thread_count(context.threads), items / grain));
  }

  // Calls f(part) for every part, each on a thread of its own if OpenMP grants that many. So parts
  // must not wait for each other. If any throw, one of the exceptions is passed on once all end.
  template <class F>
  static void parallel(int parts, const F& f) {
    if (parts == 1) return f(0);
    std::exception_ptr failure;
    std::atomic_flag failed = ATOMIC_FLAG_INIT;
#if defined(_OPENMP)
#pragma omp parallel for num_threads(parts) schedule(static, 1)
#endif
    for (int part = 0; part < parts; ++part) {
      try {
        f(part);
      } catch (...) {
        if (!failed.test_and_set()) failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

  // Calls f(begin, end) on disjoint ranges that cover [0, size). Each step takes `weight` items.
  template <class F>
  void for_ranges(Index size, const F& f, Index weight = 1) const {
    const int parts =
        static_cast<int>(min_of<Index>(threads_for(size * weight), max_of<Index>(size, 1)));
    parallel(parts, [&](int part) {
      f(share_begin(size, part, parts), share_begin(size, part + 1, parts));
    });
  }

  // Calls f(i) for every i in [0, size), in any order.
  template <class F>
  void for_each(Index size, const F& f, Index weight = 1) const {
    for_ranges(
        size,
        [&](Index begin, Index end) {
          const F local = f;  // Lets the compiler keep its members in registers.
          for (Index i = begin; i < end; ++i) {
            if constexpr (names_address<F>)
              __builtin_prefetch(local.address(min_of(i + steps_ahead, end - 1)));
            local(i);
          }
        },
        weight);
  }

  template <class F>
  void for_each_counted(const LateCount& size, const F& f, Index weight = 1) const {
    for_each(size.get(), f, weight);
  }

  static void fill_bytes(void* to, int byte, std::size_t bytes) {
    if (bytes != 0) std::memset(to, byte, bytes);
  }
  static void copy_bytes(void* to, const void* from, std::size_t bytes) {
    if (bytes != 0) std::memcpy(to, from, bytes);
  }

  // The host has nothing queued, so it has nothing to wait for.
  static void wait() {}
  static void read(void* to, const void* from, std::size_t bytes) { copy_bytes(to, from, bytes); }
  template <class Wait>
  static void read_after(const Wait& wait, void* to, const void* from, std::size_t bytes) {
    read(to, from, bytes);
    wait();
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
