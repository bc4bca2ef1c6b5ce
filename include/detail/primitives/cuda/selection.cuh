// The device's side of ../select.hpp.
#pragma once

#include "../selection.hpp"
#include "copy.cuh"
#include "tile_chain.cuh"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

static_assert(Tiling::warp_items == Selection::tile_items, "a warp takes a tile of a Selection");

// A bit for each of a thread's items of the tile from `first` that passes `test`. Bits of slots
// without an item are ignored. The whole warp calls this.
template <class Test>
__device__ unsigned test_share(const Test& test, Index first, const ThreadShare& share) {
  unsigned flags = 0;
#pragma unroll 2
  for (int k = 0; k < Tiling::thread_items; ++k) {
    if (share.has(k) && test(first + share.place(k))) flags |= 1U << k;
  }
  return flags;
}

__device__ inline unsigned test_share(const IsSelected& test, Index first,
                                      const ThreadShare& share) {
  const auto* const halves = reinterpret_cast<const unsigned*>(test.words + first / 64);
  unsigned flags = 0;
  share.for_items([&](int k) { flags |= (halves[share.place(k) / 32] >> lane_index() & 1) << k; });
  __syncwarp();  // These words may be about to be written again.
  return flags;
}

// The ranks of a thread's selected items, counted from the first of its warp.
struct RankedShare {
  unsigned flags = 0;
  int ranks[Tiling::thread_items];
  int warp_count = 0;
  unsigned half_word = 0;  // Lane k has the warp's bits for slot k.

  __device__ __forceinline__ RankedShare(unsigned tested, const ThreadShare& share) {
    const int items =
        min_of(max_of(share.left + warp_threads - 1, 0) / warp_threads, int{Tiling::thread_items});
    flags = tested & ((1U << items) - 1);
    share.for_slots([&](int k) { add(k, __ballot_sync(all_lanes, (flags >> k & 1) != 0)); });
  }

  // Of a selection that has been made, for the tile from item `first`.
  __device__ __forceinline__ RankedShare(const Selection& selection, Index first,
                                         const ThreadShare& share) {
    using Halves = Cells<unsigned, 4>;
    const auto* const own =
        reinterpret_cast<const Halves*>(selection.words + first / Selection::word_items) +
        2 * warp_index();
    Halves halves[2] = {};
    if (share.left + lane_index() > 0) halves[0] = own[0], halves[1] = own[1];
    share.for_slots([&](int k) {
      const unsigned lanes = halves[k / 4].of[k % 4];
      flags |= (lanes >> lane_index() & 1) << k;
      add(k, lanes);
    });
  }

  __device__ __forceinline__ void add(int k, unsigned lanes) {
    ranks[k] = warp_count + count_before(lanes);
    warp_count += __popc(lanes);
    if (lane_index() == k) half_word = lanes;
  }

  template <class F>
  __device__ __forceinline__ void for_selected(const F& f) const {
    ThreadShare::for_slots([&](int k) {
      if ((flags >> k & 1) != 0) f(k);
    });
  }
};

// The two dense 32-bit ids of a thread's items, in a full tile that is not the first. Where they
// decide what is selected, they stay in registers until they are moved.
struct HeldIds {
  HalfWord ids[2][Tiling::thread_items];

  // Returns a bit for each item whose ids differ from those before.
  __device__ __forceinline__ unsigned load(const char* const* columns, Index first) {
    HalfWord changes[Tiling::thread_items] = {};
    for (int c = 0; c < 2; ++c) {
      const HalfWord* const items = reinterpret_cast<const HalfWord*>(columns[c]) + first;
      ThreadShare::for_slots([&](int k) {
        ids[c][k] = items[k * warp_threads];
        changes[k] |= ids[c][k] ^ items[k * warp_threads - 1];
      });
    }
    unsigned flags = 0;
    ThreadShare::for_slots([&](int k) { flags |= unsigned{changes[k] != 0} << k; });
    return flags;
  }
};

// Gives the two columns, if `test` selects the items at which they change, and they suit HeldIds.
template <class Test>
void find_held_ids(const Test& /*test*/, const char** /*columns*/) {}

// Columns of 1, 2, 4 or 8 aligned bytes, which move while their items are selected.
struct MovedColumns {
  static constexpr int capacity = 8;
  NarrowColumn from[capacity], to[capacity];
  int count = 0;
  bool in_place = false;
  const char* ids[2] = {};         // The columns for HeldIds, if any.
  int held = 0;                    // How many of those, from the last, are the first to move.
  int dense_width[capacity] = {};  // 4 or 8, where both sides are dense.

