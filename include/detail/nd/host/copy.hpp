// Strided copies and transposes on the host.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "../../runtime/host/tasks.hpp"
#include "../copy_jobs.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// Calls f(place) for every place, in any order.
template <class F>
void for_places(const HostBackend& backend, const Axes& axes, const F& f) {
  backend.for_ranges(axes.size(), [&](Index first, Index last) {
    axes.for_runs(first, last, [&](const OffsetPair start, const Index length) {
      const F local = f;
      const Axis step = axes[0];
      for (Index i = 0; i < length; ++i)
        local({start.source + i * step.source, start.target + i * step.target});
    });
  });
}

template <Index N>
using Bytes = std::integral_constant<Index, N>;

template <class Size>
void copy_along(const char* from, char* to, const Axis axis, const Size size) {
  for (Index i = 0; i < axis.extent; ++i)
    std::memcpy(to + i * axis.target, from + i * axis.source, size);
}

#if defined(__SSE2__)
// Transposes a square whose rows are 16 bytes. Each round interleaves row k with the row half a
// square below it, which rotates the bits of (row, column) by one.
template <Index size>
inline void turn_square(const char* from, Index from_pitch, char* to, Index to_pitch) {
  constexpr int side = 16 / size;
  __m128i rows[side], next[side];
  for (int k = 0; k < side; ++k) {
    rows[k] = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + k * from_pitch));
  }
  for (int round = 1; round < side; round *= 2) {
    for (int k = 0; k < side / 2; ++k) {
      const __m128i a = rows[k], b = rows[k + side / 2];
      next[2 * k] = size == 1   ? _mm_unpacklo_epi8(a, b)
                    : size == 2 ? _mm_unpacklo_epi16(a, b)
                    : size == 4 ? _mm_unpacklo_epi32(a, b)
                                : _mm_unpacklo_epi64(a, b);
      next[2 * k + 1] = size == 1   ? _mm_unpackhi_epi8(a, b)
                        : size == 2 ? _mm_unpackhi_epi16(a, b)
                        : size == 4 ? _mm_unpackhi_epi32(a, b)
                                    : _mm_unpackhi_epi64(a, b);
    }
    for (int k = 0; k < side; ++k) rows[k] = next[k];
  }
  for (int k = 0; k < side; ++k) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + k * to_pitch), rows[k]);
  }
}
#else
template <Index size>
inline void turn_square(const char* from, Index from_pitch, char* to, Index to_pitch) {
  for (Index k = 0; k < 16 / size; ++k) {
    copy_along(from + k * from_pitch, to + k * size, {16 / size, size, to_pitch}, Bytes<size>{});
  }
}
#endif

// A transposed tile in the first-level cache. Going through it lets both the source and the target
// be walked in whole cache lines, even when their rows share a cache set.
// The default extents are of the source, and were timed on 8192 x 8192 floats: larger tiles gain
// 5%, but leave the stack.
template <Index size, Index Height = 256 / size, Index Width = 128>
class TurnedTile {
 public:
  static constexpr Index height = Height, width = Width;

  void read(const char* from, Index pitch, Index rows, Index columns) {
    constexpr Index side = 16 / size, line = cache_line / size;
    constexpr Index ahead = max_of<Index>(8, side);  // No hardware prefetcher follows short rows.
    const Index whole_rows = rows / side * side, whole_columns = columns / side * side;
    for (Index y = 0; y < whole_rows; y += side) {
      const Index later =
          y + ahead < rows ? (y + ahead) * pitch : (y + ahead - rows) * pitch + width * size;
      for (Index x = 0; x < whole_columns; x += side) {
        for (Index k = 0; k < side && x % line == 0; ++k) {
          prefetch(from, later + k * pitch + x * size);
        }
        turn_square<size>(from + y * pitch + x * size, pitch, row(x) + y * size, row_bytes);
      }
    }
    for (Index y = whole_columns == columns ? whole_rows : 0; y < rows; ++y) {
      const Index x = y < whole_rows ? whole_columns : 0;
      copy_along(from + y * pitch + x * size, row(x) + y * size, {columns - x, size, row_bytes},
                 Bytes<size>{});
    }
  }

  // The extents are those given to `read`.
  void write(char* to, Index pitch, Index rows, Index columns, bool streaming) {
    for (Index x = 0; x < columns; ++x) {
      if (streaming) {
        stream_out(row(x), to + x * pitch, rows * size);
      } else {
        std::memcpy(to + x * pitch, row(x), rows * size);
      }
    }
  }

 private:
  static constexpr Index row_bytes = height * size + cache_line;
  char* row(Index x) { return bytes_ + x * row_bytes; }
  alignas(cache_line) char bytes_[width * row_bytes];
};

// Calls f(place, rows, columns) for tiles of axis 0 (rows) by axis `across`. The first tile of
// each column is `skew` rows short.
template <class F>
void for_tiles(const HostBackend& backend, const CopyPlan& plan, int across, Index height,
               Index width, Index skew, const F& f) {
  const Axis y = plan.axes[0], x = plan.axes[across];
  const Axes outer = plan.axes.without(1U | 1U << across);
  const Index down = ceil_div(y.extent + skew, height), along = ceil_div(x.extent, width);
  for_tasks(backend, down * along * outer.size(), plan.axes.size(), [&](Index first, Index last) {
    for (Index tile = first; tile < last; ++tile) {
      const Index left = tile % along * width, band = tile / along % down * height - skew;
      const Index top = max_of<Index>(band, 0);
      const OffsetPair at = outer.place(tile / along / down);
      f(OffsetPair{at.source + top * y.source + left * x.source,
                   at.target + top * y.target + left * x.target},
        min_of(band + height, y.extent) - top, min_of(width, x.extent - left));
    }
    end_streaming();
  });
}

