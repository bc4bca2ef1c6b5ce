// Chooses the splitters, and so what each rank sends and receives.
#pragma once

#include <optional>
#include <vector>

#include "../../include/detail/interop/mpi_job.hpp"
#include "group.hpp"
#include "worker.hpp"

namespace zipstride::detail::ranks {

// What all ranks' entries lie within.
struct Bounds {
  Place least, greatest;
  Index entries;
};

// A Router, with its tables in the back end's memory.
class RouterTables {
 public:
  RouterTables(Worker& worker, const Slice& slice, const Bounds& bounds,
               const std::vector<Place>& splitters);

  const Router& router() const { return router_; }

 private:
  std::optional<Worker::Block> splitters_, table_;
  Router router_;
};

struct Routes {
  std::vector<Place> splitters;
  std::vector<Index> row_ranges;

  // How many entries come from each rank for each piece: item `rank * pieces + piece`.
  std::vector<Index> incoming;

  Index piece_size(int piece) const;
  Index size() const;
};

Routes find_routes(Group& group, Worker& worker, const Job& job, const Slice& slice,
                   const Bounds& bounds);

}  // namespace zipstride::detail::ranks
