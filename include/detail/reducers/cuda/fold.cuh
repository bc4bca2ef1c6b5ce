// The fold on the device. A thread folds one group of one cell, in order. Single values come
// through shared memory; rows of features are read where they lie, by neighbouring threads.
#pragma once

#include "../folder.hpp"
#include "run_tile.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class P>
inline constexpr int fold_blocks = sizeof(P) <= 8    ? 4
                                   : sizeof(P) <= 16 ? 2
                                                     : 1;

// Each thread's places among the items that a tile reaches.
using ReachShare = Share<fold_reach / Tiling::threads>;

// Gives the offset in the input of each item of the share.
template <class Take>
__device__ __forceinline__ void find_sources(const FoldPlan& plan, Index first,
                                             const ReachShare& share, const Take& take) {
  if (plan.sources) {
    Word sources[fold_reach / Tiling::threads] = {};
    load_column<AnyColumns>(plan.sources.narrow(), first, share, sources);
    share.for_slots([&](int k) { take(k, plan.source_offset(sources[k])); });
  } else {
    const Index offset = (first + share.first) * plan.from_stride;
    share.for_slots([&](int k) { take(k, offset + k * warp_threads * plan.from_stride); });
  }
}

// Calls take(k, weight) for each item of the share.
template <class Rule, class Take>
__device__ __forceinline__ void find_weights(const Folder<Rule>& folder, Index first,
                                             const ReachShare& share, const Take& take) {
  if constexpr (Folder<Rule>::weighs) {
    const Column& column = folder.plan.weights;
    if (column.width == 0) return;
    typename Rule::Partial weights[fold_reach / Tiling::threads] = {};
    folder.with_weight_reader([&](const auto read) {
      share.for_items_slowly([&](int k) { weights[k] = read(column.at(first + share.place(k))); });
    });
    share.for_slots([&](int k) { take(k, weights[k]); });
  }
}

// One cell of the items that a tile reaches. Gaps spread groups of equal length over the banks.
template <class P>
struct StagedValues {
  SharedArray<P, fold_reach + fold_reach / warp_threads + 1> values;

  __device__ P& operator[](unsigned place) { return values[place + place / warp_threads]; }

  // Of every `step`-th of `size` values.
  template <class Op>
  __device__ __forceinline__ P fold(const Op& op, unsigned place, unsigned size, unsigned step) {
    P total = (*this)[place];
    const unsigned end = place + size;
    place += step;
    if (step == 1 && size > RunTile::short_group) {  // Between two gaps, addresses are constants.
#pragma unroll 1
      for (; place % 8 != 0; ++place) total = op(total, (*this)[place]);
#pragma unroll 1
      for (; place + 8 <= end; place += 8) {
        const P* const eight = &(*this)[place];
        for (int i = 0; i < 8; ++i) total = op(total, eight[i]);
      }
    }
#pragma unroll 1
    for (; place < end; place += step) total = op(total, (*this)[place]);
    return total;
  }

  template <class Rule>
  __device__ __forceinline__ void load(const Folder<Rule>& folder, const RunTile& tile,
                                       const char* from) {
    const ReachShare share(tile.reach());
    if (!share.has(0)) return;
    P* const slots = &(*this)[share.first];  // A thread's places are a warp, and a gap, apart.
    if (folder.reads_dense) {
      const P* const dense = reinterpret_cast<const P*>(from) + tile.first + share.first;
      return share.for_items(
          [&](int k) { slots[k * (warp_threads + 1)] = dense[k * warp_threads]; });
    }
    Index offsets[fold_reach / Tiling::threads];
    P loaded[fold_reach / Tiling::threads] = {};
    find_sources(folder.plan, tile.first, share, [&](int k, Index offset) { offsets[k] = offset; });
    folder.rule.with_reader([&](const auto read) {
      share.for_items_slowly([&](int k) { loaded[k] = read(from + offsets[k]); });
    });
    find_weights(folder, tile.first, share,
                 [&](int k, const P& weight) { loaded[k] = folder.weighed(loaded[k], weight); });
    share.for_slots([&](int k) {
      slots[k * (warp_threads + 1)] = folder.placed(loaded[k], tile.first + share.place(k));
    });
  }
};

