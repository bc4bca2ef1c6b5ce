// Each row's highest scores. The entries are cut into equal stretches, and a team (a thread of the
// host, or a warp) takes the rows that begin in each. A row longer than a stretch is shared: its
// teams find its k-th score by a radix select, a digit in each pass.
#pragma once

#include "host/team.hpp"
#include "take.hpp"

#if defined(__CUDACC__)
#include "cuda/team.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// The select's state for a long row: the digits so far, and how many that have them are wanted.
struct LongRow {
  static constexpr int digit_bits = 8, digits = 1 << digit_bits;
  Cut cut;
  unsigned long long histogram[digits];
};

template <class Team>
struct TopK {
  enum class Step { start, count_digits, choose_digit, count_kept, write };
  static constexpr Index stretch = Team::capacity;

  RowStarts shares;
  Key scores;
  Index stretches, room;
  Index* first_rows;   // That of each stretch's first entry.
  LongRow* long_rows;  // At most one begins in a stretch.
  // For the part of a long row that enters each stretch, and of one that begins there: the entries
  // above the cut, and in the second half those at it.
  Index* counts;
  Ids rows, positions;
  Step step = Step::start;
  int shift = 0;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index s) const {
    first_rows[s] = RowOfEntry{shares.spans.offsets,
                               shares.count}(min_of(s * stretch, shares.spans.entries - 1));
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE void operator()(Index s, const Team& team) const {
    const Index begin = s * stretch, end = min_of(begin + stretch, shares.spans.entries);
    for (const int begins_here : {0, 1}) {
      const Index piece = 2 * s + begins_here;
      if (step == Step::start && team.leads()) counts[piece] = counts[2 * stretches + piece] = 0;
      const Index row = first_rows[s + begins_here];
      const RowSpan span = shares.spans(row);
      if (span.size() <= stretch || span.begin >= end || span.end <= begin ||
          (span.begin >= begin) != (begins_here != 0))
        continue;
      long_piece(team, row, span, {max_of(begin, span.begin), min_of(end, span.end)}, piece);
    }
    if (step != Step::write) return;

    for (Index row = first_rows[s], last = first_rows[s + 1]; row <= last; ++row) {
      const RowSpan span = shares.spans(row);
      if (span.begin >= end) break;
      if (span.size() == 0) {  // A search skips a run of empty rows.
        const Ids later = shares.spans.offsets.from(row + 2);
        if (row < last && later[0] <= span.begin) row += later.count_up_to(span.begin, last - row);
      } else if (span.begin >= begin && span.size() <= stretch) {
        team.load(scores, span.begin, span.size());
        const Cut cut =
            span.size() <= shares.most ? Cut{0, span.size()} : team.cut(span.size(), shares.most);
        write(team, row, span, cut, shares.starts[row]);
      }
    }
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE void long_piece(const Team& team, Index row, RowSpan whole, RowSpan part,
                                        Index piece) const {
    LongRow& state = long_rows[whole.begin / stretch];
    if (step == Step::start || step == Step::choose_digit) {
      if (part.begin != whole.begin) return;
      Cut cut{0, min_of(shares.most, whole.size())};
      if (step == Step::choose_digit) {
        const Word* const histogram = team.load(state.histogram, LongRow::digits);
        cut = state.cut;
        Word digit = LongRow::digits - 1;
        for (; digit > 0 && static_cast<Index>(histogram[digit]) < cut.ties; --digit)
          cut.ties -= static_cast<Index>(histogram[digit]);
        cut.score |= digit << shift;
      }
      team.for_each(LongRow::digits, [&](Index digit) { state.histogram[digit] = 0; });
      if (team.leads()) state.cut = cut;
      return;
    }

    Cut cut = state.cut;
    team.load(scores, part.begin, part.size());
    if (step == Step::count_digits) {
      team.template count_digits<LongRow::digits>(part.size(), shift, cut.score >> shift,
                                                  state.histogram);
    } else if (step == Step::count_kept) {
      const Index above = team.count(part.size(), [&](Word score) { return score > cut.score; });
      const Index ties = team.count(part.size(), [&](Word score) { return score == cut.score; });
      if (!team.leads()) return;
      counts[piece] = above;
      counts[2 * stretches + piece] = ties;
    } else {
      const Index first = 2 * (whole.begin / stretch) + 1;
      const Index* const ties = counts + 2 * stretches;
      const Index tied = min_of(ties[piece] - ties[first], cut.ties);
      cut.ties -= tied;
      write(team, row, part, cut, shares.starts[row] + counts[piece] - counts[first] + tied);
    }
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE void write(const Team& team, Index row, RowSpan span, Cut cut,
                                   Index first) const {
    team.for_kept(span.size(), cut, [&](Index i, Index rank) {
      if (static_cast<Word>(first + rank) >= static_cast<Word>(room)) return;
      rows.set(first + rank, row);
      positions.set(first + rank, span.begin + i);
    });
  }
};

template <class Backend>
Index execute(const Backend& backend, const TopKJob& job) {
  using Select = TopK<Team<Backend>>;
  using Step = typename Select::Step;
  const Context& context = backend.context;
  const Entries& matrix = job.matrix;
  const EntriesOut& out = job.out;
  if (job.k < 0) fail<InvalidArgument>(context.call, "k is ", job.k, ", below 0");
  require_output(context.call, matrix, out, {{"the scores", job.scores.column, matrix.size}});
  require_ids_fit(context.call, matrix.row, matrix.col, out);
  const Index bound = min_of(saturated_product(matrix.row.extent, job.k), matrix.size);
  if (!context.checked) require_room(context, out, bound);
  check_entries(backend, matrix);

  const Index stretches = bound == 0 ? 0 : ceil_div(matrix.size, Select::stretch);
  Select select{{{matrix.offsets, matrix.size}, {}, matrix.row.extent, job.k},
                job.scores,
                stretches,
                min_of(bound, room_of(out)),
                nullptr,
                nullptr,
                nullptr,
                ids_of(out.row),
                {}};
  void* scan_space = nullptr;
  std::optional<Teams<Backend>> teams;
  const CarvedScratch scratch(backend, [&](Arena& arena) {
    select.shares.take(backend, arena);
    select.first_rows = arena.take<Index>(stretches + 1);
    select.long_rows = arena.take<LongRow>(stretches);
    select.counts = arena.take<Index>(4 * stretches + 1);
    select.positions = take_positions(arena, matrix, select.room);
    scan_space = arena.take(static_cast<Index>(scan_bytes(backend, 4 * stretches)));
    teams.emplace(backend, arena, stretches, matrix.size);
  });
  if (!scratch || !teams) return 0;

  const Index count = select.shares.fill(backend, bound);
  require_room(context, out, count);
  if (out.col.type.width == 0) return count;
  const auto run = [&](Step step) {
    select.step = step;
    teams->run(select);
  };
  // Broken offsets could leave some positions unwritten.
  if (!context.checked)
    backend.for_each(stretches == 0 ? 0 : select.room, ClearId{select.positions});
  if (stretches != 0) backend.for_each(stretches + 1, select);
  if (stretches > 1) {
    run(Step::start);
    for (select.shift = 8 * job.scores.type.width; select.shift > 0;) {
      select.shift -= LongRow::digit_bits;
      run(Step::count_digits);
      run(Step::choose_digit);
    }
    run(Step::count_kept);
    scan_counts(backend, select.counts, 4 * stretches, scan_space);
  }
  if (stretches != 0) run(Step::write);
  take_entries(backend, matrix, select.positions, select.shares.total(), count, ids_of(out.col),
               out);
  return count;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
