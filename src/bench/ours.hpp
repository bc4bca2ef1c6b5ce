// zipstride's side of the comparisons.
#pragma once

#include <zipstride/sort_coo.hpp>

#include "graphs.hpp"

namespace bench {

template <class Exec, class Id>
void sort_with(const Exec& exec, const Edges<Id>& e) {
  namespace zs = zipstride;
  using Space = typename Exec::space;
  const zs::View<Id, 1, Space> row(e.row, {e.size}), col(e.col, {e.size});
  const zs::Indices<2> shape{e.vertices(), e.vertices()};
  if (e.weight == nullptr) return zs::sort_coo(exec, zs::coo(row, col, shape));
  zs::sort_coo(exec, zs::coo(row, col, shape, zs::View<float, 1, Space>(e.weight, {e.size})));
}

}  // namespace bench
