#include <cstdint>
#include <zipstride/edge_sets.hpp>
#include <zipstride/subgraph.hpp>

#include "module.hpp"

namespace zipstride::detail::python {
namespace {

void find_edges(const Executor& executor, const Arguments& graph, const Extents& extents,
                const Argument& u, const Argument& v, const Argument& positions) {
  executor.run(graph, extents, [&](const auto& exec) {
    const auto edges = coo_on(exec, graph, extents);
    v.as_long_as(u.ids()).ids();
    zipstride::find_edges(exec, edges, u.on(exec), v.on(exec), positions.on(exec));
  });
}

template <class Work>
Index run_on_pair(const Executor& executor, const Arguments& a, const Arguments& b,
                  const Extents& extents, const Work& work) {
  return executor.run({a.at(0), a.at(1), b.at(0), b.at(1)},
                      {extents.at(0), extents.at(1), extents[0], extents[1]}, work);
}

Index merge(const Executor& executor, const Arguments& a, const Arguments& b,
            const Extents& extents, const std::vector<Reducer>& reducers, const Arguments& out) {
  return run_on_pair(executor, a, b, extents, [&](const auto& exec) {
    const Payloads<3> payloads({payloads_in(a), payloads_in(b), payloads_in(out)},
                               {a[0], b[0], out[0]}, reducers);
    const auto first = coo_on(exec, a, extents, payloads, 0);
    const auto second = coo_on(exec, b, extents, payloads, 1);
    return zipstride::merge(exec, first, second, coo_on(exec, out, extents, payloads, 2),
                            payloads.reducers());
  });
}

Index difference(const Executor& executor, const Arguments& a, const Arguments& b,
                 const Extents& extents, const Arguments& out) {
  return run_on_pair(executor, a, b, extents, [&](const auto& exec) {
    const auto payloads = payloads_between(a, out);
    const auto first = coo_on(exec, a, extents, payloads);
    const auto second = coo_on(exec, ids_in(b), extents);
    return zipstride::difference(exec, first, second, coo_on(exec, out, extents, payloads, 1));
  });
}

Index subgraph(const Executor& executor, const Arguments& graph, const Extents& extents,
               const Argument& vertices, bool relabels, const Arguments& out, Optional positions) {
  return executor.run(ids_in(graph), extents, [&](const auto& exec) {
    const auto members = vertices.mask().on(exec);
    const auto payloads = payloads_between(graph, out);
    const auto edges = coo_on(exec, graph, extents, payloads);
    const auto taken = coo_on(exec, out, unbounded, payloads, 1);
    return with_output<EdgeIds>(exec, positions, [&](const auto&... ids) {
      return relabels ? zipstride::subgraph(exec, edges, members, taken, Relabel{}, ids...)
                      : zipstride::subgraph(exec, edges, members, taken, ids...);
    });
  });
}

// Calls take(exec, matrix, out, options...). The columns are as many as the indices can name, so
// finding their number takes no pass.
template <class Take>
Index take_from_rows(const Executor& executor, const Arguments& matrix, const Arguments& out,
                     Optional positions, const Take& take) {
  return executor.run({matrix.at(1)}, unbounded, [&](const auto& exec) {
    const auto payloads = payloads_between(matrix, out);
    const auto rows = csr_on(exec, matrix, payloads);
    const auto taken = coo_on(exec, out, unbounded, payloads, 1);
    return with_output<EdgeIds>(
        exec, positions, [&](const auto&... ids) { return take(exec, rows, taken, ids...); });
  });
}

Index top_k(const Executor& executor, const Arguments& matrix, const Argument& scores, Index k,
            const Arguments& out, Optional positions) {
  scores.as_long_as(*matrix.at(1)).key();
  return take_from_rows(executor, matrix, out, positions,
                        [&](const auto& exec, const auto& rows, const auto&... outputs) {
                          return zipstride::top_k(exec, rows, scores.on(exec), k, outputs...);
                        });
}

// A sample's size, so that its arrays need no more room than it fills. Counting takes less
// scratch than drawing, so it is left to the draw to refuse a limit.
Index count_sample(const Executor& executor, const Arguments& matrix, const Argument& rows,
                   Index fanout) {
  return executor.run({&rows}, {matrix.at(0)->length() - 1}, [&](const auto& exec) {
    const auto graph = csr(matrix[0]->ids().on(exec), matrix.at(1)->ids().on(exec));
    const Key drawing = id_key_of(rows.ids().on(exec), graph.num_rows(), "row");
    return run_job(exec.scratch_limit(no_limit), "sample_neighbors",
                   CountSampleJob{entries_of(graph, INT64_MAX), drawing, fanout});
  });
}

void sample_neighbors(const Executor& executor, const Arguments& matrix, const Argument& rows,
                      Index fanout, std::uint64_t seed, const Arguments& out, Optional positions) {
  take_from_rows(executor, matrix, out, positions,
                 [&](const auto& exec, const auto& graph, const auto&... outputs) {
                   return zipstride::sample_neighbors(exec, graph, rows.on(exec), fanout, seed,
                                                      outputs...);
                 });
}

}  // namespace

void bind_edge_sets(nb::module_& module) {
  module.def("find_edges", find_edges);
  module.def("merge", merge);
  module.def("difference", difference);
  module.def("subgraph", subgraph);
  module.def("top_k", top_k);
  module.def("count_sample", count_sample);
  module.def("sample_neighbors", sample_neighbors);
}

}  // namespace zipstride::detail::python
