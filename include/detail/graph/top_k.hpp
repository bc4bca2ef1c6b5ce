// Each row's highest scores. The entries are cut into equal stretches, and a ranker (a thread of
// the host, or a warp) takes the rows that begin in each. A row longer than a stretch is shared:
// its rankers find its k-th score by a radix select, a digit in each pass.
#pragma once

#include "host/ranker.hpp"
#include "take.hpp"

#if defined(__CUDACC__)
#include "cuda/ranker.cuh"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// The select's state for a long row: the digits so far, and how many that have them are wanted.
struct LongRow {
  static constexpr int digit_bits = 8, digits = 1 << digit_bits;
  Cut cut;
  unsigned long long histogram[digits];
};

// What a stretch has of a long row: of the one that enters it, or of one that begins in it.
struct LongPart {
  Index row;
  RowSpan whole, part;
};

struct KeptInRow {
  RowSpans spans;
  Index k;

  ZIPSTRIDE_HOST_DEVICE Index operator()(Index row) const { return min_of(spans(row).size(), k); }
};

template <class Ranker>
struct TopK {
  enum class Step { count_digits, choose_digit, count_kept, write };
  static constexpr Index stretch = Ranker::capacity;

  RowSpans spans;
  Key scores;
  Index k, stretches, room;
  const Index* starts;  // Of each row's output.
  Index* first_rows;    // That of each stretch's first entry.
  LongPart* parts;      // Two for each stretch.
  LongRow* long_rows;   // At most one begins in a stretch.
  // For each part, the entries above the cut. Then, for each part, those at it.
  Index* counts;
  Ids rows, positions;
  Step step = Step::write;
  int shift = 0;

  ZIPSTRIDE_HOST_DEVICE RowSpan stretch_number(Index s) const {
    return {s * stretch, min_of((s + 1) * stretch, spans.entries)};
  }

