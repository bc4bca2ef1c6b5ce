#include "../../include/detail/nd/reduce.hpp"

#include "../../include/detail/nd/host/scatter.hpp"
#include "../../include/detail/nd/host/segments.hpp"
#include "../../include/detail/nd/scan.hpp"
#include "../../include/detail/nd/segments.hpp"
#include "precompile.hpp"

#if defined(__CUDACC__)
#include "../../include/detail/nd/cuda/scatter.cuh"
#include "../../include/detail/nd/cuda/segments.cuh"
#endif

#define ZIPSTRIDE_FOR_NUMBERS(Job)                                            \
  ZIPSTRIDE_PRECOMPILE(nd::Job<zipstride::detail::NumberRule<float>>);        \
  ZIPSTRIDE_PRECOMPILE(nd::Job<zipstride::detail::NumberRule<double>>);       \
  ZIPSTRIDE_PRECOMPILE(nd::Job<zipstride::detail::NumberRule<std::int32_t>>); \
  ZIPSTRIDE_PRECOMPILE(nd::Job<zipstride::detail::NumberRule<std::int64_t>>)

extern ZIPSTRIDE_PRECOMPILE(nd::FillJob);

ZIPSTRIDE_FOR_NUMBERS(ReduceJob);
ZIPSTRIDE_FOR_NUMBERS(FoldSegmentsJob);
ZIPSTRIDE_FOR_NUMBERS(FoldRowsJob);
ZIPSTRIDE_FOR_NUMBERS(ScanJob);
ZIPSTRIDE_PRECOMPILE(nd::FoldRowsJob<zipstride::detail::IntegerMeanRule>);
ZIPSTRIDE_PRECOMPILE(nd::ReduceJob<zipstride::detail::IntegerMeanRule>);
ZIPSTRIDE_PRECOMPILE(nd::ReduceJob<zipstride::detail::PositionRule>);
ZIPSTRIDE_PRECOMPILE(nd::FoldSegmentsJob<zipstride::detail::IntegerMeanRule>);
ZIPSTRIDE_PRECOMPILE(nd::FoldSegmentsJob<zipstride::detail::PositionRule>);
ZIPSTRIDE_PRECOMPILE(nd::ReduceSegmentsJob);
ZIPSTRIDE_PRECOMPILE(nd::ReduceRunsJob);
