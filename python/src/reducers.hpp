// Reducers by name.
#pragma once

#include "../../include/detail/reducers/fold.hpp"
#include "argument.hpp"

namespace zipstride::detail::python {

// The first nine are numbered as in Op. Sums and products throw rather than wrap, but for the last
// two.
enum class Reducer {
  sum,
  prod,
  min,
  max,
  mean,
  first,
  last,
  argmin,
  argmax,
  wrapping_sum,
  wrapping_prod
};

// For NumPy's longdouble, which only the host has.
struct LongDoubleRule {
  using Partial = long double;
  static constexpr bool built_in = false;  // So it is not precompiled.

  Op op;

  LongDoubleRule on_output() const { return *this; }
  static bool reads_bits() { return true; }
  bool writes_bits() const { return op != Op::mean; }

  template <class F>
  void with_reader(const F& f) const {
    f(ReadAs<Partial, Partial>{});
  }
  template <class F>
  void with_operator(const F& f) const {
    NumberRule<Partial>{op, {}, {}}.with_operator(f);
  }
  template <class F>
  void with_writer(const F& f) const {
    op == Op::mean ? f(WriteMean<Partial>{}) : f(WriteAs<Partial>{});
  }

  static Reduction make(Op op) {
    static constexpr Op arithmetic[] = {Op::sum, Op::product, Op::min, Op::max, Op::mean};
    return reduction_by<HostSpace, LongDoubleRule>(op, DType::of<Partial>(),
                                                   &arithmetic[static_cast<int>(op)]);
  }
};

// What `reducer` stands for on `values`. Bools add and multiply as in NumPy.
inline AnyReducer reducer_for(Reducer reducer, const Argument& values) {
  const bool wraps = reducer >= Reducer::wrapping_sum;
  if (wraps) reducer = reducer == Reducer::wrapping_sum ? Reducer::sum : Reducer::prod;
  const bool is_long = values.is_long_double && reducer <= Reducer::mean;
  const AnyReducer named(
      {static_cast<Op>(reducer), !wraps, is_long ? LongDoubleRule::make : nullptr});
  if (reducer == Reducer::first || reducer == Reducer::last) return named;
  if (values.is_complex) {
    if (reducer == Reducer::sum || reducer == Reducer::mean) return named;
    type_error(values.name, " is complex, so its only arithmetic is 'sum' and 'mean'");
  }
  if (values.holds(ElementType::Kind::opaque) && !is_long)
    type_error(values.name, " has a dtype without arithmetic here, so it can only be moved");
  if (!values.holds(ElementType::Kind::boolean)) return named;
  if (reducer == Reducer::mean) type_error(values.name, " holds bools, which have no 'mean'");
  return reducer == Reducer::sum ? Max{} : named;
}

}  // namespace zipstride::detail::python
