// Samples a batch, hop by hop, with no word to the host until the end.
//
// The seeds and then the drawn edges' columns form one list, and a table keeps each vertex's first
// position in it. A vertex's number is the count of first positions before its own.
#pragma once

#include "draw.hpp"
#include "vertex_table.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// What the steps share. `hop` is in the back end's memory, and the next one follows it.
struct BatchState {
  VertexTable table;
  BatchReport::Faults* faults;
  Hop* hop;
  Index seeds, extent;
  Ids indices, vertices, col, edges;
  Word* notes;  // For each edge of the hop: its column, then that one's slot, and then its entry.

  ZIPSTRIDE_HOST_DEVICE Index position_of(Index i) const { return seeds + hop->first_edge + i; }

  // An id outside the graph is noted, and stands for vertex 0 until the call is refused.
  ZIPSTRIDE_HOST_DEVICE Index inside(Index id, Word* fault, Index position) const {
    if (static_cast<Word>(id) < static_cast<Word>(extent)) return id;
    lower_to(fault, position);
    return 0;
  }
};

struct AddSeed {
  BatchState batch;
  Ids given;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    if (i == 0) *batch.hop = {0, batch.seeds, 0, 0, 0};
    if (i == batch.seeds) return;
    const Index id = batch.inside(given[i], &batch.faults->seed_outside, i);
    batch.vertices.set(i, id);
    batch.table.insert(id, i);
  }
};

struct CheckSeed {
  BatchState batch;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    if (batch.table.find(batch.vertices[i]) != i) lower_to(&batch.faults->seed_repeated, i);
  }
};

struct CountHopDraws {
  CountDraws draws;
  const Hop* hop;

  const void* address(Index i) const {
    return draws.spans.offsets.address(draws.rows[hop->first_drawer + i]);
  }
  ZIPSTRIDE_HOST_DEVICE Index operator()(Index i) const { return draws(hop->first_drawer + i); }
};

// Once the draws are counted. `steps` gets the number of steps that drawing takes.
struct BeginHop {
  Hop* hop;
  Index room;
  bool by_row;
  Index* steps;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index /*i*/) const {
    hop->edges = min_of(hop->wanted_edges, room - hop->first_edge);
    hop[1] = {hop->first_drawer + hop->drawers, 0, hop->first_edge + hop->edges, 0, 0};
    *steps = by_row ? hop->drawers : ceil_div(hop->edges, Sampler::draws_at_once);
  }
};

// Puts each drawer's draws in the order in which its row stores them.
struct OrderDraws {
  const Index* starts;
  Ids edges;
  const Hop* hop;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index drawer) const {
    const Index count = min_of(starts[drawer + 1], hop->edges) - starts[drawer];
    if (count < 2) return;
    const Ids draws = edges.from(hop->first_edge + starts[drawer]);
    bool ordered = true;
    for (Index i = 1; i < count; ++i) ordered &= draws[i - 1] <= draws[i];
    if (ordered) return;
    count <= few_draws ? sort_by_rank(draws, static_cast<int>(count)) : heap_sort(draws, count);
  }

 private:
  // No branch depends on the data.
  ZIPSTRIDE_HOST_DEVICE static void sort_by_rank(const Ids& draws, int count) {
    Index held[few_draws];
    for (int i = 0; i < count; ++i) held[i] = draws[i] * few_draws + i;
    for (int i = 0; i < count; ++i) {
      int rank = 0;
      for (int other = 0; other < count; ++other) rank += held[other] < held[i] ? 1 : 0;
      draws.set(rank, static_cast<Index>(static_cast<Word>(held[i]) / few_draws));
    }
  }

  ZIPSTRIDE_HOST_DEVICE static void heap_sort(const Ids& heap, Index count) {
    const auto sink = [&](Index at, Index value, Index size) {
      for (Index child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
        if (child + 1 < size && heap[child] < heap[child + 1]) ++child;
        if (heap[child] <= value) break;
        heap.set(at, heap[child]);
      }
      heap.set(at, value);
    };
    for (Index at = count / 2 - 1; at >= 0; --at) sink(at, heap[at], count);
    for (Index last = count - 1; last > 0; --last) {
      const Index value = heap[last];
      heap.set(last, heap[0]);
      sink(0, value, last);
    }
  }
};

struct ReadColumn {
  BatchState batch;

