// Selects items, and moves those that are selected to the front, on either back end. Each has
//
//   select(backend, selection, test)             selects each i for which test(i) holds
//   compact(backend, selection, columns)         moves the selected items, in order
//   select_and_compact(..., test, columns)       both; on the device, in one pass
//   for_selected(backend, selection, f)          calls f(i, rank) for each selected i
//
// A test may have a faster form for many items: `test_word` on the host, `test_share` on the
// device.
#pragma once

#include "copy.hpp"
#include "host/selection.hpp"

#if defined(__CUDACC__)
#include "cuda/selection.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Selects the items whose flag is set, or those whose flag is 0.
struct HasFlag {
  Ids flags;
  bool set = true;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return (flags[i] != 0) == set; }
};

#if defined(__CUDACC__)
__device__ inline unsigned test_share(const HasFlag& test, Index first, const ThreadShare& share) {
  Word values[Tiling::thread_items] = {};
  load_column<AnyColumns>(test.flags.narrow(), first, share, values);
  unsigned flags = 0;
  share.for_slots([&](int k) { flags |= unsigned{values[k] != 0} << k; });
  return test.set ? flags : ~flags;
}
#endif

template <class Backend>
Selection take_selection(const Backend& backend, Arena& arena, Index size) {
  const Index tiles = size / Selection::tile_items + 1;
  Index* const counts = arena.take<Index>(tiles + 1);
  return {arena.take<Word>(tiles * Selection::tile_words), counts,
          arena.measures() ? nullptr : counts + tiles, size,
          arena.take(static_cast<Index>(workspace_bytes(backend, size)))};
}

// A compaction of `columns` in place.
template <class Backend>
Compaction take_compaction(const Backend& backend, Arena& arena, Span<const Column> columns,
                           Index size) {
  Index widest = 0;
  for (const Column& column : columns) widest = max_of(widest, column.item_bytes());
  const Index bytes = compaction_bytes(backend, size, widest, room_in(arena, backend.context));
  return {columns, columns, arena.take(bytes), bytes};
}

// The number selected. The call must be one that may wait.
template <class Backend>
Index count_of(const Backend& backend, const Selection& selection) {
  return read_id(backend, single_index(selection.total), 0);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
