// The checks that the operations on sets of edges share.
#pragma once

#include <optional>

#include "../sort/inspect.hpp"
#include "set_jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

inline Indices<2> shape_of(const Entries& graph) { return {graph.row.extent, graph.col.extent}; }

inline Operands operands_of(const char* name, const Entries& graph) {
  Operands operands{{name, graph.row.column, graph.size},
                    {name, graph.col.column, graph.size},
                    {name, graph.offsets.column(), max_of<Index>(graph.offsets.size, 0)}};
  operands.add(name, graph.payloads, graph.size);
  return operands;
}

// `out` must be able to take the payloads and positions of `in`, and lie apart from it and from
// the other inputs.
inline void require_output(const char* call, const Entries& in, const EntriesOut& out,
                           const Operands& others) {
  if (in.offsets) require_offsets(call, in.offsets.size);
  require_same_items(call, in.payloads, out.payloads);
  require_fits(call, "the edge ids", out.edge_ids, in.size - 1);
  Operands inputs = operands_of("an array of the input", in);
  inputs.insert(inputs.end(), others.begin(), others.end());
  Operands outputs = operands_of("an array of the output", out);
  outputs.push_back({"the edge ids", out.edge_ids.column(), max_of<Index>(out.edge_ids.size, 0)});
  require_operands(call, inputs, outputs);
}

// The shape and the types of `out` must hold the ids of `row` and `col`.
inline void require_ids_fit(const char* call, const Key& row, const Key& col, const Entries& out) {
  if (out.row.extent < row.extent || out.col.extent < col.extent) {
    fail<InvalidArgument>(call, "the output's shape is ", shape_of(out), ", but the result needs ",
                          Indices<2>{row.extent, col.extent});
  }
  const auto largest = [](const Key& id) {
    return id.type.width != 0 ? largest_id(id) : id.extent - 1;
  };
  require_fits(call, "the output's rows", ids_of(out.row), largest(row));
  require_fits(call, "the output's columns", ids_of(out.col), largest(col));
}

inline Index room_of(const EntriesOut& out) {
  return out.edge_ids ? min_of(out.size, out.edge_ids.size) : out.size;
}

// A call that waits knows its count before the first write. Otherwise `count` is the most possible.
inline void require_room(const Context& context, const EntriesOut& out, Index count) {
  if (count > room_of(out)) {
    fail<InvalidArgument>(context.call, "the result ", context.waits ? "has " : "may have ", count,
                          " entries, but the output has room for ", room_of(out));
  }
}

// Checks that a result which has been counted fits its output, if the worst case would not.
template <class Backend>
class RoomCheck {
 public:
  RoomCheck(Findings<Backend>& findings, const EntriesOut& out, const Index* count, Index most)
      : findings_(findings),
        out_(out),
        count_(most > room_of(out) ? findings.fetch(count) : nullptr) {}

  // Once the findings have been read.
  void raise() const {
    if (count_ != nullptr) require_room(findings_.backend.context, out_, findings_[count_]);
  }

 private:
  const Findings<Backend>& findings_;
  const EntriesOut& out_;
  const Word* count_;
};

struct IsOutOfOrder {
  Ids row, col;
  bool strict;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    if (i == 0) return false;
    if (row[i - 1] != row[i]) return row[i - 1] > row[i];
    return strict ? col[i - 1] >= col[i] : col[i - 1] > col[i];
  }
};

// What a call needs of a graph. Each includes the one before.
enum class Demand { valid, sorted, coalesced };

// In a checked call, checks a graph's offsets, its ids and their order.
template <class Backend>
class GraphCheck {
 public:
  GraphCheck(Findings<Backend>& findings, const char* name, const Entries& graph, Demand demand)
      : findings_(findings),
        name_(name),
        graph_(graph),
        demand_(demand),
        ids_{graph.row, graph.col} {
    if (!findings.backend.context.checked) return;
    if (graph.offsets && demand != Demand::valid) {
      const Ids indices = ids_of(graph.col);
      const Word columns = graph.col.extent == 0 ? 0 : Word(largest_id(graph.col)) + 1;
      row_faults_ = findings.take(RowRules::kinds);
      find_row_faults(findings.backend,
                      {{graph.offsets, graph.row.extent, graph.size}, indices, columns, strict()},
                      row_faults_);
      return;
    }
    const int count = graph.offsets ? 1 : 2;
    offsets_.emplace(findings, graph.offsets, graph.size);
    keys_.emplace(findings, KeyScan{{{ids_ + 2 - count, count}, count, graph.size}, strict()});
  }

  // Once the findings have been read.
  void raise() const {
    const Backend& backend = findings_.backend;
    if (offsets_ && keys_) {
      offsets_->raise();
      keys_->raise();
      if (demand_ == Demand::valid || keys_->sorted()) return;
      // Finding the position takes another pass, which only a refusal pays for.
      const Word* const first = findings_.find_first(
          graph_.size, IsOutOfOrder{ids_of(graph_.row), ids_of(graph_.col), strict()});
      findings_.read();
      report_disorder(findings_[first]);
    }
    if (row_faults_ == nullptr) return;
    if (const Word* const slot = row_faults_ + RowRules::bad_offset; findings_.has(slot))
      report_bad_offset(backend, graph_.offsets, graph_.size, findings_[slot]);
    if (const Word* const slot = row_faults_ + RowRules::outside; findings_.has(slot))
      require_inside(backend, graph_.col, findings_[slot]);
    if (const Word* const slot = row_faults_ + RowRules::out_of_order; findings_.has(slot))
      report_disorder(findings_[slot]);
  }

 private:
  bool strict() const { return demand_ == Demand::coalesced; }

  [[noreturn]] void report_disorder(Word entry) const {
    fail<InvalidArgument>(findings_.backend.context.call, name_, " is not ",
                          strict() ? "coalesced" : "sorted", ": entry ", entry,
                          " does not come after entry ", entry - 1);
  }

  Findings<Backend>& findings_;
  const char* name_;
  const Entries& graph_;
  Demand demand_;
  Key ids_[2];
  std::optional<OffsetsCheck<Backend>> offsets_;
  std::optional<KeysCheck<Backend>> keys_;
  Word* row_faults_ = nullptr;
};

// The rows of a graph's entries: its own, or a place for those of a CSR.
inline Ids take_rows(Arena& arena, const Entries& graph) {
  if (!graph.offsets) return ids_of(graph.row);
  return take_ids(arena, graph.size, max_of(id_width(graph.row.extent), 4));
}

template <class Backend>
void expand_rows(const Backend& backend, const Entries& graph, const Ids& rows) {
  if (graph.offsets) fill_rows(backend, {graph.offsets, graph.row.extent, graph.size}, rows);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
