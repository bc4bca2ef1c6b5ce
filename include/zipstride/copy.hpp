/// @file
/// Copies, transposes and fills of views with any rank and strides.
///
/// Elements are of any trivially copyable type. Every call is complete on return, unless it is made
/// with `nosync()`. Each throws `InvalidArgument`, before any write, if the shapes do not match or
/// the output is a broadcast view. None takes scratch, except where stated.
#pragma once

#include <type_traits>
#include <utility>

#include "../detail/data/owners.hpp"
#include "../detail/nd/copy_jobs.hpp"
#include "../detail/runtime/dispatch.hpp"
#include "executor.hpp"
#include "fortran_view.hpp"
#include "ndarray.hpp"
#include "view.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/nd/convert.hpp"
#endif

namespace zipstride {
namespace detail::nd {

template <class From, class To>
constexpr void require_same_elements() {
  static_assert(std::is_same_v<const From, const To>,
                "zipstride: the input and the output must have the same element type");
}

// A list of one value per axis, for the transposed array.
template <int Rank>
Indices<Rank> with_last_two_swapped(Indices<Rank> values) {
  static_assert(Rank == dynamic_rank || Rank >= 2, "zipstride::transpose: a matrix has rank 2");
  if (values.rank() >= 2) std::swap(values[values.rank() - 2], values[values.rank() - 1]);
  return values;
}

}  // namespace detail::nd

inline namespace ZIPSTRIDE_ABI {

/// Copies each element of `from` to the same index of `to`, so copying a permuted view is an n-d
/// transpose. With `Cuda`, one of the two may be a host view. Numbers of different types are
/// converted as by `static_cast`.
/// @par Scratch
///   Between host and device, the size of the data, unless both have the same type and dense
///   layout.
/// @throws InvalidArgument if the views overlap without being the same.
template <class Exec, class T, int Rank, class From, class U, int ToRank, class To,
          detail::IfExecutor<Exec> = 0>
void copy(const Exec& exec, const View<T, Rank, From>& from, const View<U, ToRank, To>& to) {
  using Space = typename Exec::space;
  using Way = detail::nd::CopyJob::Way;
  static_assert(
      std::is_same_v<From, To> ? std::is_same_v<From, Space> : std::is_same_v<Space, DeviceSpace>,
      "zipstride: spaces do not mix: a copy takes Cuda if it involves the device, or else "
      "Host");
  using In = std::remove_cv_t<T>;
  constexpr bool same = std::is_same_v<const In, const U>;
  static_assert(
      same || (detail::is_number<In> && detail::is_number<std::remove_cv_t<U>>),
      "zipstride: the input and the output must have the same element type, or be numbers");
  constexpr Way way = std::is_same_v<From, To>        ? Way::within
                      : std::is_same_v<To, HostSpace> ? Way::to_host
                                                      : Way::to_device;
  const detail::nd::CopyJob job{detail::strided_of(from), detail::output_of(to), way};
  if constexpr (same) {
    detail::run_job(exec, "copy", job);
  } else {
    detail::run_job(exec, "copy",
                    detail::nd::ConvertJob{job, detail::DType::of<In>(), detail::DType::of<U>(),
                                           std::is_same_v<U, bool>});
  }
}

/// Transposes a matrix, or each matrix in the last two axes of a batch. To transpose square
/// matrices in place, pass the same view twice.
/// @throws InvalidArgument if the views overlap in any other way.
template <class Exec, class T, int Rank, class From, class U, int ToRank, class To,
          detail::IfExecutor<Exec> = 0>
void transpose(const Exec& exec, const View<T, Rank, From>& in, const View<U, ToRank, To>& out) {
  detail::require_space<Exec, View<T, Rank, From>, View<U, ToRank, To>>();
  detail::nd::require_same_elements<T, U>();
  detail::run_job(exec, "transpose",
                  detail::nd::TransposeJob{detail::strided_of(in), detail::output_of(out)});
}

/// Returns the transpose as a new row-major array, from the resource of `exec`.
template <class Exec, class T, int Rank, class Space, detail::IfExecutor<Exec> = 0>
[[nodiscard]] NdArray<std::remove_cv_t<T>, Rank, Space> transpose(const Exec& exec,
                                                                  const View<T, Rank, Space>& in) {
  NdArray<std::remove_cv_t<T>, Rank, Space> out(exec,
                                                detail::nd::with_last_two_swapped(in.extents()));
  zipstride::transpose(exec, in, out.view());
  return out;
}

/// Returns a new Fortran-style array. Each axis takes its lower bound along.
template <class Exec, class T, int Rank, class Space, detail::IfExecutor<Exec> = 0>
[[nodiscard]] NdArray<std::remove_cv_t<T>, Rank, Space, Style::fortran> transpose(
    const Exec& exec, const FortranView<T, Rank, Space>& in) {
  NdArray<std::remove_cv_t<T>, Rank, Space, Style::fortran> out(
      exec, detail::nd::with_last_two_swapped(in.extents()),
      detail::nd::with_last_two_swapped(in.lbounds()));
  zipstride::transpose(exec, in.view(), out.view().view());
  return out;
}

/// Returns a new array of the same style, in the space of `exec`.
template <class Exec, class T, int Rank, class Memory, Style style, detail::IfExecutor<Exec> = 0>
[[nodiscard]] auto transpose(const Exec& exec, const NdArray<T, Rank, Memory, style>& in) {
  return zipstride::transpose(exec, in.template view<typename Exec::space>());
}

/// Sets every element to `value`.
template <class Exec, class T, int Rank, class Space, detail::IfExecutor<Exec> = 0>
void fill(const Exec& exec, const View<T, Rank, Space>& out, const std::remove_cv_t<T>& value) {
  detail::require_space<Exec, View<T, Rank, Space>>();
  detail::run_job(exec, "fill", detail::nd::FillJob{detail::output_of(out), &value});
}

/// Writes `start + i * step` to position `i` in row-major order. Integers wrap around; floats are
/// computed as doubles.
template <class Exec, class T, int Rank, class Space, detail::IfExecutor<Exec> = 0>
void iota(const Exec& exec, const View<T, Rank, Space>& out,
          std::remove_cv_t<T> start = detail::convert<std::remove_cv_t<T>>(0),
          std::remove_cv_t<T> step = detail::convert<std::remove_cv_t<T>>(1)) {
  detail::require_space<Exec, View<T, Rank, Space>>();
  static_assert(!std::is_same_v<T, bool>, "zipstride::iota: bool cannot count");
  detail::nd::IotaJob job{detail::output_of(out), detail::DType::of<T>()};
  static_assert(detail::is_number<T>, "zipstride: this call needs integers or floats");
  if constexpr (std::is_integral_v<T>) {
    job.integer_start = static_cast<detail::Word>(Index(start));
    job.integer_step = static_cast<detail::Word>(Index(step));
  } else {
    job.real_start = detail::convert<double>(start);
    job.real_step = detail::convert<double>(step);
  }
  detail::run_job(exec, "iota", job);
}

/// The form with an output also takes owning arrays.
template <class Exec, class In, class Out, detail::IfOwner<Exec, In, Out> = 0>
void transpose(const Exec& exec, In&& in, Out&& out) {
  transpose(exec, detail::viewed(std::forward<In>(in)), detail::viewed(std::forward<Out>(out)));
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(copy)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(fill)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(iota)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
