#include "../../include/detail/graph/jobs.hpp"
#include "module.hpp"

namespace zipstride::detail::python {
namespace {

using Loops = CoalesceJob::Loops;

Index coalesce_in_place(const Executor& executor, const Arguments& ids, const Extents& extents,
                        const Arguments& payloads, const std::vector<Reducer>& reducers,
                        Optional counts, Optional entry_map) {
  Keys keys(ids, extents);
  const Payloads<1> columns({payloads}, {ids[0]}, reducers);
  CoalesceJob job;
  job.keys = keys.set();
  job.payloads = columns[0];
  job.reductions = columns.reductions();
  job.counts = optional_ids(counts);
  job.entry_map = optional_ids(entry_map);
  return executor.run(job);
}

// In `entry_map`, each entry is followed by its mirror image.
Index coalesce_mirrored(const Executor& executor, const Arguments& ids, Index extent,
                        const Arguments& payloads, const std::vector<Reducer>& reducers,
                        Loops loops, const Arguments& ids_out, const Arguments& payloads_out,
                        Optional entry_map) {
  Keys source(ids, {extent, extent}), keys(ids_out, {extent, extent});
  const Payloads<2> columns({payloads, payloads_out}, {ids[0], ids_out[0]}, reducers);
  CoalesceJob job;
  job.keys = keys.set();
  job.payloads = columns[1];
  job.reductions = columns.reductions();
  job.entry_map = optional_ids(entry_map);
  job.source = source.set();
  job.source_payloads = columns[0];
  job.mirrored = true;
  job.loops = loops;
  return executor.run(job);
}

// Removes the entries that `mask` names or, without one, the self-loops.
Index filter_entries(const Executor& executor, const Arguments& ids, const Arguments& payloads,
                     Optional mask) {
  Keys keys(ids, {0, 0});  // A filter does not check them.
  Arguments all = ids;
  all.insert(all.end(), payloads.begin(), payloads.end());
  const Payloads<1> columns({all}, {ids[0]});
  FilterJob job;
  job.ids = keys.set();
  job.columns = columns[0];
  if (mask) {
    job.mask = (*mask)->mask();
    (*mask)->require_length_of(*ids[0]);
  }
  return executor.run(job);
}

// `ids` are the rows and the columns or, with `source`, the indices of the CSR to transpose.
void compress_entries(const Executor& executor, const Arguments& ids, const Extents& extents,
                      Optional source, const Arguments& payloads, const Argument& offsets,
                      const Argument& indices, const Arguments& payloads_out) {
  Keys keys(ids, extents);
  const Payloads<2> columns({payloads, payloads_out}, {ids[0], &indices});
  executor.run(CompressJob{
      keys.set(), optional_ids(source), columns[0], offsets.ids(), indices.ids(), columns[1], {}});
}

void expand_offsets(const Executor& executor, const Argument& offsets, const Argument& indices,
                    Index extent, const Arguments& payloads, const Argument& rows,
                    const Argument& cols, const Arguments& payloads_out) {
  Keys keys({&indices}, {extent});
  const Payloads<2> columns({payloads, payloads_out}, {&indices, &cols});
  executor.run(ExpandJob{offsets.ids(), keys.set(), columns[0], rows.id_key(offsets.length() - 1),
                         cols.ids(), columns[1]});
}

void find_offsets(const Executor& executor, const Argument& rows, const Argument& offsets) {
  executor.run(OffsetsJob{Keys({&rows}, {offsets.length() - 1}).set(), offsets.ids()});
}

void count_ids(const Executor& executor, const Argument& ids, const Argument& counts) {
  executor.run(DegreesJob{Keys({&ids}, {counts.length()}).set(), counts.ids()});
}

bool are_distinct(const Executor& executor, const Arguments& ids, const Extents& extents) {
  return executor.run(DistinctJob{Keys(ids, extents).set()});
}

Index renumber_ids(const Executor& executor, const Arguments& ids, const Arguments& new_ids,
                   const Argument& original) {
  for (const Argument* column : ids) {
    column->ids();
    if (!(column->type == ids[0]->type))
      type_error(column->name, " must have the dtype of ", ids[0]->name);
  }
  std::vector<Ids> outputs;
  for (const Argument* column : new_ids) outputs.push_back(column->ids());
  return executor.run(
      RenumberJob{Keys(ids).set(), span_of(std::as_const(outputs)), original.ids()});
}

}  // namespace

void bind_graphs(nb::module_& module) {
  nb::enum_<Loops>(module, "SelfLoops")
      .value("keep", Loops::halved)
      .value("mirror", Loops::merged)
      .value("remove", Loops::dropped);
  module.def("coalesce", coalesce_in_place);
  module.def("symmetrize", coalesce_mirrored);
  module.def("filter", filter_entries);
  module.def("compress", compress_entries);
  module.def("expand", expand_offsets);
  module.def("offsets", find_offsets);
  module.def("degrees", count_ids);
  module.def("is_coalesced", are_distinct);
  module.def("renumber", renumber_ids);
}

}  // namespace zipstride::detail::python
