// Reducers by name, for types that are known only at run time.
#pragma once

#include "../../include/detail/reducers/fold.hpp"
#include "argument.hpp"

namespace zipstride::detail::python {

// Those up to `last` are numbered as in Op.
enum class Reducer { sum, prod, min, max, mean, first, last, argmin, argmax };
static_assert(static_cast<Op>(Reducer::last) == Op::last);

// The operator that `reducer` stands for on `values`. Bools add and multiply as in NumPy.
inline Op operator_of(Reducer reducer, const Argument& values) {
  using Kind = Argument::Kind;
  const auto op = static_cast<Op>(reducer);
  if (reducer == Reducer::first || reducer == Reducer::last) return op;
  if (values.kind == Kind::opaque)
    type_error(values.name, " has a dtype without arithmetic here, so it can only be moved");
  if (values.kind == Kind::complex && op != Op::sum && op != Op::mean)
    type_error(values.name, " is complex, so its only arithmetic is 'sum' and 'mean'");
  if (values.kind != Kind::boolean) return op;
  if (op == Op::mean) type_error(values.name, " holds bools, which have no 'mean'");
  return op == Op::sum ? Op::max : op;
}

inline Reduction reduction_of(Reducer reducer, const Argument& values) {
  const DType bytes{DType::Kind::opaque, static_cast<int>(values.view.width)};
  return {operator_of(reducer, values), values.type.is_known() ? values.type : bytes};
}

// Calls f with the precompiled rule that reduces numbers of `type` to that type.
template <class F>
auto with_arithmetic_rule(Op op, DType type, const F& f) {
  if (type.is_real() && type.width <= 4) return f(NumberRule<float>{op, type, type});
  if (type.is_real()) return f(NumberRule<double>{op, type, type});
  if (op == Op::mean) return f(IntegerMeanRule{type, type});
  const bool flips = (op == Op::min || op == Op::max) && type.sign() == 0 && type.width >= 4;
  if (type.width <= 4) return f(NumberRule<std::int32_t>{op, type, type, flips ? INT32_MIN : 0});
  return f(NumberRule<std::int64_t>{op, type, type, flips ? INT64_MIN : 0});
}

}  // namespace zipstride::detail::python
