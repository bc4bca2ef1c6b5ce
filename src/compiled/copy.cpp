#include "../../include/detail/nd/copy.hpp"

#include "../../include/detail/nd/rows.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(HostSpace, LookJob);

ZIPSTRIDE_PRECOMPILE(HostSpace, nd::CopyJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::TransposeJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::FillJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::IotaJob);
ZIPSTRIDE_PRECOMPILE(HostSpace, nd::RowsJob);
