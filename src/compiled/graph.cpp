#include "../../include/detail/graph/coalesce.hpp"
#include "../../include/detail/graph/compress.hpp"
#include "../../include/detail/graph/degrees.hpp"
#include "../../include/detail/graph/expand.hpp"
#include "../../include/detail/graph/filter.hpp"
#include "../../include/detail/graph/renumber.hpp"
#include "../../include/detail/graph/sorted.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(InspectKeysJob);
extern ZIPSTRIDE_PRECOMPILE(SortJob);
extern ZIPSTRIDE_PRECOMPILE(SegmentedSortJob);

ZIPSTRIDE_PRECOMPILE(CoalesceJob);
ZIPSTRIDE_PRECOMPILE(CompressJob);
ZIPSTRIDE_PRECOMPILE(DegreesJob);
ZIPSTRIDE_PRECOMPILE(DistinctJob);
ZIPSTRIDE_PRECOMPILE(ExpandJob);
ZIPSTRIDE_PRECOMPILE(FilterJob);
ZIPSTRIDE_PRECOMPILE(OffsetsJob);
ZIPSTRIDE_PRECOMPILE(RenumberJob);
