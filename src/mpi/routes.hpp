// Chooses the splitters, and so what each rank sends and receives, and moves the entries.
#pragma once

#include <optional>
#include <vector>

#include "../../include/detail/interop/mpi_job.hpp"
#include "group.hpp"
#include "worker.hpp"

namespace zipstride::detail::ranks {

// What all ranks' entries lie within.
struct Bounds {
  EntryKey least, greatest;
  Index entries;
};

// A Router, with its tables in the back end's memory.
class RouterTables {
 public:
  RouterTables(Worker& worker, const Slice& slice, const Bounds& bounds,
               const std::vector<EntryKey>& splitters);

  const Router& router() const { return router_; }

 private:
  std::optional<Worker::Block> splitters_, table_;
  Router router_;
};

struct Routes {
  std::vector<EntryKey> splitters;
  std::vector<Index> row_ranges;

  // How many entries come from each rank for each bucket: item `rank * buckets_per_rank + bucket`.
  std::vector<Index> incoming;

  Index bucket_size(int bucket) const;
  Index size() const;
};

Routes find_routes(Group& group, Worker& worker, const Job& job, const Slice& slice,
                   const Bounds& bounds);

// Fills `to` bucket by bucket. Within a bucket the entries keep their order: by rank, then as in
// `from`. A stable sort of each bucket is then all that is left to do.
void exchange(Group& group, Worker& worker, const Router& router, const Routes& routes,
              Span<const Column> from, Span<const Column> to);

}  // namespace zipstride::detail::ranks
