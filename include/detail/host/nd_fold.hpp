// Reduces the columns of a strided matrix on one thread.
//
// Small blocks are reduced with a cache line of accumulators, which compilers keep in vector
// registers, and their results are combined pairwise. A user's operator sees its values in order.
#pragma once

#include <algorithm>
#include <type_traits>

#include "../nd/reduce_jobs.hpp"
#include "nd_tasks.hpp"

#if defined(_OPENMP)
#define ZIPSTRIDE_DETAIL_SIMD _Pragma("omp simd")
#else
#define ZIPSTRIDE_DETAIL_SIMD
#endif

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// The values that fit the first-level cache beside their source.
inline constexpr Index block_values = 4096;

// Converts a matrix into a dense one. The strides `b` are steps of the position.
template <class Rule, class P>
void read_matrix(const Pass<Rule>& pass, const char* from, Index position, Axis inner, Axis outer,
                 P* __restrict__ to) {
  if (!pass.has_positions && outer.a == inner.extent * inner.a) {
    inner.extent *= outer.extent;
    outer.extent = 1;
  }
  pass.with_reader([&](const auto read) {
    for (Index i = 0; i < outer.extent; ++i, to += inner.extent) {
      const char* const line = from + i * outer.a;
      if (!pass.has_positions && inner.a == read.width) {
        for (Index j = 0; j < inner.extent; ++j) to[j] = read(line + j * read.width);
        continue;
      }
      for (Index j = 0; j < inner.extent; ++j) {
        to[j] = pass.placed(read(line + j * inner.a), position + i * outer.b + j * inner.b);
      }
    }
  });
}

// Writes `size` results, each of `count` values.
template <class Rule, class P>
void write_line(const Pass<Rule>& pass, const P* __restrict__ values, Index size, Index count,
                char* to, Index stride) {
  pass.with_writer([=](const auto write) {
    if (stride == write.width) {
      for (Index j = 0; j < size; ++j) write(to + j * write.width, values[j], count);
    } else {
      for (Index j = 0; j < size; ++j) write(to + j * stride, values[j], count);
    }
  });
}

template <class Rule, class P>
void combine_lines(const Pass<Rule>& pass, P* __restrict__ earlier, const P* __restrict__ later,
                   Index size) {
  pass.rule.with_operator([=](const auto& op) {
    for (Index j = 0; j < size; ++j) earlier[j] = op(earlier[j], later[j]);
  });
}

// The loops for one operator, over partial results with neighbours in one direction.
template <class P, class Operator, bool Commutes>
struct BlockLoops {
  static constexpr Index size = sizeof(P);
  static constexpr Index line = Commutes && size <= 8 ? cache_line / size : 1;

  template <Index Width>
  static void strip(const Operator& op, const char* from, Index pitch, Index rows, P* out) {
    P totals[Width];
    for (Index j = 0; j < Width; ++j) totals[j] = load_as<P>(from + j * size);
    for (Index i = 1; i < rows; ++i) {
      const char* const row = from + i * pitch;
      if constexpr (Width == 1) {
        totals[0] = op(totals[0], load_as<P>(row));
      } else {
        ZIPSTRIDE_DETAIL_SIMD
        for (Index j = 0; j < Width; ++j) totals[j] = op(totals[j], load_as<P>(row + j * size));
      }
    }
    for (Index j = 0; j < Width; ++j) out[j] = totals[j];
  }

  // Each row is contiguous.
  static void down(const Operator& op, const char* from, Index pitch, Index rows, Index columns,
                   P* out) {
    if (columns < line && rows >= 2 * line && pitch == columns * size) {
      // Thin rows are taken `line` at a time, as one wide row.
      P wide[line * line];
      down(op, from, line * pitch, rows / line, line * columns, wide);
      const char* const rest = from + rows / line * line * pitch;
      for (Index j = 0; j < rows % line * columns; ++j) {
        wide[j] = op(wide[j], load_as<P>(rest + j * size));
      }
      return down(op, reinterpret_cast<const char*>(wide), pitch, line, columns, out);
    }
    Index j = 0;
    for (; j + line <= columns; j += line) strip<line>(op, from + j * size, pitch, rows, out + j);
    for (; j < columns; ++j) strip<1>(op, from + j * size, pitch, rows, out + j);
  }

