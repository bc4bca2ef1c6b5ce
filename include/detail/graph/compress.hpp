// COO to CSR: sort the entries into the output, with their rows in scratch.
//
// Under a tight limit even the rows do not fit. The output is then made in batches of equal size:
// each collects the entries that belong to its stretch, in input order, and sorts those.
// The host instead places the entries by counting, if it then has the room to sort any row. It does
// so too where neighbouring entries have nearby rows, as in a mesh, since counting then stays in
// the cache.
#pragma once

#include <utility>
#include <vector>

#include "../data/overlap.hpp"
#include "../primitives/offsets.hpp"
#include "../primitives/select.hpp"
#include "../sort/inspect.hpp"
#include "../sort/nested.hpp"
#include "../sort/splitters.hpp"
#include "host/place_rows.hpp"
#include "jobs.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "../sort/segments.hpp"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct GatherIds {
  Ids major, minor;
  RowOfEntry source_row;  // Stands in for `minor` when the input is a CSR.
  Ids rows, indices, edge_ids;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i, Index rank) const {
    rows.set(rank, major[i]);
    indices.set(rank, minor ? minor[i] : source_row(i));
    if (edge_ids) edge_ids.set(rank, i);
  }
};

// Adds one sorted batch's share to each offset.
struct AddToOffset {
  Ids rows;
  Index size;
  Ids offsets;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index row) const {
    if (row <= rows[0]) return;
    offsets.set(row,
                offsets[row] + (row > rows[size - 1] ? size : rows.count_up_to(row - 1, size)));
  }
};

struct CompressPlan : KeyedPlan {
  enum class Way { copy, sort, sort_in_batches, count };

  Way way = Way::sort;
  Index batch_size = 0;
};

inline void add_operands(const char* call, const CompressJob& job, Operands& inputs,
                         Operands& outputs) {
  const Index size = job.keys.size;
  if (job.source) require_offsets(call, job.source.size);
  require_offsets_for(call, job.offsets.size, job.keys.columns[0]);
  require_same_items(call, job.payloads, job.payloads_out);
  require_fits(call, "the offsets", job.offsets, size);
  require_fits(call, "the edge ids", job.edge_ids, size - 1);
  require_fits(call, "the indices", job.indices,
               job.source ? job.source.size - 2 : largest_id(job.keys.columns[1]));

  inputs.add("the input's ids", job.keys);
  inputs.push_back({"the input's offsets", job.source.column(), max_of<Index>(job.source.size, 0)});
  inputs.add("an input payload", job.payloads, size);
  outputs.insert(outputs.end(), {{"the offsets", job.offsets.column(), job.offsets.size},
                                 {"the indices", job.indices.column(), size},
                                 {"the edge ids", job.edge_ids.column(), size}});
  outputs.add("an output payload", job.payloads_out, size);
}

inline void check(const Context& context, const CompressJob& job) {
  Operands inputs, outputs;
  add_operands(context.call, job, inputs, outputs);
  require_operands(context.call, inputs, outputs);
}

// The steps of a plan, with their scratch.
template <class Backend>
class Compressor {
 public:
  using Way = CompressPlan::Way;

  Compressor(const Backend& backend, const CompressJob& job, const CompressPlan& plan, Arena& arena)
      : backend_(backend),
        job_(job),
        plan_(plan),
        size_(job.keys.size),
        major_(ids_of(job.keys.columns[0])) {
    if (!job.source) minor_ = ids_of(job.keys.columns[1]);
    columns_.reserve(2 * job.payloads.count + 4);
    if (plan.way == Way::copy) rows_ = major_;
    if (plan.way == Way::sort) carve_for_sort(arena);
    if (plan.way == Way::sort_in_batches) carve_for_batches(arena);
    if (plan.way == Way::count) after_ = arena, nested_ = NestedSort::in_all_room(backend, arena);
  }

  // Where steps that follow may carve, and leave `rows` alone.
  Arena after() const { return after_; }

  // The row of each entry of the output, for the ways that have them. The others write the offsets.
  Ids rows() const { return plan_.way == Way::copy || plan_.way == Way::sort ? rows_ : Ids{}; }

  void write_entries() {
    if (plan_.way == Way::copy) return copy_entries();
    if (plan_.way == Way::sort_in_batches) return sort_in_batches();
    if (plan_.way == Way::count) return place_by_counting();
    if (job_.source) fill_rows(backend_, source_path(), job_.indices);
    nested_.run(backend_, whole_sort());
  }

