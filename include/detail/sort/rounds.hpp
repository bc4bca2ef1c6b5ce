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
  bool from_input = true;  // Until the first round has put the items in the job's outputs.

  int column_count() const { return job.keys.columns.count + job.payloads.count + 1; }

  Column input(int i) const {
    const int keys = job.keys.columns.count;
    if (i < keys) return job.keys.columns[i].column;
    return i - keys < job.payloads.count ? job.payloads[i - keys] : job.permutation.column();
  }
  Column output(int i) const {
    const int keys = job.keys.columns.count;
    if (job.in_place() || i == keys + job.payloads.count) return input(i);
    return i < keys ? job.keys_out[i] : job.payloads_out[i - keys];
  }

  Column column(int i) const { return output(i).from(first); }
  Column source(int i) const { return from_input ? input(i).from(first) : column(i); }

  // Key k, as `place` holds it.
  Key key_in(int k, const Column& place) const {
    Key key = job.keys.columns[k];
    if (place.width != key.type.width)
      return key_for_copy({place.data, place.stride, static_cast<int>(place.width)}, key);
    key.column = place;
    return key;
  }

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
    if (range.from_input && !range.job.in_place()) buffers_.start = SortBuffers::input;
    choose_keys();
    describe(SortBuffers::home);
    if (buffers_.start != SortBuffers::home) describe(buffers_.start);
    if (range.from_input && range.size == range.job.keys.size && begin_ == 0 &&
        range.job.keys.columns[0].bits() != 0)
      buffers_.counted = range.job.counted;
  }

  int begin() const { return begin_; }
  SortBuffers& buffers() { return buffers_; }

  // Calls f(source, target) for each column that must be gathered.
  template <class F>
  void for_each_gathered(const F& f) const {
    for (int i = 0; i < range_.column_count(); ++i) {
      if (travels(i) && (i >= carried_end_ || parts_of(i) == 0))
        f(range_.source(i), range_.column(i));
    }
  }

  // Makes a column travel in place. There is always room for one.
  void carry_in_place(const NarrowColumn& column) {
    SortBuffer &home = buffers_.buffer[SortBuffers::home],
               &source = buffers_.buffer[buffers_.start];
    const int last = home.carried_count;
    home.carried[last] = source.carried[last] = column;
    home.carried_count = source.carried_count = last + 1;
  }

 private:
  // How many parts column i splits into, or 0 if gathering it is cheaper.
  int parts_of(int i) const {
    constexpr int most = 4;
    const Column source = range_.source(i), target = range_.column(i);
    if (source.cells != 1 || target.cells != 1) return 0;
    if (target.width <= 8 && (target.width & (target.width - 1)) == 0) return 1;
    const Index parts = target.width / min_of(min_of(source.alignment(), target.alignment()), 8);
    return parts <= most ? static_cast<int>(parts) : 0;
  }

  bool in_word(int i) const {
    return i >= begin_ && i < end_ && range_.job.keys.columns[i].bits() != 0;
  }
  bool travels(int i) const { return range_.moves(i) && !in_word(i); }

  // Takes as many keys as fit a word, and the constant ones among them.
  void choose_keys() {
    for (int fields = 0, bits = 0; begin_ > 0; --begin_) {
      const int more = range_.job.keys.columns[begin_ - 1].bits();
      fields += more != 0 ? 1 : 0;
      bits += more;
      if (fields > max_fields || bits > 64) break;
    }
  }

  void describe(short number) {
    SortBuffer& buffer = buffers_.buffer[number];
    const auto column = [&](int i) {
      return number == SortBuffers::home ? range_.column(i) : range_.source(i);
    };
    buffer.field_count = buffer.widest_field = buffer.carried_count = buffer.bits = 0;
    buffer.form = KeyForm::fields;
    for (int k = end_ - 1; k >= begin_; --k) {
      if (!in_word(k)) continue;
      const Key key = range_.key_in(k, column(k));
      const Field& field = buffer.fields[buffer.field_count] = field_of(key, buffer.bits);
      if (field.mask > buffer.fields[buffer.widest_field].mask)
        buffer.widest_field = buffer.field_count;
      ++buffer.field_count;
      buffer.bits += key.bits();
      if (key.type.is_real()) buffer.form = KeyForm::carried;
    }
    buffer.invert = range_.job.keys.descending ? low_mask(buffer.bits) : 0;

    for (int f = 0; buffer.form == KeyForm::carried && f < buffer.field_count; ++f)
      buffer.carried[buffer.carried_count++] = buffer.fields[f].column;
    for (int i = 0; i < range_.column_count(); carried_end_ = ++i) {
      const int parts = travels(i) ? parts_of(i) : 0;
      if (buffer.carried_count + parts >= max_carried) break;  // The last is for the positions.
      for (int part = 0; part < parts; ++part) {
        const Column whole = column(i);
        const Index width = whole.width / parts;
        buffer.carried[buffer.carried_count++] =
            narrow_column({whole.data + part * width, whole.stride, width});
      }
    }
  }

  const SortRange& range_;
  SortBuffers buffers_;
  int begin_;
  int end_;
  int carried_end_ = 0;
};

