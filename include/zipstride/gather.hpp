/// @file
/// Moves rows by a column of indices. A row is all that lies at one index of axis 0, so the rows of
/// a rank-1 view are its elements.
///
/// All calls throw `OutOfRange` for an index that names no row, and `InvalidArgument` if the
/// shapes do not match or the output overlaps an input or itself; nothing has been written then.
/// Under `nosync()` indices are not checked, and a bad one moves nothing.
#pragma once

#include "../detail/data/overlap.hpp"
#include "../detail/data/owners.hpp"
#include "../detail/nd/reduce_jobs.hpp"
#include "../detail/reducers/arguments.hpp"
#include "../detail/runtime/dispatch.hpp"
#include "copy.hpp"
#include "executor.hpp"
#include "reducers.hpp"
#include "view.hpp"
#include "zip.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/nd/scatter.hpp"
#endif

namespace zipstride {
namespace detail::nd {
inline namespace ZIPSTRIDE_ABI {

template <class Exec, class In, class Positions, class Out>
RowsJob rows_job(const char* call, const In& in, const Positions& indices, const Out& out,
                 bool scatters) {
  static_assert((is_view<In> || is_any<In>) && (is_view<Positions> || is_any<Positions>) &&
                    (is_view<Out> || is_any<Out>),
                "zipstride: give three views");
  require_space<Exec, In, Positions, Out>();
  const Strided from = strided_of(in), to = output_of(out);
  axis_of(call, 0, min_of(from.rank(), to.rank()));
  const Key key = id_key_of(indices, (scatters ? to : from).extents[0], "row");
  return {from, to, key, indices.size(), scatters};
}

template <class Exec, class In, class Positions, class Out>
RowsJob copying_job(const char* call, const In& in, const Positions& indices, const Out& out,
                    bool scatters) {
  const RowsJob job = rows_job<Exec>(call, in, indices, out, scatters);
  if constexpr (is_any<In> || is_any<Out>) {
    require_same_types<typename Exec::space>({in}, {out});
  } else {
    require_same_elements<typename In::value_type, typename Out::value_type>();
  }
  return job;
}

// A gather for each column. All are checked before the first writes, and only the last waits.
template <class Exec, class In, class Positions, class Out, int... I>
void gather_columns(const Exec& exec, const In& in, const Positions& indices, const Out& out,
                    std::integer_sequence<int, I...> /*columns*/) {
  static_assert(is_zip<Out> && Out::column_count == In::column_count,
                "zipstride::gather: the output is a zip of as many columns as the input");
  const RowsJob jobs[] = {copying_job<Exec>("gather", in.template column<I>(), indices,
                                            out.template column<I>(), false)...};
  require_operands(
      "gather",
      {{"the indices", jobs[0].indices.column, jobs[0].count}, {"the input", jobs[I].from}...},
      {{"the output", jobs[I].to}...});
  scratch_bytes(exec, [&](const auto& probe) { (run_job(probe, "gather", jobs[I]), ...); });
  Context context = context_of(exec, "gather");
  for (const RowsJob& job : jobs) {
    Context step = context;
    step.waits = context.waits && (context.checked || &job == std::end(jobs) - 1);
    dispatch<typename Exec::space>(step, job);
    context.checked = false;
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail::nd

inline namespace ZIPSTRIDE_ABI {

/// Copies row `indices[i]` of `in` to row `i` of `out`, which are two views or two zips. `indices`
/// is a rank-1 view of integers. It may be `out` itself, which relabels ids in place.
template <class Exec, class In, class Positions, class Out,
          detail::IfNoOwner<Exec, In, Positions, Out> = 0>
void gather(const Exec& exec, const In& in, const Positions& indices, const Out& out) {
  if constexpr (detail::is_zip<In>) {
    detail::nd::gather_columns(exec, in, indices, out,
                               std::make_integer_sequence<int, In::column_count>{});
  } else {
    detail::run_job(exec, "gather",
                    detail::nd::copying_job<Exec>("gather", in, indices, out, false));
  }
}

/// Copies row `i` of `in` to row `indices[i]` of `out`, and leaves the other rows as they are.
/// Of equal indices, the last wins.
/// @par Scratch
///   On the device, 8 bytes for each row of `out`.
template <class Accumulator = void, class Exec, class In, class Positions, class Out,
          detail::IfNoOwner<Exec, In, Positions, Out> = 0>
void scatter(const Exec& exec, const In& in, const Positions& indices, const Out& out) {
  detail::run_job(exec, "scatter",
                  detail::nd::copying_job<Exec>("scatter", in, indices, out, true));
}

/// Combines each row `i` of `in` with row `indices[i]` of `out`, so `Sum` gives
/// `out[indices[i]] += in[i]`. The reducer is `Sum`, `Product`, `Min`, `Max`, `Mean` or an
/// associative function object, and types are as for `reduce`. `Mean` divides the result of `Sum`
/// by the number of rows that went into it, so `out` should start as zeros.
///
/// The rows of one target are combined as `coalesce` combines duplicates, and then with what the
/// target holds. So the bits depend on the input alone, on both back ends. With `IfEmpty{value}`,
/// what `out` holds is ignored instead, and a row that no index names gets that value.
/// @par Scratch
///   That of sorting the indices with their positions, which a checked call skips if they ascend,
///   and 1/64 of the input.
template <class Accumulator = void, class Exec, class In, class Positions, class Out, class Reducer,
          class Empty = detail::NoValue, detail::IfNoOwner<Exec, In, Positions, Out> = 0>
void scatter(const Exec& exec, const In& in, const Positions& indices, const Out& out,
             const Reducer& reducer, const Empty& if_empty = {}) {
  static_assert(!detail::finds_position<Reducer>,
                "zipstride::scatter: ArgMin and ArgMax are for reduce");
  const auto rows = detail::nd::rows_job<Exec>("scatter", in, indices, out, true);
  const auto values =
      detail::row_reduction<Exec, Accumulator>("scatter", in, out, reducer, if_empty);
  detail::nd::ScatterJob job{rows, values.reduction};
  if constexpr (!std::is_same_v<Empty, detail::NoValue>) job.if_empty = values.facts.if_empty;
  detail::run_job(exec, "scatter", job);
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(gather)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS_AND_ACCUMULATOR(scatter)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
