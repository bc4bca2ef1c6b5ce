// The checks that the sorts of segments share.
#pragma once

#include "inspect.hpp"

namespace zipstride::detail {

// Notes the first bad offset, the first segment that is longer than was promised, and the first
// that is too long for one pass.
struct ScanSegments {
  IsBadOffset is_bad;
  Index promised, one_pass;
  Word* slots;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    if (is_bad(i)) lower_to(slots, i);
    if (i == 0) return;
    const auto length = static_cast<Index>(Word(is_bad.offsets[i]) - Word(is_bad.offsets[i - 1]));
    if (length > promised) lower_to(slots + 1, i - 1);
    if (length > one_pass) lower_to(slots + 2, i - 1);
  }
};

inline namespace ZIPSTRIDE_ABI {

inline void check(const Context& context, const SegmentedSortJob& job) {
  const Ids& offsets = job.segments.offsets;
  require_offsets(context.call, offsets.size);
  if (job.segments.count == 0 && job.keys.size != 0)
    fail<InvalidArgument>(context.call, "there are ", job.keys.size, " keys, but no segments");
  Operands outputs;
  outputs.add("a key column", job.keys);
  outputs.add("a value column", job.payloads, job.keys.size);
  require_operands(context.call, {{"the offsets", offsets.column(), offsets.size}}, outputs);
}

// Reads the offsets once, for all that a sort must know of them.
template <class Backend>
class SegmentsCheck {
 public:
  SegmentsCheck(Findings<Backend>& findings, const SegmentedSortJob& job, Index one_pass)
      : findings_(findings),
        scan_{{job.segments.offsets, job.keys.size},
              job.segments.longest,
              one_pass,
              findings.take(3)} {
    findings.backend.for_each(job.segments.count + 1, scan_);
  }

  // The slot for a segment that is too long for one pass.
  const Word* needs_passes() const { return scan_.slots + 2; }

  void raise() const {
    const Backend& backend = findings_.backend;
    const Ids& offsets = scan_.is_bad.offsets;
    if (findings_.has(scan_.slots))
      report_bad_offset(backend, offsets, scan_.is_bad.size, findings_[scan_.slots]);
    if (!findings_.has(scan_.slots + 1)) return;
    const auto segment = static_cast<Index>(findings_[scan_.slots + 1]);
    fail<InvalidArgument>(
        backend.context.call, "segment ", segment, " has ",
        read_id(backend, offsets, segment + 1) - read_id(backend, offsets, segment),
        " items, but MaxLength is ", scan_.promised);
  }

 private:
  const Findings<Backend>& findings_;
  ScanSegments scan_;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
