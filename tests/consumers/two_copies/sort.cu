#include <zipstride/sort_coo.hpp>

#include "../edges.hpp"
#include "sort.hpp"

#if !defined(_OPENMP)
#error "Host would be serial in this file"
#endif

namespace zs = zipstride;

void sort_ids(const zs::Cuda& gpu, const zs::DeviceView<int, 2>& ids) {
  zs::sort_coo(gpu,
               zs::coo(ids.select(0, 0), ids.select(0, 1), {Edges::vertices, Edges::vertices}));
}