// Waits until no tile has yet to read the items from `first` up to `last`.
__device__ inline void await_readers(const TileChain& chain, Index first, Index last) {
  for (Index tile = max_of<Index>(first - fold_group, 0) / Tiling::items;
       tile <= last / Tiling::items; ++tile)
    chain.await_read(tile, 1);
}

// Most runs are short, and most results go to their run's row as they are. Those take few steps.
template <class Rule, class P>
__device__ __forceinline__ void fold_short_runs(const Folder<Rule>& folder, const RunTile& tile,
                                                StagedValues<P>& values, char* to) {
  const FoldPlan& plan = folder.plan;
  StagedValues<P>& staged = *opaque_shared(&values);
  P* const results = opaque(reinterpret_cast<P*>(to) + tile.first_run);
  __builtin_assume(__isGlobal(results));
  const bool has_loops = static_cast<bool>(plan.loop_rows);
  folder.rule.with_operator([&](const auto& op) {
    const auto single = [&](unsigned j, int place) { results[j] = staged[place]; };
    tile.for_short_runs(single, [&](unsigned j, int place, int size) {
      if (size <= 0) {
        if (plan.if_empty.width != 0) results[j] = load_as<P>(plan.if_empty.bytes);
        return;
      }
      P total = staged[place];
      const P second = staged[place + 1];
      // A run that holds each item twice begins with two equal values, which few others do.
      const bool may_be_loop = has_loops && !(total < second || second < total);
      const int step = may_be_loop ? plan.step_in({tile.first_run + j, 0, size}) : 1;
      if (step == 1) total = op(total, second);
#pragma unroll 1
      for (int i = place + 2; i < place + size; i += step) total = op(total, staged[i]);
      results[j] = total;
    });
  });
}

// With a chain, the results replace the first items of the input.
template <class Rule>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Tiling::threads,
                                                   fold_blocks<typename Rule::Partial>)
    fold_values_kernel(const __grid_constant__ Folder<Rule> folder, const Index tiles,
                       const Divisor per_cell, const TileChain chain) {
  using P = typename Rule::Partial;
  __shared__ RunTile::Storage listing;
  __shared__ StagedValues<P> staged;
  const FoldPlan& plan = folder.plan;
  for (Index turn = blockIdx.x; turn < tiles * plan.cells.size(); turn += gridDim.x) {
    // Find the tile's runs, and stage their values.
    Index cell = 0, number = turn;
    OffsetPair at;
    if (turn >= tiles) {
      cell = per_cell(turn), number -= cell * tiles;
      at = plan.cells.place(cell);
    }
    number = chain.next_tile(number);
    const RunTile tile(listing, plan.runs, number, Tiling::items);
    __syncthreads();
    const bool stays = chain && tile.first_run == tile.first && tile.runs == tile.reach();
    if (!stays) staged.load(folder, tile, plan.from + at.source);
    if (chain) chain.mark_read(number, 1);
    if (stays) continue;
    if (chain && threadIdx.x == 0 && tile.runs != 0)
      await_readers(chain, tile.first_run, tile.first_run + tile.runs - 1);
    __syncthreads();

    // Fold each group, and write its result or pass it up.
    const bool is_plain = folder.writes_dense && tile.first_run + tile.runs <= plan.output_rows;
    if constexpr (std::is_arithmetic_v<P> && sizeof(P) <= 8) {
      if (is_plain) fold_short_runs(folder, tile, staged, plan.to + at.target);
    }
    const auto fold_group_of = [&](const Run& run, int place, int size) {
      const int step = plan.step_in(run);
      P total = staged[place];
      if (size > 1)
        folder.rule.with_operator(
            [&](const auto& op) { total = staged.fold(op, place, size, step); });
      if (run.size() > fold_group) {
        folder.partials_of(run, tile.first + place)[cell] = total;
        if (!folder.pass_up(run, tile.first + place, cell, 1)) return;
        if (chain) await_readers(chain, run.number, run.number);
        total = folder.partials_of(run, run.begin)[cell];
      }
      char* const to = plan.output_of(run);
      if (to == nullptr) return;
      if (size <= 0) return plan.if_empty.write(to + at.target);
      folder.write(to + at.target, total, folder.count_of(run, step));
    };
    tile.for_groups(0, fold_group_of, !is_plain);
  }
}

