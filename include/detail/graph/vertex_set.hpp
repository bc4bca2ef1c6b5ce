// The vertices of a subgraph, with their labels. A bit for each vertex of the graph says whether it
// is one of them. Where that would dwarf the work, a hash table does.
#pragma once

#include "take.hpp"
#include "vertex_table.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

struct VertexSet {
  Selection members;
  Ids labels;  // Of the members.
  VertexTable table;
  bool relabels = false;

  ZIPSTRIDE_HOST_DEVICE bool has(Index id) const {
    if (table) return table.find(id) >= 0;
    return static_cast<Word>(id) < static_cast<Word>(members.size) && members.has(id);
  }

  // Of a member.
  ZIPSTRIDE_HOST_DEVICE Index label(Index id) const {
    return !relabels ? id : table ? table.find(id) : labels[id];
  }
};

// Adds vertex i of the list, and notes if it is outside the graph or, among bits, there already.
struct AddVertex {
  VertexSet set;
  Ids vertices;
  Index extent;
  Word *outside, *repeated;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    const Index id = vertices[i];
    if (static_cast<Word>(id) >= static_cast<Word>(extent)) return lower_to(outside, i);
    if (set.table) return void(set.table.insert(id, i));
    if (set_atomically(set.members.words + (id >> 6), Word{1} << (id & 63)))
      return lower_to(repeated, i);
    if (set.relabels) set.labels.set(id, i);
  }
};

struct RepeatsVertex {
  VertexTable table;
  Ids vertices;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return table.find(vertices[i]) != i; }
};

struct SetToRank {
  Ids ids;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i, Index rank) const { ids.set(i, rank); }
};

// The output's shape and types must hold so many labels.
inline void require_labels_fit(const char* call, Index count, const EntriesOut& out) {
  Key labels;
  labels.extent = count;
  require_ids_fit(call, labels, labels, out);
}

// Makes the set of a job's vertices, and checks them on the way.
template <class Backend>
class VertexSetBuilder {
 public:
  VertexSetBuilder(const Backend& backend, const SubgraphJob& job, bool hashes, Arena& arena)
      : backend_(backend), job_(job), vertices_(ids_of(job.vertices)), extent_(extent_of(job)) {
    set.relabels = job.relabels;
    if (hashes) {
      set.table = VertexTable(arena, vertices_, vertices_.size, vertices_.size, extent_);
      return;
    }
    set.members = take_selection(backend, arena, extent_);
    if (job.relabels) set.labels = take_ids(arena, extent_, max_of(id_width(vertices_.size), 4));
  }

  static Index extent_of(const SubgraphJob& job) {
    return max_of(job.graph.row.extent, job.graph.col.extent);
  }

  void fill(Findings<Backend>& findings) {
    const bool checks_labels = backend_.context.checked && job_.relabels;
    if (job_.is_mask) {
      select(backend_, set.members, HasFlag{vertices_});
      if (job_.relabels) for_selected(backend_, set.members, SetToRank{set.labels});
      if (checks_labels) count_ = findings.fetch(set.members.total);
      return;
    }
    if (set.table) {
      set.table.clear(backend_);
    } else {
      backend_.fill_bytes(set.members.words, 0,
                          set.members.tiles() * Selection::tile_words * sizeof(Word));
    }
    Word* const slots = findings.take(2);
    backend_.for_each(vertices_.size, AddVertex{set, vertices_, extent_, slots, slots + 1});
    if (backend_.context.checked) outside_ = slots;
    if (checks_labels)
      repeated_ = set.table
                      ? findings.find_first(vertices_.size, RepeatsVertex{set.table, vertices_})
                      : slots + 1;
  }

  // Once the findings have been read.
  void raise(const Findings<Backend>& findings) const {
    const char* const call = backend_.context.call;
    if (findings.has(outside_))
      require_inside(backend_, as_ids(job_.vertices, extent_, "vertex id"), findings[outside_]);
    if (findings.has(repeated_)) {
      fail<InvalidArgument>(call, "vertex ", read_id(backend_, vertices_, findings[repeated_]),
                            " is given twice, so it would get two labels");
    }
    if (count_ != nullptr) require_labels_fit(call, findings[count_], job_.out);
  }

  VertexSet set;

 private:
  const Backend& backend_;
  const SubgraphJob& job_;
  Ids vertices_;
  Index extent_;
  const Word *outside_ = nullptr, *repeated_ = nullptr, *count_ = nullptr;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
