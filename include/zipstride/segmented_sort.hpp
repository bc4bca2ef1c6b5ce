/// @file
/// Stable sorts of each lane along an axis, and of each segment that offsets mark.
///
/// Key types and their order are those of `<zipstride/sort.hpp>`, and `Host` and `Cuda` give
/// identical results. Every call can be captured under `nosync()`.
///
/// Lanes and segments of up to 1,024 items, and on the device 4,096, are sorted in one pass, in
/// place. Longer ones take the scratch of a radix sort. Lanes of more than 64 items also take a
/// copy of any array in which they do not follow each other evenly.
///
/// Each call throws `InvalidArgument`, before any write, for a bad axis or bad offsets, shapes that
/// do not match, arrays that overlap, or a scratch limit that is too small.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "../detail/data/owners.hpp"
#include "../detail/nd/sort_jobs.hpp"
#include "sort.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/nd/sort_axis.hpp"
#include "../detail/nd/sort_segments.hpp"
#include "../detail/sort/segments.hpp"
#endif

namespace zipstride {

/// Says that no segment has more than `items`. A checked call verifies it, and finds short segments
/// without it. `nosync()` cannot look, so it needs this promise to sort them in one pass.
struct MaxLength {
  Index items = std::numeric_limits<Index>::max();
};

namespace detail::nd {

template <class Keys>
SortLanesJob sort_lanes_job(const Keys& keys, int axis, Order order) {
  if constexpr (!is_any<Keys>) {
    static_assert(is_number<typename Keys::value_type>,
                  "zipstride: keys are integers of 8 to 64 bits, or floats of 16 to 64");
  }
  const DType type = dtype_of(AnyView<typename Keys::space>(keys).type());
  return {strided_of(keys),
          key_of(dense_column(nullptr, type.width), type),
          axis_of("sort", axis, keys.rank()),
          order == Order::descending,
          {}};
}

inline namespace ZIPSTRIDE_ABI {

template <class Exec, class Keys, class OffsetView>
void run_sort_segments(const Exec& exec, const char* call, const Keys& keys,
                       Span<const Column> payloads, const OffsetView& offsets, Order order,
                       MaxLength longest) {
  require_space<Exec, Keys, OffsetView>();
  require_writable_columns(keys);
  auto columns = keys_of(keys);
  const SegmentedSortJob job{
      key_set(columns, order), payloads, {ids_of(offsets), offsets.size() - 1, longest.items}};
  if (columns.size() == 1 && longest.items <= short_group)
    return run_job(exec, call, ShortSegmentsJob{job});
  run_job(exec, call, job);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail::nd

inline namespace ZIPSTRIDE_ABI {

/// Sorts each lane of `keys` along `axis`, in place.
template <class Exec, class Keys, detail::IfExecutor<Exec> = 0, detail::IfArray<Keys> = 0>
void sort(const Exec& exec, const Keys& keys, int axis, Order order = Order::ascending) {
  detail::require_space<Exec, Keys>();
  detail::require_writable(keys);
  detail::run_job(exec, "sort", detail::nd::sort_lanes_job(keys, axis, order));
}

/// The same, and moves the elements of `values`, which has the shape of `keys`, with them.
template <class Exec, class Keys, class Values, detail::IfExecutor<Exec> = 0,
          detail::IfArray<Keys> = 0, detail::IfArray<Values> = 0>
void sort_by_key(const Exec& exec, const Keys& keys, const Values& values, int axis,
                 Order order = Order::ascending) {
  detail::require_space<Exec, Keys, Values>();
  detail::require_writable(keys);
  detail::nd::SortLanesJob job = detail::nd::sort_lanes_job(keys, axis, order);
  job.values = detail::output_of(values);
  detail::run_job(exec, "sort_by_key", job);
}

/// Writes to each element of `permutation` the index along `axis` of the key that a sort would put
/// there. `keys` is unchanged. @throws InvalidArgument also if the integer type is too narrow.
template <class Exec, class Keys, class Permutation, detail::IfExecutor<Exec> = 0,
          detail::IfArray<Keys> = 0, detail::IfArray<Permutation> = 0>
void argsort(const Exec& exec, const Keys& keys, int axis, const Permutation& permutation,
             Order order = Order::ascending) {
  detail::require_space<Exec, Keys, Permutation>();
  const AnyView<typename Exec::space> positions = permutation;
  if constexpr (detail::is_any<Permutation>) {
    detail::require_view(detail::is_integer(positions.type()), "a permutation holds integers",
                         positions);
  } else {
    using U = typename Permutation::value_type;
    static_assert(std::is_integral_v<U> && !std::is_same_v<U, bool> && sizeof(U) <= 8,
                  "zipstride: a permutation is a view of integers");
  }
  detail::nd::SortLanesJob job = detail::nd::sort_lanes_job(keys, axis, order);
  job.values = detail::output_of(permutation);
  job.largest_position = detail::dtype_of(positions.type()).largest();
  detail::run_job(exec, "argsort", job);
}

/// Sorts the items `offsets[s]` up to `offsets[s + 1]` of `keys` in place, for each `s`. `keys` is
/// a rank-1 view or a `zip` of them. `offsets` is a rank-1 view of integers that ascend from 0 to
/// the number of keys; under `nosync()` that is a promise.
template <class Exec, class Keys, class OffsetView, detail::IfNoOwner<Exec, Keys, OffsetView> = 0>
void segmented_sort(const Exec& exec, const Keys& keys, const OffsetView& offsets,
                    Order order = Order::ascending, MaxLength longest = {}) {
  detail::nd::run_sort_segments(exec, "segmented_sort", keys, {}, offsets, order, longest);
}

/// The same, and moves `values`, which are as for `sort_by_key`, with the keys.
template <class Exec, class Keys, class Values, class OffsetView,
          detail::IfNoOwner<Exec, Keys, Values, OffsetView> = 0>
void segmented_sort_by_key(const Exec& exec, const Keys& keys, const Values& values,
                           const OffsetView& offsets, Order order = Order::ascending,
                           MaxLength longest = {}) {
  constexpr const char* call = "segmented_sort_by_key";
  detail::require_space<Exec, Values>();
  detail::require_writable_columns(values);
  const auto payloads = detail::columns_of(values);
  detail::nd::run_sort_segments(exec, call, keys, detail::span_of(payloads), offsets, order,
                                longest);
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(segmented_sort)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(segmented_sort_by_key)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
