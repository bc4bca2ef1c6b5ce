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

template <class Write, class... In>
struct TransformJob {
  using Result = void;
  std::array<Strided, 1 + sizeof...(In)> arrays;  // The first is the output.
  const Write& write;
};

template <class Write, class... In>
void check(const Context& context, const TransformJob<Write, In...>& job) {
  const Strided& out = job.arrays[0];
  require_distinct_elements(context.call, "the output", out);
  for (std::size_t j = 1; j < job.arrays.size(); ++j) {
    const Strided in = broadcast_like(context.call, job.arrays[j], out);
    if (!identical(in, out)) require_no_overlap(context.call, "an input", in, "the output", out);
  }
}

template <class Backend, class Write, class... In>
void run(const Backend& backend, const TransformJob<Write, In...>& job, const Plan& /*plan*/,
         Arena& /*arena*/) {
  auto arrays = job.arrays;
  for (Strided& array : arrays) array = broadcast_like(backend.context.call, array, job.arrays[0]);
  if (arrays[0].size() != 0)
    for_elements<In...>(backend, Elements<1 + sizeof...(In)>(arrays), job.write);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
