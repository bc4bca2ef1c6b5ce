// Graphs in host memory, and the comparison sorts that zipstride is timed against there.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>
#include <zipstride/pair_iterator.hpp>

#if defined(_OPENMP) && defined(__GLIBCXX__)
#include <parallel/algorithm>
#endif

#include "../../include/detail/runtime/host/backend.hpp"
#include "graphs.hpp"

namespace bench {

// The parallel mode of libstdc++, where there is one.
#if defined(_OPENMP) && defined(__GLIBCXX__)
namespace parallel = __gnu_parallel;
inline constexpr const char* parallel_sort_name = "__gnu_parallel::sort";
#else
namespace parallel = std;
inline constexpr const char* parallel_sort_name = "std::sort";
#endif

template <class Id>
struct HostGraph {
  Generator generator;
  std::vector<Id> row, col;
  std::vector<float> weight;

  explicit HostGraph(const Generator& source, bool payload = false)
      : generator(source),
        row(source.edges),
        col(source.edges),
        weight(payload ? source.edges : 0) {
    generate();
  }

  Edges<Id> edges() {
    return {row.data(), col.data(), weight.empty() ? nullptr : weight.data(), generator.edges,
            generator.id_bits};
  }

  void generate() {
    const Edges<Id> e = edges();
    zipstride::detail::HostBackend{}.for_each(e.size, [&](Index i) { e.set(i, generator(i)); });
  }

  // The first edge that differs, or the size.
  Index first_difference(HostGraph& other) {
    const Edges<Id> a = edges(), b = other.edges();
    Index i = 0;
    while (i < a.size && a.agree_at(i, b)) ++i;
    return i;
  }
};

// Calls sort(first, last) on a copy of weighted edges as structs, and copies them back.
template <class Id, class Sort>
void with_entries(const Edges<Id>& e, const Sort& sort) {
  struct Entry {
    Id row, col;
    float weight;
    bool operator<(const Entry& other) const {
      return row != other.row ? row < other.row : col < other.col;
    }
  };
  const std::unique_ptr<Entry[]> entries(new Entry[e.size]);
  for (Index i = 0; i < e.size; ++i) entries[i] = {e.row[i], e.col[i], e.weight[i]};
  sort(entries.get(), entries.get() + e.size);
  for (Index i = 0; i < e.size; ++i) {
    e.row[i] = entries[i].row;
    e.col[i] = entries[i].col;
    e.weight[i] = entries[i].weight;
  }
}

// A pair iterator has no room for a payload.
template <class Id, class Sort>
void comparison_sort(const Edges<Id>& e, const Sort& sort) {
  if (e.weight != nullptr) return with_entries(e, sort);
  const zipstride::PairIterator<Id> first(e.row, e.col);
  sort(first, first + e.size);
}

template <class Id>
void parallel_sort(const Edges<Id>& e) {
  comparison_sort(e, [](auto first, auto last) { parallel::sort(first, last); });
}

}  // namespace bench
