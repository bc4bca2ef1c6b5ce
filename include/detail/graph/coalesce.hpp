// Coalescing: sort, mark the head of each run, reduce each run into its head, and compact.
#pragma once

#include <vector>

#include "../data/overlap.hpp"
#include "../primitives/compact.hpp"
#include "../primitives/runs.hpp"
#include "../sort/nested.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct CopyLastToHead {
  Selection heads;
  Column values;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index head, Index /*rank*/) const {
    const Index last = heads.next(head + 1) - 1;
    if (last == head) return;
    for (Index cell = 0; cell < values.cells; ++cell) {
      const Index offset = cell * values.cell_stride;
      memcpy(values.at(head) + offset, values.at(last) + offset, values.width);
    }
  }
};

struct WriteRunLength {
  Selection heads;
  Ids counts;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index head, Index rank) const {
    counts.set(rank, heads.next(head + 1) - head);
  }
};

struct WriteEntryMap {
  Selection heads;
  Ids permutation, entry_map;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    entry_map.set(permutation[i], heads.rank(i + 1) - 1);
  }
};

struct StartsRunOffDiagonal {
  StartsRun starts;
  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    return starts.keys[0][i] != starts.keys[1][i] && starts(i);
  }
};

// The scratch of the steps that follow the sort, which use the sort's own space again.
struct MergeSpace {
  Selection heads;
  void* partials = nullptr;
  StagingBuffer stage;

  template <class Backend>
  static MergeSpace take(const Backend& backend, Arena& arena, const CoalesceJob& job,
                         Span<const Column> columns, std::size_t limit) {
    MergeSpace space;
    space.heads = take_selection(backend, arena, job.keys.size);
    Index partials = 0;
    for (int i = 0; i < job.payloads.count; ++i) {
      const Index values = job.payloads[i].item_bytes() / job.reductions[i].type.width;
      partials = max_of(partials, values * job.reductions[i].partial_bytes());
    }
    Arena folding = arena;
    space.partials = folding.take(partials * FoldTask::slots(job.keys.size));
    space.stage = StagingBuffer::take(backend, arena, columns, job.keys.size, limit);
    arena.cover(folding);
    return space;
  }
};

template <class Backend>
class Coalescer {
 public:
  Coalescer(const Backend& backend, const CoalesceJob& job)
      : backend_(backend), job_(job), size_(job.keys.size) {
    for (const Key& key : job.keys.columns) columns_.push_back(key.column);
    columns_.insert(columns_.end(), job.payloads.begin(), job.payloads.end());
  }

  Index run() const {
    const Context& context = backend_.context;
    check_arguments();
    const NestedPlan plan = plan_nested(
        backend_, [&](Arena& arena) { return sort_job(arena); },
        [&](Arena& arena, std::size_t limit) {
          MergeSpace::take(backend_, arena, job_, columns(), limit);
        });
    if (copies()) inspect_ids(backend_, job_.source);
    if (!admit(context, plan.bytes)) return 0;

    const Scratch scratch(backend_, plan.bytes);
    Arena arena = scratch.arena();
    const SortJob sort = sort_job(arena);
    const NestedScratch nested(context, Arena(arena).take(0), plan.sort_bytes);
    const MergeSpace space = MergeSpace::take(backend_, arena, job_, columns(), context.limit);

    if (copies()) copy_source();
    dispatch<Space>(nested.context(), sort);
    const Index count = merge(space, sort.permutation);
    report_count(backend_, space.heads.total(), job_.count);
    backend_.finish();
    return count;
  }

 private:
  using Space = typename Backend::space;

  bool copies() const { return job_.source.columns.count != 0; }
  Span<const Column> columns() const { return span_of(columns_); }
  static Indices<2> shape_of(const KeySet& ids) {
    return {ids.columns[0].extent, ids.columns[1].extent};
  }
  Ids key(int k) const { return ids_of(job_.keys.columns[k]); }

