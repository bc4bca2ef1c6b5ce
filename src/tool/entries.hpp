// A graph's columns on a device, as the keys and payloads of a job.
#pragma once

#include <array>
#include <vector>

#include "../../include/detail/graph/jobs.hpp"
#include "device.hpp"

namespace zipstride::tool {

// A key for a column of ids, which may be any 64-bit integers.
detail::Key id_key(const detail::Column& ids);

// Whether a sum of `count` values like those of `graph` could leave the range of their type.
bool sums_may_overflow(const io::Graph& graph, Index count);

class Entries {
 public:
  // The keys follow --by, and the reductions --coalesce. With `guard_sums`, an estimate of each
  // integer sum travels along, by which `fetch` notices one that wrapped around.
  // A probe gives a `size`, in place of the graph's.
  Entries(const Device& device, io::Graph& graph, const Options& options, bool guard_sums,
          std::optional<Index> size = {});

  detail::KeySet keys() { return {detail::span_of(keys_), 2, size_}; }
  detail::Span<const detail::Column> columns() const { return detail::span_of(columns_); }
  detail::Span<const detail::Column> payloads() const {
    return {columns().first + 2, columns().count - 2};
  }
  detail::Span<const detail::Reduction> reductions() const { return detail::span_of(reductions_); }

  // Makes the graph the first `count` entries of `results`, which are like `columns()`.
  void fetch(detail::Span<const detail::Column> results, Index count);

 private:
  template <class F>
  void for_each_array(const F& f);
  void check_sums() const;

  io::Graph& graph_;
  bool by_column_;
  Index size_;
  bool has_text_;
  bool guard_sums_;
  io::Column<double> estimates_;
  Staging staging_;
  std::vector<detail::Column> columns_;
  std::vector<detail::Reduction> reductions_;
  std::array<detail::Key, 2> keys_;
};

}  // namespace zipstride::tool