  // Returns false for a column that must move on its own.
  bool add(const Column& source, const Column& target) {
    const Index width = source.width;
    if (count == capacity || source.cells != 1 || target.cells != 1 || width > 8 || width == 0 ||
        min_of(source.alignment(), target.alignment()) != width)
      return false;
    from[count] = narrow_column(source);
    to[count] = narrow_column(target);
    if (is_dense(from[count]) && is_dense(to[count])) dense_width[count] = from[count].width;
    ++count;
    return true;
  }

  // `first_rank` is that of the warp's first selected item.
  __device__ __forceinline__ void move(const TileChain& chain, Index tile, const ThreadShare& share,
                                       const RankedShare& ranked, Index first_rank, bool is_held,
                                       const HeldIds& own) const {
    // The warp's items land in at most two tiles, whose own items must have been read by then.
    const Index overwritten =
        (first_rank + (lane_index() == 0 ? 0 : ranked.warp_count - 1)) / Tiling::items;
    const bool awaits =
        in_place && lane_index() < 2 && ranked.warp_count != 0 && overwritten != tile;
    const auto meet = [&](int columns_read) {
      if (in_place) chain.mark_read(tile, columns_read);
      if (awaits) chain.await_read(overwritten, columns_read);
      __syncwarp();
    };
    const auto store = [&](int c, const auto& values, Index stride) {
      char* const target = opaque(to[c].data + first_rank * stride);
      __builtin_assume(__isGlobal(target));
      ranked.for_selected(
          [&](int k) { store_as(target + unsigned(ranked.ranks[k]) * stride, values[k]); });
    };
    if (is_held) {
      meet(held);
      if (held == 2) store(0, own.ids[0], sizeof(HalfWord));
      store(held - 1, own.ids[1], sizeof(HalfWord));
    }
#pragma unroll 1
    for (int c = is_held ? held : 0; c < count; ++c) {
      const auto move_as = [&](auto type, Index from_stride, Index to_stride) {
        using T = typename decltype(type)::type;
        const char* const source =
            from[c].data + (tile * Tiling::items + share.first) * from_stride;
        T values[Tiling::thread_items] = {};
        ranked.for_selected(
            [&](int k) { values[k] = load_as<T>(source + k * warp_threads * from_stride); });
        meet(c + 1);
        store(c, values, to_stride);
      };
      if (dense_width[c] == 4) {
        move_as(TypeTag<HalfWord>{}, 4, 4);
      } else if (dense_width[c] == 8) {
        move_as(TypeTag<Word>{}, 8, 8);
      } else {
        visit_width(from[c].width, [&](auto type) { move_as(type, from[c].stride, to[c].stride); });
      }
    }
  }
};

struct NoColumns {};

template <class Test, class Columns>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Tiling::threads, 4)
    select_kernel(const Selection selection, const LateCount items,
                  const __grid_constant__ Test test, const __grid_constant__ Columns columns,
                  const TileChain chain) {
  __shared__ unsigned warp_counts[Tiling::warps];
  const Index size = items.get(), last = size / Tiling::items;
  const int lane = lane_index(), warp = warp_index();
  for (Index turn = blockIdx.x; turn <= last; turn += gridDim.x) {
    // Flag and rank the items of each warp.
    const Index tile = chain.next_tile(turn), first = tile * Tiling::items;
    const ThreadShare share(Tiling::size_from(first, size));
    HeldIds held;
    bool is_held = false;
    unsigned flags = 0;
    if constexpr (!std::is_same_v<Columns, NoColumns>) {
      is_held = columns.held != 0 && tile != 0 && tile != last;
      if (is_held) flags = held.load(columns.ids, first + share.first);
    }
    const RankedShare ranked(is_held ? flags : test_share(test, first, share), share);
    if (lane == 0) warp_counts[warp] = ranked.warp_count;
    __syncthreads();

    // Add the counts of the warps and of the tiles before.
    const unsigned counted = lane < Tiling::warps ? warp_counts[lane] : 0;
    const Index count = warp_sum(counted), before = chain.sum_before(tile, count);
    const Index first_rank = before + warp_sum(lane < warp ? counted : 0);

    // Record the selection.
    if (const Index own = tile * Tiling::warps + warp; own <= size / Selection::tile_items) {
      auto* const halves =
          reinterpret_cast<unsigned*>(selection.words + own * Selection::tile_words);
      if (lane < Tiling::thread_items) halves[lane] = ranked.half_word;
      if (lane == 0) selection.before[own] = first_rank;
    }
    if (tile == last && threadIdx.x == 0) *selection.total = before + count;

    // Move the items. Until the first is dropped, those in place stay where they are.
    if constexpr (!std::is_same_v<Columns, NoColumns>) {
      if (count == 0 || (columns.in_place && before + count == first + share.size())) {
        chain.mark_read(tile, Columns::capacity);
      } else {
        columns.move(chain, tile, share, ranked, first_rank, is_held, held);
      }
    }
  }
}

