#include "../../include/detail/nd/copy.hpp"

#include "../../include/detail/nd/rows.hpp"
#include "../../include/detail/nd/sort.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(DeviceSpace, InspectKeysJob);
extern ZIPSTRIDE_PRECOMPILE(DeviceSpace, SortJob);

ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::CopyJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::TransposeJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::FillJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::IotaJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::RowsJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::SortLanesJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::SortSegmentsJob);