  // Each column is contiguous.
  static void along(const Operator& op, const char* from, Index pitch, Index rows, Index columns,
                    P* out) {
    if (line == 1 || rows < line) {
      for (Index j = 0; j < columns; ++j) strip<1>(op, from + j * pitch, size, rows, out + j);
      return;
    }
    for (Index j = 0; j < columns; ++j, from += pitch) {
      P totals[line];
      strip<line>(op, from, line * size, rows / line, totals);
      for (Index i = 0; i < rows % line; ++i) {
        totals[i] = op(totals[i], load_as<P>(from + (rows / line * line + i) * size));
      }
      out[j] = halve<line / 2>(op, totals);
    }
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

// How a matrix is cut into blocks. It depends on the layout alone, and so do the results.
struct Blocking {
  bool along;    // Whether a column is nearer to contiguous than a row.
  Index width;   // The columns that are reduced together.
  Index height;  // The rows of a block.
  Index stride;  // Between columns.

  Blocking(const Axis& rows, const Axis& columns)
      : along(columns.extent == 1 || spread(rows.a) < spread(columns.a)), stride(columns.a) {
    if (along) {
      height = 512;
      width = rows.extent > height ? 1 : lesser(columns.extent, block_values / rows.extent);
    } else {
      width = lesser<Index>(columns.extent, 2048);
      height = width < 8 ? 256 : width <= 128 ? 32 : 8;
    }
  }

  // The values that a MatrixFolder needs for up to `rows` rows, its result included.
  Index space(Index rows) const { return buffer(rows) + (bit_width(rows) + 3) * width; }
  Index buffer(Index rows) const { return lesser(lesser(rows, height) * width, block_values); }
};

template <class Rule>
class MatrixFolder {
 public:
  using P = typename Rule::Partial;

  MatrixFolder(const Pass<Rule>& pass, const Blocking& blocking, Index most_rows, P* space)
      : pass_(pass),
        blocking_(blocking),
        buffer_(space),
        top_(space + blocking.buffer(most_rows)) {}

  // Holds the result, and is followed by the rest of a stack of `width` values a level.
  P* top() const { return top_; }

  void fold(const char* from, Index position, const Axis& rows, Index columns, P* out) const {
    if (rows.extent <= blocking_.height) return fold_block(from, position, rows, columns, out);
    const Index half = ceil_div(rows.extent, 2 * blocking_.height) * blocking_.height;
    fold(from, position, {half, rows.a, rows.b}, columns, out);
    fold(from + half * rows.a, position + half * rows.b, {rows.extent - half, rows.a, rows.b},
         columns, out + blocking_.width);
    combine_lines(pass_, out, out + blocking_.width, columns);
  }

  // The same for the rows [first, last) of several axes.
  void fold(const char* from, Index position, const Axes& rows, Index first, Index last,
            Index columns, P* out) const {
    const Index length = rows[0].extent;
    const Index first_run = first / length, last_run = (last - 1) / length;
    if (first_run == last_run) {
      const Place at = rows.place(first);
      return fold(from + at.a, position + at.b, {last - first, rows[0].a, rows[0].b}, columns, out);
    }
    const Index middle = (first_run + last_run + 1) / 2 * length;
    fold(from, position, rows, first, middle, columns, out);
    fold(from, position, rows, middle, last, columns, out + blocking_.width);
    combine_lines(pass_, out, out + blocking_.width, columns);
  }

 private:
  void fold_block(const char* from, Index position, const Axis& rows, Index columns, P* out) const {
    constexpr Index size = sizeof(P);
    const bool along = blocking_.along;
    const Index step = along ? rows.a : blocking_.stride, pitch = along ? blocking_.stride : rows.a;
    const bool thin = !along && blocking_.width < 8 && pitch != columns * size;
    if (pass_.reads_bits() && step == size && !thin) {
      return fold_partials(from, pitch, rows.extent, columns, out);
    }
    const Index most = block_values / round_up_to_power(rows.extent);
    for (Index j = 0; j < columns; j += most) {
      const Axis part{lesser(most, columns - j), blocking_.stride, 0};
      const Axis &inner = along ? rows : part, &outer = along ? part : rows;
      read_matrix(pass_, from + j * part.a, position, inner, outer, buffer_);
      fold_partials(reinterpret_cast<const char*>(buffer_), inner.extent * size, rows.extent,
                    part.extent, out + j);
    }
  }

  void fold_partials(const char* from, Index pitch, Index rows, Index columns, P* out) const {
    pass_.rule.with_operator([&](const auto& op) {
      using Loops = BlockLoops<P, std::decay_t<decltype(op)>, Rule::built_in>;
      (blocking_.along ? Loops::along : Loops::down)(op, from, pitch, rows, columns, out);
    });
  }

  Pass<Rule> pass_;
  Blocking blocking_;
  P* buffer_;
  P* top_;
};

// Cuts some axes into tiles of neighbouring columns, which lie along one of them.
class ColumnTiles {
 public:
  // Short columns that are few along the innermost axis would make tiny blocks.
  static int best_axis(const Axis* axes, int count, Index rows) {
    int best = 0;
    for (int i = 1; i < count && axes[best].extent * rows < 128; ++i) {
      if (axes[i].extent > axes[best].extent) best = i;
    }
    return best;
  }

  ColumnTiles(const Axis* axes, int count, int axis, Index width)
      : extent_(axes[axis].extent), width_(width) {
    for (int i = 0; i < count; ++i) {
      const Index side = i == axis ? width : 1, tiles = ceil_div(axes[i].extent, side);
      starts_.add({tiles, side * axes[i].a, side * axes[i].b});
      corners_.add({tiles, i == axis ? side : 0, 0});
    }
  }

  Index size() const { return starts_.size(); }
  Place start(Index tile) const { return starts_.place(tile); }
  Index columns(Index tile) const { return lesser(width_, extent_ - corners_.place(tile).a); }

 private:
  Axes starts_, corners_;
  Index extent_, width_;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
