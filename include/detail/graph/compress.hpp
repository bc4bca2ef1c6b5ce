// COO to CSR: copy the entries to the output, with their rows in scratch, and sort them there.
//
// Under a tight limit even the rows do not fit. The output is then made in batches of equal size:
// each collects the entries that belong to its stretch, in input order, and sorts those.
// The host instead places the entries by counting, if it then has the room to sort any row.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "../data/overlap.hpp"
#include "../primitives/offsets.hpp"
#include "../sort/nested.hpp"
#include "../sort/select.hpp"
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

template <class Backend>
class Compressor {
 public:
  Compressor(const Backend& backend, const CompressJob& job)
      : backend_(backend), job_(job), size_(job.keys.size), major_(ids_of(job.keys.columns[0])) {
    if (!job.source) minor_ = ids_of(job.keys.columns[1]);
    sort_payloads_.reserve(job.payloads_out.count + 2);
  }

  void run() const {
    const Context& context = backend_.context;
    check_arguments();
    const Plan plan =
        plan_or_least(context.limit, [&](std::size_t limit) { return plan_within(limit); });
    if (job_.source) check_offsets(backend_, job_.source, size_);
    const bool sorted = inspect_ids(backend_, job_.keys);
    if (!admit(context, plan.bytes)) return;

    const Scratch scratch(backend_, sorted ? 0 : plan.bytes);
    if (sorted) {
      copy_to_output();
      fill_offsets(backend_, major_, size_, job_.offsets, job_.offsets.size - 1);
    } else if (plan.batch_size != size_ && can_count(plan.bytes)) {
      compress_by_counting(NestedScratch(context, scratch.data(), plan.bytes).unchecked());
    } else {
      Arena arena = scratch.arena();
      const Parts parts = take(arena, plan.batch_size, plan.sort_bytes);
      const NestedScratch nested(context, parts.sort_space, plan.sort_bytes);
      if (plan.batch_size == size_) {
        compress_all(parts.rows, nested);
      } else {
        compress_in_batches(parts, plan.batch_size, nested);
      }
    }
    backend_.finish();
  }

 private:
  using Space = typename Backend::space;

  struct Plan {
    std::size_t bytes, sort_bytes;
    Index batch_size;
  };

  struct Parts {
    Splitter* splitters = nullptr;
    unsigned long long* histograms = nullptr;
    Ids rows;
    Selection batch;
    void* sort_space = nullptr;
    std::size_t before_sort_space = 0;
  };

  // The sort of `size` entries of the output from `first`, whose rows are in scratch. It holds
  // until the next is asked for, and allocates nothing.
  SortJob batch_sort(const Ids& rows, Index first, Index size, bool narrowed = false) const {
    const int ordering_count = job_.keys.ordering_count;
    sort_keys_[0] = key_for_copy(rows, job_.keys.columns[0], narrowed);
    sort_payloads_.clear();
    if (ordering_count == 2) {
      sort_keys_[1] = key_for_copy(job_.indices.from(first), job_.keys.columns[1], narrowed);
    } else {
      sort_payloads_.push_back(job_.indices.from(first).column());
    }
    for (const Column& payload : job_.payloads_out) sort_payloads_.push_back(payload.from(first));
    if (job_.edge_ids) sort_payloads_.push_back(job_.edge_ids.from(first).column());
    return {{{sort_keys_, ordering_count}, ordering_count, size},
            span_of(std::as_const(sort_payloads_)),
            {}};
  }

  void check_arguments() const {
    const char* const call = backend_.context.call;
    require_offsets_for(call, job_.offsets.size, job_.keys.columns[0]);
    require_same_items(call, job_.payloads, job_.payloads_out);
    require_fits(call, "the offsets", job_.offsets, size_);
    require_fits(call, "the edge ids", job_.edge_ids, size_ - 1);
    require_fits(call, "the indices", job_.indices,
                 minor_ ? largest_id(job_.keys.columns[1]) : job_.source.size - 2);

    Operands inputs{
        {"the input's ids", major_.column(), size_},
        {"the input's ids", minor_.column(), size_},
        {"the input's offsets", job_.source.column(), max_of<Index>(job_.source.size, 0)}};
    inputs.add("an input payload", job_.payloads, size_);
    Operands outputs{{"the offsets", job_.offsets.column(), job_.offsets.size},
                     {"the indices", job_.indices.column(), size_},
                     {"the edge ids", job_.edge_ids.column(), size_}};
    outputs.add("an output payload", job_.payloads_out, size_);
    require_operands(call, inputs, outputs);
  }

  // The histograms, then a batch's selection, then its sort use the same space in turn.
  Parts take(Arena& arena, Index batch_size, std::size_t sort_bytes) const {
    Parts parts;
    const Index splitters = batch_size == size_ ? 0 : ceil_div(size_, batch_size) - 1;
    parts.splitters = arena.take<Splitter>(2 * splitters);
    Arena splitting = arena;
    parts.histograms = splitting.take<unsigned long long>(splitters * SelectPass::digits);
    parts.rows = take_ids(arena, batch_size, min_of(major_.width, id_width(job_.offsets.size - 1)));
    parts.before_sort_space = arena.used();
    Arena selecting = arena;
    if (splitters > 0) parts.batch = take_selection(backend_, selecting, size_);
    parts.sort_space = arena.take(static_cast<Index>(sort_bytes));
    arena.cover(splitting);
    arena.cover(selecting);
    return parts;
  }

  // Each batch costs a pass over the major ids, which is less than sorting it in pieces costs.
  std::optional<Plan> plan_within(std::size_t limit) const {
    const auto plan = fewest_batches(limit, false);
    return plan ? plan : fewest_batches(limit, true);
  }

