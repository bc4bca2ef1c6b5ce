// Plans a sort of any columns as rounds that the radix passes can run.
//
// Key columns are trimmed and grouped into words of up to 64 bits. Each word is one round, the
// least significant first, in which all other columns move along; stability does the rest. Narrow
// columns travel through the passes as parts. The others are gathered afterwards, by a column that
// holds the old positions.
#pragma once

#include <algorithm>

#include "../primitives/copy.hpp"
#include "buffers.hpp"
#include "job.hpp"

namespace zipstride::detail {

// The items [first, first + size) of all columns of a job. Columns are numbered: keys, payloads,
// then the permutation.
struct SortRange {
  const SortJob& job;
  Index first;
  Index size;

  int column_count() const { return job.keys.columns.count + job.payloads.count + 1; }

  Column whole_column(int i) const {
    const int keys = job.keys.columns.count;
    if (i < keys) return job.keys.columns[i].column;
    return i - keys < job.payloads.count ? job.payloads[i - keys] : job.permutation.column();
  }
  Column column(int i) const { return whole_column(i).from(first); }

  // An integer key with a single value need not move. Equal floats may differ in their bits.
  bool moves(int i) const {
    if (i >= job.keys.columns.count) return column(i).width != 0;
    return job.keys.columns[i].type.is_real() || job.keys.columns[i].bits() != 0;
  }
};

class Round {
 public:
  // The round for the keys that end just before key `end`.
  Round(const SortRange& range, int end) : range_(range), begin_(end), end_(end) {
    add_fields();
    if (home_.bits == 0) return;
    // The last column is kept for the positions.
    for (int i = 0; i < range.column_count(); ++i) {
      const int parts = travels(i) ? parts_of(range.column(i)) : 0;
      if (home_.carried_count + parts >= max_carried) break;
      if (parts != 0) carry(range.column(i), parts);
      carried_end_ = i + 1;
    }
  }

  int begin() const { return begin_; }
  const SortBuffer& home() const { return home_; }

  // Calls f on each column that must be gathered.
  template <class F>
  void for_each_gathered(const F& f) const {
    for (int i = 0; i < range_.column_count(); ++i) {
      if (travels(i) && (i >= carried_end_ || parts_of(range_.column(i)) == 0)) f(range_.column(i));
    }
  }

 private:
  // How many parts a column splits into, or 0 if gathering it is cheaper.
  static int parts_of(const Column& column) {
    constexpr int most = 4;
    if (column.cells != 1) return 0;
    if (column.width <= 8 && (column.width & (column.width - 1)) == 0) return 1;
    const Index parts = column.width / min_of(column.alignment(), 8);
    return parts <= most ? static_cast<int>(parts) : 0;
  }

  bool in_word(int i) const {
    return i >= begin_ && i < end_ && range_.job.keys.columns[i].bits() != 0;
  }
  bool travels(int i) const { return range_.moves(i) && !in_word(i); }

  void add_fields() {
    home_.field_count = home_.widest_field = home_.carried_count = home_.bits = 0;
    home_.form = KeyForm::fields;
    for (; begin_ > 0; --begin_) {
      Key key = range_.job.keys.columns[begin_ - 1];
      if (key.bits() == 0) continue;
      if (home_.field_count == max_fields || home_.bits + key.bits() > 64) break;
      key.column = range_.column(begin_ - 1);
      const Field& field = home_.fields[home_.field_count] = field_of(key, home_.bits);
      if (field.mask > home_.fields[home_.widest_field].mask)
        home_.widest_field = home_.field_count;
      ++home_.field_count;
      home_.bits += key.bits();
      if (key.type.is_real()) home_.form = KeyForm::carried;
    }
    home_.invert = range_.job.keys.descending ? low_mask(home_.bits) : 0;
    if (home_.form != KeyForm::carried) return;
    for (int i = 0; i < home_.field_count; ++i) {
      home_.carried[home_.carried_count++] = home_.fields[i].column;
    }
  }

  void carry(const Column& column, int parts) {
    const Index width = column.width / parts;
    for (int i = 0; i < parts; ++i) {
      home_.carried[home_.carried_count++] =
          narrow_column({column.data + i * width, column.stride, width});
    }
  }

  const SortRange& range_;
  SortBuffer home_;
  int begin_;
  int end_;
  int carried_end_ = 0;
};

inline namespace ZIPSTRIDE_ABI {

// A back end's radix passes are `radix_passes(backend, home, size, manner, arena)`. It carves its
// scratch from the arena, and stops there if the arena only measures. `manner` is Segments, or says
// whether to take no more than the size of the data and its own tables, even where more is faster.

// Sorts a range, or measures its scratch. Rounds share theirs.
template <class Backend, class Manner>
void sort_range(const Backend& backend, const SortRange& range, const Manner& manner,
                Arena& arena) {
  const Arena start = arena;
  // Column-major cells are gathered a few at a time, so that the cache holds them.
  const auto cells_at_once = [&](const Column& column) {
    return column.column_major()
               ? std::clamp<Index>(Backend::cached_items / range.size, 1, column.cells)
               : column.cells;
  };
  for (int end = range.job.keys.ordering_count; end > 0;) {
    const Round round(range, end);
    end = round.begin();
    if (round.home().bits == 0) break;

    Index widest = 0;
    round.for_each_gathered(
        [&](const Column& c) { widest = max_of(widest, c.width * cells_at_once(c)); });
    Arena passes = start;
    if (widest == 0) {
      radix_passes(backend, round.home(), range.size, manner, passes);
      arena.cover(passes);
      continue;
    }

    SortBuffer home = round.home();
    const NarrowColumn positions =
        take_narrow(passes, range.size, range.size <= UINT32_MAX ? 4 : 8);
    home.carried[home.carried_count++] = positions;
    Arena gathering = passes;
    char* buffer = gathering.take(range.size * widest);
    if (!arena.measures()) backend.for_each(range.size, NumberItem{positions});
    radix_passes(backend, home, range.size, manner, passes);
    arena.cover(passes);
    arena.cover(gathering);
    if (arena.measures()) continue;
    round.for_each_gathered([&](const Column& column) {
      for (Index cell = 0, cells = cells_at_once(column); cell < column.cells; cell += cells) {
        const Column part{cell_of(column, cell).data, column.stride, column.width,
                          min_of(cells, column.cells - cell), column.cell_stride};
        const Column copy = dense_like(part, range.size, buffer);
        copy_items(backend, part, copy, range.size, positions);
        copy_items(backend, copy, part, range.size);
      }
    });
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
