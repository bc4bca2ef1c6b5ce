// Reducers by name.
#pragma once

#include <zipstride/reducers.hpp>

#include "argument.hpp"

namespace zipstride::detail::python {

enum class Reducer { sum, prod, min, max, mean, first, last, argmin, argmax };

// What `reducer` stands for on `values`. Bools add and multiply as in NumPy.
inline AnyReducer reducer_for(Reducer reducer, const Argument& values) {
  const AnyReducer all[] = {Sum{},   Product{}, Min{},    Max{},   Mean{},
                            First{}, Last{},    ArgMin{}, ArgMax{}};
  const AnyReducer named = all[static_cast<int>(reducer)];
  if (reducer == Reducer::first || reducer == Reducer::last) return named;
  if (values.is_complex) {
    if (reducer == Reducer::sum || reducer == Reducer::mean) return named;
    type_error(values.name, " is complex, so its only arithmetic is 'sum' and 'mean'");
  }
  if (values.holds(ElementType::Kind::opaque))
    type_error(values.name, " has a dtype without arithmetic here, so it can only be moved");
  if (!values.holds(ElementType::Kind::boolean)) return named;
  if (reducer == Reducer::mean) type_error(values.name, " holds bools, which have no 'mean'");
  return reducer == Reducer::sum ? Max{} : named;
}

}  // namespace zipstride::detail::python
