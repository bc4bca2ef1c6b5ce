// One table of calls, with every operation in it, on one set of arrays.
#pragma once

#include <functional>
#include <zipstride/zipstride.hpp>

#include "graph/edges.hpp"

// All the arrays that any call reads or writes. The shape is square, the number of edges is a
// multiple of `columns`, and `offsets` are those of the edges' rows.
template <class Memory>
struct Workbench {
  static constexpr Index columns = 100;

  explicit Workbench(const EdgeList& list)
      : edges(list),
        offsets(list.offsets()),
        offsets_out(Longs(list.num_rows + 1)),
        row_out(Ints(2 * list.size())),
        col_out(Ints(2 * list.size())),
        id_out(Longs(2 * list.size())),
        count(Longs{-1}),
        runs(multiples(50, list.size())),
        set_row(set_ids(list, true)),
        set_col(set_ids(list, false)) {}

  // Two coalesced graphs, one after the other, that depend on `list` and share some edges.
  static Ints set_ids(const EdgeList& list, bool rows) {
    Ints ids;
    for (const Ints* steps : {&list.cols, &list.rows}) {
      for (Index i = 0; i < list.size(); ++i) {
        const Index cell = 3 * i + (*steps)[i] % 3;
        ids.push_back(static_cast<int>(rows ? cell / list.num_cols : cell % list.num_cols));
      }
    }
    return ids;
  }

  static Longs multiples(Index step, Index last) {
    Longs values = count_up(last / step + 1);
    for (Index& value : values) value *= step;
    return values;
  }

  Index size() const { return edges.row.size(); }
  auto row() const { return edges.row.view(); }
  auto col() const { return edges.col.view(); }
  auto id() const { return edges.id.view(); }
  auto ids() const { return zs::zip(row(), col()); }
  auto coo() const { return edges.coo(); }
  auto any_coo() const { return edges.with(zs::AnyView<typename Memory::space>(id())); }
  auto csr() const { return zs::csr(offsets.view(), col(), id()); }
  auto matrix() const { return edges.col.view(size() / columns, columns); }
  auto kept() const { return scalar(count); }

  auto set(Index which) const {
    const auto part = [&](const auto& ids) {
      return ids.view().slice(0, which * size(), (which + 1) * size());
    };
    return zs::coo(part(set_row), part(set_col), edges.shape, id());
  }
  auto distinct_ids() const { return set_col.view().slice(0, 0, std::min<Index>(size(), 25)); }

  auto both_ways() const {
    return zs::coo(row_out.view(), col_out.view(), edges.shape, id_out.view());
  }
  auto coo_out() const { return both_ways().first(size()); }
  auto ints_out() const { return coo_out().row(); }
  auto longs_out() const { return coo_out().template payload<0>(); }
  auto csr_out() const { return zs::csr(offsets_out.view(), coo_out().col(), longs_out()); }
  auto matrix_out() const { return row_out.view(size() / columns, columns); }
  auto per_row_out() const { return offsets_out.view().slice(0, 1, offsets_out.size()); }

  void assign(const Workbench& other) const {
    const auto copy = [](const auto& to, const auto& from) {
      Machine<Memory>::copy(to.data(), from.data(), to.size() * sizeof *to.data());
    };
    copy(edges.row, other.edges.row), copy(edges.col, other.edges.col),
        copy(edges.id, other.edges.id);
    copy(offsets, other.offsets), copy(offsets_out, other.offsets_out), copy(count, other.count);
    copy(row_out, other.row_out), copy(col_out, other.col_out), copy(id_out, other.id_out);
    copy(set_row, other.set_row), copy(set_col, other.set_col);
  }

  // Every array, whole.
  std::vector<Longs> state() const {
    const auto all = [](const auto& buffer) {
      const auto values = buffer.download();
      return Longs(values.begin(), values.end());
    };
    return {all(edges.row), all(edges.col), all(edges.id),    all(row_out),
            all(col_out),   all(id_out),    all(offsets_out), all(count)};
  }

  Uploaded<Memory> edges;
  TestBuffer<Index, Memory> offsets, offsets_out;
  TestBuffer<int, Memory> row_out, col_out;
  TestBuffer<Index, Memory> id_out, count, runs;
  TestBuffer<int, Memory> set_row, set_col;
};