  const void* address(Index i) const {
    return batch.indices.address(batch.edges[batch.hop->first_edge + i]);
  }
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Index entry = batch.edges[batch.hop->first_edge + i];
    batch.notes[i] = batch.inside(batch.indices[entry], &batch.faults->column_outside, entry);
  }
};

// Where a step is a whole row, it also orders the draws.
struct DrawHop {
  Sampler whole;  // As if the hop began the batch.
  BatchState batch;
  bool reads_columns;  // Whether such a step reads their columns too.

  const void* address(Index step) const {
    const Index drawer = batch.hop->first_drawer + min_of(step, batch.hop->drawers - 1);
    return whole.draws.spans.offsets.address(whole.draws.rows[drawer]);
  }

  __attribute__((flatten)) ZIPSTRIDE_HOST_DEVICE void operator()(Index step) const {
    const Hop hop = *batch.hop;
    Sampler sampler = whole;
    sampler.draws.rows = whole.draws.rows.from(hop.first_drawer);
    sampler.starts.size = hop.drawers;
    sampler.room = hop.edges;
    sampler.rows = whole.rows.from(hop.first_edge);
    sampler.positions = whole.positions.from(hop.first_edge);
    sampler.first_number = hop.first_drawer;
    sampler(step);
    if (!whole.goes_by_row()) return;
    const Index* const starts = whole.starts.sums;
    OrderDraws{starts, whole.positions, batch.hop}(step);
    if (!reads_columns) return;
    for (Index i = starts[step]; i < min_of(starts[step + 1], hop.edges); ++i) ReadColumn{batch}(i);
  }
};

struct InsertColumn {
  BatchState batch;

  const void* address(Index i) const {
    return batch.table.slot_at(batch.table.first_slot(static_cast<Index>(batch.notes[i])));
  }
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    batch.notes[i] = batch.table.insert(static_cast<Index>(batch.notes[i]), batch.position_of(i));
  }
};

struct IsFirstVisit {
  BatchState batch;

  const void* address(Index i) const { return batch.table.slot_at(batch.notes[i]); }
  ZIPSTRIDE_HOST_DEVICE Index operator()(Index i) const {
    const Word entry = batch.notes[i] = batch.table.entry_in(batch.notes[i]);
    return batch.table.position_in(entry) == batch.position_of(i) ? 1 : 0;
  }
};

struct NumberColumn {
  BatchState batch;
  const Index* first_visits_before;

  const void* address(Index i) const {
    const Index first = batch.table.position_in(batch.notes[i]),
                in_hop = first - batch.position_of(0);
    return in_hop >= 0 ? first_visits_before + in_hop : batch.col.address(first - batch.seeds);
  }
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Word entry = batch.notes[i];
    const Index first = batch.table.position_in(entry), in_hop = first - batch.position_of(0);
    const Index number = in_hop >= 0 ? batch.hop[1].first_drawer + first_visits_before[in_hop]
                         : first >= batch.seeds ? batch.col[first - batch.seeds]
                                                : first;
    batch.col.set(batch.hop->first_edge + i, number);
    if (in_hop == i) batch.vertices.set(number, batch.table.id_in(entry));
  }
};

inline void check(const Context& context, const SampleSubgraphJob& job) {
  require_offsets(context.call, job.matrix.offsets.size);
  require_fits(context.call, "the batch's edges", job.edges, job.matrix.size - 1);
  require_fits(context.call, "the batch's vertices", job.vertices, job.matrix.row.extent - 1);
  if (bit_width(job.matrix.row.extent) + bit_width(job.seeds.column.size + job.edges.size) > 64)
    fail<InvalidArgument>(context.call, "the batch's edges times the vertices exceed 2^64");
}

