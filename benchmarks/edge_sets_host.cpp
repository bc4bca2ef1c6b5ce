// The operations on sets of edges on the host, each beside its peer, on one thread.
#include "edge_sets.hpp"

#include "host_meter.hpp"

namespace {

namespace zs = zipstride;
using bench::compare;
using bench::EdgeSet;
using bench::Kind;
using benchmark::State;
using zs::Index;
using Ints = std::vector<int>;

const zs::Host one{1};
constexpr Index most = EdgeSet::most, vertices = EdgeSet::vertices;

template <class Set>
auto coo(Set& set) {
  return zs::coo(zs::host_view(set.row), zs::host_view(set.col), {vertices, vertices});
}

auto csr(const EdgeSet& set) { return zs::csr(zs::host_view(set.offsets), zs::host_view(set.col)); }

struct Output {
  explicit Output(Index size) : row(size), col(size) {}
  Ints row, col;
};

// The peer copies as many entries as the result has.
void small_batch(State& state, Kind kind, bool unites) {
  const EdgeSet a(kind, 0, most), b(kind, most - most / 200, most / 100);
  Output out(a.size() + b.size());
  const auto ours = [&] {
    return unites ? zs::merge(one, coo(a), coo(b), coo(out))
                  : zs::difference(one, coo(a), coo(b), coo(out));
  };
  const Index count = ours();
  const Output result = out;
  compare(state, ours, [&] {
    std::copy_n(result.row.data(), count, out.row.data());
    std::copy_n(result.col.data(), count, out.col.data());
  });
}

// The peer is the standard library's, on pairs. The graphs share a quarter of their edges.
void equal_sizes(State& state, Kind kind, bool unites) {
  const EdgeSet a(kind, 0, most / 2), b(kind, most / 8 * 3, most / 2);
  Output out(most);
  using Pairs = std::vector<std::pair<int, int>>;
  Pairs x, y, z(most);
  for (Index i = 0; i < a.size(); ++i) x.emplace_back(a.row[i], a.col[i]);
  for (Index i = 0; i < b.size(); ++i) y.emplace_back(b.row[i], b.col[i]);
  compare(
      state,
      [&] {
        unites ? zs::merge(one, coo(a), coo(b), coo(out))
               : zs::difference(one, coo(a), coo(b), coo(out));
      },
      [&] {
        unites ? std::set_union(x.begin(), x.end(), y.begin(), y.end(), z.begin())
               : std::set_difference(x.begin(), x.end(), y.begin(), y.end(), z.begin());
      });
}

// The peer is std::lower_bound on keys that are packed already.
void find_edges(State& state, Kind kind) {
  const EdgeSet graph(kind, 0, most);
  const Ints u = graph.queries_of(graph.row), v = graph.queries_of(graph.col);
  Ints found(u.size());
  std::vector<Index> keys(graph.size());
  for (Index i = 0; i < graph.size(); ++i) keys[i] = Index{graph.row[i]} << 32 | graph.col[i];
  compare(
      state, [&] { zs::find_edges(one, coo(graph), u, v, found); },
      [&] {
        for (std::size_t i = 0; i < u.size(); ++i) {
          const Index key = Index{u[i]} << 32 | v[i];
          const auto at = std::lower_bound(keys.begin(), keys.end(), key);
          found[i] = at != keys.end() && *at == key ? int(at - keys.begin()) : -1;
        }
      });
}

// The peer is std::partial_sort of each row's scores and columns, which loses their order.
void top_10(State& state, Kind kind) {
  const EdgeSet graph(kind, 0, most);
  Output out(10 * vertices);
  std::vector<std::pair<float, int>> entries;
  compare(
      state, [&] { zs::top_k(one, csr(graph), graph.weight, 10, coo(out)); },
      [&] {
        for (int row = 0, count = 0; row < vertices; ++row) {
          entries.clear();
          for (int i = graph.offsets[row]; i < graph.offsets[row + 1]; ++i)
            entries.emplace_back(graph.weight[i], graph.col[i]);
          const auto last = entries.begin() + std::min<Index>(10, Index(entries.size()));
          std::partial_sort(entries.begin(), last, entries.end(),
                            [](auto a, auto b) { return a.first > b.first; });
          for (auto at = entries.begin(); at != last; ++at)
            out.row[count] = row, out.col[count++] = at->second;
        }
      });
}

// Ten neighbours each of 2^16 rows of at least `degree`. The peer is the same on rows of 10 to 19.
void sample(State& state, int degree) {
  const EdgeSet graph(Kind::rmat, 0, most);
  const auto rows_between = [&](int low, int high) {
    Ints all, rows(1 << 16);
    for (int row = 0; row < vertices; ++row) {
      const int length = graph.offsets[row + 1] - graph.offsets[row];
      if (length >= low && length < high) all.push_back(row);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = all[bench::random_at(i) % all.size()];
    return rows;
  };
  const Ints large = rows_between(degree, most), small = rows_between(10, 20);
  Output out(10 << 16);
  compare(
      state, [&] { zs::sample_neighbors(one, csr(graph), large, 10, 1, coo(out)); },
      [&] { zs::sample_neighbors(one, csr(graph), small, 10, 1, coo(out)); });
}

}  // namespace

int main(int argc, char** argv) {
  using bench::add_comparison;
  for (const Kind kind : {Kind::uniform, Kind::rmat}) {
    const std::string graph = std::string("/") + name_of(kind);
    for (const bool unites : {true, false}) {
      const std::string name = (unites ? "merge" : "difference") + graph;
      add_comparison(name + "/small_batch", small_batch, kind, unites);
      add_comparison(name + "/equal_sizes", equal_sizes, kind, unites);
    }
    add_comparison("find_edges" + graph, find_edges, kind);
    add_comparison("top_10" + graph, top_10, kind);
  }
  for (const int degree : {100, 10'000})
    add_comparison("sample/" + std::to_string(degree), sample, degree);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
