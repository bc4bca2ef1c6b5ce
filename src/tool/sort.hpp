// The sort command. zipstride-mpi shares the steps that work on any part of the entries.
#pragma once

#include <string>

#include "console.hpp"
#include "device.hpp"

namespace zipstride::tool {

void sort_file(const Options& options, Console& console);

// Applies --transpose.
void transpose_if_asked(const Options& options, io::Graph& graph);

// Applies --no-self-loops, and adds the reverse edges for --symmetrize.
void filter_and_mirror(const Device& device, const Options& options, io::Graph& graph);

// Warns of what `format` cannot hold.
void warn_of_losses(const io::Graph& graph, io::Format format, Console& console);

// The closing line.
std::string summary(Index written, Index read, const std::string& where, double sort_seconds,
                    const Console& console);

}  // namespace zipstride::tool