  // Finds the long row that enters a stretch or, for an odd number, the one that leaves it.
  ZIPSTRIDE_HOST_DEVICE void operator()(Index number) const {
    const Index s = number / 2, leaves = number % 2;
    const RowSpan own = stretch_number(s);
    const Index row = RowOfEntry{
        spans.offsets, spans.offsets.size - 1}(min_of((s + leaves) * stretch, spans.entries - 1));
    if (leaves == 0 || s + 1 == stretches) first_rows[s + leaves] = row;
    const RowSpan span = spans(row);
    const bool is_part = span.size() > stretch && span.begin < own.end && span.end > own.begin &&
                         (span.begin >= own.begin) == (leaves != 0);
    parts[number] = {row, span,
                     is_part ? RowSpan{max_of(own.begin, span.begin), min_of(own.end, span.end)}
                             : RowSpan{0, 0}};
    counts[number] = counts[2 * stretches + number] = 0;
    if (!is_part || leaves == 0) return;
    long_rows[s].cut = {0, min_of(k, span.size())};
    for (auto& count : long_rows[s].histogram) count = 0;
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE void operator()(Index s, const Ranker& ranker) const {
    for (Index number = 2 * s; number < 2 * s + 2; ++number) {
      if (parts[number].part.size() != 0) take_part(ranker, number);
    }
    if (step == Step::write)
      ranker.take_rows(*this,
                       {spans, stretch_number(s), first_rows[s], first_rows[s + 1], stretch});
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE void take_row(const Ranker& ranker, Index row, RowSpan span) const {
    ranker.load(scores, span.begin, span.size());
    write(ranker, row, span, span.size() <= k ? Cut{0, span.size()} : ranker.cut(span.size(), k),
          starts[row]);
  }

  ZIPSTRIDE_HOST_DEVICE void keep(Index place, Index row, Index position) const {
    if (static_cast<Word>(place) >= static_cast<Word>(room)) return;
    rows.set(place, row);
    positions.set(place, position);
  }

 private:
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE void take_part(const Ranker& ranker, Index number) const {
    const auto [row, whole, part] = parts[number];
    LongRow& state = long_rows[whole.begin / stretch];
    if (step == Step::choose_digit) {
      if (part.begin == whole.begin) next_digit(ranker, state);
      return;
    }

    Cut cut = state.cut;
    ranker.load(scores, part.begin, part.size());
    if (step == Step::count_digits) {
      ranker.template count_digits<LongRow::digits>(part.size(), shift, cut.score >> shift,
                                                    state.histogram);
    } else if (step == Step::count_kept) {
      const Index above = ranker.count(part.size(), [&](Word score) { return score > cut.score; });
      const Index ties = ranker.count(part.size(), [&](Word score) { return score == cut.score; });
      if (!ranker.leads()) return;
      counts[number] = above;
      counts[2 * stretches + number] = ties;
    } else {
      // The counts are now sums, so a difference gives those of the row's earlier parts.
      const Index first = 2 * (whole.begin / stretch) + 1;
      const Index* const ties = counts + 2 * stretches;
      const Index tied = min_of(ties[number] - ties[first], cut.ties);
      cut.ties -= tied;
      write(ranker, row, part, cut, starts[row] + counts[number] - counts[first] + tied);
    }
  }

  // Takes the digit that holds the k-th score, and clears the histogram.
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE void next_digit(const Ranker& ranker, LongRow& state) const {
    const Word* const histogram = ranker.load(state.histogram, LongRow::digits);
    Cut cut = state.cut;
    Word digit = LongRow::digits - 1;
    for (; digit > 0 && static_cast<Index>(histogram[digit]) < cut.ties; --digit)
      cut.ties -= static_cast<Index>(histogram[digit]);
    cut.score |= digit << shift;
    ranker.for_each(LongRow::digits, [&](Index i) { state.histogram[i] = 0; });
    if (ranker.leads()) state.cut = cut;
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE void write(const Ranker& ranker, Index row, RowSpan span, Cut cut,
                                   Index first) const {
    ranker.for_kept(span.size(), cut,
                    [&](Index i, Index rank) { keep(first + rank, row, span.begin + i); });
  }
};

struct ReadCount {
  const Index* counts;

  ZIPSTRIDE_HOST_DEVICE Index operator()(Index i) const { return counts[i]; }
};

struct IsLongerRow {
  RowSpans spans;
  Index length;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index row) const { return spans(row).size() > length; }
};

inline Index most_kept(const TopKJob& job) {
  return min_of(saturated_product(job.matrix.row.extent, job.k), job.matrix.size);
}

inline void check(const Context& context, const TopKJob& job) {
  if (job.k < 0) fail<InvalidArgument>(context.call, "k is ", job.k, ", below 0");
  require_output(context.call, job.matrix, job.out,
                 {{"the scores", job.scores.column, job.matrix.size}});
  require_ids_fit(context.call, job.matrix.row, job.matrix.col, job.out);
  if (!context.waits) require_room(context, job.out, most_kept(job));
}

// Finds the cut of each long row, and where the output of each of its parts begins.
template <class Backend, class Select>
void cut_long_rows(const Backend& backend, const Rankers<Backend>& rankers, Select select,
                   const PrefixSums& counts) {
  using Step = typename Select::Step;
  const auto run = [&](Step step) {
    select.step = step;
    rankers.run(select);
  };
  for (select.shift = 8 * select.scores.type.width; select.shift > 0;) {
    select.shift -= LongRow::digit_bits;
    run(Step::count_digits);
    run(Step::choose_digit);
  }
  run(Step::count_kept);
  prefix_sum(backend, counts, ReadCount{counts.sums});
}

// Stops after carving if the arena only measures.
template <class Backend>
const Index* run(const Backend& backend, const TopKJob& job, const Plan& /*plan*/, Arena& arena) {
  using Select = TopK<Ranker<Backend>>;
  const Entries& matrix = job.matrix;
  const RowSpans spans{matrix.offsets, matrix.size};
  const Index most = most_kept(job), room = min_of(most, room_of(job.out));
  const Index stretches = most == 0 ? 0 : ceil_div(matrix.size, Select::stretch);
  Findings findings(backend, arena);
  const PrefixSums starts = take_prefix_sums(backend, arena, matrix.row.extent);
  const PrefixSums counts = take_prefix_sums(backend, arena, 4 * stretches);
  Select select{spans,
                job.scores,
                job.k,
                stretches,
                room,
                starts.sums,
                arena.take<Index>(stretches + 1),
                arena.take<LongPart>(2 * stretches),
                arena.take<LongRow>(stretches),
                counts.sums,
                ids_of(job.out.row),
                take_positions(arena, matrix, room)};
  const Rankers<Backend> rankers(backend, arena, stretches, matrix.size);
  if (arena.measures()) return nullptr;

  const GraphCheck graph(findings, "the matrix", matrix, Demand::valid);
  prefix_sum(backend, starts, KeptInRow{spans, job.k});
  const RoomCheck fits(findings, job.out, starts.total, most);
  const Word* const long_row =
      backend.context.waits
          ? findings.find_first(matrix.row.extent, IsLongerRow{spans, Select::stretch})
          : nullptr;
  findings.read();
  graph.raise();
  fits.raise();

  // Broken offsets could leave some positions unwritten.
  if (!backend.context.checked) clear_ids(backend, select.positions, room);
  backend.for_each(2 * stretches, select, Select::stretch);
  if (stretches > 1 && (long_row == nullptr || findings.has(long_row)))
    cut_long_rows(backend, rankers, select, counts);
  if (stretches != 0) rankers.run(select);
  take_entries(backend, matrix, select.positions, {starts.total, room}, job.out);
  return confined(backend, starts.total, room);
}

template <class Backend>
Plan plan(const Backend& backend, const TopKJob& job) {
  return {measure([&](Arena& arena) { run(backend, job, {}, arena); })};
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
