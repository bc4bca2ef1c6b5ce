// Chooses a rule for types that are known only at run time. arguments.hpp makes the same choice,
// and refuses the same types, at compile time.
#pragma once

#include "../data/describe_any.hpp"
#include "range_check.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline void require_reducible(const char* call, Op op, const ElementType& in,
                              const ElementType& out) {
  using Kind = ElementType::Kind;
  const auto refuse = [&](const char* why) {
    fail<InvalidArgument>(call, in, " cannot be reduced into ", out, ": ", why);
  };
  if (op == Op::first || op == Op::last) refuse("First and Last are for the graph operations");
  if (in.kind == Kind::opaque || out.kind == Kind::opaque)
    refuse("this reducer needs integers or floats");
  if (op == Op::argmin || op == Op::argmax) {
    if (!is_integer(out)) refuse("ArgMin and ArgMax write positions");
    return;
  }
  if (dtype_of(out).is_real()) return;
  if (dtype_of(in).is_real()) refuse("reals cannot be reduced into integers");
  if (out.kind == Kind::boolean && op == Op::sum)
    refuse("a sum of bools is no bool; use Max for 'any' and Min for 'all'");
  const auto digits = [](const ElementType& type) {
    return type.kind == Kind::boolean
               ? 1
               : 8 * type.bytes - (type.kind == Kind::signed_integer ? 1 : 0);
  };
  const bool holds = digits(out) >= digits(in) &&
                     (out.kind == Kind::signed_integer || in.kind != Kind::signed_integer);
  const bool wraps = (op == Op::sum || op == Op::product) && out.kind != Kind::boolean;
  if (!holds && !wraps) refuse("the output's type must hold every value of the input's");
}

template <class Space>
Reduction wrapping_reduction(const char* call, Op op, const ElementType& from,
                             const ElementType& to) {
  require_reducible(call, op, from, to);
  const DType in = dtype_of(from), out = dtype_of(to);
  const auto by = [&](const auto& rule) {
    return reduction_by<Space, std::decay_t<decltype(rule)>>(op, in, rule);
  };
  if (op == Op::argmin || op == Op::argmax) return by(PositionRule{op == Op::argmax, in, out});
  if (out.is_real() && (out.width == 8 || (in.is_real() && in.width == 8)))
    return by(NumberRule<double>{op, in, out});
  if (out.is_real()) return by(NumberRule<float>{op, in, out});
  if (op == Op::mean) return by(IntegerMeanRule{in, out});
  const bool flips = (op == Op::min || op == Op::max) && out.sign() == 0 && out.width >= 4;
  if (out.width <= 4) return by(NumberRule<std::int32_t>{op, in, out, flips ? INT32_MIN : 0});
  return by(NumberRule<std::int64_t>{op, in, out, flips ? INT64_MIN : 0});
}

template <class Space>
Reduction any_reduction(const char* call, const ReducerChoice& choice, const ElementType& from,
                        const ElementType& to) {
  if (choice.make != nullptr) return choice.make(choice.op);
  const Reduction reduction = wrapping_reduction<Space>(call, choice.op, from, to);
  const bool may_wrap = choice.op <= Op::product && is_integer(to) && from == to && to.bytes < 8;
  return choice.exact && may_wrap ? with_range_check<Space>(reduction) : reduction;
}

// `value` as one element of `type`.
template <class T>
EmptyResult element_of(const T& value, const ElementType& type) {
  if (type.kind == ElementType::Kind::boolean) return EmptyResult::of(convert<bool>(value));
  if (type.kind == ElementType::Kind::opaque)
    return type.bytes == sizeof value ? EmptyResult::of(value) : EmptyResult{};
  EmptyResult result;
  visit(dtype_of(type), [&](auto known) {
    result = EmptyResult::of(convert<typename decltype(known)::type>(value));
  });
  return result;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
