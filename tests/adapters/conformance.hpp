// Runs a table of algorithms on each of our iterators and on plain vectors, and compares.
//
// A table has `template <class Iterator> static Rows<Iterator> rows()`. A row gets three ranges of
// `range_size` items, and must leave all three in a fully specified state.
#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <vector>
#include <zipstride/pair_iterator.hpp>
#include <zipstride/view.hpp>

#include "support/backend.hpp"

namespace conformance {

using zs::Index;
using Item = zs::Pair<int, short>;

// More than one tile of any CUB kernel that moves items, and not a multiple of a warp.
inline constexpr int height = 77, width = 65, range_size = height * width;

template <class Iterator>
struct Row {
  const char* name;
  Index (*run)(Iterator a, Iterator b, Iterator out);
  bool sorted_input = false;
};

template <class Iterator>
using Rows = std::vector<Row<Iterator>>;

template <class Iterator>
using ValueOf = typename std::iterator_traits<Iterator>::value_type;

// Operators that serve both value types.
ZIPSTRIDE_HOST_DEVICE inline int code(int x) { return x; }
ZIPSTRIDE_HOST_DEVICE inline int code(const Item& x) { return 4 * x.first + x.second; }

template <class Value>
struct Decode {
  ZIPSTRIDE_HOST_DEVICE Value operator()(Index x) const {
    if constexpr (std::is_same_v<Value, int>) {
      return static_cast<int>(x);
    } else {
      return {static_cast<int>(x / 4), static_cast<short>(x % 4)};
    }
  }
};

struct Add {
  ZIPSTRIDE_HOST_DEVICE int operator()(int x, int y) const { return x + y; }
  ZIPSTRIDE_HOST_DEVICE Item operator()(const Item& x, const Item& y) const {
    return {x.first + y.first, static_cast<short>(x.second ^ y.second)};
  }
};

struct IsOdd {
  template <class T>
  ZIPSTRIDE_HOST_DEVICE bool operator()(const T& x) const {
    return code(x) % 2 != 0;
  }
};

// Has ties between unequal items, so that stability shows.
struct ByLastDigit {
  template <class T, class U>
  ZIPSTRIDE_HOST_DEVICE bool operator()(const T& x, const U& y) const {
    return code(x) % 10 < code(y) % 10;
  }
};

// A layout says where item i lives, by a formula that does not use the iterator under test.
struct Pairs {
  using Value = Item;
  static constexpr const char* name = "pair";
  static Index first_at(Index i) { return i; }
  static Index second_at(Index i) { return i; }
  template <class Space>
  static auto begin(int* first, short* second) {
    return zs::PairIterator<int, short>(first, second);
  }
};

struct StridedPairs {
  using Value = Item;
  static constexpr const char* name = "strided pair";
  static Index first_at(Index i) { return 2 * i + 1; }
  static Index second_at(Index i) { return range_size - 1 - i; }
  template <class Space>
  static auto begin(int* first, short* second) {
    return zs::zip(zs::View<int, 2, Space>(first, {range_size, 2}).select(1, 1),
                   zs::View<short, 1, Space>(second, {range_size}).reverse(0))
        .begin();
  }
};

struct Permuted {
  using Value = int;
  static constexpr const char* name = "permuted view";
  static Index first_at(Index i) { return i % height * width + i / height; }
  template <class Space>
  static auto begin(int* first, short* /*second*/) {
    return zs::View<int, 2, Space>(first, {height, width}).permute({1, 0}).begin();
  }
};

// Of the same iterator type as `Permuted`, so that it costs no compile time.
struct Reversed {
  using Value = int;
  static constexpr const char* name = "reversed view";
  static Index first_at(Index i) { return range_size - 1 - i; }
  template <class Space>
  static auto begin(int* first, short* /*second*/) {
    return zs::View<int, 2, Space>(first, {height, width}).reverse(0).reverse(1).begin();
  }
};

// The whole of the memory behind a range, gaps included.
struct Image {
  std::vector<int> first = std::vector<int>(2 * range_size, -1);
  std::vector<short> second = std::vector<short>(range_size, -1);
};

template <class Layout>
Image image_of(const std::vector<typename Layout::Value>& items) {
  Image image;
  for (Index i = 0; i < range_size; ++i) {
    if constexpr (std::is_same_v<typename Layout::Value, int>) {
      image.first[Layout::first_at(i)] = items[i];
    } else {
      image.first[Layout::first_at(i)] = items[i].first;
      image.second[Layout::second_at(i)] = items[i].second;
    }
  }
  return image;
}

template <class Layout, class Exec>
struct Subject {
  explicit Subject(const Image& image) : first(image.first), second(image.second) {}

  auto begin() const {
    return Layout::template begin<typename Exec::space>(first.data(), second.data());
  }
  bool holds(const std::vector<typename Layout::Value>& items) const {
    const Image image = image_of<Layout>(items);
    return first.download() == image.first && second.download() == image.second;
  }

  TestBuffer<int, Exec> first;
  TestBuffer<short, Exec> second;
};

// Small values, often in runs.
template <class Value>
std::vector<Value> random_items(unsigned seed, bool sorted) {
  std::mt19937 random(seed);
  std::vector<int> codes(range_size);
  int last = 500;
  for (int& x : codes) x = last = random() % 3 == 0 ? last : int(random() % 1000);
  if (sorted) std::sort(codes.begin(), codes.end());
  std::vector<Value> items(range_size);
  std::transform(codes.begin(), codes.end(), items.begin(), Decode<Value>{});
  return items;
}

template <class Layout, class Exec, class Table, class PlainTable>
void check_layout() {
  using Value = typename Layout::Value;
  using Range = Subject<Layout, Exec>;
  const auto rows = Table::template rows<decltype(std::declval<Range>().begin())>();
  const auto plain_rows = PlainTable::template rows<Value*>();
  ASSERT_EQ(rows.size(), plain_rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    SCOPED_TRACE(std::string(rows[i].name) + " on a " + Layout::name);
    auto a = random_items<Value>(1, rows[i].sorted_input);
    auto b = random_items<Value>(2, rows[i].sorted_input);
    auto out = random_items<Value>(3, false);
    const Range our_a(image_of<Layout>(a)), our_b(image_of<Layout>(b));
    const Range our_out(image_of<Layout>(out));

    EXPECT_EQ(rows[i].run(our_a.begin(), our_b.begin(), our_out.begin()),
              plain_rows[i].run(a.data(), b.data(), out.data()));
    EXPECT_TRUE(our_a.holds(a));
    EXPECT_TRUE(our_b.holds(b));
    EXPECT_TRUE(our_out.holds(out));
  }
}

template <class Exec, class Table, class PlainTable = Table>
void check() {
  check_layout<Pairs, Exec, Table, PlainTable>();
  check_layout<StridedPairs, Exec, Table, PlainTable>();
  check_layout<Permuted, Exec, Table, PlainTable>();
  check_layout<Reversed, Exec, Table, PlainTable>();
}

}  // namespace conformance

// A row's function: the statements see the iterators `a`, `b` and `out`, of type `It`.
#define CALL(...)                                                                          \
  []([[maybe_unused]] It a, [[maybe_unused]] It b, [[maybe_unused]] It out) -> zs::Index { \
    __VA_ARGS__;                                                                           \
    return 0;                                                                              \
  }

// The same, for an expression whose value is compared too.
#define VALUE(...)                                                                         \
  []([[maybe_unused]] It a, [[maybe_unused]] It b, [[maybe_unused]] It out) -> zs::Index { \
    return __VA_ARGS__;                                                                    \
  }
