// What gather and scatter ask of a back end.
#pragma once

#include "../data/ids.hpp"
#include "copy_jobs.hpp"

namespace zipstride::detail::nd {

struct RowsJob {
  using Result = void;
  Strided from, to;
  Key indices;  // Its extent is the number of rows that they choose from.
  Index count;
  bool scatters;
};

// Which row goes where. Step i moves row indices[i] to row i, or the other way.
struct RowMap {
  Ids indices;
  Index count, extent;
  Index from_stride, to_stride;
  bool scatters;

  ZIPSTRIDE_HOST_DEVICE bool has(Index row) const {
    return static_cast<Word>(row) < static_cast<Word>(extent);
  }
  ZIPSTRIDE_HOST_DEVICE OffsetPair place(Index i, Index row) const {
    return {(scatters ? i : row) * from_stride, (scatters ? row : i) * to_stride};
  }
};

}  // namespace zipstride::detail::nd
