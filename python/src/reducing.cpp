#include <zipstride/gather.hpp>
#include <zipstride/segmented_reduce.hpp>

#include "module.hpp"

namespace zipstride::detail::python {
namespace {

// Holds every integer of 64 bits, and every double, exactly.
using Number = long double;

// `number`, which an element of `out` must be able to hold.
IfEmpty<Number> if_empty_for(nb::handle number, const Argument& out) {
  IfEmpty<Number> result{};
  visit(out.is_long_double ? DType::of<double>() : dtype_of(out.numbers()[0].type), [&](auto tag) {
    using T = typename decltype(tag)::type;
    std::conditional_t<std::is_integral_v<T>, T, double> value{};
    const bool fits = nb::try_cast(number, value) && (!out.is_complex || value == 0) &&
                      (!out.holds(ElementType::Kind::boolean) || value <= 1);
    if (!fits)
      value_error("if_empty is ", nb::repr(number).c_str(),
                  ", which does not suit the result's dtype");
    result.value = value;
  });
  return result;
}

// Calls reduce(exec, in, out) for the numbers of `values` and of `out`.
template <class Reduce>
void reduce_numbers(const Executor& executor, const Arguments& ids, const Extents& extents,
                    const Argument& values, const Argument& out, const Reduce& reduce) {
  const std::vector<Elements> from = values.numbers(), to = out.numbers();
  executor.run(ids, extents, [&](const auto& exec) {
    for (std::size_t part = 0; part < from.size(); ++part)
      reduce(exec, from[part].on(exec), to.at(part).on(exec));
  });
}

void segmented_reduce(const Executor& executor, const Argument& values, const Argument& offsets,
                      Reducer name, nb::handle if_empty, const Argument& out) {
  values.length();  // Refuses a scalar.
  const AnyReducer reducer = reducer_for(name, values);
  const auto empty = if_empty_for(if_empty, out);
  reduce_numbers(
      executor, {}, {}, values, out, [&](const auto& exec, const auto& from, const auto& to) {
        zipstride::segmented_reduce(exec, from, offsets.ids().on(exec), to, reducer, empty);
      });
}

Index reduce_by_key(const Executor& executor, const Arguments& keys, const Argument& values,
                    Reducer name, const Arguments& keys_out, const Argument& out) {
  if (keys.size() > max_rank) value_error("keys has more than ", max_rank, " columns");
  const AnyReducer reducer = reducer_for(name, values.as_long_as(keys.at(0)->key()));
  Index runs = 0;
  reduce_numbers(
      executor, {}, {}, values, out, [&](const auto& exec, const auto& from, const auto& to) {
        const auto columns = keys_on(exec, keys);
        runs = zipstride::reduce_by_key(exec, columns, from, keys_on(exec, keys_out), to, reducer);
      });
  return runs;
}

// With `if_empty`, what `out` holds is ignored, and rows without a source get that value.
void scatter(const Executor& executor, const Argument& values, const Argument& indices,
             Reducer name, std::optional<nb::object> if_empty, const Argument& out) {
  require_same_items(values.as_long_as(indices.ids()), out);
  const AnyReducer reducer = reducer_for(name, values);
  const auto empty = if_empty ? if_empty_for(*if_empty, out) : IfEmpty<Number>{};
  reduce_numbers(executor, {&indices}, {out.length()}, values, out,
                 [&](const auto& exec, const auto& from, const auto& to) {
                   if (!if_empty)
                     return zipstride::scatter(exec, from, indices.on(exec), to, reducer);
                   zipstride::scatter(exec, from, indices.on(exec), to, reducer, empty);
                 });
}

}  // namespace

void bind_reducing(nb::module_& module) {
  module.def("segmented_reduce", segmented_reduce);
  module.def("reduce_by_key", reduce_by_key);
  module.def("scatter", scatter);
}

}  // namespace zipstride::detail::python
