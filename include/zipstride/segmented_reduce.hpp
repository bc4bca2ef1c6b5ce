/// @file
/// Reductions of segments of axis 0, which offsets or runs of equal keys mark.
///
/// Values have any rank from 1, so rows of features are reduced value by value. Reducers and
/// accumulators are those of `reduce`, except that a user's operator need not be commutative, and
/// that a position is an index along the whole of axis 0. A segment is folded as `coalesce`
/// folds duplicates, so both back ends give the same bits, and work is shared evenly however long
/// the segments are.
#pragma once

#include <array>
#include <type_traits>

#include "../detail/data/owners.hpp"
#include "../detail/nd/reduce_jobs.hpp"
#include "../detail/reducers/arguments.hpp"
#include "executor.hpp"
#include "reducers.hpp"
#include "zip.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/nd/segments.hpp"
#endif

namespace zipstride {
namespace detail::nd {

template <class Columns>
auto value_types_of(const Columns& columns) {
  return apply_columns(columns, [](const auto&... views) {
    return std::tuple<TypeTag<typename std::decay_t<decltype(views)>::value_type>...>{};
  });
}

template <class Space, class Keys, class KeysOut>
void require_keys_for([[maybe_unused]] const Keys& keys, [[maybe_unused]] const KeysOut& keys_out) {
  if constexpr (is_any<Keys> || is_any<KeysOut>) {
    require_same_types(any_views_of<Space>(keys), any_views_of<Space>(keys_out));
  } else {
    static_assert(
        std::is_same_v<decltype(value_types_of(keys)), decltype(value_types_of(keys_out))>,
        "zipstride::reduce_by_key: the output keys must have the types of the keys");
    static_assert(decltype(as_zip(keys))::column_count <= max_rank,
                  "zipstride::reduce_by_key: give at most 8 key columns");
  }
}

}  // namespace detail::nd

inline namespace ZIPSTRIDE_ABI {

/// Reduces the rows `offsets[s]` up to `offsets[s + 1]` of `in` into row `s` of `out`. `offsets` is
/// a rank-1 view of integers that ascend from 0 to the number of rows, as a CSR's do.
///
/// Under `nosync()` that is a promise, and an empty segment with no result keeps its old contents.
/// @throws InvalidArgument, before any write, for bad offsets, an output that has the wrong shape
/// or
///   overlaps an input or itself, or an empty segment where the reducer needs `IfEmpty`.
template <class Accumulator = void, class Exec, class In, class OffsetView, class Out,
          class Reducer = Sum, class Empty = detail::NoValue,
          detail::IfNoOwner<Exec, In, OffsetView, Out> = 0, detail::IfReducer<Reducer, Empty> = 0>
void segmented_reduce(const Exec& exec, const In& in, const OffsetView& offsets, const Out& out,
                      const Reducer& reducer = {}, const Empty& if_empty = {}) {
  constexpr const char* call = "segmented_reduce";
  detail::require_space<Exec, OffsetView>();
  detail::run_job(exec, call,
                  detail::nd::ReduceSegmentsJob{
                      detail::row_reduction<Exec, Accumulator>(call, in, out, reducer, if_empty),
                      detail::ids_of(offsets)});
}

/// Reduces each run of equal neighbouring `keys` into one row of `out`, and writes its keys to
/// `keys_out`. Keys are a rank-1 view or a `zip` of up to 8, and are equal where a sort takes them
/// to be. The two outputs have one length, which may be more than the runs need.
///
/// Returns the number of runs. Under `nosync()` it returns nothing and writes the number to
/// `count`, a `DeviceView<Index, 0>`; runs that have no room are then left out.
/// @par Scratch
///   About 2 bits for each key, and 1/64 of the values.
/// @throws InvalidArgument, before any write, if shapes do not match, the outputs are too short, or
///   an output overlaps anything.
template <class Accumulator = void, class Exec, class Keys, class In, class KeysOut, class Out,
          class Reducer = Sum, class... Count, detail::IfNoOwner<Exec, Keys, In, KeysOut, Out> = 0>
detail::CountResult<Exec> reduce_by_key(const Exec& exec, const Keys& keys, const In& in,
                                        const KeysOut& keys_out, const Out& out,
                                        const Reducer& reducer = {}, const Count&... count) {
  constexpr const char* call = "reduce_by_key";
  static_assert(!detail::is_view<Reducer>, "zipstride: give a reducer before the count");
  detail::require_space<Exec, Keys, KeysOut>();
  detail::nd::require_keys_for<typename Exec::space>(keys, keys_out);
  detail::require_writable_columns(keys_out);
  auto key_columns = detail::keys_of(keys);
  const auto out_columns = detail::columns_of(keys_out);
  const detail::nd::ReduceRunsJob job{
      detail::row_reduction<Exec, Accumulator>(call, in, out, reducer, detail::NoValue{}),
      detail::key_set(key_columns), detail::span_of(out_columns), out_columns[0].size,
      detail::only_count<Exec>(count...)};
  return static_cast<detail::CountResult<Exec>>(detail::run_job(exec, call, job));
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS_AND_ACCUMULATOR(segmented_reduce)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS_AND_ACCUMULATOR(reduce_by_key)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