  std::optional<Plan> fewest_batches(std::size_t limit, bool in_pieces) const {
    for (const int batches : {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64}) {
      const Index batch_size = ceil_div(size_, batches);
      Arena arena;
      const Parts parts = take(arena, batch_size, 0);
      if (arena.request() > limit) continue;
      const std::size_t room = limit_after(limit, parts.before_sort_space + scratch_alignment);
      const auto sort_bytes_of = [&](Index size) {
        return scratch_of<Space>(backend_.context, in_pieces ? room : no_limit,
                                 batch_sort(parts.rows, 0, size));
      };
      const std::size_t sort_bytes =
          max_of(sort_bytes_of(batch_size),
                 batch_size == size_ ? 0 : sort_bytes_of((size_ - 1) % batch_size + 1));
      if (sort_bytes > room) continue;
      Arena whole;
      take(whole, batch_size, sort_bytes);
      return Plan{whole.request(), sort_bytes, batch_size};
    }
    return std::nullopt;
  }

  void copy_to_output() const {
    if (minor_) {
      copy_ids(backend_, minor_, job_.indices, size_);
    } else {
      fill_rows(backend_, RowOfEntry{job_.source, job_.source.size - 1}, job_.indices, size_);
    }
    for (int i = 0; i < job_.payloads.count; ++i) {
      copy_items(backend_, job_.payloads[i], job_.payloads_out[i], size_);
    }
    if (job_.edge_ids) backend_.for_each(size_, NumberItem{narrow_column(job_.edge_ids.column())});
  }

  void compress_all(const Ids& rows, const NestedScratch& nested) const {
    copy_ids(backend_, major_, rows, size_);
    copy_to_output();
    // Fewer key bits nearly always take less scratch, but only the shape's are sure to fit.
    const Context context = nested.unchecked();
    const bool narrowed = scratch_of<Space>(context, context.limit,
                                            batch_sort(rows, 0, size_, true)) <= context.limit;
    dispatch<Space>(context, batch_sort(rows, 0, size_, narrowed));
    fill_offsets(backend_, rows, size_, job_.offsets, job_.offsets.size - 1);
  }

  // The sort of the columns within the rows [row, end), which hold `size` entries from `first`.
  SegmentedSortJob rows_sort(Index row, Index end, Index first, Index size) const {
    const SortJob sort = batch_sort(major_, first, size, true);
    return {{{sort_keys_ + 1, 1}, 1, size},
            sort.payloads,
            {job_.offsets.from(row), end - row, size, first}};
  }

  Index rows_batch() const { return ceil_div(size_, 16); }

  // Less than these two sorts takes less scratch, give or take the rounding that the margin covers.
  bool can_count(std::size_t bytes) const {
    if (!std::is_same_v<Space, HostSpace>) return false;
    const auto fits = [&](const SegmentedSortJob& sort) {
      return scratch_of<Space>(backend_.context, bytes / 2, sort) <= bytes / 2;
    };
    return job_.keys.ordering_count == 1 ||
           (fits(rows_sort(0, 1, 0, size_)) &&
            fits(rows_sort(0, job_.offsets.size - 1, 0, rows_batch())));
  }

  void compress_by_counting([[maybe_unused]] const Context& context) const {
    if constexpr (std::is_same_v<Space, HostSpace>) {
      place_rows(backend_, job_);
      const Ids& offsets = job_.offsets;
      for (Index row = 0, end = 0; job_.keys.ordering_count == 2 && offsets[row] < size_;
           row = end) {
        end = max_of(offsets.count_up_to(offsets[row] + rows_batch(), offsets.size) - 1, row + 1);
        if (offsets[end] > offsets[row])
          dispatch<Space>(context, rows_sort(row, end, offsets[row], offsets[end] - offsets[row]));
      }
    }
  }

  void compress_in_batches(const Parts& parts, Index batch_size,
                           const NestedScratch& nested) const {
    const EntryKeys keys = EntryKeys::of(job_.keys);
    const int count = static_cast<int>(ceil_div(size_, batch_size)) - 1;
    const Splitter* const splitters =
        find_splitters(backend_, keys, size_, batch_size, count, parts.splitters, parts.histograms);
    backend_.for_each(job_.offsets.size, ClearId{job_.offsets});

    const Selection& batch = parts.batch;
    for (int b = 0; b <= count; ++b) {
      const Index first = b * batch_size, size = min_of(batch_size, size_ - first);
      select(
          backend_, parts.batch,
          InBatch{keys, b > 0 ? splitters + b - 1 : nullptr, b < count ? splitters + b : nullptr});
      for_selected(backend_, batch,
                   GatherIds{major_,
                             minor_,
                             {job_.source, job_.source.size - 1},
                             parts.rows,
                             job_.indices.from(first),
                             job_.edge_ids.from(first)});
      for (int i = 0; i < job_.payloads.count; ++i) {
        copy_selected(backend_, batch, 0, size_, job_.payloads[i],
                      job_.payloads_out[i].from(first));
      }
      // A batch spans few rows, and inspecting its keys lets the sort skip the other bits.
      dispatch<Space>(nested.context(), batch_sort(parts.rows, first, size));
      backend_.for_each(job_.offsets.size, AddToOffset{parts.rows, size, job_.offsets});
    }
  }

  const Backend& backend_;
  const CompressJob& job_;
  Index size_;
  Ids major_, minor_;
  mutable Key sort_keys_[2];
  mutable std::vector<Column> sort_payloads_;
};

template <class Backend>
void execute(const Backend& backend, const CompressJob& job) {
  Compressor<Backend>(backend, job).run();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
