// What the calls of <zipstride/mpi.hpp> ask of the library zipstride::mpi.
#pragma once

#include <mpi.h>

#include <functional>
#include <vector>

#include "../graph/jobs.hpp"

namespace zipstride::detail::ranks {

// Where a rank's result goes: dense columns like the job's keys and payloads, in that order.
struct Target {
  std::vector<Column> columns;
  Ids offsets;
};

// Sends each entry to the rank that its keys belong to, and sorts it there. Making a job must not
// throw, since the other ranks would wait for ever.
struct Job {
  enum class Goal { sorted, grouped, merged, compressed };  // Grouped: duplicates share a rank.

  Context context;
  bool on_device = false;
  Goal goal = Goal::sorted;
  KeySet keys;  // Two columns of integers.
  Span<const Column> payloads;
  Span<const Reduction> reductions;                // For Goal::merged.
  const std::vector<Index>* row_ranges = nullptr;  // For Goal::compressed; chosen if empty.

  // Makes room for `size` entries and, for Goal::compressed, the offsets of `rows` rows.
  std::function<Target(Index size, Index rows)> allocate;
};

struct Outcome {
  Index size = 0;
  std::vector<Index> row_ranges;
};

inline namespace ZIPSTRIDE_RELEASE {
ZIPSTRIDE_HIDDEN Outcome run(MPI_Comm communicator, const Job& job);
}  // namespace ZIPSTRIDE_RELEASE

}  // namespace zipstride::detail::ranks
