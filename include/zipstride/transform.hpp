/// @file
/// Elementwise operations on views with any rank and strides.
#pragma once

#include <type_traits>

#include "../detail/data/owners.hpp"
#include "../detail/nd/transform.hpp"
#include "executor.hpp"
#include "view.hpp"

namespace zipstride {
inline namespace ZIPSTRIDE_ABI {

/// Sets each element of `out` to `f` of the inputs' elements at its index, converted as by `copy`.
/// Inputs are broadcast to the shape of `out` by NumPy's rule, and one may be `out` itself. With
/// `Cuda`, `f` is a device function object, and the file is compiled by nvcc. It takes no scratch.
/// @throws InvalidArgument, before any write, if an input does not broadcast, or overlaps `out`
///   without being the same view, or if `out` is a broadcast view.
template <class Exec, class Out, class F, class... In, detail::IfNoOwner<Exec, Out, In...> = 0>
void transform(const Exec& exec, const Out& out, const F& f, const In&... in) {
  static_assert(sizeof...(In) > 0 && (detail::is_view<Out> && ... && detail::is_view<In>),
                "zipstride::transform: give the output view, a function, and the input views");
  detail::require_space<Exec, Out, In...>();
  using Write = detail::nd::WriteResult<typename Out::value_type, std::decay_t<const F>>;
  const Write write{f};
  detail::run_here<typename Exec::space>(
      detail::context_of(exec, "transform"),
      detail::nd::TransformJob<Write, typename In::value_type...>{
          {detail::output_of(out), detail::strided_of(in)...}, write});
}

ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(transform)

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
