#include <cstdint>

#include "../../include/detail/graph/set_jobs.hpp"
#include "module.hpp"

namespace zipstride::detail::python {
namespace {

// A graph's arguments are two of ids, or the offsets and the indices, and then its payloads.
Arguments payloads_in(const Arguments& graph) { return {graph.begin() + 2, graph.end()}; }

Entries coo_entries(const Arguments& graph, const Extents& extents, Span<const Column> payloads) {
  const Keys ids({graph.at(0), graph.at(1)}, extents);
  return {ids.columns[0], ids.columns[1], {}, payloads, ids.size};
}

// The columns are as many as the indices can name, so finding their number takes no pass.
Entries csr_entries(const Arguments& matrix, Span<const Column> payloads) {
  const Ids offsets = matrix.at(0)->ids();
  const Key indices = matrix.at(1)->id_key(INT64_MAX);
  return {rows_of(offsets), indices, offsets, payloads, indices.column.size};
}

// The columns of a call that takes some entries of `graph`.
struct Taken {
  Payloads<2> payloads;
  EntriesOut out;

  Taken(const Arguments& graph, const Arguments& coo, const Extents& extents, Optional positions)
      : payloads({payloads_in(graph), payloads_in(coo)}, {graph[1], coo[1]}),
        out{coo_entries(coo, extents, payloads[1]), optional_ids(positions)} {}
  Taken(const Taken&) = delete;
  Taken& operator=(const Taken&) = delete;
};

void find_positions(const Executor& executor, const Arguments& graph, const Extents& extents,
                    const Argument& u, const Argument& v, const Argument& positions) {
  v.require_length_of(u);
  executor.run(FindEdgesJob{coo_entries(graph, extents, {}), u.ids(), v.ids(), positions.ids()});
}

Index unite(const Executor& executor, const Arguments& a, const Arguments& b,
            const Extents& extents, const std::vector<Reducer>& reducers, const Arguments& out) {
  const Payloads<3> columns({payloads_in(a), payloads_in(b), payloads_in(out)},
                            {a[0], b[0], out[0]}, reducers);
  return executor.run(MergeJob{coo_entries(a, extents, columns[0]),
                               coo_entries(b, extents, columns[1]),
                               {coo_entries(out, extents, columns[2]), {}},
                               true,
                               columns.reductions()});
}

Index subtract(const Executor& executor, const Arguments& a, const Arguments& b,
               const Extents& extents, const Arguments& out) {
  const Taken taken(a, out, extents, {});
  return executor.run(MergeJob{coo_entries(a, extents, taken.payloads[0]),
                               coo_entries(b, extents, {}),
                               taken.out,
                               false,
                               {}});
}

Index take_subgraph(const Executor& executor, const Arguments& graph, const Extents& extents,
                    const Argument& vertices, bool relabels, const Arguments& out,
                    Optional positions) {
  vertices.mask();
  const Taken taken(graph, out, {INT64_MAX, INT64_MAX}, positions);
  return executor.run(SubgraphJob{coo_entries(graph, extents, taken.payloads[0]), vertices.key(),
                                  vertices.kind == Argument::Kind::boolean, relabels, taken.out});
}

Index take_top_k(const Executor& executor, const Arguments& matrix, const Argument& scores, Index k,
                 const Arguments& out, Optional positions) {
  scores.require_length_of(*matrix.at(1));
  const Taken taken(matrix, out, {INT64_MAX, INT64_MAX}, positions);
  return executor.run(TopKJob{csr_entries(matrix, taken.payloads[0]), scores.key(), k, taken.out});
}

Index count_sample(const Executor& executor, const Arguments& matrix, const Argument& rows,
                   Index fanout) {
  const Entries entries = csr_entries(matrix, {});
  return executor.run(SampleJob{entries, rows.id_key(entries.row.extent), fanout, 0, {}});
}

void take_sample(const Executor& executor, const Arguments& matrix, const Argument& rows,
                 Index fanout, std::uint64_t seed, const Arguments& out, Optional positions) {
  const Taken taken(matrix, out, {INT64_MAX, INT64_MAX}, positions);
  const Entries entries = csr_entries(matrix, taken.payloads[0]);
  executor.run(SampleJob{entries, rows.id_key(entries.row.extent), fanout, seed, taken.out});
}

}  // namespace

void bind_edge_sets(nb::module_& module) {
  module.def("find_edges", find_positions);
  module.def("merge", unite);
  module.def("difference", subtract);
  module.def("subgraph", take_subgraph);
  module.def("top_k", take_top_k);
  module.def("count_sample", count_sample);
  module.def("sample", take_sample);
}

}  // namespace zipstride::detail::python