// Where a call leaves entries after its count unspecified.
enum class Counted { nowhere, in_place, in_output };

template <class Exec>
struct Call {
  using Memory = std::conditional_t<std::is_same_v<Exec, zs::Host>, zs::Host, zs::Cuda>;

  const char* name;
  void (*run)(const Exec&, const Workbench<Memory>&);
  Counted counted = Counted::nowhere;

  // The state of the arrays, without what the call leaves unspecified.
  std::vector<Longs> result(const Workbench<Memory>& bench) const {
    std::vector<Longs> state = bench.state();
    const int first = counted == Counted::in_place ? 0 : 3;
    for (int i = first; i < first + 3 && counted != Counted::nowhere; ++i) {
      state[i].resize(state.back()[0]);
    }
    return state;
  }
};

template <class Exec>
std::vector<Call<Exec>> all_calls() {
  using Bench = Workbench<typename Call<Exec>::Memory>;
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a statement.
#define RUN(...) [](const Exec& exec, const Bench& b) { (void)(__VA_ARGS__); }
  return {
      {"sort", RUN(zs::sort(exec, b.col(), zs::Order::descending))},
      {"sort_by_key", RUN(zs::sort_by_key(exec, b.ids(), b.id()))},
      {"argsort", RUN(zs::argsort(exec, b.ids(), b.longs_out()))},
      {"sort_coo", RUN(zs::sort_coo(exec, b.coo(), b.ints_out()))},
      {"sort_coo with an output", RUN(zs::sort_coo(exec, b.coo(), b.coo_out()))},
      {"coalesce with an output",
       RUN(zs::coalesce(exec, b.coo(), b.coo_out(), zs::Sum{}, b.kept())), Counted::in_output},
      {"coo_to_csr with a reducer",
       RUN(zs::coo_to_csr(exec, b.coo(), b.csr_out(), zs::Sum{}, b.kept())), Counted::in_output},
      {"coalesce of run-time types",
       RUN(zs::coalesce(exec, b.any_coo(), zs::AnyReducer{zs::Last{}}, b.kept())),
       Counted::in_place},
      {"coalesce", RUN(zs::coalesce(exec, b.coo(), zs::Sum{}, b.kept())), Counted::in_place},
      {"coalesce with a map",
       RUN(zs::coalesce(exec, b.coo(), zs::Mean{}, b.kept(), zs::EntryMap{b.ints_out()})),
       Counted::in_place},
      {"symmetrize",
       RUN(zs::symmetrize(exec, b.coo(), b.both_ways(), zs::Sum{}, zs::SelfLoops::remove,
                          b.kept())),
       Counted::in_output},
      {"coo_to_csr", RUN(zs::coo_to_csr(exec, b.coo(), b.csr_out(), zs::EdgeIds{b.ints_out()}))},
      {"coo_to_csc in input order",
       RUN(zs::coo_to_csc(exec, b.coo(), b.csr_out(), zs::CsrOrder::input))},
      {"transpose of a CSR", RUN(zs::transpose(exec, b.csr(), b.csr_out()))},
      {"sort_csr", RUN(zs::sort_csr(exec, b.csr()))},
      {"csr_to_coo", RUN(zs::csr_to_coo(exec, b.csr(), b.coo_out()))},
      {"remove_self_loops", RUN(zs::remove_self_loops(exec, b.coo(), b.kept())), Counted::in_place},
      {"remove_edges", RUN(zs::remove_edges(exec, b.coo(), b.row(), b.kept())), Counted::in_place},
      {"degrees", RUN(zs::degrees(exec, b.row(), b.per_row_out()))},
      {"offsets_from_sorted",
       RUN(zs::offsets_from_sorted(exec, b.col_out.view(), b.offsets_out.view()))},
      {"renumber", RUN(zs::renumber(exec, b.ids(), b.ids(), b.row_out.view(), b.kept()))},
      {"find_edges", RUN(zs::find_edges(exec, b.set(0), b.row(), b.col(), b.longs_out()))},
      {"merge", RUN(zs::merge(exec, b.set(0), b.set(1), b.both_ways(), zs::Sum{}, b.kept())),
       Counted::in_output},
      {"difference", RUN(zs::difference(exec, b.set(0), b.set(1), b.coo_out(), b.kept())),
       Counted::in_output},
      {"subgraph",
       RUN(zs::subgraph(exec, b.coo(), b.distinct_ids(), b.coo_out(), zs::Relabel{}, b.kept())),
       Counted::in_output},
      {"subgraph of a CSR", RUN(zs::subgraph(exec, b.csr(), b.col(), b.coo_out(), b.kept())),
       Counted::in_output},
      {"subgraph of a few rows",
       RUN(zs::subgraph(exec, b.csr(), b.distinct_ids().slice(0, 0, std::min<Index>(b.size(), 5)),
                        b.coo_out(), b.kept())),
       Counted::in_output},
      {"top_k", RUN(zs::top_k(exec, b.csr(), b.col(), 3, b.coo_out(), b.kept())),
       Counted::in_output},
      {"sample_neighbors",
       RUN(zs::sample_neighbors(exec, b.csr(), b.col(), 2, 7, b.both_ways(), b.kept())),
       Counted::in_output},
      {"sample_neighbors with a large fanout",
       RUN(zs::sample_neighbors(exec, b.csr(), b.row().slice(0, 0, b.size() / 100), 70, 7,
                                b.coo_out(), b.kept())),
       Counted::in_output},
      {"aggregate", RUN(zs::aggregate(exec, zs::csr(b.offsets.view(), b.col()), b.offsets.view(),
                                      b.per_row_out()))},
      {"copy that converts", RUN(zs::copy(exec, b.col(), b.longs_out()))},
      {"scatter with a reducer",
       RUN(zs::scatter(exec, b.id(), b.row(), b.per_row_out(), zs::Sum{}))},
      {"copy", RUN(zs::copy(exec, b.matrix().reverse(0), b.matrix_out()))},
      {"fill", RUN(zs::fill(exec, b.matrix_out(), 7))},
      {"iota", RUN(zs::iota(exec, b.matrix_out()))},
      {"gather", RUN(zs::gather(exec, b.offsets.view(), b.col(), b.longs_out()))},
      {"scatter", RUN(zs::scatter(exec, b.id(), b.row(), b.per_row_out()))},
      {"reduce", RUN(zs::reduce(exec, b.matrix(), b.kept()))},
      {"inclusive_scan", RUN(zs::inclusive_scan(exec, b.matrix(), 0, b.matrix_out()))},
      {"segmented_reduce", RUN(zs::segmented_reduce(exec, b.col(), b.offsets.view(),
                                                    b.per_row_out(), zs::Max{}, zs::IfEmpty{-1}))},
      {"reduce_by_key",
       RUN(zs::reduce_by_key(exec, b.row(), b.id(), b.ints_out(), b.longs_out(), zs::Sum{},
                             b.kept())),
       Counted::in_output},
      {"sort_by_key along an axis", RUN(zs::sort_by_key(exec, b.matrix(), b.matrix_out(), 0))},
      {"argsort along an axis", RUN(zs::argsort(exec, b.matrix(), 1, b.matrix_out()))},
      {"segmented_sort_by_key",
       RUN(zs::segmented_sort_by_key(exec, b.col(), b.id(), b.offsets.view()))},
      {"segmented_sort of short segments",
       RUN(zs::segmented_sort(exec, b.col(), b.runs.view(), {}, zs::MaxLength{50}))},
  };
#undef RUN
}

// What call number `i` gives with nothing in its way. Each operation's own tests check that against
// an oracle.
inline std::vector<Longs> plain_result(const EdgeList& list, std::size_t i) {
  const Workbench<zs::Host> bench(list);
  const Call<zs::Host> call = all_calls<zs::Host>()[i];
  call.run(zs::Host{1}, bench);
  return call.result(bench);
}

// Calls check(call, bench, expected) for each call, on fresh arrays.
template <class Exec, class Check>
void for_each_call(const EdgeList& list, const Check& check) {
  const std::vector<Call<Exec>> calls = all_calls<Exec>();
  for (std::size_t i = 0; i < calls.size(); ++i) {
    SCOPED_TRACE(calls[i].name);
    check(calls[i], Workbench<typename Call<Exec>::Memory>(list), plain_result(list, i));
  }
}
