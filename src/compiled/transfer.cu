#include "../../include/detail/runtime/transfer.hpp"
#include "precompile.hpp"

ZIPSTRIDE_PRECOMPILE(DeviceSpace, TransferJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, ArrayMemoryJob);
ZIPSTRIDE_PRECOMPILE(DeviceSpace, ReleaseScratchJob);
