#include "../../include/detail/graph/find_edges.hpp"
#include "../../include/detail/graph/merge.hpp"
#include "../../include/detail/graph/sample.hpp"
#include "../../include/detail/graph/subgraph.hpp"
#include "../../include/detail/graph/top_k.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(KeyScan);
extern ZIPSTRIDE_PRECOMPILE(SortJob);

ZIPSTRIDE_PRECOMPILE(CountSampleJob);
ZIPSTRIDE_PRECOMPILE(FindEdgesJob);
ZIPSTRIDE_PRECOMPILE(MergeJob);
ZIPSTRIDE_PRECOMPILE(SampleJob);
ZIPSTRIDE_PRECOMPILE(SubgraphJob);
ZIPSTRIDE_PRECOMPILE(TopKJob);