  // Whether the host could sort the rows within `bytes`, after it has placed them. It sorts a
  // sixteenth of the entries at a time, or one longer row. Half of the room is asked for these two
  // extremes, so that the sizes between them fit too, however they are rounded.
  bool can_count(std::size_t bytes) {
    const auto fits = [&](const SegmentedSortJob& sort) {
      return scratch_of<HostSpace>(queuing(backend_.context), bytes / 2, sort) <= bytes / 2;
    };
    return job_.keys.ordering_count == 1 ||
           (fits(rows_sort(0, 1, 0, size_)) &&
            fits(rows_sort(0, job_.offsets.size - 1, 0, rows_batch())));
  }

 private:
  Path source_path() const { return {job_.source, job_.source.size - 1, size_}; }
  Index rows_batch() const { return ceil_div(size_, 16); }
  Index splitter_count() const { return ceil_div(size_, plan_.batch_size) - 1; }

  void take_rows(Arena& arena, Index size) {
    rows_ = take_ids(arena, size, min_of(major_.width, id_width(job_.offsets.size - 1)));
  }

  void carve_for_sort(Arena& arena) {
    take_rows(arena, size_);
    after_ = arena;
    nested_ = NestedSort(backend_, whole_sort(), arena);
  }

  // The histograms, then a batch's selection, then its sort use the same space in turn.
  void carve_for_batches(Arena& arena) {
    after_ = arena;
    splitters_ = arena.take<Splitter>(2 * splitter_count());
    Arena splitting = arena;
    histograms_ = splitting.take<unsigned long long>(splitter_count() * SplitterDigit::digits);
    take_rows(arena, plan_.batch_size);
    Arena selecting = arena, last_sort = arena;
    batch_ = take_selection(backend_, selecting, size_);
    // A batch spans few rows. The host need not wait to see that, and then skips their other bits.
    const auto keys =
        Backend::has_own_memory ? NestedSort::Keys::trusted : NestedSort::Keys::inspected;
    last_nested_ =
        NestedSort(backend_, batch_sort(0, (size_ - 1) % plan_.batch_size + 1), last_sort, keys);
    nested_ = NestedSort(backend_, batch_sort(0, plan_.batch_size), arena, keys);
    for (const Arena& other : {splitting, selecting, last_sort}) arena.cover(other);
  }

  // Each of these sorts holds until the next is asked for, and allocates nothing.

  // From the input to the output. The rows of a CSR are first written where they are sorted.
  SortJob whole_sort() {
    const int keys = job_.keys.columns.count,
              payloads = job_.payloads.count + (job_.source ? 1 : 0);
    columns_.assign({rows_.column(), job_.indices.column()});
    columns_.insert(columns_.end(), job_.payloads_out.begin(), job_.payloads_out.end());
    if (job_.source) columns_.push_back(job_.indices.column());
    columns_.insert(columns_.end(), job_.payloads.begin(), job_.payloads.end());
    const Column* const all = columns_.data();
    return {job_.keys,
            {all + keys + payloads, payloads},
            job_.edge_ids,
            {all, keys},
            {all + keys, payloads},
            plan_.counted};
  }

  // Of `size` entries of the output from `first`, whose rows are in scratch.
  SortJob batch_sort(Index first, Index size) {
    const int ordering_count = job_.keys.ordering_count;
    keys_[0] = key_for_copy(rows_, job_.keys.columns[0]);
    columns_.clear();
    if (ordering_count == 2) {
      keys_[1] = key_for_copy(job_.indices.from(first), job_.keys.columns[1]);
    } else {
      columns_.push_back(job_.indices.from(first).column());
    }
    for (const Column& payload : job_.payloads_out) columns_.push_back(payload.from(first));
    if (job_.edge_ids) columns_.push_back(job_.edge_ids.from(first).column());
    // The scratch was measured for the ranges of the shape.
    const KeySet keys{{keys_, ordering_count}, ordering_count, size};
    if (plan_.way == Way::sort_in_batches) keys.widen();
    return {keys, span_of(std::as_const(columns_))};
  }

  // Of the columns within the rows [row, end), which hold `size` entries from `first`.
  SegmentedSortJob rows_sort(Index row, Index end, Index first, Index size) {
    const SortJob sort = batch_sort(first, size);
    return {
        {{keys_ + 1, 1}, 1, size}, sort.payloads, {job_.offsets.from(row), end - row, size, first}};
  }

  void copy_entries() const {
    if (job_.source) {
      fill_rows(backend_, source_path(), job_.indices);
    } else {
      copy_column(backend_, minor_.column(), job_.indices.column(), size_);
    }
    for (int i = 0; i < job_.payloads.count; ++i)
      copy_items(backend_, job_.payloads[i], job_.payloads_out[i], size_);
    number_items(backend_, job_.edge_ids, size_);
  }