  void check_arguments() const {
    const char* const call = backend_.context.call;
    require_fits(call, "the duplicate counts", job_.counts, size_);
    require_fits(call, "the entry map", job_.entry_map, size_ - 1);
    require_known_types(call, job_.reductions);
    for (int k = 0; k < job_.source.columns.count; ++k) {
      const Key& id = job_.source.columns[k];
      if (id.extent != job_.keys.columns[k].extent ||
          (job_.mirrored && id.extent != job_.keys.columns[1 - k].extent)) {
        fail<InvalidArgument>(call, "the input's shape is ", shape_of(job_.source),
                              ", and the output's ", shape_of(job_.keys), "; they must be the same",
                              job_.mirrored ? ", and square" : "");
      }
      require_length(call, "the output", size_, job_.source.size * (job_.mirrored ? 2 : 1));
      if (!job_.mirrored) continue;
      require_fits(call, "the output's rows", key(0), largest_id(id));
      require_fits(call, "the output's columns", key(1), largest_id(id));
    }
    require_same_items(call, job_.source_payloads, job_.payloads);
    Operands inputs, outputs;
    for (int k = 0; k < job_.source.columns.count + job_.source_payloads.count; ++k) {
      const Column& column = k < 2 ? job_.source.columns[k].column : job_.source_payloads[k - 2];
      require_length(call, "an input column", column.size, job_.source.size);
      if (job_.mirrored && same_column(column, columns_[k])) continue;  // The front of the output.
      inputs.push_back({k < 2 ? "the input's ids" : "an input payload", column, job_.source.size});
    }
    outputs.add("a column of the entries", columns(), size_);
    outputs.push_back({"the duplicate counts", job_.counts.column(), size_});
    outputs.push_back({"the entry map", job_.entry_map.column(), size_});
    require_operands(call, inputs, outputs);
  }

  SortJob sort_job(Arena& arena) const {
    return {job_.keys, job_.payloads,
            job_.entry_map ? take_ids(arena, size_, id_width(size_)) : Ids{}};
  }

  // An input that is the front of the output is spread from the back, each half into free space.
  void copy_source() const {
    bool in_place = same_column(job_.source.columns[0].column, columns_[0]) ||
                    same_column(job_.source.columns[1].column, columns_[1]);
    for (int i = 0; i < job_.payloads.count; ++i)
      in_place |= same_column(job_.source_payloads[i], job_.payloads[i]);
    for (Index end = job_.source.size, begin = 0; end > 0; end = begin) {
      begin = in_place && end > 1 ? ceil_div(end, 2) : 0;
      copy_source(begin, end - begin);
    }
  }

  // A mirror image follows its entry, so the runs of (i, j) and (j, i) hold the same values in
  // the same order, and any reducer gives a result that is symmetric to the bit.
  void copy_source(Index first, Index size) const {
    const int sides = job_.mirrored ? 2 : 1;
    for (int side = 0; side < sides; ++side) {
      for (int k = 0; k < 2; ++k) {
        const Ids from = ids_of(job_.source.columns[k ^ side]).from(first);
        Ids to = key(k).from(first * sides + side);
        to.stride *= sides;
        if (from.data != to.data) copy_ids(backend_, from, to, size);
      }
      for (int i = 0; i < job_.payloads.count; ++i) {
        const Column from = job_.source_payloads[i].from(first);
        Column to = job_.payloads[i].from(first * sides + side);
        to.stride *= sides;
        if (from.data != to.data) copy_items(backend_, from, to, size);
      }
    }
  }

  Index merge(const MergeSpace& space, const Ids& permutation) const {
    const Selection& heads = space.heads;
    select_run_heads(backend_, space.heads, job_.keys);
    if (job_.counts) for_selected(backend_, heads, WriteRunLength{heads, job_.counts});
    if (permutation) backend_.for_each(size_, WriteEntryMap{heads, permutation, job_.entry_map});
    Index count = count_of(backend_, space.heads);
    if (count == size_) return count;  // A mirrored self-loop is a duplicate, so there is none.

    for (int i = 0; i < job_.payloads.count; ++i)
      reduce(space, job_.payloads[i], job_.reductions[i]);
    if (job_.loops == CoalesceJob::Loops::dropped) {
      select(backend_, space.heads, StartsRunOffDiagonal{StartsRun(job_.keys)});
      count = count_of(backend_, space.heads);
    }
    compact(backend_, heads, columns(), space.stage);
    return count;
  }

  void reduce(const MergeSpace& space, const Column& payload, const Reduction& reduction) const {
    const Selection& heads = space.heads;
    if (reduction.op == Op::first || payload.item_bytes() == 0) return;
    if (reduction.op == Op::last)
      return for_selected(backend_, heads, CopyLastToHead{heads, payload});

    const Column values = split_cells(payload, payload.item_bytes() / reduction.type.width);
    const bool halved = job_.loops == CoalesceJob::Loops::halved;
    const FoldTask task{heads, values, space.partials, halved ? key(0) : Ids{},
                        halved ? key(1) : Ids{}};
    fold_runs(backend_, task, reduction);
  }

  const Backend& backend_;
  const CoalesceJob& job_;
  Index size_;
  std::vector<Column> columns_;
};

template <class Backend>
Index execute(const Backend& backend, const CoalesceJob& job) {
  return Coalescer<Backend>(backend, job).run();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
