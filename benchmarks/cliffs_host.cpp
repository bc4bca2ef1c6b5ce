// Inputs on which a general method easily loses to a few lines by hand, on one thread.
#include <bench/host.hpp>
#include <zipstride/owning_graph.hpp>
#include <zipstride/renumber.hpp>
#include <zipstride/segmented_sort.hpp>

#include "host_meter.hpp"

namespace {

namespace zs = zipstride;
using bench::compare;
using bench::random_at;
using benchmark::State;
using zs::Index;

const zs::Host one{1};

template <class T, class Value>
std::vector<T> values_of(Index size, const Value& value) {
  std::vector<T> values(size);
  for (Index i = 0; i < size; ++i) values[i] = static_cast<T>(value(i));
  return values;
}

// The peer is a lookup table.
void renumber(State& state) {
  const auto input = values_of<int>(1 << 23, [](Index i) { return random_at(i) >> 46; });
  std::vector<int> ids, original(1 << 18);
  const auto table = [&] {
    std::vector<int> ranks(*std::max_element(ids.begin(), ids.end()) + 1);
    for (const int id : ids) ranks[id] = 1;
    for (int id = 0, count = 0; id < int(ranks.size()); ++id) {
      if (ranks[id] != 0) original[ranks[id] = count++] = id;
    }
    for (int& id : ids) id = ranks[id];
  };
  compare(state, [&] { zs::renumber(one, ids, ids, original); }, table, [&] { ids = input; });
}

// The peer is std::sort on each segment.
template <class T>
void segments(State& state, int length, bool one_long) {
  std::vector<int> offsets{0, one_long ? 100'000 : length};
  while (offsets.back() < 2'000'000) offsets.push_back(offsets.back() + length);
  const auto input = values_of<T>(offsets.back(), [](Index i) { return random_at(i) >> 44; });
  std::vector<T> keys;
  const auto peer = [&] {
    for (std::size_t s = 1; s < offsets.size(); ++s)
      std::sort(&keys[offsets[s - 1]], keys.data() + offsets[s]);
  };
  compare(state, [&] { zs::segmented_sort(one, keys, offsets); }, peer, [&] { keys = input; });
}

// The peer is the same sort without the sentinel.
void sentinel(State& state) {
  const auto input = values_of<Index>(1 << 21, [](Index i) { return random_at(i) >> 44; });
  std::vector<Index> keys;
  const auto sort = [&] { zs::sort(one, keys); };
  compare(state, [&] { keys[77] = INT64_MAX, sort(); }, sort, [&] { keys = input; });
}

// The peer is std::sort.
void doubles(State& state, double (*value)(Index)) {
  const auto input = values_of<double>(1 << 22, value);
  std::vector<double> keys;
  compare(
      state, [&] { zs::sort(one, keys); }, [&] { std::sort(keys.begin(), keys.end()); },
      [&] { keys = input; });
}

// The peer is the same call without a limit.
void to_csr_in_an_eighth(State& state, bench::Kind kind) {
  const bench::HostGraph<int> graph({kind, 1 << 24}, true);
  const Index vertices = graph.generator.vertices();
  const auto edges = zs::coo(zs::host_view(graph.row), zs::host_view(graph.col),
                             {vertices, vertices}, zs::host_view(graph.weight));
  compare(
      state, [&] { (void)zs::to_csr(one.scratch_limit(12 * edges.size() / 8), edges); },
      [&] { (void)zs::to_csr(one, edges); });
}

// The peer sorts the ids, and gathers each feature by the permutation.
void column_major_features(State& state) {
  constexpr Index size = 1 << 19, width = 64;
  bench::HostGraph<int> graph({bench::Kind::uniform, size, 18});
  std::vector<float> features(size * width, 1), gathered(size);
  std::vector<int> order(size);
  const auto edges = [&](const auto&... payload) {
    return zs::coo(zs::host_view(graph.row), zs::host_view(graph.col), {1 << 18, 1 << 18},
                   payload...);
  };
  const auto by_hand = [&] {
    zs::sort_coo(one, edges(), order);
    for (Index f = 0; f < width; ++f) {
      for (Index i = 0; i < size; ++i) gathered[i] = features[f * size + order[i]];
      std::copy(gathered.begin(), gathered.end(), &features[f * size]);
    }
  };
  compare(
      state,
      [&] { zs::sort_coo(one, edges(zs::host_view(features, width, size).permute({1, 0}))); },
      by_hand, [&] { graph.generate(); });
}

}  // namespace

int main(int argc, char** argv) {
  using bench::add_comparison;
  add_comparison("renumber", renumber);
  for (const bool one_long : {false, true}) {
    for (const int length : {2, 5, 8, 16, 32, 64}) {
      const std::string name = "segments/" + std::to_string(length) + (one_long ? "/one_long" : "");
      add_comparison(name + "/int32", segments<int>, length, one_long);
      add_comparison(name + "/double", segments<double>, length, one_long);
    }
  }
  add_comparison("sentinel", sentinel);
  add_comparison("doubles/reversed", doubles, [](Index i) { return -0.37 * double(i); });
  add_comparison("doubles/nearly_sorted", doubles, [](Index i) {
    return 0.37 * double(random_at(i) % 100 == 0 ? random_at(~i) >> 42 : i);
  });
  add_comparison("doubles/mostly_zero", doubles, [](Index i) {
    return random_at(i) % 10 == 0 ? 0.37 * double(random_at(~i) >> 20) : 0;
  });
  for (const bench::Kind kind : {bench::Kind::uniform, bench::Kind::rmat})
    add_comparison(std::string("to_csr_in_an_eighth/") + name_of(kind), to_csr_in_an_eighth, kind);
  add_comparison("column_major_features", column_major_features);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
