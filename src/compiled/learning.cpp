#include "../../include/detail/graph/aggregate.hpp"
#include "../../include/detail/graph/edge_dots.hpp"
#include "../../include/detail/graph/hops.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(KeyScan);

ZIPSTRIDE_PRECOMPILE(AggregateJob);
ZIPSTRIDE_PRECOMPILE(EdgeDotsJob);
ZIPSTRIDE_PRECOMPILE(LookUpJob);
ZIPSTRIDE_PRECOMPILE(SampleSubgraphJob);
