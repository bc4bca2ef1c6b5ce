#include <zipstride/filter.hpp>
#include <zipstride/graph_facts.hpp>
#include <zipstride/renumber.hpp>

#include "../../include/detail/nd/copy_jobs.hpp"
#include "module.hpp"

namespace zipstride::detail::python {
namespace {

using OptionalGraph = std::optional<Arguments>;

// Without `out`, it works in place.
void sort_coo(const Executor& executor, const Arguments& graph, const Extents& extents,
              CooOrder order, const OptionalGraph& out) {
  executor.run(ids_in(graph), extents, [&](const auto& exec) {
    if (!out) return zipstride::sort_coo(exec, coo_on(exec, graph, extents), order);
    const auto payloads = payloads_between(graph, *out);
    const auto in = coo_on(exec, graph, extents, payloads);
    zipstride::sort_coo(exec, in, coo_on(exec, *out, extents, payloads, 1), order);
  });
}

Index coalesce_in_place(const Executor& executor, const Arguments& graph, const Extents& extents,
                        const std::vector<Reducer>& reducers) {
  return executor.run(ids_in(graph), extents, [&](const auto& exec) {
    const Payloads<1> payloads({payloads_in(graph)}, {graph[0]}, reducers);
    return zipstride::coalesce(exec, coo_on(exec, graph, extents, payloads), payloads.reducers());
  });
}

Index coalesce(const Executor& executor, const Arguments& graph, const Extents& extents,
               const std::vector<Reducer>& reducers, const Arguments& out, Optional counts,
               Optional entry_map) {
  return executor.run(ids_in(graph), extents, [&](const auto& exec) {
    const auto payloads = payloads_between(graph, out, reducers);
    const auto in = coo_on(exec, graph, extents, payloads);
    const auto merged = coo_on(exec, out, extents, payloads, 1);
    return with_output<DuplicateCounts>(exec, counts, [&](const auto&... counted) {
      return with_output<EntryMap>(exec, entry_map, [&](const auto&... map) {
        return zipstride::coalesce(exec, in, merged, payloads.reducers(), counted..., map...);
      });
    });
  });
}

// A coalesce by any keys. With `numbers_last`, the last payload first gets each item's position.
Index unique(const Executor& executor, const Arguments& keys, const Arguments& given,
             const std::vector<Reducer>& reducers, const Arguments& keys_out, const Arguments& out,
             bool numbers_last, Optional counts, Optional entry_map) {
  if (keys.size() > max_rank) value_error("keys has more than ", max_rank, " columns");
  return executor.run([&](const auto& exec) {
    using Exec = std::decay_t<decltype(exec)>;
    auto key_columns = keys_of(keys_on(exec, keys));
    const auto key_outputs = columns_of(keys_on(exec, keys_out));
    const Payloads<2> payloads({given, out}, {keys[0], keys_out.at(0)}, reducers);
    const auto from = columns_of(payloads.on(exec)), to = columns_of(payloads.on(exec, 1));
    const auto reductions = any_reductions("unique", payloads.on(exec, 1), payloads.reducers());
    if (numbers_last) {
      const auto positions = given.back()->on(exec);
      run_job(exec, "unique", nd::IotaJob{output_of(positions), dtype_of(positions.type()), 0, 1});
    }
    const auto ids = [&](Optional output) {
      return output ? id_output<Exec>((*output)->on(exec)) : Ids{};
    };
    const SortJob sort{key_set(key_columns), span_of(from), {}, span_of(key_outputs), span_of(to)};
    return run_job(exec, "unique",
                   CoalesceJob{sort, {span_of(reductions), ids(counts), ids(entry_map)}});
  });
}

// In `entry_map`, each entry is followed by its mirror image.
Index symmetrize(const Executor& executor, const Arguments& graph, Index extent,
                 const std::vector<Reducer>& reducers, SelfLoops loops, const Arguments& out,
                 Optional entry_map) {
  const Extents extents{extent, extent};
  return executor.run(ids_in(graph), extents, [&](const auto& exec) {
    const auto payloads = payloads_between(graph, out, reducers);
    const auto in = coo_on(exec, graph, extents, payloads);
    const auto both_ways = coo_on(exec, out, extents, payloads, 1);
    return with_output<EntryMap>(exec, entry_map, [&](const auto&... map) {
      return zipstride::symmetrize(exec, in, both_ways, payloads.reducers(), loops, map...);
    });
  });
}

// Removes the entries that `mask` names or, without one, the self-loops.
Index remove_edges(const Executor& executor, const Arguments& graph, Optional mask) {
  return executor.run([&](const auto& exec) {
    const auto edges = coo_on(exec, graph, unbounded);
    if (!mask) return remove_self_loops(exec, edges);
    return zipstride::remove_edges(exec, edges, (*mask)->mask().as_long_as(*graph[0]).on(exec));
  });
}

// Returns the number of entries, which only reducers make fewer.
Index coo_to_csr(const Executor& executor, const Arguments& graph, const Extents& extents,
                 const std::optional<std::vector<Reducer>>& reducers, const Arguments& out) {
  return executor.run(ids_in(graph), extents, [&](const auto& exec) {
    const auto payloads = payloads_between(graph, out, reducers.value_or(std::vector<Reducer>()));
    const auto edges = coo_on(exec, graph, extents, payloads);
    const auto matrix = csr_on(exec, out, payloads, 1);
    if (reducers) return zipstride::coo_to_csr(exec, edges, matrix, payloads.reducers());
    zipstride::coo_to_csr(exec, edges, matrix);
    return edges.size();
  });
}

void transpose(const Executor& executor, const Arguments& matrix, const Arguments& out) {
  executor.run({matrix.at(1)}, {out.at(0)->length() - 1}, [&](const auto& exec) {
    const auto payloads = payloads_between(matrix, out);
    const auto in = csr_on(exec, matrix, payloads);
    zipstride::transpose(exec, in, csr_on(exec, out, payloads, 1));
  });
}

void csr_to_coo(const Executor& executor, const Arguments& matrix, const Extents& extents,
                const Arguments& out) {
  executor.run({matrix.at(1)}, {extents.at(1)}, [&](const auto& exec) {
    const auto payloads = payloads_between(matrix, out);
    const auto in = csr_on(exec, matrix, payloads);
    zipstride::csr_to_coo(exec, in, coo_on(exec, out, extents, payloads, 1));
  });
}

void offsets_from_sorted(const Executor& executor, const Argument& rows, const Argument& offsets) {
  executor.run({&rows}, {offsets.length() - 1}, [&](const auto& exec) {
    zipstride::offsets_from_sorted(exec, rows.ids().on(exec), offsets.on(exec));
  });
}

void degrees(const Executor& executor, const Argument& ids, const Argument& counts) {
  executor.run({&ids}, {counts.length()}, [&](const auto& exec) {
    zipstride::degrees(exec, ids.ids().on(exec), counts.on(exec));
  });
}

bool is_coalesced(const Executor& executor, const Arguments& ids, const Extents& extents) {
  return executor.run(ids, extents, [&](const auto& exec) {
    return zipstride::is_coalesced(exec, coo_on(exec, ids, extents));
  });
}

Index renumber(const Executor& executor, const Arguments& ids, const Arguments& new_ids,
               const Argument& original) {
  for (const Argument* column : ids) require_same_items(ids[0]->ids(), column->ids());
  return executor.run([&](const auto& exec) {
    const auto given = keys_on(exec, ids);
    return zipstride::renumber(exec, given, keys_on(exec, new_ids), original.on(exec));
  });
}

}  // namespace

void bind_graphs(nb::module_& module) {
  nb::enum_<CooOrder>(module, "CooOrder")
      .value("row_col", CooOrder::row_col)
      .value("col_row", CooOrder::col_row)
      .value("row", CooOrder::row);
  nb::enum_<SelfLoops>(module, "SelfLoops")
      .value("keep", SelfLoops::keep)
      .value("mirror", SelfLoops::mirror)
      .value("remove", SelfLoops::remove);
  module.def("sort_coo", sort_coo);
  module.def("coalesce_in_place", coalesce_in_place);
  module.def("coalesce", coalesce);
  module.def("unique", unique);
  module.def("symmetrize", symmetrize);
  module.def("remove_edges", remove_edges);
  module.def("coo_to_csr", coo_to_csr);
  module.def("transpose", transpose);
  module.def("csr_to_coo", csr_to_coo);
  module.def("offsets_from_sorted", offsets_from_sorted);
  module.def("degrees", degrees);
  module.def("is_coalesced", is_coalesced);
  module.def("renumber", renumber);
}

}  // namespace zipstride::detail::python
