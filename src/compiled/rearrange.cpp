#include "../../include/detail/nd/convert.hpp"
#include "../../include/detail/nd/sort_segments.hpp"

#include "../../include/detail/nd/scatter.hpp"
#include "../../include/detail/nd/segments.hpp"
#include "../../include/detail/nd/sort_axis.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(KeyScan);
extern ZIPSTRIDE_PRECOMPILE(SortJob);
extern ZIPSTRIDE_PRECOMPILE(SegmentedSortJob);

ZIPSTRIDE_PRECOMPILE(nd::CopyJob);
ZIPSTRIDE_PRECOMPILE(nd::ConvertJob);
ZIPSTRIDE_PRECOMPILE(nd::TransposeJob);
ZIPSTRIDE_PRECOMPILE(nd::FillJob);
ZIPSTRIDE_PRECOMPILE(nd::IotaJob);
ZIPSTRIDE_PRECOMPILE(nd::RowsJob);
ZIPSTRIDE_PRECOMPILE(nd::ScatterJob);
ZIPSTRIDE_PRECOMPILE(nd::SortLanesJob);
ZIPSTRIDE_PRECOMPILE(nd::ShortSegmentsJob);
ZIPSTRIDE_PRECOMPILE(nd::ReduceSegmentsJob);
ZIPSTRIDE_PRECOMPILE(nd::ReduceRunsJob);
