/// @file
/// Stable lexicographic radix sorts over one or more columns.
///
/// `keys` is a rank-1 view or a `zip` of them, most significant first. Keys are integers of 8 to 64
/// bits, or floats of 16 to 64. Floats sort as in NumPy: -0 equals +0, NaN comes last in both
/// directions, and no bit is changed. `Host` and `Cuda` give identical results.
///
/// Every call is complete on return, unless it is made with `nosync()`. After `InvalidArgument`,
/// `OutOfRange` or `std::bad_alloc` the data is unchanged; after `CudaError` it is unspecified.
#pragma once

#include "../detail/data/describe.hpp"
#include "../detail/data/owners.hpp"
#include "../detail/runtime/dispatch.hpp"
#include "../detail/sort/job.hpp"
#include "../detail/sort/own_keys.hpp"
#include "executor.hpp"
#include "zip.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/sort/engine.hpp"
#endif

namespace zipstride {
inline namespace ZIPSTRIDE_ABI {

/// Sorts the items of `keys` in place.
/// @par Scratch
///   For large inputs, little more than the size of the data.
/// @throws InvalidArgument if columns overlap, or the scratch limit is too small.
template <class Exec, class Keys, detail::IfNoOwner<Exec, Keys> = 0>
void sort(const Exec& exec, const Keys& keys, Order order = Order::ascending) {
  detail::require_space<Exec, Keys>();
  detail::require_writable_columns(keys);
  auto columns = detail::keys_of(keys);
  detail::run_job(exec, "sort", detail::SortJob{detail::key_set(columns, order)});
}

/// Sorts `keys` in place, and moves `values` with them. `values` is a view or a `zip` of views of
/// any trivially copyable types; a rank-2 view has one row per key. The keys may be columns
/// of such a view, which sorts a table's rows by them.
/// @throws InvalidArgument if lengths differ, columns overlap, or the scratch limit is too small.
template <class Exec, class Keys, class Values, detail::IfNoOwner<Exec, Keys, Values> = 0>
void sort_by_key(const Exec& exec, const Keys& keys, const Values& values,
                 Order order = Order::ascending) {
  detail::require_space<Exec, Keys, Values>();
  detail::require_writable_columns(keys);
  detail::require_writable_columns(values);
  auto columns = detail::keys_of(keys);
  const auto payloads = detail::columns_of(values);
  const detail::KeySet key_set = detail::key_set(columns, order);
  const detail::PayloadsBesideKeys rest(detail::span_of(payloads), key_set);
  detail::run_job(exec, "sort_by_key", detail::SortJob{key_set, rest.columns()});
}

/// Writes to `permutation[i]` the position of the item that a sort would put at `i`.
/// `keys` is unchanged.
/// @par Scratch
///   A copy of the keys, and what sorting it with the permutation takes.
/// @throws InvalidArgument if `permutation` has another length, too narrow a type, or overlaps
/// `keys`, or if the scratch limit is too small.
template <class Exec, class Keys, class Permutation, detail::IfNoOwner<Exec, Keys, Permutation> = 0,
          detail::IfArray<Permutation> = 0>
void argsort(const Exec& exec, const Keys& keys, const Permutation& permutation,
             Order order = Order::ascending) {
  detail::require_space<Exec, Keys>();
  auto columns = detail::keys_of(keys);
  detail::run_job(
      exec, "argsort",
      detail::ArgsortJob{detail::key_set(columns, order), detail::id_output<Exec>(permutation)});
}

/// Whether `sort` would leave `keys` as they are. The answer goes to the host, so there is no
/// `nosync()` form.
template <class Exec, class Keys, detail::IfNoOwner<Exec, Keys> = 0>
[[nodiscard]] bool is_sorted(const Exec& exec, const Keys& keys, Order order = Order::ascending) {
  static_assert(!std::is_same_v<Exec, CudaNosync>,
                "zipstride::is_sorted: returns its answer to the host, so it cannot use nosync()");
  detail::require_space<Exec, Keys>();
  auto columns = detail::keys_of(keys);
  const detail::InspectKeysJob job{detail::key_set(columns, order)};
  return detail::run_job(exec, "is_sorted", job);
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(sort)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(sort_by_key)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(argsort)
ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(is_sorted)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
