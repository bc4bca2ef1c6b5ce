#include "../../include/detail/sort/engine.hpp"
#include "precompile.hpp"

ZIPSTRIDE_PRECOMPILE(DeviceSpace, InspectKeysJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, SortJob);
