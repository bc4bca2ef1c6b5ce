// The commands. zipstride-mpi runs `sort` on every rank, with a sorter of its own.
#pragma once

#include "pipeline.hpp"

namespace zipstride::tool {

void sort_file(const Options& options, const Device& device, const Budget& budget,
               const TeamSorter& across, Console& console);

void describe_file(const Options& options, const Device& device, const Budget& budget,
                   Console& console);

// Returns the exit status: 1 if any result differs from the peer's.
int run_bench(const Options& options, Console& console);

}  // namespace zipstride::tool
