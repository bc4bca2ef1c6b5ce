// Selects entries with a user's predicate. This much is compiled in the user's file.
#pragma once

#include <utility>

#include "../runtime/dispatch.hpp"
#include "host/selection.hpp"

#if defined(__CUDACC__)
#include "cuda/selection.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class Columns, class Predicate>
struct FailsPredicate {
  Columns columns;
  Predicate predicate;

  template <class View>
  ZIPSTRIDE_HOST_DEVICE static auto item(const View& view, Index i) {
    if constexpr (View::static_rank == 1) {
      return view[i];
    } else {
      return view.select(0, i);
    }
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <int... I>
  ZIPSTRIDE_HOST_DEVICE bool holds(Index i, std::integer_sequence<int, I...>) const {
    return predicate(item(columns.template column<I>(), i)...);
  }

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    return !holds(i, std::make_integer_sequence<int, Columns::column_count>{});
  }
};

template <class Space, class Test>
void select_with(const Context& context, const Selection& selection, const void* test) {
  run_step<Space>(context, [&](const auto& backend) {
    select(backend, selection, *static_cast<const Test*>(test));
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
