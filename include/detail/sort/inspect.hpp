// The check of a call's keys, which also tells a sort how few bits it has to look at.
#pragma once

#include <string>

#include "../data/overlap.hpp"
#include "../primitives/offsets.hpp"
#include "../runtime/dispatch.hpp"
#include "host/inspect_keys.hpp"

#if defined(__CUDACC__)
#include "cuda/inspect_keys.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Throws if the id at `position` lies outside its shape.
template <class Backend>
void require_inside(const Backend& backend, const Key& key, Index position) {
  Word raw = 0;
  backend.read(&raw, key.column.at(position), key.type.width);
  if (contains(key.allowed, key.ordinal(raw, false))) return;
  const Word sign = key.type.sign();
  const std::string id =
      sign == 0 ? std::to_string(raw) : std::to_string(static_cast<Index>((raw ^ sign) - sign));
  fail<OutOfRange>(backend.context.call, "entry ", position, " has ", key.name, " ", id,
                   ", but the shape has ", key.extent, " ", key.name, "s, numbered from 0");
}

template <class Backend>
class KeysCheck {
 public:
  // Queues the scan, in a checked call.
  KeysCheck(Findings<Backend>& findings, const KeyScan& scan, bool counts_digits = false)
      : findings_(findings), scan_(scan) {
    const Backend& backend = findings.backend;
    const int keys = scan.keys.columns.count;
    if (!backend.context.checked || scan.keys.size == 0 || keys == 0) return;
    scan_.slots = findings.take(KeyScan::ranges + 2 * min_of(keys, KeyScan::ranged_keys + 1));
    take_for_scan(backend, findings.spare, scan_, counts_digits);
    dispatch<typename Backend::space>(backend.context, scan_);
  }

  // Once the findings have been read: throws for an id outside its shape, and narrows the ranges.
  void raise() const {
    if (scan_.slots == nullptr || (scan_.only_if != nullptr && !findings_.has(scan_.only_if)))
      return;
    if (const Word* const outside = scan_.slots + KeyScan::first_outside; findings_.has(outside))
      report_outside(static_cast<Index>(findings_[outside]));
    for (int k = 0; k < min_of(scan_.keys.columns.count, int{KeyScan::ranged_keys}); ++k)
      scan_.keys.columns[k].range = {findings_[scan_.range_of(k)],
                                     ~findings_[scan_.range_of(k) + 1]};
  }

  // Whether the items are known to be in order.
  bool sorted() const {
    if (scan_.slots == nullptr) return scan_.keys.size == 0;
    return !findings_.has(scan_.slots + KeyScan::out_of_order) &&
           (scan_.only_if == nullptr || findings_.has(scan_.only_if));
  }

  const DigitCounts& counts() const { return scan_.counts; }

 private:
  void report_outside(Index position) const {
    for (const Key& key : scan_.keys.columns) require_inside(findings_.backend, key, position);
  }

  const Findings<Backend>& findings_;
  KeyScan scan_;
};

// The plan of a job that inspects some keys, and then may sort them.
struct KeyedPlan : Plan {
  bool counts_digits = false;
  bool sorted = false;  // The inspection has found them in order.
  DigitCounts counted{};
};

template <class Backend>
KeyedPlan plan_for_keys(const Backend& backend, const KeySet& keys, std::size_t bytes,
                        bool sorts = true) {
  KeyedPlan plan{{bytes}, sorts && backend.context.limit == no_limit};
  KeyScan scan{keys};
  Arena arena;
  if (backend.context.checked) take_for_scan(backend, arena, scan, plan.counts_digits);
  plan.inspection_bytes = arena.used();
  return plan;
}

// Checks the keys and, if they are a CSR's indices, its offsets.
template <class Backend>
void inspect_keys(Findings<Backend>& findings, const KeyScan& scan, KeyedPlan& plan,
                  const Ids& offsets = {}) {
  const OffsetsCheck rows(findings, offsets, scan.keys.size);
  const KeysCheck keys(findings, scan, plan.counts_digits);
  findings.read();
  rows.raise();
  keys.raise();
  plan.sorted = keys.sorted();
  plan.counted = keys.counts();
}

// The same for a job that sorts nothing. Returns whether the keys are in order.
template <class Backend>
bool inspect_keys(Findings<Backend>& findings, const KeySet& keys, const Ids& offsets = {}) {
  KeyedPlan plan;
  inspect_keys(findings, KeyScan{keys}, plan, offsets);
  return plan.sorted;
}

inline void check(const Context& context, const InspectKeysJob& job) {
  for (const Key& key : job.keys.columns)
    require_length(context.call, "a key column", key.column.size, job.keys.size);
}

template <class Backend>
KeyedPlan plan(const Backend& backend, const InspectKeysJob& job) {
  return plan_for_keys(backend, job.keys, 0, /*sorts=*/false);
}

template <class Backend>
void inspect(const Backend& /*backend*/, const InspectKeysJob& job, KeyedPlan& plan,
             Findings<Backend>& findings) {
  inspect_keys(findings, {job.keys, job.strict}, plan);
}

template <class Backend>
bool run(const Backend& /*backend*/, const InspectKeysJob& /*job*/, const KeyedPlan& plan,
         Arena& /*arena*/) {
  return plan.sorted;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
