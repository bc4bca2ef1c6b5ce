#include "../../include/detail/nd/reduce.hpp"

#include "../../include/detail/nd/scan.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(nd::FillJob);

ZIPSTRIDE_PRECOMPILE_FOR_NUMBERS(nd::ReduceJob);
ZIPSTRIDE_PRECOMPILE_FOR_NUMBERS(nd::ScanJob);
ZIPSTRIDE_PRECOMPILE(nd::ReduceJob<zipstride::detail::IntegerMeanRule>);
ZIPSTRIDE_PRECOMPILE(nd::ReduceJob<zipstride::detail::PositionRule>);