  void place_by_counting() {
    if constexpr (!Backend::has_own_memory) {
      place_rows(backend_, job_);
      const Ids& offsets = job_.offsets;
      for (Index row = 0, end = 0; job_.keys.ordering_count == 2 && offsets[row] < size_;
           row = end) {
        end = max_of(offsets.count_up_to(offsets[row] + rows_batch(), offsets.size) - 1, row + 1);
        if (offsets[end] > offsets[row])
          nested_.run(backend_, rows_sort(row, end, offsets[row], offsets[end] - offsets[row]));
      }
    }
  }

  void sort_in_batches() {
    const EntryKeys keys = EntryKeys::of(job_.keys);
    const auto count = static_cast<int>(splitter_count());
    const Splitter* const splitters =
        find_splitters(backend_, keys, size_, plan_.batch_size, count, splitters_, histograms_);
    clear_ids(backend_, job_.offsets, job_.offsets.size);
    for (int b = 0; b <= count; ++b) {
      const Index first = b * plan_.batch_size, size = min_of(plan_.batch_size, size_ - first);
      columns_.clear();
      for (const Column& payload : job_.payloads_out) columns_.push_back(payload.from(first));
      select_and_compact(
          backend_, batch_,
          InBatch{keys, b > 0 ? splitters + b - 1 : nullptr, b < count ? splitters + b : nullptr},
          {job_.payloads, span_of(std::as_const(columns_))});
      for_selected(backend_, batch_,
                   GatherIds{major_,
                             minor_,
                             {job_.source, job_.source.size - 1},
                             rows_,
                             job_.indices.from(first),
                             job_.edge_ids.from(first)});
      (b < count ? nested_ : last_nested_).run(backend_, batch_sort(first, size));
      backend_.for_each(job_.offsets.size, AddToOffset{rows_, size, job_.offsets});
    }
  }

  const Backend& backend_;
  const CompressJob& job_;
  const CompressPlan& plan_;
  Index size_;
  Ids major_, minor_, rows_;
  Key keys_[2];
  std::vector<Column> columns_;
  NestedSort nested_, last_nested_;
  Arena after_;
  Splitter* splitters_ = nullptr;
  unsigned long long* histograms_ = nullptr;
  Selection batch_;
};

// The plan with the fewest batches that fits the limit, or else the smallest. `carve(backend, plan,
// arena)` takes all the scratch of one.
template <class Backend, class Carve>
CompressPlan plan_batches(const Backend& backend, const CompressJob& job, const Carve& carve) {
  using Way = CompressPlan::Way;
  const Index size = job.keys.size;
  CompressPlan plan{plan_for_keys(backend, job.keys, no_limit)}, least = plan;
  // Each batch costs a pass over the major ids, which is less than sorting it in pieces costs. So
  // sorts are first given all the room that they like.
  const std::size_t limits[] = {no_limit, backend.context.limit};
  for (const std::size_t limit : limits) {
    Backend trial = backend;
    trial.context.limit = limit;
    for (const int batches : {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64}) {
      plan.batch_size = ceil_div(size, batches);
      plan.way = plan.batch_size == size ? Way::sort : Way::sort_in_batches;
      plan.bytes = measure([&](Arena& arena) { carve(trial, plan, arena); });
      if (plan.bytes <= backend.context.limit) return plan;
      if (plan.bytes < least.bytes) least = plan;
    }
  }
  return least;
}

template <class Backend>
CompressPlan plan(const Backend& backend, const CompressJob& job) {
  return plan_batches(backend, job,
                      [&](const Backend& trial, const CompressPlan& plan, Arena& arena) {
                        Compressor(trial, job, plan, arena);
                      });
}

// Checks the input, and takes a better way if it allows one.
template <class Backend>
void choose_way(const Backend& backend, const CompressJob& job, CompressPlan& plan,
                Findings<Backend>& findings, std::size_t room) {
  using Way = CompressPlan::Way;
  inspect_keys(findings, {job.keys}, plan, job.source);
  if (plan.sorted) {
    plan.way = Way::copy;
  } else if constexpr (!Backend::has_own_memory) {
    if (plan.way == Way::sort && !counting_is_faster(backend, job)) return;
    const CompressPlan counting{plan, Way::count};
    Arena none;
    if (Compressor(backend, job, counting, none).can_count(room)) plan = counting;
  }
}

template <class Backend>
void inspect(const Backend& backend, const CompressJob& job, CompressPlan& plan,
             Findings<Backend>& findings) {
  choose_way(backend, job, plan, findings, limit_after(plan.bytes, scratch_alignment));
  if (plan.sorted) plan.bytes = 0;
}

template <class Backend>
void run(const Backend& backend, const CompressJob& job, const CompressPlan& plan, Arena& arena) {
  Compressor compressor(backend, job, plan, arena);
  compressor.write_entries();
  if (const Ids rows = compressor.rows())
    fill_offsets(backend, rows, job.keys.size, job.offsets, job.offsets.size - 1);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
