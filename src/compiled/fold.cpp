#include "../../include/detail/reducers/range_check.hpp"
#include "precompile.hpp"

ZIPSTRIDE_PRECOMPILE_FOR_NUMBERS(FoldJob);
ZIPSTRIDE_PRECOMPILE(FoldJob<zipstride::detail::IntegerMeanRule>);
ZIPSTRIDE_PRECOMPILE(FoldJob<zipstride::detail::PositionRule>);
ZIPSTRIDE_PRECOMPILE(RangeCheckJob);
