#include "../../include/detail/runtime/transfer.hpp"
#include "precompile.hpp"

ZIPSTRIDE_PRECOMPILE(TransferJob);
ZIPSTRIDE_PRECOMPILE(ArrayMemoryJob);
ZIPSTRIDE_PRECOMPILE(ReleaseScratchJob);
