// Ties a rule to a back end's fold. fold_plan.hpp says what that does.
#pragma once

#include <cstring>

#include "../runtime/dispatch.hpp"
#include "host/fold.hpp"

#if defined(__CUDACC__)
#include "cuda/fold.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Only the built-in rules are precompiled.
template <class Space, template <class> class Job, class Rule>
void run_with_rule(const Context& context, const Job<Rule>& job) {
  if constexpr (Rule::built_in) {
    dispatch<Space>(context, job);
  } else {
    run_here<Space>(context, job);
  }
}

// The reduction by a built-in rule, or by a rule that is made from the operator that `source`
// points to.
template <class Space, class Rule, class Source>
Reduction reduction_by(Op op, DType type, const Source& source) {
  static_assert(sizeof source <= sizeof(Reduction::rule));
  Reduction reduction{op, type, sizeof(typename Rule::Partial),
                      !Rule::built_in && std::is_same_v<Space, HostSpace>};
  std::memcpy(reduction.rule, static_cast<const void*>(&source), sizeof source);
  reduction.fold = [](const Context& context, const FoldPlan& plan, const Reduction& self) {
    if constexpr (Rule::built_in) {
      run_with_rule<Space>(context, FoldJob<Rule>{plan, load_as<Rule>(self.rule)});
    } else {
      run_with_rule<Space>(context, FoldJob<Rule>{plan, {*load_as<Source>(self.rule)}});
    }
  };
  return reduction;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