// For matrices with contiguous rows on both sides.
template <Index size>
void copy_turned(const HostBackend& backend, const CopyPlan& plan, int across) {
  using Tile = TurnedTile<size>;
  const bool streaming = plan.axes.size() * size >= cached_bytes;
  const auto skew = static_cast<Index>(reinterpret_cast<std::uintptr_t>(plan.to) % cache_line);
  for_tiles(backend, plan, across, Tile::height, Tile::width, streaming ? skew / size : 0,
            [&](OffsetPair at, Index rows, Index columns) {
              Tile tile;
              tile.read(plan.from + at.source, plan.axes[0].source, rows, columns);
              tile.write(plan.to + at.target, plan.axes[across].target, rows, columns, streaming);
            });
}

// For thin shapes and any strides. The inner loop takes the longer side of a tile.
template <class Size>
void copy_in_tiles(const HostBackend& backend, const CopyPlan& plan, int across, Size size) {
  constexpr Index side = 32, items = side * side;
  const Axis y = plan.axes[0], x = plan.axes[across];
  for_tiles(backend, plan, across, items / min_of(x.extent, side), items / min_of(y.extent, side),
            0, [&](OffsetPair at, Index rows, Index columns) {
              Axis inner{rows, y.source, y.target}, outer{columns, x.source, x.target};
              if (rows < columns) std::swap(inner, outer);
              for (Index i = 0; i < outer.extent; ++i) {
                copy_along(plan.from + at.source + i * outer.source,
                           plan.to + at.target + i * outer.target, inner, size);
              }
            });
}

template <class Backend, IfHost<Backend> = 0>
void run_copy(const Backend& backend, const CopyPlan& plan) {
  const Axes& axes = plan.axes;
  if (axes.count() == 0) {
    return for_tasks(backend, plan.run, plan.run / 8, [&](Index first, Index last) {
      std::memcpy(plan.to + first, plan.from + first, last - first);
    });
  }
  with_size(plan.run, [&](auto size) {
    const int across = plan.across();
    if constexpr (!std::is_same_v<decltype(size), Index>) {
      constexpr Index bytes = decltype(size)::value;
      if (across != 0 && axes[0].target == bytes && axes[across].source == bytes &&
          min_of(axes[0].extent, axes[across].extent) >= 16) {
        return copy_turned<bytes>(backend, plan, across);
      }
    }
    if (across != 0) return copy_in_tiles(backend, plan, across, size);
    for_tasks(backend, axes.size(), axes.size() * ceil_div(size, 8), [&](Index first, Index last) {
      axes.for_runs(first, last, [&](OffsetPair at, Index length) {
        copy_along(plan.from + at.source, plan.to + at.target,
                   {length, axes[0].source, axes[0].target}, size);
      });
    });
  });
}

// The side of a tile of which two must fit on a small stack.
constexpr Index swapped_side(Index width) {
  return std::clamp<Index>(256 / width, 16, width == 1 ? 128 : 64);
}

// Exchanges the tile of `rows` by `columns` at `a` with its mirror image at `b`, which on the
// diagonal is the same tile.
template <class Size>
void swap_tiles(const Squares& squares, char* a, char* b, Index rows, Index columns, Size size) {
  if constexpr (!std::is_same_v<Size, Index>) {
    if (squares.near == size) {
      constexpr Index side = swapped_side(Size::value);
      TurnedTile<Size::value, side, side> first, second;
      first.read(a, squares.far, rows, columns);
      second.read(b, squares.far, columns, rows);
      first.write(b, squares.far, rows, columns, false);
      return second.write(a, squares.far, columns, rows, false);
    }
  }
  for (Index i = 0; i < rows; ++i) {
    for (Index j = a == b ? i + 1 : 0; j < columns; ++j) {
      char* const element = a + i * squares.far + j * squares.near;
      std::swap_ranges(element, element + size, b + j * squares.far + i * squares.near);
    }
  }
}

template <class Backend, IfHost<Backend> = 0>
void transpose_squares(const Backend& backend, const Squares& squares) {
  const Index tile = swapped_side(squares.width);
  const Index along = ceil_div(squares.side, tile), tasks = along * squares.batch.size();
  const Index items = squares.side * squares.side * squares.batch.size();
  with_size(squares.width, [&](auto size) {
    for_tasks(backend, tasks, items, [&](Index first, Index last) {
      for (Index task = first; task < last; ++task) {
        // Bands are taken from both ends in turn, so that shares of the triangle are equal.
        const Index turn = task % along;
        const Index top = (turn % 2 == 0 ? turn / 2 : along - 1 - turn / 2) * tile;
        char* const matrix = squares.data + squares.batch.place(task / along).source;
        for (Index left = top; left < squares.side; left += tile) {
          swap_tiles(squares, matrix + top * squares.far + left * squares.near,
                     matrix + left * squares.far + top * squares.near,
                     min_of(tile, squares.side - top), min_of(tile, squares.side - left), size);
        }
      }
    });
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
