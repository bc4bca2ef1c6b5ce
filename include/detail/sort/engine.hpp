// The radix engine's entry points.
#pragma once

#include <cstddef>
#include <vector>

#include "host/few_items.hpp"
#include "host/radix_passes.hpp"
#include "inspect.hpp"
#include "pieces.hpp"

#if defined(__CUDACC__)
#include "cuda/radix_passes.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct SortPlan : KeyedPlan {
  Index pieces = 1;
  Passes passes = Passes::fastest;
  bool few_items = false;  // The host sorts them on its stack.
};

// Sorts by a plan, or measures its scratch.
template <class Backend>
void sort_by_plan(const Backend& backend, const SortJob& job, const SortPlan& plan, Arena& arena) {
  if (plan.pieces > 1) {
    sort_in_pieces(backend, job, ceil_div(job.keys.size, plan.pieces), arena);
  } else {
    sort_range(backend, {job, 0, job.keys.size}, plan.passes, arena);
  }
}

// Makes `plan` the fastest within `limit`, or else the smallest. `held` is scratch that every plan
// takes.
template <class Backend>
SortPlan choose_plan(const Backend& backend, const SortJob& job, SortPlan plan, const Arena& held,
                     std::size_t limit) {
  const auto measured = [&](Index pieces, Passes passes) {
    plan.pieces = pieces;
    plan.passes = passes;
    Arena arena = held;
    sort_by_plan(backend, job, plan, arena);
    plan.bytes = arena.request();
    return plan;
  };
  SortPlan best = measured(1, Passes::fastest);
  for (Index pieces = 1; pieces <= max_pieces && best.bytes > limit; ++pieces) {
    if (measured(pieces, Passes::frugal).bytes < best.bytes) best = plan;
  }
  return best;
}

inline void check(const Context& context, const SortJob& job) {
  const SortRange all{job, 0, job.keys.size};
  const int inputs = job.in_place() ? 0 : all.column_count() - 1;
  require_columns(context.call, inputs + all.column_count(), inputs, all.size,
                  [&](int i) { return i < inputs ? all.input(i) : all.output(i - inputs); });
  require_fits(context.call, "the permutation", job.permutation, all.size - 1);
  if (job.in_place()) return;
  require_same_items(context.call, job.payloads, job.payloads_out);
}

// This plan holds for any data, so its scratch is the bound.
template <class Backend>
SortPlan plan(const Backend& backend, const SortJob& job, const Arena& held = {}) {
  SortPlan plan{plan_for_keys(backend, job.keys, held.request())};
  plan.few_items = !Backend::has_own_memory && FewItems::suit(job);
  if (plan.few_items || job.keys.size == 0) return plan;
  return choose_plan(backend, job, plan, held, backend.context.limit);
}

// Fewer key bits nearly always take less scratch, but only the shape's are sure to fit.
template <class Backend>
void inspect(const Backend& backend, const SortJob& job, SortPlan& plan,
             Findings<Backend>& findings, const Arena& held = {}) {
  if (plan.few_items) return;
  inspect_keys(findings, {job.keys}, plan);
  if (plan.sorted) {
    plan.bytes = 0;
  } else if (const SortPlan narrowed = choose_plan(backend, job, plan, held, plan.bytes);
             narrowed.bytes <= plan.bytes) {
    plan = narrowed;
  } else {
    job.keys.widen();
  }
}

template <class Backend>
void run(const Backend& backend, SortJob job, const SortPlan& plan, Arena& arena) {
  const Index size = job.keys.size;
  if (size == 0) return;
  if constexpr (!Backend::has_own_memory) {
    if (plan.few_items) {
      if (FewItems::sort(job, backend.context.checked)) return;
      for (Index i = 0; i < size; ++i) {
        for (const Key& key : job.keys.columns) require_inside(backend, key, i);
      }
    }
  }
  number_items(backend, job.permutation, size);
  if (plan.sorted) return copy_to_outputs(backend, {job, 0, size}, [](int /*i*/) { return true; });
  if (plan.counted.stripes != nullptr) job.counted = plan.counted;
  sort_by_plan(backend, job, plan, arena);
}

// An argsort is a sort whose keys go to scratch.
struct ArgsortPlan : SortPlan {
  std::vector<Column> copies;

  SortJob carve(const ArgsortJob& job, Arena& arena) {
    copies.resize(job.keys.columns.count);
    for (int k = 0; k < job.keys.columns.count; ++k)
      copies[k] = take_column(arena, job.keys.size, job.keys.columns[k].type.width);
    return {job.keys, {}, job.permutation, span_of(std::as_const(copies))};
  }
};

inline void check(const Context& context, const ArgsortJob& job) {
  const int keys = job.keys.columns.count;
  require_columns(context.call, keys + 1, keys, job.keys.size, [&](int i) {
    return i < keys ? job.keys.columns[i].column : job.permutation.column();
  });
  require_fits(context.call, "the permutation", job.permutation, job.keys.size - 1);
}

template <class Backend>
ArgsortPlan plan(const Backend& backend, const ArgsortJob& job) {
  ArgsortPlan chosen;
  Arena held;
  static_cast<SortPlan&>(chosen) = plan(backend, chosen.carve(job, held), held);
  return chosen;
}

template <class Backend>
void inspect(const Backend& backend, const ArgsortJob& job, ArgsortPlan& plan,
             Findings<Backend>& findings) {
  Arena held;
  inspect(backend, plan.carve(job, held), plan, findings, held);
}

template <class Backend>
void run(const Backend& backend, const ArgsortJob& job, ArgsortPlan& plan, Arena& arena) {
  if (plan.sorted) return number_items(backend, job.permutation, job.keys.size);
  run(backend, plan.carve(job, arena), plan, arena);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
