/// @file
/// Moves rows by a column of indices. A row is all that lies at one index of axis 0, so the rows of
/// a rank-1 view are its elements.
///
/// Both calls throw `OutOfRange` for an index that names no row, and `InvalidArgument` if the
/// shapes do not match or the output overlaps an input or itself; nothing has been written then.
/// Under `nosync()` indices are not checked, and a bad one moves nothing.
#pragma once

#include "../detail/nd/copy_jobs.hpp"
#include "../detail/runtime/dispatch.hpp"
#include "copy.hpp"
#include "executor.hpp"
#include "view.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/nd/rows.hpp"
#endif

namespace zipstride {
namespace detail::nd {
inline namespace ZIPSTRIDE_ABI {

template <class Exec, class In, class Positions, class Out>
void run_rows(const Exec& exec, const char* call, const In& in, const Positions& indices,
              const Out& out, bool scatters) {
  static_assert(is_view<In> && is_view<Positions> && is_view<Out>, "zipstride: give three views");
  require_space<Exec, In, Positions, Out>();
  require_same_elements<typename In::value_type, typename Out::value_type>();
  const Strided from = strided_of(in), to = output_of(out);
  check_axis(call, 0, min_of(from.rank(), to.rank()));
  const Key key = id_key_of(indices, (scatters ? to : from).extents[0], "row");
  run_job(exec, call, RowsJob{from, to, key, indices.size(), scatters});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail::nd

inline namespace ZIPSTRIDE_ABI {

/// Copies row `indices[i]` of `in` to row `i` of `out`. `indices` is a rank-1 view of integers.
template <class Exec, class In, class Positions, class Out, detail::IfExecutor<Exec> = 0>
void gather(const Exec& exec, const In& in, const Positions& indices, const Out& out) {
  detail::nd::run_rows(exec, "gather", in, indices, out, false);
}

/// Copies row `i` of `in` to row `indices[i]` of `out`, and leaves the other rows as they are.
/// Of equal indices, the last wins.
/// @par Scratch
///   On the device, 8 bytes for each row of `out`.
template <class Exec, class In, class Positions, class Out, detail::IfExecutor<Exec> = 0>
void scatter(const Exec& exec, const In& in, const Positions& indices, const Out& out) {
  detail::nd::run_rows(exec, "scatter", in, indices, out, true);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
