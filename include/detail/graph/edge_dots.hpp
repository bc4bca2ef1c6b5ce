// A dot product for each entry of a matrix, with the same bits on both back ends.
//
// Feature f adds its rounded product to partial sum f mod 16. Then the upper half of the sums is
// added to the lower, until one is left. A CPU holds the 16 in vectors, and a GPU in four threads.
#pragma once

#include "../reducers/folder.hpp"
#include "../runtime/host/streaming.hpp"
#include "../runtime/host/vectors.hpp"
#include "entries.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline constexpr int dot_sums = 16;

template <class T>
struct EdgeDots {
  Ids rows, cols, places;
  const char *left, *right;
  Index left_stride, right_stride, features;
  Column out;

  ZIPSTRIDE_HOST_DEVICE const T* left_row(Index i) const {
    return reinterpret_cast<const T*>(left + rows[i] * left_stride);
  }
  ZIPSTRIDE_HOST_DEVICE const T* right_row(Index i) const {
    return reinterpret_cast<const T*>(right + cols[i] * right_stride);
  }
};

template <class T>
void find_dots(const HostBackend& backend, const EdgeDots<T>& job, Index size) {
  constexpr Index ahead = 8;
  const auto in_range = [&](Index begin, Index end) {
    vectorised([=, dots = job] {
      const Index whole = dots.features / dot_sums * dot_sums;
      const Index bytes = min_of<Index>(dots.features * sizeof(T), 8 * cache_line);
      for (Index i = begin; i < end; ++i) {
        const auto* const soon =
            reinterpret_cast<const char*>(dots.right_row(min_of(i + ahead, end - 1)));
        for (Index at = 0; at < bytes; at += cache_line) prefetch(soon, at);
        const T *const a = dots.left_row(i), *const b = dots.right_row(i);
        T sums[dot_sums] = {};
        for (Index f = 0; f < whole; f += dot_sums) {
          ZIPSTRIDE_DETAIL_SIMD
          for (int k = 0; k < dot_sums; ++k) sums[k] += rounded_product(a[f + k], b[f + k]);
        }
        for (Index f = whole; f < dots.features; ++f)
          sums[f - whole] += rounded_product(a[f], b[f]);
        unrolled<8>([&](int k) { sums[k] += sums[k + 8]; });
        unrolled<4>([&](int k) { sums[k] += sums[k + 4]; });
        store_as(dots.out.at(dots.places[i]), (sums[0] + sums[2]) + (sums[1] + sums[3]));
      }
    });
  };
  backend.for_ranges(size, in_range, job.features);
}

#if defined(__CUDACC__)
inline constexpr int dot_threads = 4;

template <class T>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(for_each_threads)
    edge_dots_kernel(const __grid_constant__ EdgeDots<T> dots, const Index size) {
  constexpr int own = dot_sums / dot_threads, entries = for_each_threads / dot_threads;
  const int lane = threadIdx.x % dot_threads;
  for (Index first = Index{blockIdx.x} * entries; first < size;
       first += Index{gridDim.x} * entries) {
    // Threads beyond the end repeat the last entry, so that whole warps shuffle.
    const Index wanted = first + threadIdx.x / dot_threads, i = min_of(wanted, size - 1);
    const T *const a = dots.left_row(i), *const b = dots.right_row(i);
    T sums[own] = {};
    for (Index f = lane * own; f < dots.features; f += dot_sums) {
      for (int k = 0; k < own; ++k) {
        if (f + k < dots.features) sums[k] += rounded_product(a[f + k], b[f + k]);
      }
    }
    for (int apart = dot_threads / 2; apart > 0; apart /= 2) {
      for (T& sum : sums) sum += __shfl_xor_sync(all_lanes, sum, apart);
    }
    if (lane == 0 && wanted < size)
      store_as(dots.out.at(dots.places[i]), (sums[0] + sums[2]) + (sums[1] + sums[3]));
  }
}

template <class T>
void find_dots(const CudaBackend& backend, const EdgeDots<T>& dots, Index size) {
  backend.launch(edge_dots_kernel<T>, ceil_div(size * dot_threads, for_each_threads),
                 for_each_threads, dots, size);
}
#endif

template <class Backend>
Plan plan(const Backend& /*backend*/, const EdgeDotsJob& job) {
  return {measure([&](Arena& arena) { take_rows(arena, job.matrix); })};
}

template <class Backend>
void run(const Backend& backend, const EdgeDotsJob& job, const Plan& /*plan*/, Arena& arena) {
  const Ids rows = take_rows(arena, job.matrix);
  expand_rows(backend, job.matrix, rows);
  const auto find = [&](auto zero) {
    find_dots(backend,
              EdgeDots<decltype(zero)>{rows, ids_of(job.matrix.col), job.places, job.left.data,
                                       job.right.data, job.left.strides[0], job.right.strides[0],
                                       job.left.extents[1], job.out},
              job.matrix.size);
  };
  job.out.width == sizeof(float) ? find(0.0F) : find(0.0);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
