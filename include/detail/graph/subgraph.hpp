// The edges between some vertices. Every entry of the graph is tested, unless it is a CSR and the
// vertices are few: then only the entries of their rows are.
#pragma once

#include "../sort/nested.hpp"
#include "vertex_set.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct JoinsMembers {
  VertexSet set;
  Ids row, col;
  // If given, it notes the first entry outside the shape, which spares the device a pass.
  Word* outside = nullptr;
  Word rows = 0, cols = 0;

  ZIPSTRIDE_HOST_DEVICE void check(Index i, Word u, Word v) const {
    if (outside != nullptr && (u >= rows || v >= cols)) lower_to(outside, i);
  }

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    check(i, row[i], col[i]);
    return set.has(row[i]) && set.has(col[i]);
  }
};

// On the host a branch costs more than a bit's lookup. The bit after the last vertex's is clear.
inline Word test_word(const JoinsMembers& test, Index first, Index items) {
  if (test.set.table) return test_word<JoinsMembers>(test, first, items);
  const auto members_among = [&, words = test.set.members.words,
                              extent = Word(test.set.members.size)](const Ids& ids) {
    const Word largest = min_of(ids.largest(), extent);
    Word members = 0;
    visit_width(ids.width, [&](auto tag) {
      const char* at = ids.from(first).data;
      Word found = 0;
      for (Index i = 0; i < min_of<Index>(items, Selection::word_items); ++i, at += ids.stride) {
        const Word raw = load_as<typename decltype(tag)::type>(at),
                   id = raw <= largest ? raw : extent;
        found |= (words[id >> 6] >> (id & 63) & 1) << i;
      }
      members = found;
    });
    return members;
  };
  const Word rows = items > 0 ? members_among(test.row) : 0;
  return rows != 0 ? rows & members_among(test.col) : 0;
}

#if defined(__CUDACC__)
__device__ inline unsigned test_share(const JoinsMembers& test, Index first,
                                      const ThreadShare& share) {
  if (test.set.table) return test_share<JoinsMembers>(test, first, share);
  Word rows[Tiling::thread_items], cols[Tiling::thread_items];
  load_ids(test.row, first, share, rows);
  load_ids(test.col, first, share, cols);
  bool is_inside = true;
  share.for_slots(
      [&](int k) { is_inside = is_inside && rows[k] < test.rows && cols[k] < test.cols; });
  if (!is_inside)
    share.for_items_slowly([&](int k) { test.check(first + share.place(k), rows[k], cols[k]); });
  const auto* const halves = reinterpret_cast<const unsigned*>(test.set.members.words);
  const auto members_among = [&](const Word(&ids)[Tiling::thread_items], unsigned asked) {
    unsigned found[Tiling::thread_items] = {}, flags = 0;
    share.for_slots([&](int k) {
      if ((asked >> k & 1) != 0 && ids[k] < static_cast<Word>(test.set.members.size))
        found[k] = halves[ids[k] / 32];
    });
    share.for_slots([&](int k) { flags |= (found[k] >> ids[k] % 32 & 1) << k; });
    return flags;
  };
  return members_among(cols, members_among(rows, ~0U));
}
#endif

struct KeepEdge {
  JoinsMembers edges;
  Ids row, col, edge_ids;
  NarrowColumn payload{}, payload_out{};  // If given.

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i, Index rank) const {
    const Index u = edges.row[i], v = edges.col[i];
    const Word value = payload.width != 0 ? read_item(payload, i) : 0;
    const Index from = edges.set.label(u), to = edges.set.label(v);
    row.set(rank, from);
    col.set(rank, to);
    if (edge_ids) edge_ids.set(rank, i);
    if (payload.width != 0) write_item(payload_out, rank, value);
  }
};

// The entries of some sorted rows of a CSR, numbered from 0 as candidates.
struct Candidates {
  RowSpans spans;
  Ids rows, cols;
  PrefixSums starts;
  VertexSet set;

  // Of row number `q`, unless it repeats the one before.
  struct Count {
    RowSpans spans;
    Ids rows;

    ZIPSTRIDE_HOST_DEVICE Index operator()(Index q) const {
      return q > 0 && rows[q - 1] == rows[q] ? 0 : spans(rows[q]).size();
    }
  };

  ZIPSTRIDE_HOST_DEVICE Index entry_of(Index i, Index& row) const {
    const Index q =
        partition_point(starts.size - 1, [&](Index r) { return starts.sums[r + 1] <= i; });
    row = rows[q];
    return spans(row).begin + i - starts.sums[q];
  }

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    Index row = 0;
    return set.has(cols[entry_of(i, row)]);
  }
};

struct KeepCandidate {
  Candidates candidates;
  Selection kept;
  Ids row, col, edge_ids, positions;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    if (!kept.has(i)) return;
    Index from = 0;
    const Index entry = candidates.entry_of(i, from), rank = kept.rank(i);
    row.set(rank, candidates.set.label(from));
    col.set(rank, candidates.set.label(candidates.cols[entry]));
    positions.set(rank, entry);
    if (edge_ids) edge_ids.set(rank, entry);
  }
};

