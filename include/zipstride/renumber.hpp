/// @file
/// Replacing arbitrary ids with 0 to n - 1.
#pragma once

#include <array>
#include <type_traits>

#include "../detail/data/owners.hpp"
#include "../detail/graph/jobs.hpp"
#include "../detail/reducers/arguments.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/graph/renumber.hpp"
#endif

namespace zipstride {
namespace detail {

template <class Original, class View>
void require_type_of([[maybe_unused]] const Original& original, [[maybe_unused]] const View& ids) {
  if constexpr (is_any<Original> || is_any<View>) {
    const AnyView<typename View::space> any = ids;
    require_view(any.type() == decltype(any)(original).type(),
                 "the ids and the original ids have one type", any);
  } else {
    static_assert(std::is_same_v<typename View::value_type, typename Original::value_type>,
                  "zipstride::renumber: the ids and the original ids have one type");
  }
}

}  // namespace detail

inline namespace ZIPSTRIDE_ABI {

/// Gives the n distinct values of `ids` the numbers 0 to n - 1, in ascending order. Writes each
/// id's number to `new_ids` and each number's id to `original`, and returns n. Under `nosync()` it
/// returns nothing, and writes n to a trailing `DeviceView<Index, 0>`.
///
/// `ids` is a view of any integers, or a `zip` of such views of one type that share an id space:
/// `zip(row, col)` for a graph, or each in a call of its own for a bipartite one. `new_ids` has as
/// many views, of any integer types, and may be `ids` itself. `original` has the type of `ids`, and
/// room for n of them; under `nosync()` those that do not fit are left out.
///
/// @par Scratch
///   A copy of the ids with their positions, and what sorting that takes. Ids that are dense enough
///   take only a table of their range.
/// @throws InvalidArgument if lengths differ, outputs overlap or have too little room or too narrow
///   a type, or the scratch limit is too small. Nothing has been written.
template <class Exec, class Ids, class NewIds, class Original, class... Count,
          detail::IfNoOwner<Exec, Ids, NewIds, Original> = 0>
detail::CountResult<Exec> renumber(const Exec& exec, const Ids& ids, const NewIds& new_ids,
                                   const Original& original, const Count&... count) {
  detail::require_space<Exec, Ids, NewIds>();
  auto keys = detail::keys_of(ids);
  const auto outputs = detail::map_columns<detail::Ids>(
      new_ids, [&](const auto& view) { return detail::id_output<Exec>(view); });
  detail::map_columns<bool>(
      ids, [&](const auto& view) { return detail::require_type_of(original, view), true; });
  if constexpr (!detail::is_list<Ids> && !detail::is_list<NewIds>) {
    static_assert(std::tuple_size_v<decltype(keys)> == std::tuple_size_v<decltype(outputs)>,
                  "zipstride::renumber: give one view of new ids for each view of ids");
  }
  const detail::RenumberJob job{detail::key_set(keys), detail::span_of(outputs),
                                detail::id_output<Exec>(original),
                                detail::only_count<Exec>(count...)};
  return static_cast<detail::CountResult<Exec>>(detail::run_job(exec, "renumber", job));
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(renumber)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
