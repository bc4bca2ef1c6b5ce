// Moves the selected items of a column to its front, in place and in order.
//
// Slices pass through a staging buffer, from the front. A slice's items never move right, so they
// overwrite nothing that is still to be read, and the buffer can be as small as the limit demands.
#pragma once

#include "select.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct StagingBuffer {
  // Each slice costs two launches per column, which bounds their useful number.
  static constexpr Index max_slices = 256;

  char* data = nullptr;
  Index bytes = 0;

  // Takes what the back end likes best, or what is left of `limit`, but never too little to work.
  template <class Backend>
  static StagingBuffer take(const Backend& backend, Arena& arena, Span<const Column> columns,
                            Index size, std::size_t limit) {
    Index widest = 0;
    for (const Column& column : columns) widest = max_of(widest, column.item_bytes());
    const auto whole_tiles = [&](Index items) {
      return ceil_div(items, Selection::tile_items) * Selection::tile_items * widest;
    };
    const std::size_t room = limit_after(limit, arena.used() + scratch_alignment);
    Index bytes = min_of(whole_tiles(size), staging_bytes(backend, size));
    if (static_cast<std::size_t>(bytes) > room) {
      bytes = max_of(static_cast<Index>(room), min_of(bytes, whole_tiles(size / max_slices)));
    }
    bytes = max_of(bytes, whole_tiles(1));
    return {arena.take(bytes), bytes};
  }
};

template <class Backend>
void compact(const Backend& backend, const Selection& selection, Span<const Column> columns,
             const StagingBuffer& stage) {
  for (const Column& column : columns) {
    if (column.item_bytes() == 0) continue;
    const Column staged = dense_column(stage.data, column.item_bytes());
    const Index slice = stage.bytes / staged.width / Selection::tile_items * Selection::tile_items;
    for (Index begin = 0; begin < selection.size; begin += slice) {
      const Index end = min_of(begin + slice, selection.size);
      copy_selected(backend, selection, begin, end, column, staged);
      place_staged(backend, selection, begin, end, staged, column);
    }
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
