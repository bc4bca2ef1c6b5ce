#include "../../include/detail/sort/engine.hpp"
#include "precompile.hpp"

ZIPSTRIDE_PRECOMPILE(DeviceSpace, LookJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, SortJob);