inline namespace ZIPSTRIDE_ABI {

// Column-major cells are gathered a few at a time, so that the cache holds them.
template <class Backend>
Index cells_at_once(const Column& column, Index size) {
  if (!column.column_major()) return column.cells;
  return std::clamp<Index>(Backend::cached_items / size, 1, column.cells);
}

// Puts a column in the order of `positions`. In place, it goes through `buffer`.
template <class Backend>
void gather_column(const Backend& backend, const Column& source, const Column& target, Index size,
                   const Ids& positions, char* buffer) {
  if (source.data != target.data) return copy_items(backend, source, target, size, {positions, {}});
  const Index cells = cells_at_once<Backend>(target, size);
  for (Index cell = 0; cell < target.cells; cell += cells) {
    const Column part{cell_of(target, cell).data, target.stride, target.width,
                      min_of(cells, target.cells - cell), target.cell_stride};
    const Column copy = dense_like(part, size, buffer);
    copy_items(backend, part, copy, size, {positions, {}});
    copy_items(backend, copy, part, size);
  }
}

// Runs a round, or measures its scratch. `how` is Passes or Segments. Each back end's
// `radix_passes` carves its scratch from the arena, and stops there if that only measures.
template <class Backend, class How>
void run_round(const Backend& backend, Round& round, Index size, const How& how, Arena& arena) {
  bool gathers = false;
  Index buffered = 0;
  round.for_each_gathered([&](const Column& source, const Column& target) {
    gathers = true;
    if (source.data == target.data)
      buffered = max_of(buffered, target.width * cells_at_once<Backend>(target, size));
  });
  if (!gathers) return radix_passes(backend, round.buffers(), size, how, arena);

  const Ids positions = take_ids(arena, size, size <= UINT32_MAX ? 4 : 8);
  round.carry_in_place(positions.narrow());
  Arena gathering = arena;
  char* const buffer = gathering.take(size * buffered);
  if (!arena.measures()) number_items(backend, positions, size);
  radix_passes(backend, round.buffers(), size, how, arena);
  arena.cover(gathering);
  if (arena.measures()) return;
  round.for_each_gathered([&](const Column& source, const Column& target) {
    gather_column(backend, source, target, size, positions, buffer);
  });
}

// Copies the columns for which `wanted(i)` holds to the outputs, in their order.
template <class Backend, class Wanted>
void copy_to_outputs(const Backend& backend, const SortRange& range, const Wanted& wanted) {
  for (int i = 0; i < range.column_count(); ++i) {
    if (wanted(i)) copy_column(backend, range.source(i), range.column(i), range.size);
  }
}

// Sorts a range, or measures its scratch. Rounds share theirs.
template <class Backend, class How>
void sort_range(const Backend& backend, SortRange range, const How& how, Arena& arena) {
  const Arena start = arena;
  for (int end = range.job.keys.ordering_count; end > 0; range.from_input = false) {
    Round round(range, end);
    end = round.begin();
    const bool sorts = round.buffers().target().bits != 0;
    if (!arena.measures() && round.buffers().start == SortBuffers::input)
      copy_to_outputs(backend, range, [&](int i) { return !sorts || !range.moves(i); });
    Arena own = start;
    if (sorts) run_round(backend, round, range.size, how, own);
    arena.cover(own);
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
