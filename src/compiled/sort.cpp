#include "../../include/detail/sort/segments.hpp"
#include "precompile.hpp"

ZIPSTRIDE_PRECOMPILE(InspectKeysJob);
ZIPSTRIDE_PRECOMPILE(SortJob);
ZIPSTRIDE_PRECOMPILE(SegmentedSortJob);
