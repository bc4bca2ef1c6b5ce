#include "../../include/detail/nd/copy.hpp"
#include "../../include/detail/nd/sort_segments.hpp"

#include "../../include/detail/nd/rows.hpp"
#include "../../include/detail/nd/sort_axis.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(InspectKeysJob);
extern ZIPSTRIDE_PRECOMPILE(SortJob);

ZIPSTRIDE_PRECOMPILE(nd::CopyJob);
ZIPSTRIDE_PRECOMPILE(nd::TransposeJob);
ZIPSTRIDE_PRECOMPILE(nd::FillJob);
ZIPSTRIDE_PRECOMPILE(nd::IotaJob);
ZIPSTRIDE_PRECOMPILE(nd::RowsJob);
ZIPSTRIDE_PRECOMPILE(nd::SortLanesJob);
ZIPSTRIDE_PRECOMPILE(nd::SortSegmentsJob);
