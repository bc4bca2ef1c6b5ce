// Makes and counts a Selection, on either back end.
#pragma once

#include "copy.hpp"
#include "host/selection.hpp"

#if defined(__CUDACC__)
#include "cuda/selection.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class Backend>
Selection take_selection(const Backend& backend, Arena& arena, Index size) {
  const Index tiles = size / Selection::tile_items + 1;
  return {arena.take<Word>(tiles * Selection::tile_words), arena.take<Index>(tiles + 1), size,
          arena.take(static_cast<Index>(scan_bytes(backend, tiles)))};
}

// Turns the counts that `mark` left into running counts.
template <class Backend>
void scan_tiles(const Backend& backend, const Selection& selection) {
  scan_counts(backend, selection.before, selection.tiles(), selection.scan_space);
}

template <class Backend, class Test>
void select(const Backend& backend, const Selection& selection, const Test& test) {
  mark(backend, selection, test);
  scan_tiles(backend, selection);
}

// The number selected, or -1 if the call may not wait for it.
template <class Backend>
Index count_of(const Backend& backend, const Selection& selection) {
  return backend.context.checked ? read_id(backend, single_index(selection.total()), 0) : -1;
}

// Copies a count to `to`, in the back end's memory, if that is given.
template <class Backend>
void report_count(const Backend& backend, const Index* count, Index* to) {
  if (to != nullptr) backend.for_each(1, ConvertIds{single_index(count), single_index(to)});
}

struct FindFirst {
  Selection selection;
  Index* to;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index /*i*/) const { *to = selection.position(0); }
};

// The least i below the selection's size for which `test(i)` holds, or that size. For checked calls
// only.
template <class Backend, class Test>
Index find_first(const Backend& backend, const Selection& selection, const Test& test) {
  select(backend, selection, test);
  if (count_of(backend, selection) == 0) return selection.size;
  Index* const result = selection.total();
  backend.for_each(1, FindFirst{selection, result});
  return read_id(backend, single_index(result), 0);
}

// The same with scratch of its own, which it frees before the caller takes any.
template <class Backend, class Test>
Index find_first(const Backend& backend, Index size, const Test& test) {
  Selection selection;
  const CarvedScratch scratch(
      backend, [&](Arena& arena) { selection = take_selection(backend, arena, size); });
  return scratch ? find_first(backend, selection, test) : size;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
