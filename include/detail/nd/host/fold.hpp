// Reduces the columns of a strided matrix on one thread.
//
// The results of small blocks are combined pairwise. A block is reduced where it lies if there is a
// loop for its type and layout, and otherwise converted into a buffer first. A user's operator sees
// its values in order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include "../reduce_jobs.hpp"
#include "block_loops.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// The values that fit the first-level cache beside their source.
inline constexpr Index block_values = 4096;

// Converts a matrix into a dense one. The strides `target` are steps of the position.
template <class Rule, class P>
void read_matrix(const RuleStage<Rule>& pass, const char* from, Index position, Axis inner,
                 Axis outer, P* __restrict__ to) {
  if (!pass.has_positions && outer.source == inner.extent * inner.source) {
    inner.extent *= outer.extent;
    outer.extent = 1;
  }
  pass.with_reader([&](const auto read) {
    for (Index i = 0; i < outer.extent; ++i, to += inner.extent) {
      const char* const line = from + i * outer.source;
      if (!pass.has_positions && inner.source == read.width) {
        for (Index j = 0; j < inner.extent; ++j) to[j] = read(line + j * read.width);
        continue;
      }
      for (Index j = 0; j < inner.extent; ++j) {
        to[j] = pass.placed(read(line + j * inner.source),
                            position + i * outer.target + j * inner.target);
      }
    }
  });
}

// Writes `size` results, each of `count` values. After `streaming`, `end_streaming` must follow.
template <class Rule, class P>
void write_line(const RuleStage<Rule>& pass, const P* __restrict__ values, Index size, Index count,
                char* to, Index stride, bool streaming = false) {
  pass.with_writer([=](const auto write) {
    constexpr Index width = decltype(write)::width, most = 4096 / width;
    if (stride != width) {
      for (Index j = 0; j < size; ++j) write(to + j * stride, values[j], count);
      return;
    }
    char staged[most * width];
    const bool streams = streaming && size * width >= 16 * cache_line;
    for (Index done = 0; done < size; done += most) {
      const Index part = min_of(most, size - done);
      char* const target = streams ? staged : to + done * width;
      for (Index j = 0; j < part; ++j) write(target + j * width, values[done + j], count);
      if (streams) stream_out(staged, to + done * width, part * width);
    }
  });
}

template <class Rule, class P>
void combine_lines(const RuleStage<Rule>& pass, P* __restrict__ earlier,
                   const P* __restrict__ later, Index size) {
  pass.rule.with_operator([=](const auto& op) {
    for (Index j = 0; j < size; ++j) earlier[j] = op(earlier[j], later[j]);
  });
}

// How a matrix is cut into blocks. It depends on the layout alone, and so do the results.
struct Blocking {
  bool along;    // Whether a column is nearer to contiguous than a row.
  Index width;   // The columns that are reduced together.
  Index height;  // The rows of a block.
  Index stride;  // Between columns.

  Blocking(const Axis& rows, const Axis& columns)
      : along(columns.extent == 1 || stride_order(rows.source) < stride_order(columns.source)),
        stride(columns.source) {
    if (along) {
      height = rows.source == 1 ? block_values : 512;
      width = rows.extent > height
                  ? 1
                  : min_of(columns.extent, block_values / max_of<Index>(rows.extent, 2));
    } else {
      width = min_of(columns.extent, BandSearch::most_columns);
      height = width < 8 ? 256 : width <= 128 ? 32 : 8;
    }
  }

  // The values that a MatrixFolder needs for up to `rows` rows, its result included.
  Index space(Index rows) const { return buffer(rows) + (bit_width(rows) + 3) * width; }
  Index buffer(Index rows) const { return min_of(min_of(rows, height) * width, block_values); }
};

template <class Rule>
class MatrixFolder {
 public:
  using P = typename Rule::Partial;

  MatrixFolder(const RuleStage<Rule>& pass, const Blocking& blocking, Index most_rows, P* space)
      : pass_(pass),
        blocking_(blocking),
        buffer_(space),
        top_(space + blocking.buffer(most_rows)) {}

  // Holds the result, and is followed by the rest of a stack of `width` values a level.
  P* top() const { return top_; }

  void fold(const char* from, Index position, const Axis& rows, Index columns, P* out) const {
    if constexpr (RuleStage<Rule>::has_positions) {
      if (find_positions(from, position, rows, columns, out)) return;
    }
    if (rows.extent <= blocking_.height) return fold_block(from, position, rows, columns, out);
    const Index half = ceil_div(rows.extent, 2 * blocking_.height) * blocking_.height;
    fold(from, position, {half, rows.source, rows.target}, columns, out);
    fold(from + half * rows.source, position + half * rows.target,
         {rows.extent - half, rows.source, rows.target}, columns, out + blocking_.width);
    combine_lines(pass_, out, out + blocking_.width, columns);
  }

