#include "../../include/detail/sort/engine.hpp"
#include "precompile.hpp"

ZIPSTRIDE_PRECOMPILE(HostSpace, LookJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, SortJob);
