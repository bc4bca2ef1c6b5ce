#include "../../include/detail/sort/engine.hpp"
#include "precompile.hpp"

ZIPSTRIDE_PRECOMPILE(InspectKeysJob);
ZIPSTRIDE_PRECOMPILE(SortJob);
