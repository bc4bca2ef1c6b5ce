#include "../../include/detail/graph/compress_distinct.hpp"
#include "../../include/detail/graph/degrees.hpp"
#include "../../include/detail/graph/expand.hpp"
#include "../../include/detail/graph/renumber.hpp"
#include "../../include/detail/graph/sorted.hpp"
#include "../../include/detail/graph/symmetrize.hpp"
#include "precompile.hpp"

extern ZIPSTRIDE_PRECOMPILE(KeyScan);
extern ZIPSTRIDE_PRECOMPILE(SortJob);
extern ZIPSTRIDE_PRECOMPILE(SegmentedSortJob);

ZIPSTRIDE_PRECOMPILE(CoalesceJob);
ZIPSTRIDE_PRECOMPILE(CompressDistinctJob);
ZIPSTRIDE_PRECOMPILE(CompressJob);
ZIPSTRIDE_PRECOMPILE(DegreesJob);
ZIPSTRIDE_PRECOMPILE(ExpandJob);
ZIPSTRIDE_PRECOMPILE(FilterJob);
ZIPSTRIDE_PRECOMPILE(OffsetsJob);
ZIPSTRIDE_PRECOMPILE(RenumberJob);
ZIPSTRIDE_PRECOMPILE(SymmetrizeJob);
ZIPSTRIDE_PRECOMPILE(ValidateCsrJob);