// Stops after carving if the arena only measures.
template <class Backend>
Report run(const Backend& backend, const SampleSubgraphJob& job, const Plan& /*plan*/,
           Arena& arena) {
  const Entries& matrix = job.matrix;
  const Index seeds = job.seeds.column.size, room = job.edges.size;
  const Index words = BatchReport::size_for(job.fanouts.count);
  Index* const report = arena.take<Index>(words + 1);
  PrefixSums sums = take_prefix_sums(backend, arena, max_of(seeds, room));
  const VertexTable table(arena, {}, seeds + room, job.vertices.size, matrix.row.extent);
  Word* const notes = arena.take<Word>(room);
  if (arena.measures()) return {};

  auto* const faults = reinterpret_cast<BatchReport::Faults*>(report);
  Index* const steps = report + words;
  BatchState batch{table,
                   faults,
                   reinterpret_cast<Hop*>(faults + 1),
                   seeds,
                   matrix.row.extent,
                   ids_of(matrix.col),
                   job.vertices,
                   job.col,
                   job.edges,
                   notes};
  backend.fill_bytes(report, 0xff, words * sizeof(Index));
  table.clear(backend);
  backend.for_each(seeds + 1, AddSeed{batch, ids_of(job.seeds)});
  backend.for_each(seeds, CheckSeed{batch});

  Index most_drawers = seeds;
  for (int h = 0; h < job.fanouts.count; ++h, ++batch.hop) {
    Hop* const hop = batch.hop;
    const bool takes_all = job.fanouts[h] < 0;
    const Index fanout = takes_all ? INT64_MAX : job.fanouts[h];
    const Index most_edges = min_of(saturated_product(most_drawers, fanout), room);
    const LateCount edges{&hop->edges, most_edges};

    // Count each drawer's draws, and make them.
    const CountDraws draws{
        {matrix.offsets, matrix.size}, job.vertices,          fanout,
        job.replace && !takes_all,     &faults->seed_outside, &faults->bad_offsets};
    sums.size = most_drawers, sums.total = &hop->wanted_edges;
    prefix_sum(backend, sums, CountHopDraws{draws, hop}, &hop->drawers);
    const Sampler sampler{draws, sums, random_word(job.seed, h), 0, job.row, job.edges};
    backend.for_each(1, BeginHop{hop, room, sampler.goes_by_row(), steps});
    // A GPU saves a launch by reading the columns as it draws. The host reads them in a loop of
    // their own, which can ask for each one early.
    const bool reads_while_drawing = Backend::has_own_memory && sampler.goes_by_row();
    backend.for_each_counted({steps, max_of(most_drawers, sampler.goes_by_row() ? 0 : most_edges)},
                             DrawHop{sampler, batch, reads_while_drawing},
                             /*weight=*/Sampler::draws_at_once);
    if (!sampler.goes_by_row() && !takes_all)
      backend.for_each_counted({&hop->drawers, most_drawers}, OrderDraws{sums.sums, job.edges, hop},
                               few_draws);
    if (!reads_while_drawing) backend.for_each_counted(edges, ReadColumn{batch});

    // Number the vertices that they reach. The new ones draw next.
    backend.for_each_counted(edges, InsertColumn{batch});
    sums.size = most_edges, sums.total = &hop[1].drawers;
    prefix_sum(backend, sums, IsFirstVisit{batch}, edges.count);
    backend.for_each_counted(edges, NumberColumn{batch, sums.sums});
    most_drawers = min_of(most_edges, job.vertices.size);
  }
  return {job.report->words.data(), report, words * sizeof(Index)};
}

template <class Backend>
Plan plan(const Backend& backend, const SampleSubgraphJob& job) {
  return {measure([&](Arena& arena) { run(backend, job, {}, arena); })};
}

template <class Backend>
Index conclude(const Backend& backend, const SampleSubgraphJob& job) {
  const char* const call = backend.context.call;
  const BatchReport::Faults faults = job.report->faults();
  if (faults.seed_outside != not_found) require_inside(backend, job.seeds, faults.seed_outside);
  if (faults.seed_repeated != not_found) {
    fail<InvalidArgument>(call, job.seeds.name, " ",
                          read_id(backend, ids_of(job.seeds), faults.seed_repeated),
                          " is given twice, the second time at position ", faults.seed_repeated);
  }
  if (faults.bad_offsets != not_found) refuse_offsets(call, job.matrix.size);
  if (faults.column_outside != not_found)
    require_inside(backend, job.matrix.col, faults.column_outside);

  // The hops after one that had too little room have not been counted, so they get a guess.
  for (int h = 0; h < job.fanouts.count; ++h) {
    const Hop hop = job.report->hop(h);
    if (hop.edges == hop.wanted_edges) continue;
    return saturated_product(hop.first_edge + hop.wanted_edges, h + 1 < job.fanouts.count ? 4 : 1);
  }
  return 0;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
