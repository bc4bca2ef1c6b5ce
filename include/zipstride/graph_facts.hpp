/// @file
/// Degrees and validation. No call changes its input.
#pragma once

#include "../detail/data/owners.hpp"
#include "csr.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/graph/degrees.hpp"
#endif

namespace zipstride {
namespace detail {

template <class Exec>
constexpr void require_checked() {
  static_assert(!std::is_same_v<Exec, CudaNosync>,
                "zipstride: this call waits for its answer, so it cannot use nosync()");
}

}  // namespace detail

inline namespace ZIPSTRIDE_ABI {

/// Writes to `out[v]` how often `v` occurs in `ids`: out-degrees from a graph's rows, in-degrees
/// from its columns. `out` holds integers of 32 or 64 bits.
///
/// @throws OutOfRange if an id lies outside `out`.
/// @throws InvalidArgument if the views overlap, or the type of `out` cannot hold `ids.size()`.
template <class Exec, class Ids, class Out, detail::IfNoOwner<Exec, Ids, Out> = 0>
void degrees(const Exec& exec, const Ids& ids, const Out& out) {
  if constexpr (!detail::is_any<Out>) {
    static_assert(sizeof(typename Out::value_type) >= 4,
                  "zipstride::degrees: the output holds integers of 32 or 64 bits");
  }
  detail::require_space<Exec, Ids, Out>();
  detail::require_writable(out);
  detail::Key key = detail::id_key_of(ids, out.size(), "vertex id");
  detail::run_job(exec, "degrees",
                  detail::DegreesJob{{{&key, 1}, 1, ids.size()}, detail::ids_of(out)});
}

/// @throws OutOfRange if an id lies outside the shape, naming the first such entry.
template <class Exec, class... Views, detail::IfExecutor<Exec> = 0>
void validate(const Exec& exec, const Coo<Views...>& edges) {
  detail::require_checked<Exec>();
  detail::require_space<Exec, Coo<Views...>>();
  auto keys = detail::id_keys_of(edges);
  detail::run_job(exec, "validate", detail::InspectKeysJob{detail::key_set(keys)});
}

/// @throws InvalidArgument if the offsets do not ascend from 0 to the number of entries.
/// @throws OutOfRange if an index is negative or not below `num_cols`.
template <class Exec, class... Views, detail::IfExecutor<Exec> = 0>
void validate(const Exec& exec, const Csr<Views...>& matrix, Index num_cols) {
  detail::require_checked<Exec>();
  detail::require_space<Exec, Csr<Views...>>();
  if (num_cols < 0) detail::fail<InvalidArgument>("validate", "num_cols is ", num_cols);
  detail::Key indices = detail::id_key_of(matrix.indices(), num_cols, "column");
  detail::run_job(
      exec, "validate",
      detail::ValidateCsrJob{detail::ids_of(matrix.offsets()), {{&indices, 1}, 1, matrix.size()}});
}

/// Whether the edges are sorted by (row, column) and have no duplicates.
/// @throws OutOfRange if an id lies outside the shape.
template <class Exec, class... Views, detail::IfExecutor<Exec> = 0>
[[nodiscard]] bool is_coalesced(const Exec& exec, const Coo<Views...>& edges) {
  detail::require_checked<Exec>();
  detail::require_space<Exec, Coo<Views...>>();
  auto keys = detail::id_keys_of(edges);
  return detail::run_job(exec, "is_coalesced",
                         detail::InspectKeysJob{detail::key_set(keys), /*strict=*/true});
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(degrees)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(validate)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(is_coalesced)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
