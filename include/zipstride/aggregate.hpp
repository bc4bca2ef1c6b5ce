/// @file
/// Gathering, weighing and reducing over the rows of a CSR matrix, in one pass.
#pragma once

#include "../detail/graph/describe.hpp"
#include "../detail/reducers/arguments.hpp"
#include "csr.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../detail/graph/aggregate.hpp"
#endif

namespace zipstride {
namespace detail {

// The type of a matrix's weights, if it has any.
template <class Matrix, class Out>
DType weight_type_of(const Matrix& matrix, const Out& out) {
  using Space = typename Matrix::space;
  const AnyViews<Space> payloads = any_views_of<Space>(payloads_of(matrix));
  if (payloads.empty()) return {};
  if (payloads.size() != 1 || payloads[0].rank() != 1 ||
      payloads[0].type().kind == ElementType::Kind::opaque)
    fail<InvalidArgument>("aggregate", "the matrix has no payload, or one number for each entry");
  if (!dtype_of(AnyView<Space>(out).type()).is_real())
    fail<InvalidArgument>("aggregate", "with weights, the output must hold reals");
  return dtype_of(payloads[0].type());
}

}  // namespace detail

inline namespace ZIPSTRIDE_ABI {

/// Sets `out[r]` to the reduction of `weight * x[col]` over the entries of row `r`. With `Sum`,
/// that is the product of the matrix and `x`. `matrix` has no payload or one weight, and `x` and
/// `out` have a number or a row of features for each column and row. `reducer` is `Sum`, `Mean`,
/// `Min`, `Max` or `Product`. An empty row gives 0, or with `Product` 1.
///
/// Each product is rounded, and a row is then folded in its stored order as `coalesce` folds
/// duplicates, so both back ends give the same bits. 16-bit floats add in `float`. Work is shared
/// by entries, however long the rows are. Under `unchecked()` or `nosync()`, entries after the last
/// offset are ignored.
///
/// @par Scratch
///   About three rows of `out` for every 256 entries.
/// @throws InvalidArgument for bad offsets, an output that has the wrong shape or overlaps an
///   input, or weights with an output of integers.
/// @throws OutOfRange if an index is no row of `x`. After either, nothing has been written.
template <class Exec, class... Views, class In, class Out, class Reducer = Sum,
          detail::IfNoOwner<Exec, In, Out> = 0>
void aggregate(const Exec& exec, const Csr<Views...>& matrix, const In& x, const Out& out,
               const Reducer& reducer = {}) {
  constexpr const char* call = "aggregate";
  static_assert(detail::is_one_of<Reducer, Sum, Mean, Min, Max, Product, AnyReducer>,
                "zipstride::aggregate: the reducer is Sum, Mean, Min, Max or Product");
  detail::require_space<Exec, Csr<Views...>>();
  const IfEmpty<int> if_empty{choice_of(AnyReducer(reducer)).op == detail::Op::product};
  const auto values = detail::row_reduction<Exec, void>(call, x, out, reducer, if_empty);
  const auto weights = detail::payload_columns(matrix);
  detail::run_query(
      exec, call,
      detail::AggregateJob{detail::entries_of(matrix, x.extent(0), detail::span_of(weights)),
                           detail::weight_type_of(matrix, out), values});
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(aggregate)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
