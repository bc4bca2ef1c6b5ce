// The work of Groups and Graph, whose arrays were checked and sorted when they were made. A matrix
// is its offsets, its indices, and the position at which each entry was given.
#include <nanobind/stl/function.h>
#include <nanobind/stl/pair.h>

#include <zipstride/aggregate.hpp>
#include <zipstride/edge_sets.hpp>
#include <zipstride/gather.hpp>
#include <zipstride/subgraph.hpp>

#include "../../include/detail/graph/batch.hpp"
#include "module.hpp"

namespace zipstride::detail::python {
namespace {

template <class Exec, class... Payload>
auto matrix_on(const Exec& exec, const Arguments& matrix, const Payload&... payload) {
  return csr(matrix.at(0)->ids().on(exec), matrix.at(1)->ids().on(exec), payload.on(exec)...);
}

// Turns positions in the matrix into those at which the entries were given.
template <class Exec>
void to_given_positions(const Exec& exec, const Arguments& matrix, const Argument& positions) {
  run_job(exec, "positions", LookUpJob{ids_of(matrix.at(2)->on(exec)), ids_of(positions.on(exec))});
}

// `weights` are in the order of the matrix.
void aggregate(const Executor& executor, const Arguments& matrix, Optional weights,
               const Argument& x, Reducer name, const Argument& out) {
  const AnyReducer reducer = reducer_for(name, weights ? out : x);
  if (weights && (is_integer(out.type) || out.holds(ElementType::Kind::boolean)))
    type_error("x or weights must hold floats");
  const std::vector<Elements> from = x.numbers(), to = out.numbers();
  executor.run_trusting([&](const auto& exec) {
    const auto rows =
        weights ? matrix_on(exec, matrix, (*weights)->key()) : matrix_on(exec, matrix);
    for (std::size_t part = 0; part < from.size(); ++part)
      zipstride::aggregate(exec, rows, from[part].on(exec), to.at(part).on(exec), reducer);
  });
}

void gather(const Executor& executor, const Argument& values, const Argument& ids,
            const Argument& out) {
  executor.run_trusting([&](const auto& exec) {
    zipstride::gather(exec, values.on(exec), ids.on(exec), out.on(exec));
  });
}

void edge_dots(const Executor& executor, const Arguments& matrix, const Argument& left,
               const Argument& right, const Argument& out) {
  require_same_items(left, right);
  const auto is_dense = [](const Argument& rows) {
    return rows.extents.rank() == 2 && (rows.extents[1] < 2 || rows.strides[1] == rows.type.bytes);
  };
  if (out.type != left.type || out.type.bytes < 4 || !is_dense(left) || !is_dense(right))
    value_error("dot products need dense rows of float32 or float64");
  executor.run_trusting([&](const auto& exec) {
    run_job(exec, "edge_dots",
            EdgeDotsJob{entries_of(matrix_on(exec, matrix), right.length()),
                        ids_of(matrix.at(2)->on(exec)), strided_of(left.on(exec)),
                        strided_of(right.on(exec)), column_of(out.on(exec))});
  });
}

void transpose_matrix(const Executor& executor, const Arguments& matrix, const Arguments& out) {
  executor.run_trusting([&](const auto& exec) {
    zipstride::transpose(exec, matrix_on(exec, matrix, *matrix.at(2)),
                         matrix_on(exec, out, *out.at(2)));
  });
}

// Sorts rows and columns into a matrix. One column of ids stands for both.
void compress(const Executor& executor, const Arguments& ids, const Extents& extents,
              const Arguments& out) {
  executor.run(ids, extents, [&](const auto& exec) {
    const auto edges = coo_on(exec, {ids.at(0), ids.back()}, {extents.at(0), extents.back()});
    zipstride::coo_to_csr(exec, edges, matrix_on(exec, out), EdgeIds{out.at(2)->on(exec)},
                          ids.size() == 1 ? CsrOrder::input : CsrOrder::sorted);
  });
}

void find(const Executor& executor, const Arguments& matrix, const Argument& u, const Argument& v,
          const Argument& positions) {
  v.as_long_as(u.ids()).ids();
  executor.run_trusting([&](const auto& exec) {
    zipstride::find_edges(exec, matrix_on(exec, matrix), u.on(exec), v.on(exec),
                          positions.on(exec));
    to_given_positions(exec, matrix, positions);
  });
}

using Counts = std::vector<Index>;

// `make_room(vertices, edges)` returns the batch's four arrays. Returns the counts for each hop.
std::pair<Counts, Counts> sample(const Executor& executor, const Arguments& matrix,
                                 const Argument& seeds, const Counts& fanouts, std::uint64_t seed,
                                 bool replace,
                                 const std::function<Arguments(Index, Index)>& make_room) {
  Arguments out;
  const BatchCounts counts = executor.run([&](const auto& exec) {
    const auto take_room = [&](SampleSubgraphJob& job, Index vertices, Index edges) {
      out = make_room(vertices, edges);
      Ids* const outputs[] = {&job.vertices, &job.row, &job.col, &job.edges};
      for (std::size_t i = 0; i < std::size(outputs); ++i)
        *outputs[i] = ids_of(out.at(i)->on(exec));
    };
    return sample_batch(exec, matrix_on(exec, matrix), seeds.ids().on(exec), fanouts, seed, replace,
                        take_room);
  });
  const Argument edges = out.at(3)->first(counts.edges, 0);
  executor.run_trusting([&](const auto& exec) { to_given_positions(exec, matrix, edges); });
  return {counts.vertices_per_hop, counts.edges_per_hop};
}

// `out` has the rows, the columns and the positions.
Index induce(const Executor& executor, const Arguments& matrix, const Argument& vertices,
             const Arguments& out) {
  return executor.run([&](const auto& exec) {
    const auto taken = coo_on(exec, ids_in(out), unbounded);
    const Index count =
        zipstride::subgraph(exec.unchecked(), matrix_on(exec, matrix), vertices.on(exec), taken,
                            Relabel{}, EdgeIds{out.at(2)->on(exec)});
    to_given_positions(exec, matrix, out[2]->first(count, 0));
    return count;
  });
}

}  // namespace

void bind_prepared(nb::module_& module) {
  module.def("aggregate", aggregate);
  module.def("gather", gather);
  module.def("edge_dots", edge_dots);
  module.def("transpose_matrix", transpose_matrix);
  module.def("compress", compress);
  module.def("find", find);
  module.def("sample", sample);
  module.def("induce", induce);
}

}  // namespace zipstride::detail::python
