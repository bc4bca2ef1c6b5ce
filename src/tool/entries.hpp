// A graph's columns on a device, as the keys and payloads of a job.
#pragma once

#include <array>
#include <vector>

#include "../../include/detail/graph/jobs.hpp"
#include "../io/file/reading.hpp"
#include "device.hpp"

namespace zipstride::tool {

// A key for a column of ids, which may be any 64-bit integers.
inline detail::Key id_key(const detail::Column& ids) {
  return detail::key_of(ids, detail::DType::of<Index>());
}

// Of one entry, without its text.
inline Index entry_bytes(const io::Graph& graph) {
  Index bytes = 0;
  files::visit_columns(graph, [&](const auto& column) { bytes += sizeof column[0]; });
  return bytes;
}

class Entries {
 public:
  // A probe gives a `size`, in place of the graph's.
  Entries(const Device& device, io::Graph& graph, bool by_column, std::optional<Index> size = {})
      : graph_(graph),
        by_column_(by_column),
        size_(size.value_or(graph.rows.size())),
        staging_(device) {
    files::visit_columns(graph,
                         [&](auto& array) { columns_.push_back(staging_.put(array, size_)); });
    if (by_column) std::swap(columns_[0], columns_[1]);
    keys_ = {id_key(columns_[0]), id_key(columns_[1])};
  }

  detail::KeySet keys() { return {detail::span_of(keys_), 2, size_}; }
  detail::Span<const detail::Column> columns() const { return detail::span_of(columns_); }
  detail::Span<const detail::Column> payloads() const {
    return {columns().first + 2, columns().count - 2};
  }

  // Makes the graph the first `count` entries of `results`, which are like `columns()`.
  void fetch(detail::Span<const detail::Column> results, Index count) {
    int next = 0;
    files::visit_columns(graph_, [&](auto& array) {
      staging_.fetch(results[by_column_ && next < 2 ? 1 - next : next], array, count);
      ++next;
    });
  }

 private:
  io::Graph& graph_;
  bool by_column_;
  Index size_;
  Staging staging_;
  std::vector<detail::Column> columns_;
  std::array<detail::Key, 2> keys_;
};

}  // namespace zipstride::tool
