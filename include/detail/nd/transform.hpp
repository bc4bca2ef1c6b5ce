// The body of transform.
#pragma once

#include <array>

#include "../data/overlap.hpp"
#include "../runtime/dispatch.hpp"
#include "host/transform.hpp"

#if defined(__CUDACC__)
#include "cuda/transform.cuh"
#endif

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// `in` repeated to the shape of `out`, by NumPy's rule.
inline Strided broadcast_like(const char* call, const Strided& in, const Strided& out) {
  Strided result{in.data, in.width, out.extents, Shape::zeros(out.rank())};
  for (int axis = 0, added = out.rank() - in.rank(); axis < in.rank(); ++axis) {
    if (added < 0 || (in.extents[axis] != 1 && in.extents[axis] != out.extents[added + axis])) {
      fail<InvalidArgument>(call, "the shape ", in.extents, " does not broadcast to the output's, ",
                            out.extents);
    }
    result.strides[added + axis] = in.strides[axis];
  }
  return result;
}

template <class Out, class F>
struct WriteResult {
  static constexpr Index width = sizeof(Out);
  F f;

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class... In>
  ZIPSTRIDE_HOST_DEVICE void operator()(char* at, const In&... in) const {
    store_as(at, convert<Out>(f(in...)));
  }
};

// The first of `arrays` is the output.
template <class... In, class Backend, class Write>
void run_transform(const Backend& backend, std::array<Strided, 1 + sizeof...(In)> arrays,
                   const Write& write) {
  const char* const call = backend.context.call;
  const Strided& out = arrays[0];
  require_distinct_elements(call, "the output", out);
  for (std::size_t j = 1; j < arrays.size(); ++j) {
    arrays[j] = broadcast_like(call, arrays[j], out);
    if (!identical(arrays[j], out))
      require_no_overlap(call, "an input", arrays[j], "the output", out);
  }
  if (out.size() == 0 || !admit(backend.context, 0)) return;
  for_elements<In...>(backend, Elements<1 + sizeof...(In)>(arrays), write);
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
