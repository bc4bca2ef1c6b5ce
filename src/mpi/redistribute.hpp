// Runs a job within `Group::together`, for callers that have more to do together.
#pragma once

#include "../../include/detail/interop/mpi_job.hpp"
#include "group.hpp"

namespace zipstride::detail::ranks {

Outcome run_in_group(Group& group, const Job& job);

}  // namespace zipstride::detail::ranks
