// The families of functions in zipstride._core, each of which makes one call of the library. The
// Python side has checked that a call's arrays share a device, and that those it writes may be
// written.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <zipstride/csr.hpp>

#include "executor.hpp"
#include "payloads.hpp"

namespace zipstride::detail::python {

// A graph's arguments are two of ids, or the offsets and the indices, and then its payloads.
inline Arguments payloads_in(const Arguments& graph) { return {graph.begin() + 2, graph.end()}; }
inline Arguments ids_in(const Arguments& graph) { return {graph.at(0), graph.at(1)}; }

// A shape for outputs, whose ids the library bounds by their types.
inline const Extents unbounded = {INT64_MAX, INT64_MAX};

template <class Exec, std::size_t Sides>
auto coo_on(const Exec& exec, const Arguments& graph, const Extents& extents,
            const Payloads<Sides>& payloads, std::size_t side = 0) {
  const auto row = graph.at(0)->ids().on(exec);
  const auto col = graph.at(1)->ids().as_long_as(*graph[0]).on(exec);
  return coo(row, col, {extents.at(0), extents.at(1)}, payloads.on(exec, side));
}

template <class Exec>
auto coo_on(const Exec& exec, const Arguments& graph, const Extents& extents) {
  return coo_on(exec, graph, extents, Payloads<1>({payloads_in(graph)}, {graph[0]}));
}

template <class Exec, std::size_t Sides>
auto csr_on(const Exec& exec, const Arguments& matrix, const Payloads<Sides>& payloads,
            std::size_t side = 0) {
  return csr(matrix.at(0)->ids().on(exec), matrix.at(1)->ids().on(exec), payloads.on(exec, side));
}

// The payloads of a graph, and those of the graph that a call makes of it.
inline Payloads<2> payloads_between(const Arguments& in, const Arguments& out,
                                    const std::vector<Reducer>& reducers = {}) {
  return {{payloads_in(in), payloads_in(out)}, {in[1], out[1]}, reducers};
}

void bind_sorting(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_edge_sets(nb::module_& module);
void bind_reducing(nb::module_& module);
void bind_prepared(nb::module_& module);

}  // namespace zipstride::detail::python
