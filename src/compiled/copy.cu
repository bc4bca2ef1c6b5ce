#include "../../include/detail/nd/copy.hpp"

#include "../../include/detail/nd/rows.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(DeviceSpace, LookJob);

ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::CopyJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::TransposeJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::FillJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::IotaJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, nd::RowsJob);