inline void check(const Context& context, const SubgraphJob& job) {
  const Index given = job.vertices.column.size;
  require_output(context.call, job.graph, job.out, {{"the vertices", job.vertices.column, given}});
  if (job.is_mask)
    require_length(context.call, "the mask", given,
                   max_of(job.graph.row.extent, job.graph.col.extent));
  if (!job.relabels) require_ids_fit(context.call, job.graph.row, job.graph.col, job.out);
  if (job.relabels && !job.is_mask) require_labels_fit(context.call, given, job.out);
  if (!context.waits) require_room(context, job.out, job.graph.size);
}

// The steps of both ways, with their scratch.
template <class Backend>
class SubgraphTaker {
 public:
  SubgraphTaker(const Backend& backend, const SubgraphJob& job, Arena& arena)
      : backend_(backend),
        job_(job),
        graph_(job.graph),
        given_(job.vertices.column.size),
        extent_(VertexSetBuilder<Backend>::extent_of(job)),
        by_rows_(graph_.offsets && !job.is_mask && given_ <= extent_ / 16),
        findings_(backend, arena),
        vertices_(backend, job,
                  by_rows_ || (!job.is_mask && extent_ / 16 > graph_.size + given_ + (1 << 16)),
                  arena),
        kept_(take_selection(backend, arena, graph_.size)) {
    if (!by_rows_) {
      rows_ = take_rows(arena, graph_);
      return;
    }
    key_ = as_ids(job.vertices, extent_, "vertex id");
    sorted_ = take_column(arena, given_, key_.type.width);
    rows_ = {sorted_.data, sorted_.stride, key_.type.width, key_.type.sign()};
    starts_ = take_prefix_sums(backend, arena, given_);
    positions_ = take_positions(arena, graph_, min_of(graph_.size, room_of(job.out)));
    nested_ = NestedSort(backend, sort_job(), arena);
  }

  // Returns the count.
  const Index* run() {
    const bool checks_on_the_way =
        Backend::has_own_memory && backend_.context.checked && !graph_.offsets;
    std::optional<GraphCheck<Backend>> graph;
    if (checks_on_the_way) {
      outside_ = findings_.take();
    } else {
      graph.emplace(findings_, "the graph", graph_, Demand::valid);
    }
    vertices_.fill(findings_);
    by_rows_ ? select_in_rows() : select_among_all();
    const RoomCheck room(findings_, job_.out, kept_.total, graph_.size);
    if (backend_.context.waits) findings_.read();
    if (graph) graph->raise();
    for (const Key* id : {&graph_.row, &graph_.col}) {
      if (findings_.has(outside_)) require_inside(backend_, *id, findings_[outside_]);
    }
    vertices_.raise(findings_);
    room.raise();
    by_rows_ ? keep_in_rows() : keep_among_all();
    return kept_.total;
  }

 private:
  SortJob sort_job() { return {{{&key_, 1}, 1, given_}, {}, {}, {&sorted_, 1}}; }
  JoinsMembers edges() const {
    return {vertices_.set,          rows_, ids_of(graph_.col), outside_, Word(graph_.row.extent),
            Word(graph_.col.extent)};
  }
  Candidates candidates() const {
    return {{graph_.offsets, graph_.size}, rows_, ids_of(graph_.col), starts_, vertices_.set};
  }

  void select_among_all() const {
    expand_rows(backend_, graph_, rows_);
    select(backend_, kept_, edges());
  }

  void keep_among_all() const {
    const EntriesOut& out = job_.out;
    KeepEdge keep{edges(), ids_of(out.row), ids_of(out.col), out.edge_ids};
    Compaction others{graph_.payloads, out.payloads};
    if (others.from.count == 1 && is_narrow(others.from[0]) && is_narrow(others.to[0])) {
      keep.payload = narrow_column(others.from[0]);
      keep.payload_out = narrow_column(others.to[0]);
      others = {};
    }
    for_selected(backend_, kept_, keep);
    compact(backend_, kept_, others);
  }

  // The rows are sorted, so that the entries keep their order.
  void select_in_rows() {
    nested_.run(backend_, sort_job());
    prefix_sum(backend_, starts_, Candidates::Count{{graph_.offsets, graph_.size}, rows_});
    select(backend_, kept_, candidates(), starts_.total);
  }

  void keep_in_rows() const {
    const EntriesOut& out = job_.out;
    backend_.for_each_counted({starts_.total, graph_.size},
                              KeepCandidate{candidates(), kept_, ids_of(out.row), ids_of(out.col),
                                            out.edge_ids, positions_});
    take_payloads(backend_, graph_, positions_, {kept_.total, min_of(graph_.size, room_of(out))},
                  out);
  }

  const Backend& backend_;
  const SubgraphJob& job_;
  const Entries& graph_;
  Index given_, extent_;
  bool by_rows_;
  Findings<Backend> findings_;
  VertexSetBuilder<Backend> vertices_;
  Selection kept_;
  Ids rows_;  // Of each entry or, by rows, the sorted vertices.
  Ids positions_;
  Word* outside_ = nullptr;
  Key key_;
  Column sorted_;
  PrefixSums starts_;
  NestedSort nested_;
};

template <class Backend>
Plan plan(const Backend& backend, const SubgraphJob& job) {
  return {measure([&](Arena& arena) { SubgraphTaker(backend, job, arena); })};
}

template <class Backend>
const Index* run(const Backend& backend, const SubgraphJob& job, const Plan& /*plan*/,
                 Arena& arena) {
  return SubgraphTaker(backend, job, arena).run();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
