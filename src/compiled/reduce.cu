#include "../../include/detail/nd/reduce.hpp"

#include "../../include/detail/nd/cuda/segments.cuh"
#include "../../include/detail/nd/scan.hpp"
#include "../../include/detail/nd/segments.hpp"
#include "precompile.hpp"

namespace rules = zipstride::detail::nd;

extern ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::FillJob);

ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ReduceJob<rules::NumberRule<float>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ReduceJob<rules::NumberRule<double>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ReduceJob<rules::NumberRule<std::int32_t>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ReduceJob<rules::NumberRule<std::int64_t>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ReduceJob<rules::IntegerMeanRule>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ReduceJob<rules::PositionRule>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::FoldSegmentsJob<rules::NumberRule<float>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::FoldSegmentsJob<rules::NumberRule<double>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::FoldSegmentsJob<rules::NumberRule<std::int32_t>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::FoldSegmentsJob<rules::NumberRule<std::int64_t>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::FoldSegmentsJob<rules::IntegerMeanRule>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::FoldSegmentsJob<rules::PositionRule>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ScanJob<rules::NumberRule<float>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ScanJob<rules::NumberRule<double>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ScanJob<rules::NumberRule<std::int32_t>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ScanJob<rules::NumberRule<std::int64_t>>);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ReduceSegmentsJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::ReduceRunsJob);
