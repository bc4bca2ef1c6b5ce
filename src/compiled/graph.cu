#include "../../include/detail/graph/coalesce.hpp"
#include "../../include/detail/graph/compress.hpp"
#include "../../include/detail/graph/degrees.hpp"
#include "../../include/detail/graph/expand.hpp"
#include "../../include/detail/graph/filter.hpp"
#include "../../include/detail/graph/renumber.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(DeviceSpace, InspectKeysJob);
extern ZIPSTRIDE_PRECOMPILE(DeviceSpace, SortJob);

ZIPSTRIDE_PRECOMPILE(DeviceSpace, CoalesceJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, CompressJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, CountIdsJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, DistinctJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, ExpandJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, FilterJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, RenumberJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, SortCsrJob);