// What a thread does with its cells of a group of rows.
template <class Rule, int Width>
struct RowFolder {
  using P = typename Rule::Partial;
  using Values = Cells<P, Width>;
  static constexpr int batch = sizeof(Values) <= 8 ? 8 : sizeof(Values) <= 16 ? 4 : 1;

  struct Storage {
    Index offsets[fold_reach];
    std::conditional_t<Folder<Rule>::weighs, P[fold_reach], char> weights;
  };

  const Folder<Rule>& folder;
  const Storage& items;

  // Loads the first `count` of a batch of rows, `step` places apart.
  __device__ __forceinline__ void load(const char* from, int place, int step, int count,
                                       Values (&rows)[batch]) const {
    const auto each = [&](const auto& read) {
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (k < count) rows[k] = read(from + items.offsets[place + k * step]);
      }
    };
    if constexpr (Width == 1) {
      folder.rule.with_reader(
          [&](const auto read) { each([&](const char* at) { return Values{{read(at)}}; }); });
    } else if (folder.rule.in.width == sizeof(P)) {
      each([](const char* at) { return load_as<Values>(at); });
    } else {
      each([brain = folder.rule.in.is_brain()](const char* at) {
        const auto bits = load_as<Cells<std::uint16_t, Width>>(at);
        Values values;
        for (int c = 0; c < Width; ++c) {
          values.of[c] = brain ? float{bit_cast<ShortFloat<true>>(bits.of[c])}
                               : float{bit_cast<ShortFloat<false>>(bits.of[c])};
        }
        return values;
      });
    }
  }

  __device__ __forceinline__ Values fold(const char* from, Index first, int place, int size,
                                         int step) const {
    Values total{};
#pragma unroll 1
    for (int done = 0; done < size; done += batch * step) {
      const int count = (size - done + step - 1) >> (step - 1);
      Values rows[batch] = {};
      load(from, place + done, step, count, rows);
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        const int at = min_of(place + done + k * step, fold_reach - 1);
        for (P& value : rows[k].of) value = folder.placed(value, first + at);
        if constexpr (Folder<Rule>::weighs) {
          const P weight = items.weights[at];
          for (P& value : rows[k].of) value = folder.weighed(value, weight);
        }
      }
      folder.rule.with_operator([&](const auto& op) {
#pragma unroll
        for (int k = 0; k < batch; ++k) {
          if (k >= count) continue;
          for (int c = 0; c < Width; ++c)
            total.of[c] = k == 0 && done == 0 ? rows[k].of[c] : op(total.of[c], rows[k].of[c]);
        }
      });
    }
    return total;
  }

  __device__ __forceinline__ void write(char* to, const Values& total, Index count) const {
    if constexpr (Width > 1) {
      if (folder.rule.writes_bits() && !folder.plan.joins_output) return store_as(to, total);
    }
    Values rest = total;
#pragma unroll 1
    for (int c = 0; c < Width; ++c) {
      folder.write(to + c * folder.plan.cells[0].target, rest.of[0], count);
      for (int i = 0; i + 1 < Width; ++i) rest.of[i] = rest.of[i + 1];
    }
  }
};