inline std::size_t workspace_bytes(const CudaBackend& /*backend*/, Index size) {
  return TileChain::bytes(size / Tiling::items + 1);
}

template <class Test, class Columns>
void launch_select(const CudaBackend& backend, const Selection& selection, const Test& test,
                   const Columns& columns, const Index* late_size = nullptr) {
  const TileChain chain(backend, selection.workspace, selection.size / Tiling::items + 1);
  backend.launch(select_kernel<Test, Columns>,
                 backend.blocks_for({late_size, selection.size + 1}, Tiling::items),
                 Tiling::threads, selection, LateCount{late_size, selection.size}, test, columns,
                 chain);
}

// With `late_size`, only so many items exist.
template <class Test>
void select(const CudaBackend& backend, const Selection& selection, const Test& test,
            const Index* late_size = nullptr) {
  launch_select(backend, selection, test, NoColumns{}, late_size);
}

struct ToRank {
  Selection selection;

  __device__ bool find(Index i, Index& source, Index& target) const {
    if (!selection.has(i)) return false;
    source = i;
    target = selection.rank(i);
    return true;
  }
};

// A wide column is compacted in tiles of its own, whose units may be single bytes.
inline Index compaction_bytes(const CudaBackend& /*backend*/, Index size, Index widest,
                              std::size_t /*room*/) {
  return static_cast<Index>(TileChain::bytes(ceil_div(size * widest, UnitTiles::units)));
}

template <class Test>
void select_and_compact(const CudaBackend& backend, const Selection& selection, const Test& test,
                        const Compaction& columns) {
  const auto for_others = [&](MovedColumns& narrow, const auto& f) {
    for (int c = 0; c < columns.from.count; ++c) {
      if (!narrow.add(columns.from[c], columns.to[c])) f(columns.from[c], columns.to[c]);
    }
  };
  MovedColumns narrow{{}, {}, 0, columns.in_place()}, again = narrow;
  for_others(narrow, [](const Column& /*from*/, const Column& /*to*/) {});
  find_held_ids(test, narrow.ids);
  const auto is_id = [&](int c, int k) {
    return narrow.dense_width[c] == 4 && narrow.from[c].data == narrow.ids[k];
  };
  narrow.held = is_id(0, 0) && is_id(1, 1) ? 2 : is_id(0, 1) ? 1 : 0;
  launch_select(backend, selection, test, narrow);
  for_others(again, [&](const Column& from, const Column& to) {
    const UnitTiles tiles(from, to, {nullptr, selection.size});
    copy_units(backend, tiles, ToRank{selection},
               columns.in_place() ? TileChain(backend, columns.space, tiles.count()) : TileChain());
  });
}

template <class Backend, IfCuda<Backend> = 0>
void compact(const Backend& backend, const Selection& selection, const Compaction& columns) {
  if (columns.from.count != 0)
    select_and_compact(backend, selection, IsSelected{selection.words}, columns);
}

// A warp lists the selected items of its tile, so that all its lanes then have one to work on.
template <class F>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Tiling::threads)
    for_selected_kernel(const Selection selection, const __grid_constant__ F f) {
  __shared__ std::uint16_t lists[Tiling::warps][Tiling::warp_items];
  std::uint16_t* const list = lists[warp_index()];
  for (Index tile = blockIdx.x; tile * Tiling::items < selection.size; tile += gridDim.x) {
    const Index first = tile * Tiling::items;
    const ThreadShare share(Tiling::size_from(first, selection.size));
    const RankedShare ranked(selection, first, share);
    if (ranked.warp_count == 0) continue;
    ranked.for_selected([&](int k) { list[ranked.ranks[k]] = share.place(k); });
    __syncwarp();
    const Index first_rank = selection.before[tile * Tiling::warps + warp_index()];
    for (int i = lane_index(); i < ranked.warp_count; i += warp_threads)
      f(first + list[i], first_rank + i);
  }
}

template <class F>
void for_selected(const CudaBackend& backend, const Selection& selection, const F& f) {
  backend.launch(for_selected_kernel<F>, ceil_div(selection.size, Tiling::items), Tiling::threads,
                 selection, f);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
