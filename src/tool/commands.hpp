// The commands. zipstride-mpi runs `sort` on every rank, with a sorter of its own.
#pragma once

#include <functional>

#include "../io/file/team.hpp"
#include "console.hpp"
#include "device.hpp"

namespace zipstride::tool {

// Applies --by and --coalesce to the entries of the whole team.
using Sorter = std::function<void(const Device&, const Options&, io::Graph&)>;

// Without a sorter, the team is this process alone.
void sort_file(const Options& options, const Device& device, const detail::files::Team& team,
               const Sorter& sorter, Console& console);

void describe_file(const Options& options, Console& console);

// Returns the exit status: 1 if any result differs from the peer's.
int run_bench(const Options& options, Console& console);

}  // namespace zipstride::tool