  // The same for the rows [first, last) of several axes.
  void fold(const char* from, Index position, const Axes& rows, Index first, Index last,
            Index columns, P* out) const {
    const Index length = rows[0].extent;
    const Index first_run = first / length, last_run = (last - 1) / length;
    if (first_run == last_run) {
      const OffsetPair at = rows.place(first);
      return fold(from + at.source, position + at.target,
                  {last - first, rows[0].source, rows[0].target}, columns, out);
    }
    const Index middle = (first_run + last_run + 1) / 2 * length;
    fold(from, position, rows, first, middle, columns, out);
    fold(from, position, rows, middle, last, columns, out + blocking_.width);
    combine_lines(pass_, out, out + blocking_.width, columns);
  }

 private:
  // Between neighbours in the direction that should be contiguous, and in the other.
  Index step(const Axis& rows) const { return blocking_.along ? rows.source : blocking_.stride; }
  Index pitch(const Axis& rows) const { return blocking_.along ? blocking_.stride : rows.source; }

  template <class T, class Operator>
  void run_loops(const Operator& op, const char* from, Index apart, Index rows, Index columns,
                 P* out) const {
    using Loops = BlockLoops<T, P, Operator, Rule::built_in>;
    (blocking_.along ? Loops::along : Loops::down)(op, from, apart, rows, columns, out);
  }

  void fold_partials(const char* from, Index apart, Index rows, Index columns, P* out) const {
    pass_.rule.with_operator(
        [&](const auto& op) { run_loops<P>(op, from, apart, rows, columns, out); });
  }

  // The usual sums into a wider type have loops of their own.
  template <class T>
  bool sum_widening(const char* from, const Axis& rows, Index columns, P* out) const {
    if constexpr (std::is_same_v<Rule, NumberRule<P>> && sizeof(T) < sizeof(P) &&
                  std::is_integral_v<T> == std::is_integral_v<P>) {
      if (pass_.rule.adds() && pass_.rule.in == DType::of<T>() && step(rows) == sizeof(T)) {
        run_loops<T>(Add{}, from, pitch(rows), rows.extent, columns, out);
        return true;
      }
    }
    return false;
  }

  void fold_block(const char* from, Index position, const Axis& rows, Index columns, P* out) const {
    const bool along = blocking_.along;
    // Thin rows with gaps would be added in one long chain.
    if (along || blocking_.width >= 8 || rows.source == columns * blocking_.stride) {
      if (pass_.reads_bits() && step(rows) == sizeof(P)) {
        return fold_partials(from, pitch(rows), rows.extent, columns, out);
      }
      if (sum_widening<float>(from, rows, columns, out)) return;
      if (sum_widening<std::int32_t>(from, rows, columns, out)) return;
      if (sum_widening<std::uint8_t>(from, rows, columns, out)) return;
    }
    const Index most = block_values / bit_ceil(rows.extent);
    for (Index j = 0; j < columns; j += most) {
      const Axis part{min_of(most, columns - j), blocking_.stride, 0};
      const Axis &inner = along ? rows : part, &outer = along ? part : rows;
      read_matrix(pass_, from + j * part.source, position, inner, outer, buffer_);
      fold_partials(reinterpret_cast<const char*>(buffer_), inner.extent * sizeof(P), rows.extent,
                    part.extent, out + j);
    }
  }

  // Returns false, with nothing done, unless a BandSearch suits the type and the layout.
  ZIPSTRIDE_NOINLINE bool find_positions(const char* from, Index position, const Axis& rows,
                                         Index columns, P* out) const {
    const BandSearch search{blocking_.along, pitch(rows), rows};
    if (rows.extent < 4 * search.band() || rows.extent > INT32_MAX) return false;
    std::int32_t bands[BandSearch::most_columns];
    bool found = false;
    visit(pass_.rule.in, [&](auto type) {
      using T = typename decltype(type)::type;
      if constexpr (std::is_signed_v<T> && sizeof(T) >= 4) {
        found = step(rows) == sizeof(T);
        if (found && pass_.rule.greatest) search.run<T, true>(from, columns, bands);
        if (found && !pass_.rule.greatest) search.run<T, false>(from, columns, bands);
      }
    });
    for (Index j = 0; found && j < columns; ++j) {
      const Index top = bands[j] * search.band();
      const Axis band{min_of(search.band(), rows.extent - top), rows.source, rows.target};
      read_matrix(pass_, from + top * rows.source + j * blocking_.stride,
                  position + top * rows.target, band, {}, buffer_);
      out[j] = std::accumulate(buffer_ + 1, buffer_ + band.extent, buffer_[0], Better{});
    }
    return found;
  }

  RuleStage<Rule> pass_;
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
      starts_.add({tiles, side * axes[i].source, side * axes[i].target});
      corners_.add({tiles, i == axis ? side : 0, 0});
    }
  }

  Index size() const { return starts_.size(); }
  OffsetPair start(Index tile) const { return starts_.place(tile); }
  Index columns(Index tile) const { return min_of(width_, extent_ - corners_.place(tile).source); }

 private:
  Axes starts_, corners_;
  Index extent_, width_;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
