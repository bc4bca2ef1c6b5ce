// The families of functions in zipstride._core, each of which fills one job and runs it. The Python
// side has checked that a call's arrays share a device, and that those it writes may be written.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "executor.hpp"
#include "payloads.hpp"

namespace zipstride::detail::python {

using Extents = std::vector<Index>;

void bind_sorting(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_edge_sets(nb::module_& module);
void bind_reducing(nb::module_& module);

}  // namespace zipstride::detail::python
