#include "../../include/detail/sort/engine.hpp"
#include "precompile.hpp"

ZIPSTRIDE_PRECOMPILE(HostSpace, InspectKeysJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, SortJob);
