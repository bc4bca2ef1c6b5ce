#include "../../include/detail/nd/copy.hpp"

#include "../../include/detail/nd/rows.hpp"
#include "../../include/detail/nd/sort.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(HostSpace, InspectKeysJob);
extern ZIPSTRIDE_PRECOMPILE(HostSpace, SortJob);

ZIPSTRIDE_PRECOMPILE(HostSpace, nd::CopyJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::TransposeJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::FillJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::IotaJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::RowsJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::SortLanesJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::SortSegmentsJob);
