// The edges between some vertices. A bit for each vertex says whether it is one of them. Where the
// shape dwarfs the data, a search among their sorted ids does.
#pragma once

#include "take.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct VertexSet {
  Selection members;  // Or, if that has no words, `count` sorted ids.
  Ids sorted;
  Index count = 0;
  Ids labels;  // For each vertex, or each sorted id. Without them, vertices keep their ids.

  // Where the label of `id` is, or -1.
  ZIPSTRIDE_HOST_DEVICE Index slot(Index id) const {
    if (members.words != nullptr)
      return static_cast<Word>(id) < static_cast<Word>(members.size) && members.has(id) ? id : -1;
    const Index at = sorted.count_up_to(id, count) - 1;
    return at >= 0 && sorted[at] == id ? at : -1;
  }

  ZIPSTRIDE_HOST_DEVICE Index label(Index id) const {
    return labels ? labels[members.words != nullptr ? id : slot(id)] : id;
  }
};

struct IsFlagged {
  Ids flags;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return flags[i] != 0; }
};

// Flags each vertex or, if `labels`, gives it its position.
struct MarkVertex {
  Ids vertices, table;
  Index extent;
  bool labels;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Index id = vertices[i];
    if (id < 0 || id >= extent) return;
    if (labels) return table.set(id, i);
    raise_flag(reinterpret_cast<std::uint32_t*>(table.from(id).data));
  }
};

struct SetToRank {
  Ids ids;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i, Index rank) const { ids.set(i, rank); }
};

struct RepeatsVertex {
  VertexSet set;
  Ids vertices;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return set.label(vertices[i]) != i; }
};

struct JoinsMembers {
  VertexSet set;
  Ids row, col;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    return set.slot(row[i]) >= 0 && set.slot(col[i]) >= 0;
  }
};

// On the host a branch costs more than a bit's lookup, and the ids have been checked.
inline Word test_word(const JoinsMembers& test, Index first, Index items) {
  if (test.set.members.words == nullptr) return test_word<JoinsMembers>(test, first, items);
  const auto members_among = [&, words = test.set.members.words](const Ids& ids) {
    Word members = 0;
    visit_width(ids.width, [&](auto tag) {
      const char* at = ids.from(first).data;
      Word found = 0;
      for (Index i = 0; i < min_of<Index>(items, Selection::word_items); ++i, at += ids.stride) {
        const Word id = load_as<typename decltype(tag)::type>(at);
        found |= (words[id >> 6] >> (id & 63) & 1) << i;
      }
      members = found;
    });
    return members;
  };
  const Word rows = members_among(test.row);
  return rows != 0 ? rows & members_among(test.col) : 0;
}

struct KeepEdge {
  JoinsMembers edges;
  Ids row, col, positions;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i, Index rank) const {
    row.set(rank, edges.set.label(edges.row[i]));
    col.set(rank, edges.set.label(edges.col[i]));
    if (positions) positions.set(rank, i);
  }
};

template <class Backend>
class SubgraphTaker {
 public:
  SubgraphTaker(const Backend& backend, const SubgraphJob& job)
      : backend_(backend),
        job_(job),
        extent_(max_of(job.graph.row.extent, job.graph.col.extent)),
        given_(job.vertices.column.size),
        searches_(!job.is_mask && extent_ / 16 > job.graph.size + given_ + (1 << 16)) {}