// A team of `1 << team_bits` threads takes a group of rows.
template <class Rule, int Width>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Tiling::threads,
                                                   fold_blocks<typename Rule::Partial>)
    fold_rows_kernel(const __grid_constant__ Folder<Rule> folder, const int steps,
                     const int team_bits) {
  using Rows = RowFolder<Rule, Width>;
  __shared__ RunTile::Storage listing;
  __shared__ typename Rows::Storage items;
  const FoldPlan& plan = folder.plan;
  const Rows rows{folder, items};
  for (Index number = blockIdx.x; number * steps < plan.runs.steps(); number += gridDim.x) {
    // Find the tile's runs, and note where their rows lie and what they weigh.
    const RunTile tile(listing, plan.runs, number, steps);
    __syncthreads();
    const ReachShare share(tile.reach());
    find_sources(plan, tile.first, share,
                 [&](int k, Index offset) { items.offsets[share.place(k)] = offset; });
    if constexpr (Folder<Rule>::weighs) {
      share.for_slots([&](int k) { items.weights[share.place(k)] = 1; });
      find_weights(folder, tile.first, share,
                   [&](int k, auto weight) { items.weights[share.place(k)] = weight; });
    }
    __syncthreads();

    // Fold each group, and write its result or pass it up.
    tile.for_groups(team_bits, [&](const Run& run, int place, int size) {
      if (plan.place == FoldPlan::Place::head && run.size() == 1) return;
      char* const to = plan.output_of(run);
      const int step = plan.step_in(run), team = 1 << team_bits;
      if (to == nullptr) return;
      for (Index cell = (threadIdx.x & (team - 1)) * Width; cell < plan.cells.size();
           cell += team * Width) {
        const OffsetPair at = plan.cells.place(cell);
        auto total = rows.fold(plan.from + at.source, tile.first, place, size, step);
        if (run.size() > fold_group) {
          for (int c = 0; c < Width; ++c)
            folder.partials_of(run, tile.first + place)[cell + c] = total.of[c];
          if (!folder.pass_up(run, tile.first + place, cell, Width)) continue;
          for (int c = 0; c < Width; ++c)
            total.of[c] = folder.partials_of(run, run.begin)[cell + c];
        }
        if (size > 0) {
          rows.write(to + at.target, total, folder.count_of(run, step));
        } else {
          for (int c = 0; c < Width; ++c)
            plan.if_empty.write(to + at.target + c * plan.cells[0].target);
        }
      }
    });
  }
}

// Whether rows of floats can move four values at a time.
inline bool moves_in_vectors(const FoldPlan& plan, const NumberRule<float>& rule) {
  const auto aligned = [](const char* data, Index stride, Index cell_stride, DType type) {
    return type.is_real() && type.width <= 4 && cell_stride == type.width &&
           (reinterpret_cast<std::uintptr_t>(data) | stride) % (4 * type.width) == 0;
  };
  return plan.cells.count() == 1 && plan.cells.size() % 4 == 0 &&
         aligned(plan.from, plan.from_stride, plan.cells[0].source, rule.in) &&
         aligned(plan.to, plan.to_stride, plan.cells[0].target, rule.out);
}

template <int Width, class Rule>
void fold_rows(const CudaBackend& backend, const Folder<Rule>& folder) {
  const FoldPlan& plan = folder.plan;
  const int team_bits =
      min_of(bit_width(ceil_div(plan.cells.size(), Width) - 1), bit_width(Tiling::threads - 1));
  // Short tiles give a small input enough blocks to fill a GPU.
  constexpr Index enough_blocks = 1024;
  const auto steps =
      static_cast<int>(std::clamp<Index>(plan.runs.steps() / enough_blocks / fold_group, 1,
                                         Tiling::items / fold_group) *
                       fold_group);
  backend.launch(fold_rows_kernel<Rule, Width>, ceil_div(plan.runs.steps(), steps), Tiling::threads,
                 folder, steps, team_bits);
}

template <class Rule>
void run(const CudaBackend& backend, const FoldJob<Rule>& job, const Plan& /*plan*/,
         Arena& /*arena*/) {
  const FoldPlan& plan = job.plan;
  if (plan.runs.steps() == 0) return;
  const Folder<Rule> folder(backend, job, Arena(plan.scratch));
  if constexpr (sizeof(typename Rule::Partial) <= widest_staged) {
    if (plan.by_cell() && plan.place != FoldPlan::Place::head) {
      const Index tiles = ceil_div(plan.runs.steps(), Tiling::items);
      return backend.launch(
          fold_values_kernel<Rule>, tiles * plan.cells.size(), Tiling::threads, folder, tiles,
          Divisor(tiles),
          plan.from == plan.to ? TileChain(backend, folder.scratch.chain, tiles) : TileChain());
    }
  }
  if constexpr (std::is_same_v<Rule, NumberRule<float>>) {
    if (moves_in_vectors(plan, job.rule)) return fold_rows<4>(backend, folder);
  }
  fold_rows<1>(backend, folder);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
