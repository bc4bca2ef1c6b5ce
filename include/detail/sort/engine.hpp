// The radix engine's entry points: check, inspect the keys, choose a plan that fits, allocate, run.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "../data/overlap.hpp"
#include "../runtime/scratch.hpp"
#include "host/few_items.hpp"
#include "host/inspect_keys.hpp"
#include "host/radix_passes.hpp"
#include "job.hpp"
#include "pieces.hpp"
#include "rounds.hpp"

#if defined(__CUDACC__)
#include "cuda/inspect_keys.cuh"
#include "cuda/radix_passes.cuh"
#endif

namespace zipstride::detail {

struct SortPlan {
  Index pieces = 1;
  bool low_memory = false;
  std::size_t bytes = 0;
};

inline namespace ZIPSTRIDE_ABI {

template <class Backend>
void report_outside(const Backend& backend, const KeySet& keys, Index position) {
  for (const Key& key : keys.columns) {
    Word raw = 0;
    backend.read(&raw, key.column.at(position), key.type.width);
    if (contains(key.allowed, key.ordinal(raw, false))) continue;
    const std::string id =
        key.type.sign() == 0
            ? std::to_string(raw)
            : std::to_string(static_cast<Index>((raw ^ key.type.sign()) - key.type.sign()));
    fail<OutOfRange>(backend.context.call, "entry ", position, " has ", key.name, " ", id,
                     ", but the shape has ", key.extent, " ", key.name, "s, numbered from 0");
  }
}

template <class Backend>
bool execute(const Backend& backend, const InspectKeysJob& job) {
  for (const Key& key : job.keys.columns)
    require_length(backend.context.call, "a key column", key.column.size, job.keys.size);
  if (job.keys.size == 0) return true;
  if (!admit(backend.context, inspection_bytes(backend, job.keys))) return false;
  const KeyStats found = inspect_keys(backend, job.keys);
  if (found.first_outside != KeyStats{}.first_outside) {
    report_outside(backend, job.keys, static_cast<Index>(found.first_outside));
  }
  return found.sorted != 0;
}

// Runs a plan, or measures its scratch.
template <class Backend>
void run_plan(const Backend& backend, const SortJob& job, const SortPlan& plan, Arena& arena) {
  if (plan.pieces > 1) {
    sort_in_pieces(backend, job, ceil_div(job.keys.size, plan.pieces), arena);
  } else {
    sort_range(backend, {job, 0, job.keys.size}, plan.low_memory, arena);
  }
}

// The fastest plan within `limit`, or else the smallest. `held` is scratch that every plan takes.
template <class Backend>
SortPlan choose_plan(const Backend& backend, const SortJob& job, const Arena& held,
                     std::size_t limit) {
  const auto measured = [&](Index pieces, bool low_memory) {
    SortPlan plan{pieces, low_memory};
    Arena arena = held;
    run_plan(backend, job, plan, arena);
    plan.bytes = arena.request();
    return plan;
  };
  SortPlan best = measured(1, false);
  for (Index pieces = 1; pieces <= max_pieces && best.bytes > limit; ++pieces) {
    const SortPlan plan = measured(pieces, true);
    if (plan.bytes < best.bytes) best = plan;
  }
  return best;
}

// The keys that a job sorts: its own or, with keep_keys, copies in scratch.
class WorkingKeys {
 public:
  explicit WorkingKeys(const SortJob& job) : job_(job) {
    if (!job.keep_keys) return;
    copies_.assign(job.keys.columns.begin(), job.keys.columns.end());
    job_.keys.columns = span_of(copies_);
    originals_ = job.keys.columns;
  }

  const SortJob& job() const { return job_; }

  // Takes the originals' ranges, and places the copies in `arena`.
  void place(Arena& arena) {
    for (int i = 0; i < originals_.count; ++i) {
      copies_[i].range = originals_[i].range;
      copies_[i].column = take_column(arena, job_.keys.size, originals_[i].type.width);
    }
  }

  template <class Backend>
  void fill(const Backend& backend) const {
    for (int i = 0; i < originals_.count; ++i) {
      copy_items(backend, originals_[i].column, copies_[i].column, job_.keys.size);
    }
  }

 private:
  SortJob job_;
  Span<Key> originals_;
  std::vector<Key> copies_;
};

template <class Backend>
void execute(const Backend& backend, const SortJob& job) {
  const Context& context = backend.context;
  const Index size = job.keys.size;
  const SortRange all{job, 0, size};
  require_columns(context.call, all.column_count(), job.keep_keys ? job.keys.columns.count : 0,
                  size, [&](int i) { return all.whole_column(i); });
  require_fits(context.call, "the permutation", job.permutation, size - 1);
  if (size == 0) return;
  if constexpr (std::is_same_v<Backend, HostBackend>) {
    // Limits and bounds are the engine's, so that they do not depend on the data.
    if (context.dry_run == nullptr && context.limit == no_limit && FewItems::sort(job)) return;
  }

  WorkingKeys keys(job);
  const auto plan_within = [&](std::size_t limit) {
    Arena held;
    keys.place(held);
    return choose_plan(backend, keys.job(), held, limit);
  };
  const auto number = [&] {
    if (job.permutation)
      backend.for_each(size, NumberItem{narrow_column(job.permutation.column())});
  };

  // This plan holds for any data, so its scratch is the bound.
  SortPlan plan = plan_within(context.limit);
  const std::size_t bound =
      max_of(plan.bytes, context.checked ? inspection_bytes(backend, job.keys) : 0);
  if (!admit(context, bound)) return;

  if (context.checked) {
    if (execute(backend, InspectKeysJob{job.keys})) {
      number();
      return backend.finish();
    }
    if (const SortPlan trimmed = plan_within(bound); trimmed.bytes <= bound) {
      plan = trimmed;
    } else {
      for (Key& key : job.keys.columns) key.range = key.allowed;
    }
  }

  const Scratch scratch(backend, plan.bytes);
  Arena arena = scratch.arena();
  keys.place(arena);
  keys.fill(backend);
  if (context.pieces != nullptr) *context.pieces = plan.low_memory ? plan.pieces : 0;
  number();
  run_plan(backend, keys.job(), plan, arena);
  backend.finish();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
