#include "../../include/detail/nd/reduce.hpp"

#include "../../include/detail/nd/host/segments.hpp"
#include "../../include/detail/nd/scan.hpp"
#include "../../include/detail/nd/segments.hpp"
#include "precompile.hpp"

namespace rules = zipstride::detail::nd;

extern ZIPSTRIDE_PRECOMPILE(HostSpace, nd::FillJob);

ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ReduceJob<rules::NumberRule<float>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ReduceJob<rules::NumberRule<double>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ReduceJob<rules::NumberRule<std::int32_t>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ReduceJob<rules::NumberRule<std::int64_t>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ReduceJob<rules::IntegerMeanRule>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ReduceJob<rules::PositionRule>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::FoldSegmentsJob<rules::NumberRule<float>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::FoldSegmentsJob<rules::NumberRule<double>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::FoldSegmentsJob<rules::NumberRule<std::int32_t>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::FoldSegmentsJob<rules::NumberRule<std::int64_t>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::FoldSegmentsJob<rules::IntegerMeanRule>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::FoldSegmentsJob<rules::PositionRule>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ScanJob<rules::NumberRule<float>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ScanJob<rules::NumberRule<double>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ScanJob<rules::NumberRule<std::int32_t>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ScanJob<rules::NumberRule<std::int64_t>>);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ReduceSegmentsJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::ReduceRunsJob);
