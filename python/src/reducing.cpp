#include "../../include/detail/nd/reduce_jobs.hpp"
#include "module.hpp"

namespace zipstride::detail::python {
namespace {

// A rule, and the back end whose precompiled folds apply it.
template <class Rule>
struct PlacedRule {
  Rule rule;
  bool on_device;

  static void fold_segments(const Context& context, const nd::SegmentPlan& plan, const void* self,
                            Arena& arena) {
    const auto& placed = *static_cast<const PlacedRule*>(self);
    dispatch(placed.on_device, context, nd::FoldSegmentsJob<Rule>{plan, placed.rule, arena});
  }

  static void fold_rows(const Context& context, const nd::ScatterPlan& plan, const void* self) {
    const auto& placed = *static_cast<const PlacedRule*>(self);
    dispatch(placed.on_device, context, nd::FoldRowsJob<Rule>{plan, placed.rule});
  }
};

// `number` as one element of `out`.
EmptyResult element_of(nb::handle number, const Argument& out) {
  EmptyResult result;
  visit(out.type, [&](auto tag) {
    using T = typename decltype(tag)::type;
    std::conditional_t<std::is_integral_v<T>, T, double> value{};
    const bool fits = nb::try_cast(number, value) &&
                      (out.kind != Argument::Kind::complex || value == 0) &&
                      (out.kind != Argument::Kind::boolean || value <= 1);
    if (!fits)
      value_error("if_empty is ", nb::repr(number).c_str(),
                  ", which does not suit the result's dtype");
    result = EmptyResult::of(convert<T>(value));
  });
  return result;
}

// Calls run(SegmentReduction), for a reduction of `values` into `out`.
template <class Run>
auto with_segment_reduction(const Executor& executor, const Argument& values, Reducer reducer,
                            nb::handle if_empty, const Argument& out, const Run& run) {
  values.length();  // Refuses a scalar.
  const Op op = operator_of(reducer, values);
  ReducerFacts facts{element_of(if_empty, out)};
  const auto apply = [&](const auto& rule) {
    using Placed = PlacedRule<std::decay_t<decltype(rule)>>;
    const Placed placed{rule, executor.on_device()};
    return run(nd::SegmentReduction{values.numbers(), out.numbers(), facts, Placed::fold_segments,
                                    &placed});
  };
  if (reducer < Reducer::argmin) return with_arithmetic_rule(op, values.type, apply);
  facts.largest_position = out.largest();
  return apply(PositionRule{reducer == Reducer::argmax, values.type, out.type});
}

void reduce_segments(const Executor& executor, const Argument& values, const Argument& offsets,
                     Reducer reducer, nb::handle if_empty, const Argument& out) {
  with_segment_reduction(executor, values, reducer, if_empty, out,
                         [&](const nd::SegmentReduction& reduction) {
                           executor.run(nd::ReduceSegmentsJob{reduction, offsets.ids()});
                         });
}

Index reduce_runs(const Executor& executor, const Arguments& keys, const Argument& values,
                  Reducer reducer, const Arguments& keys_out, const Argument& out) {
  if (keys.size() > max_rank) value_error("keys has more than ", max_rank, " columns");
  Keys columns(keys);
  values.require_length_of(*keys[0]);
  const Payloads<1> outputs({keys_out}, {&out});
  return with_segment_reduction(
      executor, values, reducer, nb::int_(0), out, [&](const nd::SegmentReduction& reduction) {
        return executor.run(
            nd::ReduceRunsJob{reduction, columns.set(), outputs[0], out.length(), nullptr});
      });
}

// With `if_empty`, what `out` holds is ignored, and rows without a source get that value.
void scatter_rows(const Executor& executor, const Argument& values, const Argument& indices,
                  Reducer reducer, std::optional<nb::object> if_empty, const Argument& out) {
  const Key targets = indices.id_key(out.length());
  values.require_length_of(indices);
  require_same_items(values, out);
  const Op op = operator_of(reducer, values);
  if (if_empty) executor.run(nd::FillJob{out.numbers(), element_of(*if_empty, out).bytes});
  with_arithmetic_rule(op, values.type, [&](const auto& rule) {
    using Rule = std::decay_t<decltype(rule)>;
    const PlacedRule<Rule> placed{rule, executor.on_device()};
    executor.run(nd::ScatterJob{{values.numbers(), out.numbers(), targets, indices.length(), true},
                                sizeof(typename Rule::Partial),
                                PlacedRule<Rule>::fold_rows,
                                &placed,
                                if_empty.has_value()});
  });
}

}  // namespace

void bind_reducing(nb::module_& module) {
  module.def("reduce_segments", reduce_segments);
  module.def("reduce_runs", reduce_runs);
  module.def("scatter", scatter_rows);
}

}  // namespace zipstride::detail::python