  Index run() {
    const Context& context = backend_.context;
    const Entries& graph = job_.graph;
    const EntriesOut& out = job_.out;
    check_arguments();
    const NestedPlan plan = plan_nested(backend_, [&](Arena& arena) { return take(arena); });
    check_entries(backend_, graph);
    Key vertices = as_ids(job_.vertices, extent_, "vertex id");
    if (!job_.is_mask) inspect_ids(backend_, {{&vertices, 1}, 1, given_});
    if (!admit(context, plan.bytes)) return 0;
    const Scratch scratch(backend_, plan.bytes);
    Arena arena = scratch.arena();
    const SortJob sort = take(arena);
    if (searches_) {
      copy_items(backend_, job_.vertices.column, sorted_.column, given_);
      dispatch<typename Backend::space>(
          NestedScratch(context, arena.take(0), plan.sort_bytes).unchecked(), sort);
    } else {
      fill_table();
    }
    if (job_.relabels && context.checked) check_labels();

    expand_rows(backend_, graph, rows_);
    const JoinsMembers edges{set_, rows_, ids_of(graph.col)};
    select(backend_, kept_, edges);
    const Index count = context.checked ? count_of(backend_, kept_) : graph.size;
    require_room(context, out, count);
    if (out.col.type.width == 0) return count;
    for_selected(backend_, kept_, KeepEdge{edges, ids_of(out.row), ids_of(out.col), positions_});
    take_entries(backend_, graph, positions_, kept_.total(), count, {}, out);
    return count;
  }

 private:
  void check_arguments() const {
    const char* const call = backend_.context.call;
    require_output(call, job_.graph, job_.out, {{"the vertices", job_.vertices.column, given_}});
    if (job_.is_mask) require_length(call, "the mask", given_, extent_);
    if (!job_.relabels) {
      require_ids_fit(call, job_.graph.row, job_.graph.col, job_.out);
    } else if (!job_.is_mask) {
      require_labels_fit(given_);
    }
  }

  void require_labels_fit(Index count) const {
    Key labels;
    labels.extent = count;
    require_ids_fit(backend_.context.call, labels, labels, job_.out);
  }

  SortJob take(Arena& arena) {
    const Entries& graph = job_.graph;
    const int width = max_of(id_width(given_), 4);
    rows_ = take_rows(arena, graph);
    kept_ = take_selection(backend_, arena, graph.size);
    if (graph.payloads.count != 0 || job_.out.edge_ids)
      positions_ = take_positions(arena, graph, min_of(graph.size, room_of(job_.out)));
    if (job_.relabels && !job_.is_mask && backend_.context.checked)
      repeats_ = take_selection(backend_, arena, given_);
    if (job_.relabels || !(job_.is_mask || searches_))
      table_ = take_ids(arena, searches_ ? given_ : extent_, width);
    if (job_.relabels) set_.labels = table_;
    sorted_ = as_ids(job_.vertices, extent_, "vertex id");
    set_.count = searches_ ? given_ : 0;
    sorted_.column = take_column(arena, set_.count, sorted_.type.width);
    set_.sorted = ids_of(sorted_);
    if (!searches_) set_.members = take_selection(backend_, arena, extent_);
    return {{{&sorted_, 1}, 1, set_.count}, {}, searches_ ? set_.labels : Ids{}};
  }

  void fill_table() const {
    const Ids vertices = ids_of(job_.vertices);
    if (job_.is_mask) {
      select(backend_, set_.members, IsFlagged{vertices});
      if (job_.relabels) for_selected(backend_, set_.members, SetToRank{table_});
      return;
    }
    backend_.for_each(extent_, ClearId{table_});
    backend_.for_each(given_, MarkVertex{vertices, table_, extent_, false});
    select(backend_, set_.members, IsFlagged{table_});
    if (job_.relabels) backend_.for_each(given_, MarkVertex{vertices, table_, extent_, true});
  }

  void check_labels() const {
    if (job_.is_mask) return require_labels_fit(count_of(backend_, set_.members));
    if (!searches_ && count_of(backend_, set_.members) == given_) return;
    const Ids vertices = ids_of(job_.vertices);
    if (const Index at = find_first(backend_, repeats_, RepeatsVertex{set_, vertices});
        at < given_) {
      fail<InvalidArgument>(backend_.context.call, "vertex ", read_id(backend_, vertices, at),
                            " is given twice, so it would get two labels");
    }
  }

  const Backend& backend_;
  const SubgraphJob& job_;
  Index extent_, given_;
  bool searches_;
  VertexSet set_;
  Key sorted_;
  Ids rows_, positions_, table_;
  Selection kept_, repeats_;
};

template <class Backend>
Index execute(const Backend& backend, const SubgraphJob& job) {
  return SubgraphTaker<Backend>(backend, job).run();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
