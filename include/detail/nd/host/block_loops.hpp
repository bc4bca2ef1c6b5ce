// The innermost loops of host reductions. Each keeps a cache line's worth of accumulators, which
// compilers hold in vector registers on any instruction set.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../../data/axes.hpp"
#include "../../reducers/rules.hpp"
#include "../../runtime/host/tasks.hpp"
#include "../../runtime/host/vectors.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// Reduces the columns of a small block of T into P. Unless it `Commutes`, the order is kept.
template <class T, class P, class Operator, bool Commutes>
struct BlockLoops {
  static constexpr Index size = sizeof(T);
  static constexpr Index line = Commutes && size <= 8 ? cache_line / size : 1;

  // A strip has at most 256 rows, so sums of bytes fit 16 bits.
  using Accumulator = std::conditional_t<size == 1 && Commutes, std::uint16_t, P>;

  static P read(const char* at) { return ReadAs<T, P>{}(at); }

  // `ahead` leads to what will be read soon.
  static void strip(const Operator& op, const char* from, Index pitch, Index rows, Index ahead,
                    P* out) {
    Accumulator totals[line];
    prefetch(from, ahead);
    for (Index j = 0; j < line; ++j) totals[j] = ReadAs<T, Accumulator>{}(from + j * size);
    for (Index i = 1; i < rows; ++i) {
      const char* const row = from + i * pitch;
      prefetch(row, ahead);
      ZIPSTRIDE_DETAIL_SIMD
      for (Index j = 0; j < line; ++j)
        totals[j] = op(totals[j], ReadAs<T, Accumulator>{}(row + j * size));
    }
    for (Index j = 0; j < line; ++j) out[j] = totals[j];
  }

  template <class Rows>
  static P column(const Operator& op, const char* from, Index pitch, Rows rows) {
    P total = read(from);
    for (Index i = 1; i < rows; ++i) total = op(total, read(from + i * pitch));
    return total;
  }

  // Each row is contiguous.
  static void down(const Operator& op, const char* from, Index pitch, Index rows, Index columns,
                   P* out) {
    Index j = 0;
    if constexpr (line > 1) {
      if (columns < line && rows >= 2 * line && pitch == columns * size) {
        return down_thin(op, from, rows, columns, out);
      }
      // Hardware prefetchers follow long rows, but not several rows in one page.
      const Index ahead = columns * size < 4096 ? rows * pitch : 8 * cache_line;
      for (; j + line <= columns; j += line)
        strip(op, from + j * size, pitch, rows, ahead, out + j);
    }
    for (; j < columns; ++j) out[j] = column(op, from + j * size, pitch, rows);
  }

  // Takes `line` rows at a time, as one wide row.
  ZIPSTRIDE_NOINLINE static void down_thin(const Operator& op, const char* from, Index rows,
                                           Index columns, P* out) {
    P wide[line * line];
    const Index width = line * columns;
    down(op, from, width * size, rows / line, width, wide);
    const char* const rest = from + rows / line * width * size;
    for (Index j = 0; j < rows % line * columns; ++j) wide[j] = op(wide[j], read(rest + j * size));
    for (Index half = width / 2; half >= columns; half /= 2) {
      for (Index j = 0; j < half; ++j) wide[j] = op(wide[j], wide[j + half]);
    }
    for (Index j = 0; j < columns; ++j) out[j] = wide[j];
  }

  // Each column is contiguous.
  static void along(const Operator& op, const char* from, Index pitch, Index rows, Index columns,
                    P* out) {
    if constexpr (line > 1) {
      if (rows == 2 && pitch == 2 * size) return along_short<2>(op, from, columns, out);
      if (rows == 3 && pitch == 3 * size) return along_short<3>(op, from, columns, out);
      if (rows == 4 && pitch == 4 * size) return along_short<4>(op, from, columns, out);
    }
    for (Index j = 0; j < columns; ++j) out[j] = contiguous(op, from + j * pitch, rows);
  }

  static P contiguous(const Operator& op, const char* from, Index rows) {
    if constexpr (line > 1) {
      if (rows >= line) {
        P totals[line];
        strip(op, from, line * size, rows / line, 32 * cache_line, totals);
        const char* const rest = from + rows / line * line * size;
        for (Index i = 0; i < rows % line; ++i) totals[i] = op(totals[i], read(rest + i * size));
        return halve<line / 2>(op, totals);
      }
    }
    return column(op, from, size, rows);
  }

  // With a constant length, neighbouring columns are reduced in one vector.
  template <Index Rows>
  static void along_short(const Operator& op, const char* from, Index columns,
                          P* __restrict__ out) {
    const auto reduce = [&](Index j) {
      out[j] = column(op, from + j * Rows * size, size, std::integral_constant<Index, Rows>{});
    };
    Index j = 0;
    for (; j + line <= columns; j += line) {
      for (Index i = 0; i < Rows; ++i) prefetch(from, j * Rows * size + (32 + i) * cache_line);
      ZIPSTRIDE_DETAIL_SIMD
      for (Index k = j; k < j + line; ++k) reduce(k);
    }
    for (; j < columns; ++j) reduce(j);
  }

  template <Index Half>
  static P halve(const Operator& op, P* totals) {
    if constexpr (Half == 0) {
      return totals[0];
    } else {
      for (Index i = 0; i < Half; ++i) totals[i] = op(totals[i], totals[i + Half]);
      return halve<Half / 2>(op, totals);
    }
  }
};

// Finds the band of rows that holds each column's first extreme value, which takes no more than
// finding the value. Then only that band need be searched for its position.
struct BandSearch {
  static constexpr Index most_columns = 2048;
  bool along;
  Index pitch;
  Axis rows;  // Positions ascend or descend with `target`.

  Index band() const { return along ? 256 : 8; }

  template <class T, bool Greatest>
  void run(const char* from, Index columns, std::int32_t* __restrict__ bands) const {
    using Loops = BlockLoops<T, T, Extreme<Greatest>, true>;
    T best[most_columns], found[most_columns];
    const auto count = static_cast<std::int32_t>(ceil_div(rows.extent, band()));
    for (std::int32_t k = 0; k < count; ++k) {
      const std::int32_t b = rows.target < 0 ? count - 1 - k : k;
      (along ? Loops::along : Loops::down)({}, from + b * band() * rows.source, pitch,
                                           min_of(band(), rows.extent - b * band()), columns,
                                           k == 0 ? best : found);
      for (Index j = 0; j < columns && k == 0; ++j) bands[j] = b;
      for (Index j = 0; j < columns && k != 0; ++j) {
        // NOLINTNEXTLINE(misc-redundant-expression): a NaN is never displaced.
        const bool better =
            (best[j] == best[j]) & !(Greatest ? found[j] <= best[j] : found[j] >= best[j]);
        best[j] = better ? found[j] : best[j];
        bands[j] = better ? b : bands[j];
      }
    }
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
