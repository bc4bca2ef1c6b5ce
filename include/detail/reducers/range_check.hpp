// Finds out whether the sums or products of narrow integers fit their type, before any is written.
// It is the same fold in 64 bits, with a rule that writes nothing but a flag.
#pragma once

#include <stdexcept>

#include "fold.hpp"

namespace zipstride::detail {

// Its result says whether all fit.
struct RangeCheckJob {
  using Result = bool;
  const FoldPlan& plan;
  Op op;
  DType type;
};

inline namespace ZIPSTRIDE_ABI {

// A product that has left the range of 32 bits stays outside it, unless a zero follows.
struct SaturatingMultiply {
  ZIPSTRIDE_HOST_DEVICE Index operator()(Index a, Index b) const {
    const double product = static_cast<double>(a) * static_cast<double>(b);
    return static_cast<Index>(min_of(max_of(product, -0x1p40), 0x1p40));
  }
};

struct RangeRule {
  using Partial = Index;
  static constexpr bool built_in = true;

  Op op;
  DType type;
  Word* flag;

  ZIPSTRIDE_HOST_DEVICE RangeRule on_output() const { return *this; }
  static bool reads_bits() { return false; }
  static bool writes_bits() { return false; }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_reader(const F& f) const {
    NumberRule<Index>{op, type, type}.with_reader(f);
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_operator(const F& f) const {
    op == Op::sum ? f(Add{}) : f(SaturatingMultiply{});
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_writer(const F& f) const {
    f(*this);
  }

  ZIPSTRIDE_HOST_DEVICE void operator()(char* /*at*/, Index result, Index /*count*/) const {
    if ((static_cast<Word>(result) + type.sign()) >> 8 * type.width != 0) lower_to(flag, 0);
  }
};

// The same reduction, which throws std::overflow_error where a result would wrap.
template <class Space>
Reduction with_range_check(Reduction reduction) {
  reduction.partial_bytes = sizeof(RangeRule::Partial);
  reduction.may_throw = true;
  reduction.check = [](const Context& context, const FoldPlan& plan, const Reduction& self) {
    if (dispatch<Space>(context, RangeCheckJob{plan, self.op, self.type})) return;
    fail<std::overflow_error>(context.call, "a ", self.op == Op::sum ? "sum" : "product",
                              " does not fit its type, ", self.type.sign() != 0 ? "int" : "uint",
                              8 * self.type.width, "; convert the values to a wider type first");
  };
  return reduction;
}

template <class Backend>
bool run(const Backend& backend, const RangeCheckJob& job, const Plan& none, Arena& arena) {
  if (job.plan.runs.steps() == 0) return true;
  FoldPlan trial = job.plan;
  trial.if_empty = {};
  Word* const flag = Arena(trial.scratch).take<Word>(1);
  backend.fill_bytes(flag, 0xff, sizeof *flag);
  run(backend, FoldJob<RangeRule>{trial, {job.op, job.type, flag}}, none, arena);
  Word found = 0;
  backend.read(&found, flag, sizeof found);
  return found == not_found;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
