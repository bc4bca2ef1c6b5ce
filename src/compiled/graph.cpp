#include "../../include/detail/graph/coalesce.hpp"
#include "../../include/detail/graph/compress.hpp"
#include "../../include/detail/graph/degrees.hpp"
#include "../../include/detail/graph/expand.hpp"
#include "../../include/detail/graph/filter.hpp"
#include "../../include/detail/graph/renumber.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(HostSpace, InspectKeysJob);
extern ZIPSTRIDE_PRECOMPILE(HostSpace, SortJob);

ZIPSTRIDE_PRECOMPILE(HostSpace, CoalesceJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, CompressJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, CountIdsJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, DistinctJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, ExpandJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, FilterJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, RenumberJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, SortCsrJob);
