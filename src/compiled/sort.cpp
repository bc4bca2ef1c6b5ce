#include "../../include/detail/sort/segments.hpp"
#include "precompile.hpp"

ZIPSTRIDE_PRECOMPILE(ArgsortJob);
ZIPSTRIDE_PRECOMPILE(InspectKeysJob);
ZIPSTRIDE_PRECOMPILE(KeyScan);
ZIPSTRIDE_PRECOMPILE(SortJob);
ZIPSTRIDE_PRECOMPILE(SegmentedSortJob);
